"""Paths for an arm. Each is checked against the guard's limits before anything moves."""

import numpy as np
from numba import njit

from wm_control.arrays import JIT, Array
from wm_control.control.goals.goal import Goal, numbers
from wm_control.control.goals.tracking import Tracking
from wm_control.errors import InputError
from wm_control.safety.guard import Guard
from wm_control.safety.kinematics import tips
from wm_control.safety.reach import reach
from wm_control.safety.transit import ease, transit
from wm_control.system import System

PAUSE = 0.5  # s at a path's first pose before its clock starts, and at its last before it ends
REACHED = 0.0005  # m
WRIST_BENDS = (0.0, 0.6, -0.6, 1.2)  # rad from the ready pose, to try in turn
SINES, SINES_SECONDS, SINES_SPEED = 4, 20.0, 0.6  # a joint; s; rad/s RMS
SINES_HEADROOM = 1.1  # Commands lead a path, and so move faster than it.
CIRCLE_CENTRE, CIRCLE_RADIUS, CIRCLE_SECONDS, CIRCLE_LAPS = (0.28, 0.0, 0.18), 0.05, 3.0, 3


class Path(Tracking):
    def __init__(self, system: System, poses: Array, *, sets_gripper: bool = True) -> None:
        """`poses` (N, J) are one period apart. The arm first moves gently to the first of them."""
        super().__init__(system)
        self._guard, self.poses, self._sets_gripper = Guard(system), poses, sets_gripper
        if objection := self._guard.objection(np.arange(len(poses)) * system.period, poses):
            raise InputError(f"Refused, because {objection}.")
        self.begin(poses[0], 0.0)

    def begin(self, observation: Array, time: float) -> None:
        system, poses = self.system, self.poses
        first = poses[0] if self._sets_gripper else np.where(system.grippers, observation, poses[0])
        approach = transit(system, self._guard.scene, observation, first)
        pause = np.tile(first, (system.steps(PAUSE), 1))
        self._all = np.vstack([observation, approach, pause, poses])
        self.poses = self._all[-len(poses) :]  # One copy is enough: an hour's takes megabytes.
        if not self._sets_gripper:
            self._all[:, system.grippers] = observation[system.grippers]
        self._began, self._ends = time, time + (len(self._all) - 1) * system.period
        self.starts = self._ends - (len(poses) - 1) * system.period  # when its own clock does
        self.duration = max(self._ends - time + PAUSE, 0 if len(poses) > 1 else Goal.duration)

    def target(self, times: Array) -> Array:
        return _between(self._all, times, self._began, self.system.period)

    def error(self, observation: Array, time: float) -> Array | None:
        ended = len(self.poses) > 1 and time > self._ends + 1e-6
        return None if time < self.starts - 1e-6 or ended else super().error(observation, time)


@njit(**JIT)
def _between(poses: Array, times: Array, first: float, period: float) -> Array:
    """On straight lines between poses that are a period apart, and still beyond the ends."""
    result = np.empty((len(times), poses.shape[1]))
    for t in range(len(times)):
        place = min(max((times[t] - first) / period, 0.0), len(poses) - 1.0)
        before = min(int(place), len(poses) - 2)
        for j in range(poses.shape[1]):
            step = poses[before + 1, j] - poses[before, j]
            result[t, j] = poses[before, j] + (place - before) * step
    return result


def tip_path(system: System, points: Array, gripper: Array | None = None) -> Path:
    """The path that takes the tip through `points` (N, 3), one period apart."""
    guard, refusals = Guard(system), []
    if not system.geometry.links:
        raise InputError(f"{system.name} has no `geometry`, so its tip cannot be placed.")
    for bend in WRIST_BENDS:
        near = system.ready.copy()
        near[max(guard.scene.chain.tip_frame - 2, 0)] += bend
        poses = reach(guard.scene.chain, system.bounds, points, np.clip(near, *system.bounds))
        misses = np.linalg.norm(tips(guard.scene.chain, poses) - points, axis=1)
        if misses.max() > REACHED:
            x, y, z = points[misses.argmax()]
            raise InputError(
                f"The point ({x:g}, {y:g}, {z:g}) m is out of reach: within its limits, the tip "
                f"stays {misses.max() * 1e3:.0f} mm from it."
            )
        if gripper is not None:
            poses[:, system.grippers] = gripper[:, None]
        try:
            return Path(system, poses, sets_gripper=gripper is not None)
        except InputError as refusal:
            refusals.append(refusal)
    raise refusals[0]


def joints(system: System, argument: str) -> Path:
    form = f"joints:{','.join(system.observations)}, in rad"
    return Path(system, numbers(argument, len(system.observations), form)[None])


def point(system: System, argument: str) -> Path:
    return tip_path(system, numbers(argument, 3, "reach:X,Y,Z, in m")[None])


def circle(system: System, argument: str) -> Path:
    """Upright, facing the base."""
    numbers(argument, 0, "circle")
    times = system.period * np.arange(system.steps(CIRCLE_SECONDS * CIRCLE_LAPS) + 1)
    angle = 2 * np.pi * times / CIRCLE_SECONDS
    offsets = np.column_stack([0 * angle, np.sin(angle), np.cos(angle)])
    return tip_path(system, CIRCLE_CENTRE + CIRCLE_RADIUS * offsets)


def sines(system: System, argument: str) -> Path:
    """On each joint a sum of sines of 0.1 to 1 Hz about the ready pose, drawn until one is safe."""
    (seed,) = numbers(argument or "0", 1, "sines or sines:SEED")
    rng, guard, centre = np.random.default_rng(abs(int(seed))), Guard(system), system.ready
    times = np.arange(system.steps(SINES_SECONDS) + 1) * system.period
    fade = ease(np.minimum(times, times[::-1]))[:, None] * ~system.grippers
    speed = SINES_SPEED * min(1.0, system.limits.speed / 2)
    for _ in range(2000):
        rates = 2 * np.pi * rng.uniform(0.1, 1.0, (SINES, len(centre)))
        waves = np.sin(times[:, None, None] * rates + rng.uniform(0, 2 * np.pi, rates.shape))
        poses = centre + fade * waves.sum(axis=1) * speed / np.sqrt((rates**2).sum(axis=0) / 2)
        hurried = times[::2] / SINES_HEADROOM, poses[::2]
        if not (guard.objection(*hurried) or guard.objection(times, poses)):
            return Path(system, poses, sets_gripper=False)
    raise InputError("No such path fits within this arm's limits. Give one with --follow.")
