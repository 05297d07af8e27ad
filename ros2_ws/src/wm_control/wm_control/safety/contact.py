"""Notices that an arm is pushing on something, from goals and angles alone, with no model.

A servo's torque is its distance from its goal. In free motion that is spent on gravity, friction
and speed; what is left over is pushing. A plain limit on the distance would not do: healthy fast
motion lags by more than a blocked joint can bear.
"""

from collections import deque

import numpy as np

from wm_control.arrays import Array
from wm_control.safety.kinematics import Chain, gravity_torques
from wm_control.system import System

REACTION = 0.06  # s that a joint may take to start after its goal
SPEED_FRAMES = 2
FRICTION = 0.075  # rad of error, up to which a real arm's loaded joint sticks
ACCELERATION = 100 * 2 * np.pi / 4096  # rad/s² for each unit of the servo's register


class ContactDetector:
    def __init__(self, system: System) -> None:
        self._system, self._chain = system, Chain.of(system)
        self._goals: deque[Array] = deque(maxlen=system.steps(REACTION) + 1)
        self._angles: deque[Array] = deque(maxlen=SPEED_FRAMES + 1)
        self._ramp = self._speed = np.zeros(0)
        self.excess = np.zeros(len(system.observations))  # rad; positive where a joint pushes

    def sag(self, angles: Array, payload: float = 0.0) -> Array:
        return gravity_torques(self._chain, angles, payload) / self._system.response.stiffness

    def update(self, angles: Array, goal: Array, *, supported: bool = False) -> int | None:
        """The joint that is pushing, if one is. `goal` is the one that led to these angles;
        `supported` says that the table may be carrying the arm."""
        system = self._system
        self._goals.append(np.array([goal, self._follow(goal)]))
        self._angles.append(angles)
        goals = np.concatenate(self._goals)
        speed = (angles - self._angles[0]) / (SPEED_FRAMES * system.period)
        lag = system.response.lag * speed
        light, heavy = self.sag(angles) / 2, self.sag(angles, system.limits.largest_payload)
        slack = FRICTION + (np.abs(heavy) + FRICTION) * supported
        behind = goals.min(axis=0) + np.minimum(light, heavy) - np.maximum(lag, 0) - angles
        ahead = angles - goals.max(axis=0) - np.maximum(light, heavy) + np.minimum(lag, 0)
        excess = np.where(system.grippers, -np.inf, np.maximum(behind, ahead) - slack)
        lasting, self.excess = np.minimum(excess, self.excess), excess  # Twice in a row.
        return int(lasting.argmax()) if lasting.max() > 0 else None

    def _follow(self, goal: Array) -> Array:
        """The servo's own ramp, which is late after a step and overshoots a sharp reversal."""
        if not len(self._ramp):
            self._ramp, self._speed = goal, np.zeros_like(goal)
        dt, servo = self._system.period / 2, self._system.servo
        change = servo.acceleration * ACCELERATION * dt
        for _ in range(2):
            distance = goal - self._ramp
            stoppable = np.minimum(
                np.sqrt(2 * change / dt * np.abs(distance)), np.abs(distance) / dt
            )
            wanted = np.sign(distance) * np.minimum(stoppable, servo.speed)
            self._speed = self._speed + (wanted - self._speed).clip(-change, change)
            self._ramp = self._ramp + self._speed * dt
        return self._ramp
