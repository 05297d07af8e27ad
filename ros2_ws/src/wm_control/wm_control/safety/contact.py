"""Notices that an arm is pushing on something, from goals and angles alone, with no model.

A plain limit on the distance from the goal would not do: healthy fast motion lags by more than a
blocked joint can bear. So there are two tests. One finds a moving joint that is suddenly held
back. The other finds a distance that speed, friction and the largest payload do not explain,
however slowly it grew. The thresholds leave a margin over the worst free motion of a real arm's
recordings and of worn twins.
"""

import numpy as np

from wm_control.arrays import Array
from wm_control.safety.kinematics import Chain, gravity_torques
from wm_control.system import System

REACTION = 0.04  # s that a joint may take to start after its goal
PLAY, FRICTION = 0.04, 0.2  # rad; N·m
GEARS = 0.06  # rad more for each N·m lifted, which the gears lose
WINDOW, MEMORY = 0.12, 0.4  # s in which a joint is held back; s for which a jolt is felt
HELD_BACK, MOVING = 0.025, 0.12  # rad; rad/s
JOLT = 0.03  # rad more, for each rad/s by which the goal's speed has changed
PICKED_UP = 0.65  # share of the largest payload that may arrive all at once


class ContactDetector:
    def __init__(self, system: System) -> None:
        self._system, self._chain = system, Chain.of(system)
        self._window, self._reaction = max(system.steps(WINDOW), 2), system.steps(REACTION) + 1
        # Newest last: goals, the servo's ramp, where that should take the joint, and where it is.
        self._past = np.zeros((4, max(system.steps(MEMORY), self._window + 3), len(system.actions)))
        self._ramp_speed = np.zeros(len(system.actions))
        self._excess: Array | None = None

    def sag(self, angles: Array, payload: float = 0.0) -> Array:
        return gravity_torques(self._chain, angles, payload) / self._system.response.stiffness

    def resting_goals(self, angles: Array, goals: Array) -> Array:
        """The goals with no more error than it takes to carry the arm, and what it may hold."""
        empty = angles - self.sag(angles)
        loaded = angles - self.sag(angles, self._system.limits.largest_payload)
        relaxed = goals.clip(np.minimum(empty, loaded), np.maximum(empty, loaded))
        return np.where(self._system.grippers, goals, relaxed)

    def update(
        self, angles: Array, goal: Array, periods: int = 1, *, supported: bool = False
    ) -> int | None:
        """The joint that is pushing, if one is. `goal` has been in force for the `periods` since
        the last update; `supported` says that the table may be carrying the arm."""
        system, past = self._system, self._past
        if self._excess is None:
            past[:3], past[3], self._excess = goal, angles, np.zeros_like(angles)
        lag = system.response.damping / system.response.stiffness
        for left in range(min(periods, past.shape[1]), 0, -1):
            ramp = self._advance_ramp(past[1, -1], goal)
            expected = ramp + (past[2, -1] - ramp) * np.exp(-system.period / lag)
            actual = past[3, -1] + (angles - past[3, -1]) / left
            past[:, :-1], past[:, -1] = past[:, 1:], (goal, ramp, expected, actual)

        own, loaded = self.sag(angles), self.sag(angles, system.limits.largest_payload)
        lifting = loaded * (1 + GEARS * system.response.stiffness)
        slack = PLAY + FRICTION / system.response.stiffness
        excess = self._unexplained(lifting, lag) - slack * (2 if supported else 1)
        if not supported:
            excess = np.maximum(excess, self._held_back(PICKED_UP * (loaded - own)) - HELD_BACK)
        excess[system.grippers] = 0  # They stall on purpose.
        lasting, self._excess = np.minimum(excess, self._excess), excess  # Twice in a row.
        return int(lasting.argmax()) if lasting.max() > 0 else None

    def _unexplained(self, sag: Array, lag: float) -> Array:
        goals, (before, angles) = self._past[:2, -self._reaction :], self._past[3, -2:]
        trail = (lag + REACTION) * (angles - before) / self._system.period
        lowest = goals.min(axis=(0, 1)) + np.minimum(sag, 0) - np.maximum(trail, 0)
        highest = goals.max(axis=(0, 1)) + np.maximum(sag, 0) - np.minimum(trail, 0)
        return np.maximum(lowest - angles, angles - highest)

    def _held_back(self, new_sag: Array) -> Array:
        past, then = self._past, -1 - self._window
        speeds = (past[:, 2:] - past[:, :-2]) / (2 * self._system.period)
        should, did = past[2:, -1] - past[2:, then]
        way = np.sign(should)
        # Only if it was under way: a joint that starts or turns round sticks for a while.
        should_have, had = way * speeds[2:, then]
        under_way = (should_have > MOVING) & (had > np.maximum(should_have / 2, MOVING))
        under_way &= way * (past[1, -1] - past[1, then]) > HELD_BACK  # and was told to go on
        excused = JOLT * np.ptp(speeds[0], axis=0) + np.maximum(-way * new_sag, 0)
        return under_way * (way * (should - did) - excused)

    def _advance_ramp(self, ramp: Array, goal: Array) -> Array:
        """The servo's own target, which is late after a step and overshoots a sharp reversal."""
        dt, servo = self._system.period / 2, self._system.servo
        change = servo.ramp_acceleration * dt
        for _ in range(2):
            distance = np.abs(goal - ramp)
            stoppable = np.minimum(np.sqrt(2 * change / dt * distance), distance / dt)
            wanted = np.sign(goal - ramp) * np.minimum(stoppable, servo.speed)
            self._ramp_speed += (wanted - self._ramp_speed).clip(-change, change)
            ramp = ramp + self._ramp_speed * dt
        return ramp
