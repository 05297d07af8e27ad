"""Optimisers by name."""

from pkgutil import resolve_name

from wm_control.control.goals.goal import Goal
from wm_control.control.optimizers.optimizer import Optimizer
from wm_control.errors import InputError, unknown
from wm_control.system import Planning, System

OPTIMIZERS = {
    "gauss_newton": "wm_control.control.optimizers.gauss_newton:GaussNewton",
    "shooting": "wm_control.control.optimizers.sampling:Shooting",
    "cem": "wm_control.control.optimizers.sampling:CrossEntropy",
    "mppi": "wm_control.control.optimizers.sampling:Mppi",
    "random": "wm_control.control.optimizers.sampling:RandomShooting",
}


def make_optimizer(system: System, settings: Planning, horizon: int, goal: Goal) -> Optimizer:
    has_residuals = goal.residuals is not None and not system.choices
    name = settings.optimizer or ("gauss_newton" if has_residuals else "shooting")
    if name not in OPTIMIZERS:
        raise unknown("optimizer", name, OPTIMIZERS)
    kind: type[Optimizer] = resolve_name(OPTIMIZERS[name])
    if kind.needs_residuals and not has_residuals:
        raise InputError(f"{name} needs continuous actions, and a goal with residuals.")
    return kind(system, settings, horizon)
