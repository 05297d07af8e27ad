"""Swing the pendulum up, and keep it there."""

import numpy as np

from wm_control.arrays import Array, wrap
from wm_control.control.goals.goal import Goal, numbers
from wm_control.system import System

SPEED_WEIGHT, TORQUE_WEIGHT = 0.01, 0.001
UPRIGHT = 0.2  # rad


class SwingUp(Goal):
    def __init__(self, system: System, argument: str) -> None:
        numbers(argument, 0, "swing_up")

    def __call__(self, observations: Array, actions: Array, times: Array) -> Array:
        angle = wrap(observations[..., 0] - np.pi)
        speed, torque = observations[..., 1], actions[..., 0]
        return (angle**2 + SPEED_WEIGHT * speed**2 + TORQUE_WEIGHT * torque**2).sum(axis=1)

    def begin(self, observation: Array, time: float) -> None:
        self._has_arrived = False

    def error(self, observation: Array, time: float) -> Array | None:
        """From when it first gets upright."""
        error = wrap(observation[:1] - np.pi)
        self._has_arrived |= bool(abs(error[0]) < UPRIGHT)
        return error if self._has_arrived else None
