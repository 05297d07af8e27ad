"""From what a run asks for to the plant that will do it. Nothing moves yet."""

import dataclasses
from typing import Any

from wm_control.errors import InputError, unknown
from wm_control.logs.records import RunInfo
from wm_control.models.model import load_model
from wm_control.plants.arm import TwinArm
from wm_control.plants.arm_cycle import ArmCycle
from wm_control.plants.cycle import Cycle
from wm_control.plants.episode_cycle import EpisodeCycle
from wm_control.plants.feetech.arm import FeetechArm
from wm_control.robots.origin import Origin
from wm_control.run import Run
from wm_control.system import System, load_system
from wm_sim.cartpole import CartPole
from wm_sim.pendulum import Pendulum
from wm_sim.so101 import Build, So101

LONGEST_RUN = 86_400.0  # s


def system_of(run: Run) -> System:
    within_limits = 0 <= run.duration <= LONGEST_RUN and 0 <= run.budget < 1e6
    if not within_limits or min(run.episodes, run.seed) < 0:
        raise InputError("A duration is at most a day, and no number of a run may be negative.")
    if not run.model:
        return load_system(run.system or "so101")
    learned = load_model(run.model).system
    system = load_system(run.system) if run.system else learned
    if [*system.observations, *system.actions] != [*learned.observations, *learned.actions]:
        raise InputError(f"{run.model}: It is a model of {learned.name}, not of {system.name}.")
    return system.replace(period=learned.period)


def open_cycle(run: Run, system: System, delay: int) -> Cycle:
    if run.port:
        if system.robot != "so101":
            raise InputError(f"--port drives an SO-101, and the system is {system.name}.")
        return ArmCycle(run, FeetechArm(system, run.port, run.calibration), delay)
    if system.robot == "so101":
        return ArmCycle(run, TwinArm(system, So101(twin_build(system))), delay)
    if system.robot is None:
        raise InputError(f"{system.name} has no twin. Run it on its own ROS driver, with --driver.")
    settings = _twin_settings(system, {"noise": 0.0} if system.robot == "cartpole" else {})
    twin = CartPole(**settings) if system.robot == "cartpole" else Pendulum()
    return EpisodeCycle(run, RunInfo(system, system, Origin("twin")), delay, twin)


def twin_build(system: System) -> Build:
    return Build(**_twin_settings(system, dataclasses.asdict(Build())))


def _twin_settings(system: System, defaults: dict[str, Any]) -> dict[str, Any]:
    for name, value in system.twin.items():
        if name not in defaults:
            raise unknown("twin setting", name, defaults)
        if isinstance(default := defaults[name], tuple):
            if not isinstance(value, list) or len(value) != len(default):
                raise InputError(f"twin.{name} needs {len(default)} numbers.")
        elif isinstance(value, list) or value < 0:
            raise InputError(f"twin.{name} needs one number, not below zero.")
    return {n: tuple(v) if isinstance(v, list) else v for n, v in system.twin.items()}


def warning_before_moving(system: System) -> str:
    pan = next(iter(system.observations))
    low, high = system.bounds[:, 0]
    reach = sum(x**2 for x in system.geometry.tip[:2]) ** 0.5 * 1.3
    space = f"up to {reach:.1f} m around and above its base" if reach else "all that it can reach"
    return (
        f"The arm will move, sweeping {space}, with {pan} from {low:.1f} to {high:.1f} rad.\n"
        "Clear that space. Ctrl-C parks it, a second one holds it, and pulling the power stops it."
    )
