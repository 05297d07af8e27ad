"""Goals by name: `name`, `name:argument`, or `file.py:function`."""

from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from wm_control.control.goals.goal import Goal
from wm_control.control.goals.users import UsersGoal, load_function
from wm_control.errors import InputError, unknown
from wm_control.system import System

# By the system's `robot`; every arm has those of "arm". Each takes the system and the argument.
GOALS = {
    "arm": {
        "joints": "wm_control.control.goals.paths:joints",
        "reach": "wm_control.control.goals.paths:point",
        "sines": "wm_control.control.goals.paths:sines",
        "circle": "wm_control.control.goals.paths:circle",
        "stream": "wm_control.control.goals.stream:Stream",
    },
    "pendulum": {
        "swing_up": "wm_control.control.goals.pendulum:SwingUp",
    },
    "cartpole": {
        "balance": "wm_control.control.goals.cartpole:balance",
        "park": "wm_control.control.goals.cartpole:park",
        "corridor": "wm_control.control.goals.cartpole:corridor",
        "waypoints": "wm_control.control.goals.cartpole:waypoints",
    },
}


def names_a_file(goal: str) -> bool:
    return goal.rpartition(":")[0].endswith(".py")


def make_goal(goal: Any, system: System) -> Goal:
    if not isinstance(goal, str):
        return goal if isinstance(goal, Goal) else UsersGoal(goal)
    if names_a_file(goal):
        file, _, function = goal.rpartition(":")
        return load_function(Path(file), function)
    name, _, argument = goal.strip().partition(":")
    choices = GOALS.get("arm" if system.is_arm else system.robot or "", {})
    if name not in choices:
        raise unknown(f"goal for {system.name},", name, [*choices, "my_goals.py:function"])
    try:
        return resolve_name(choices[name])(system, argument)
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
