"""Corrects an arm's model for what the arm has picked up, from the model's own errors.

A torque on a joint does what shifting its goal by torque over stiffness does. A payload brings
three such torques: its weight, the friction that the weight adds in the gears, and its inertia.
The geometry gives the shape of each, and a Kalman filter finds its size, in kg. Each size is
bounded by the largest payload, and an error of any other shape, such as a push, freezes them all.
"""

import numpy as np
from numba import njit

from wm_control.arrays import JIT, Array
from wm_control.safety.kinematics import GRAVITY, Chain, frames_at, tip_motion, tips
from wm_control.system import System

UNEXPLAINED = 0.02  # rad of error that no payload accounts for, which means contact
NOISE = 0.005  # rad, of a prediction
DRIFT = np.array([0.03, 0.02, 0.02])  # kg by which each size may wander in a second
SLIDING = 0.05  # rad/s at which friction has its full size


class Adaptation:
    def __init__(self, system: System, response: Array, frames: int) -> None:
        """`response` (J, steps) is how each of the last goals shows in a checked prediction."""
        self._system, self._chain, self._response = system, Chain.of(system), response
        self._watched = 1.0 - system.grippers
        self.sizes = np.zeros(len(DRIFT))  # kg more than when the model's logs were made
        self._covariance = np.diag(DRIFT**2)
        self._past = np.zeros((frames, len(system.actions), len(DRIFT)))  # one for each past action
        self._planned = self._past[:1].copy()

    def past_offsets(self) -> Array:
        """For the history's actions, (frames, J)."""
        return self._past @ self.sizes

    def planned_offsets(self, poses: Array) -> Array:
        """(H, J), for a plan meant to lead through `poses` (H + 2, J). A goal takes a period or
        two to act, so each is matched with the second pose after it."""
        system = self._system
        self._planned = _shapes(self._chain, poses, system.period, system.response.stiffness)
        return self._planned @ self.sizes

    def advance(self, periods: int) -> None:
        for _ in range(periods):
            self._past[:-1], self._past[-1] = self._past[1:], self._planned[0]

    def update(self, error: Array, in_flight: int) -> None:
        """`error` is the measured pose less the one predicted for it with these offsets."""
        end, system = len(self._past) - in_flight, self._system
        recent = self._past[end - self._response.shape[1] : end]
        slopes, limit = _slopes(self._response, recent), system.limits.largest_payload
        _filter(self.sizes, self._covariance, system.period, limit, slopes, error * self._watched)


@njit(**JIT)
def _shapes(chain: Chain, poses: Array, period: float, stiffness: float) -> Array:
    """Rad of offset for each kg of each kind, (H, J, 3)."""
    shapes, tip = np.zeros((len(poses) - 2, poses.shape[1], 3)), tips(chain, poses)
    for t in range(len(shapes)):
        frames = frames_at(chain, poses[t + 1])
        for j in range(chain.tip_frame):
            motion, inertia = tip_motion(chain, frames, j), 0.0
            for i in range(3):
                inertia -= motion[i] * (tip[t, i] - 2 * tip[t + 1, i] + tip[t + 2, i]) / period**2
            weight = -GRAVITY * motion[2]
            speed = (poses[t + 2, j] - poses[t, j]) / (2 * period)
            shapes[t, j, 0] = weight / stiffness
            shapes[t, j, 1] = -abs(weight) * min(max(speed / SLIDING, -1.0), 1.0) / stiffness
            shapes[t, j, 2] = inertia / stiffness
    return shapes


@njit(**JIT)
def _slopes(response: Array, shapes: Array) -> Array:
    """Rad of each joint's error for each kg of each kind, (J, 3)."""
    steps, joints, kinds = shapes.shape
    slopes = np.zeros((joints, kinds))
    for t in range(steps):
        for j in range(joints):
            for i in range(kinds):
                slopes[j, i] += response[j, t] * shapes[t, j, i]
    return slopes


@njit(**JIT)
def _could_be_a_weight(slopes: Array, error: Array, limit: float) -> bool:
    fit = norm = 0.0
    for j in range(len(error)):
        fit, norm = fit + slopes[j, 0] * error[j], norm + slopes[j, 0] ** 2
    weight, explained = min(max(fit / (norm + 1e-9), -2 * limit), 2 * limit), True
    for j in range(len(error)):
        explained &= abs(error[j] - weight * slopes[j, 0]) < UNEXPLAINED
    return explained


@njit(**JIT)
def _filter(
    sizes: Array, covariance: Array, period: float, limit: float, slopes: Array, error: Array
) -> None:
    """One step of the Kalman filter, in place, unless the error is not a payload's."""
    if not _could_be_a_weight(slopes, error, limit):
        return
    count = len(sizes)
    change, gain = np.zeros(count), np.empty(count)
    for i in range(count):
        covariance[i, i] = min(covariance[i, i], limit**2) + DRIFT[i] ** 2 * period
    for j in range(len(error)):  # One joint's measurement at a time, which needs no inverse.
        surprise, variance = error[j], NOISE**2
        for a in range(count):
            gain[a] = 0.0
            for b in range(count):
                gain[a] += covariance[a, b] * slopes[j, b]
            surprise -= slopes[j, a] * change[a]
            variance += slopes[j, a] * gain[a]
        for a in range(count):
            change[a] += gain[a] * surprise / variance
            for b in range(count):
                covariance[a, b] -= gain[a] * gain[b] / variance
    for i in range(count):
        sizes[i] = min(max(sizes[i] + change[i], -limit), limit)
