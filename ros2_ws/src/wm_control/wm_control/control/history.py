"""A controller's recent frames and its clock."""

import math

import numpy as np

from wm_control.arrays import Array
from wm_control.errors import InputError
from wm_control.system import System


class History:
    """`actions` are those between the `observations`, and then the `delay` that are in flight."""

    def __init__(self, system: System, frames: int, delay: int) -> None:
        self._system, self._delay = system, delay
        self.observations = np.zeros((frames, len(system.observations)))
        self.actions = np.zeros((frames - 1 + delay, len(system.actions)))
        self.known = 0  # frames that were observed; those before them repeat the first
        self.time = -system.period
        self._sent = np.zeros(len(system.actions))

    def send(self, action: Array) -> None:
        self._sent = action

    def add(self, observation: Array, applied: Array | None, time: float | None) -> int | None:
        """Returns the periods that have passed, or None if the history starts afresh."""
        system, action = self._system, self._sent
        observation = _checked("observation", observation, self.observations)
        if applied is not None:
            action = _checked("applied action", applied, self.actions)
        if time is None:
            time = self.time + system.period
        elif not math.isfinite(time):
            raise InputError(f"The time must be a number of seconds, not {time}.")
        periods, self.time = max(system.steps(time - self.time), 1), time
        if not self.known or periods > len(self.observations):
            unknown_goal = system.is_arm and applied is None and not self.known
            self.observations[:] = observation
            self.actions[:] = observation if unknown_goal else action
            self.known = 1
            return None
        for left in range(periods, 1, -1):  # Skipped frames are filled in along a straight line.
            rest = system.difference(observation, self.observations[-1])
            self._append(observation - rest * (1 - 1 / left), action)
        self._append(observation, action)
        self.known += periods
        return periods

    def _append(self, observation: Array, action: Array) -> None:
        self.observations[:-1], self.actions[:-1] = self.observations[1:], self.actions[1:]
        self.observations[-1], self.actions[-1] = observation, action

    def expected(self, horizon: int) -> Array:
        """Where an arm will be as each of a plan's steps is applied, if it keeps its speed."""
        step = self.observations[-1] - self.observations[-2]
        return self.observations[-1] + (self._delay + np.arange(horizon))[:, None] * step


def _checked(what: str, values: Array, like: Array) -> Array:
    values = np.asarray(values, float)
    if values.shape != like.shape[1:] or not all(map(math.isfinite, values.tolist())):
        raise InputError(f"The {what} must be {like.shape[1]} finite numbers, not {values}.")
    return values
