"""How an arm's joints answer a change of their goals, according to its model."""

import numpy as np

from wm_control.arrays import Array
from wm_control.models.dynamics import Dynamics
from wm_control.system import System

SPEEDS = (-0.7, -0.3, 0.3, 0.7)  # rad/s
RUN_UP = 0.6  # s
PROBE = 0.01  # rad


def goal_response(system: System, dynamics: Dynamics, horizon: int) -> Array:
    """(J, H, H): how far joint j has moved at step h for each rad added to its goal at step t.

    It is measured on joints that are under way. A stuck joint does not answer a small change at
    all, so a planner that took its slope where it stands would leave it there for ever.
    """
    joints, history, run_up = len(system.actions), dynamics.history, system.steps(RUN_UP)
    times = system.period * np.arange(1 - history - run_up, horizon).clip(-run_up)
    probes = PROBE * np.eye(joints, joints + 1, 1)
    step = np.zeros((horizon, joints))
    for speed in SPEEDS:
        goals = system.ready + speed * times[:, None] * (-1) ** np.arange(joints)
        goals = goals[..., None].repeat(joints + 1, axis=2)
        goals[-horizon:] += probes
        angles = dynamics.rollout(goals[:history], goals)[-horizon:, :joints]
        moved = angles[..., 1:].diagonal(axis1=1, axis2=2) - angles[..., 0]
        step += moved / (PROBE * len(SPEEDS))
    pulse, ages = np.diff(step, axis=0, prepend=0), np.subtract.outer(*[np.arange(horizon)] * 2)
    return np.ascontiguousarray(pulse[ages.clip(0)].transpose(2, 0, 1) * (ages >= 0))
