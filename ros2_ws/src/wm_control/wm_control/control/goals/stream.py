"""Targets that arrive one at a time, from a leader arm or a policy, with no view of the future."""

from collections import deque

import numpy as np

from wm_control.arrays import Array
from wm_control.control.goals.goal import numbers
from wm_control.control.goals.tracking import Tracking
from wm_control.errors import InputError
from wm_control.safety.guard import Guard
from wm_control.safety.reach import reach
from wm_control.system import System

SILENCE = 0.2  # s after which the arm holds, and a new target has to blend in again
MEMORY = 0.07  # s of targets, through which a line is drawn to guess the next ones
JUMP = 0.15  # rad off that line, from which a target starts a new blend


class Stream(Tracking):
    duration = np.inf

    def __init__(self, system: System, argument: str = "") -> None:
        super().__init__(system)
        numbers(argument, 0, "stream")
        self._guard = Guard(system)
        self._recent: deque[tuple[float, Array]] = deque(maxlen=64)
        self.begin(system.ready, 0.0)

    def begin(self, observation: Array, time: float) -> None:
        self._recent.clear()
        self._pose, self._velocity = observation.copy(), np.zeros_like(observation)
        self._offset, self._time = np.zeros_like(observation), -np.inf

    def send(self, pose: Array, time: float) -> None:
        """A target (J,), at the controller's time. NaN leaves a joint's target as it was."""
        before = self.target(np.array([time]))[0]
        pose = np.clip(np.where(np.isfinite(pose), pose, self._pose), *self.system.bounds)
        guess = self._pose + self._velocity * min(time - self._time, SILENCE)
        if time - self._time > SILENCE or np.abs(pose - guess)[self._joints].max() > JUMP:
            self._recent.clear()
            self._offset = before - pose
        else:  # The blend shrinks with each target, so it too stops when they do.
            size = np.abs(self._offset).max()
            step = (time - self._time) * self.system.limits.transit_speed
            self._offset = self._offset * max(0.0, 1 - step / max(size, 1e-9))
        self._recent.append((time, pose))
        while len(self._recent) > 3 and self._recent[0][0] < time - MEMORY:
            self._recent.popleft()
        times, poses = map(np.array, zip(*self._recent, strict=True))
        times -= times.mean()
        velocity = times @ poses / (times @ times + 1e-6)
        self._velocity = velocity.clip(-self.system.limits.speed, self.system.limits.speed)
        self._velocity[self.system.grippers] = 0
        self._pose, self._time = pose, time

    def send_point(self, point: Array, time: float) -> None:
        """A target for the tip (3,), clamped to what it can reach."""
        if not self.system.geometry.links:
            raise InputError(f"{self.system.name} has no `geometry`, so its tip cannot be placed.")
        if np.isfinite(point).all():
            scene = self._guard.scene
            point = point.clip(*scene.workspace).clip([-np.inf, -np.inf, scene.floor], None)
            near = np.where(self.system.grippers, self._pose, self.system.ready)
            self.send(reach(scene.chain, self.system.bounds, point[None], near, 12)[0], time)

    def target(self, times: Array) -> Array:
        ages = times - self._time
        ahead = ages.clip(0, 2 * SILENCE) if ages[0] <= SILENCE else np.zeros_like(ages)
        return self._pose + self._offset + ahead[:, None] * self._velocity
