"""Goals by name: `name`, `name:argument`, or `file.py:function`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from wm_control.control.goals import cartpole, paths, pendulum, stream
from wm_control.control.goals.goal import Goal, UsersGoal, load_function
from wm_control.errors import InputError, unknown
from wm_control.system import System

# By the system's `robot`; every arm has those of "arm".
GOALS: dict[str, dict[str, Callable[[System, str], Goal]]] = {
    "arm": {
        "joints": paths.joints,
        "reach": paths.point,
        "sines": paths.sines,
        "circle": paths.circle,
        "stream": stream.Stream,
    },
    "pendulum": {"swing_up": pendulum.SwingUp},
    "cartpole": {
        "balance": cartpole.balance,
        "park": cartpole.park,
        "corridor": cartpole.corridor,
        "waypoints": cartpole.waypoints,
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
        return choices[name](system, argument)
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
