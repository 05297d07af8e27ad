"""Random motion for an arm, of every sort that a planner will later ask for.

It is made of phrases, each a second or two long and ending at rest. A phrase is drawn again
until all of it is safe, even with every zero off and the largest payload, so the guard has
nothing to correct.
"""

from itertools import product

import numpy as np

from wm_control.arrays import Array
from wm_control.control.policy import Policy
from wm_control.errors import InputError
from wm_control.safety.clearance import HAZARDS, Scene, path_margins, settled
from wm_control.safety.kinematics import tips
from wm_control.safety.transit import ease
from wm_control.system import System

LOOKAHEAD = 6  # periods in a plan
ATTEMPTS = 30  # after which the arm holds for a moment, and tries again
CHECK_EVERY = 0.06  # rad along a phrase
OVERSHOOT = 0.03  # rad by which a real joint may pass its goal
MOST_SAG = 0.18  # rad with the largest payload. A weak kit stalls if it stretches further.
GRIPPER_OPEN = 0.15  # share of its range that the gripper keeps from either end


class ArmExplorer(Policy):
    def __init__(self, system: System, seed: int) -> None:
        self._system, self._rng = system, np.random.default_rng(seed)
        self._scene, self._solid = Scene.of(system, system.exploration.tip), Scene.of(system)
        self._speed = min(system.exploration.speed, 0.8 * system.limits.speed)
        inset = GRIPPER_OPEN * np.ptp(system.bounds, axis=0) * system.grippers
        self._bounds = system.bounds + np.array([inset, -inset])
        # Every combination of wrong zeros, less the roll's and the grippers', which move little.
        joints, wrong = len(system.actions), max(self._scene.chain.tip_frame - 1, 0)
        corners = np.reshape(list(product((-1.0, 1.0), repeat=wrong)), (2**wrong, wrong))
        error = system.exploration.zero_error + OVERSHOOT
        self._errors = error * np.pad(corners, ((0, 0), (0, joints - wrong)))
        if system.poses and self._margins(np.array([system.poses.ready], float)).min() < 0:
            raise InputError(
                "There is no room to explore around poses.ready. Move it, or widen the limits."
            )
        self.begin()

    def begin(self) -> None:
        self._queue = np.zeros((0, len(self._system.actions)))

    def plan(self, time: float, observation: Array, applied: Array | None) -> Array:
        # By calls and not by time: after a skipped period it goes on from where it was.
        if len(self._queue):
            self._queue = self._queue[1:]
        else:
            self._queue = np.array([observation if applied is None else applied])
        while len(self._queue) < LOOKAHEAD:
            self._queue = np.vstack([self._queue, self._phrase(self._queue[-1])])
        return self._queue[:LOOKAHEAD]

    def _phrase(self, start: Array) -> Array:
        kinds = self._sweep, self._waves, self._steps, self._hold
        kind = kinds[self._rng.choice(len(kinds), p=[0.45, 0.35, 0.15, 0.05])]
        low, high = np.minimum(self._bounds[0], start), np.maximum(self._bounds[1], start)
        for attempt in range(ATTEMPTS):
            poses = np.clip(start + kind(start, 0.93**attempt), low, high)
            if self._allowed(np.vstack([start, poses])):
                return poses
        return start + self._hold(start, 1.0)

    def _allowed(self, poses: Array) -> bool:
        system, steps = self._system, np.abs(np.diff(poses, axis=0)).max(axis=1)
        moves = np.linalg.norm(np.diff(tips(self._scene.chain, poses), axis=0), axis=1)
        speed, tip_speed = steps.max() / system.period, moves.max() / system.period
        if speed > self._speed or tip_speed > 0.95 * system.limits.tip_speed:
            return False
        marks = np.flatnonzero(np.diff(np.cumsum(steps) // CHECK_EVERY)) + 2
        margins = self._margins(poses[[0, *marks, -1]])
        return bool((margins[1:] >= np.minimum(margins[0], 0)).all())

    def _margins(self, goals: Array) -> Array:
        """The least of each margin, (N, hazards), wherever these goals could take the arm."""
        payload = self._system.limits.largest_payload
        sagged = np.array([settled(self._scene, goal, payload) for goal in goals])
        wrong = np.stack([goals, sagged])[:, None] + self._errors[:, None]
        solid = path_margins(self._solid, wrong.reshape(-1, goals.shape[1]))
        solid = solid.reshape(-1, len(goals), len(HAZARDS)).min(axis=0)
        solid[:, 1] += self._solid.clearance + 0.01  # The spheres are generous, as is the error.
        nominal = np.minimum(path_margins(self._scene, goals), path_margins(self._scene, sagged))
        strength = MOST_SAG - np.abs(sagged - goals).max(axis=1, keepdims=True)
        return np.hstack([solid[:, :3], nominal - 0.002, strength])

    def _times(self, seconds: float) -> Array:
        return np.arange(1, max(self._system.steps(seconds), 2) + 1)[:, None] * self._system.period

    def _sweep(self, start: Array, size: float) -> Array:
        """To a new pose, each joint at its own speed, and half the time with a tremor."""
        rng, joints = self._rng, len(start)
        move = size * (rng.uniform(*self._bounds) - start) * (rng.random(joints) < 0.85)
        speeds = self._speed * rng.uniform(0.15, 0.9, joints)
        seconds = np.maximum(np.pi / 2 * np.abs(move) / speeds, 0.15)
        longest = rng.uniform(0.6, 2.2)
        move, seconds = move * np.minimum(longest / seconds, 1), np.minimum(seconds, longest)
        times = self._times(seconds.max())
        delays = rng.random(joints) * (times[-1] - seconds).clip(0)
        return move * ease((times - delays) / seconds) + self._tremor(times, joints)

    def _waves(self, start: Array, size: float) -> Array:
        """Slow and fast reversals."""
        rng, shape = self._rng, (3, len(start))
        times = self._times(rng.uniform(1.5, 3.0))
        rates = 2 * np.pi * np.exp(rng.uniform(np.log(0.25), np.log(2.5), shape))
        sizes = size * self._speed * rng.uniform(0.03, 0.4, shape) / rates
        waves = (sizes * np.sin(times[..., None] * rates + rng.uniform(0, 2 * np.pi, shape))).sum(1)
        fade = ease(np.minimum(times, times[-1] - times) / 0.5)
        return fade * waves + self._tremor(times, len(start))

    def _steps(self, start: Array, size: float) -> Array:
        """Small steps and pauses, which show friction and backlash."""
        shape = len(self._times(self._rng.uniform(0.8, 1.5))), len(start)
        steps = self._rng.uniform(-1, 1, shape)
        steps *= self._rng.random(shape) < 6 * self._system.period  # about six a second
        return np.cumsum(steps, axis=0) * 0.8 * size * self._speed * self._system.period

    def _hold(self, start: Array, size: float) -> Array:
        return np.zeros((len(self._times(self._rng.uniform(0.3, 0.8))), len(start)))

    def _tremor(self, times: Array, joints: int) -> Array:
        """Like a controller's small corrections. It parts a goal's effect from its past."""
        noise = self._rng.normal(0, 0.15 * self._system.period, (len(times) + 2, joints))
        fade = ease(np.minimum(times, times[-1] - times) / 0.1)
        return fade * (noise[2:] + noise[1:-1] + noise[:-2]) * (self._rng.random() < 0.5)
