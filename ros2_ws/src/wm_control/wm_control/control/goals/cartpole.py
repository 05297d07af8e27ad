"""Keep the pole up, and take the cart somewhere."""

import numpy as np

from wm_control.arrays import Array
from wm_control.control.goals.goal import Goal, numbers
from wm_control.errors import InputError
from wm_control.system import System

P = dict(w=5.0, lean=0.16, wall=3000.0, term=8.0, a=0.7, b=0.35, c=0.12, tw=3.0, om=0.25, sat=10.0)


class Drive(Goal):
    """Bring the cart within `slack` of a target, which changes at given times."""

    def __init__(self, system: System, times: Array, targets: Array, slack: float = 0.0) -> None:
        if np.abs(targets).max() >= system.failure_limits[0]:
            raise InputError(f"The track ends at ±{system.failure_limits[0]} m.")
        self._period, self._times, self._targets, self._slack = system.period, times, targets, slack
        self._began = 0.0
        self.duration = max(self.duration, times[-1] + 5)

    def begin(self, observation: Array, time: float) -> None:
        self._began = time

    def _target(self, times: Array) -> Array:
        # Each imagined step is judged by the target at its own time.
        return self._targets[np.searchsorted(self._times[1:], times - self._began + 1e-6)]

    def __call__(self, observations: Array, actions: Array, times: Array) -> Array:
        miss, lean = observations[..., 0] - self._target(times), observations[..., 1]
        excess = np.maximum(np.abs(lean) - P["lean"], 0)
        running = np.abs(miss) + P["w"] * lean**2 + P["wall"] * excess**2
        speed, turn = (observations[:, -1] - observations[:, max(-2, -len(times))]).T / self._period
        tip = lean[:, -1] + P["om"] * turn
        stop = miss[:, -1] + P["a"] * speed + P["tw"] * tip
        return running.mean(axis=1) + P["b"] * np.abs(stop) + P["term"] * tip**2 + P["c"] * speed**2

    def error(self, observation: Array, time: float) -> Array:
        return np.maximum(np.abs(observation[0] - self._target(np.array([time]))) - self._slack, 0)


def balance(system: System, argument: str) -> Goal:
    numbers(argument, 0, "balance")
    return Drive(system, np.zeros(1), np.zeros(1))


def park(system: System, argument: str) -> Goal:
    return Drive(system, np.zeros(1), numbers(argument, 1, "park:X, in m"))


def corridor(system: System, argument: str) -> Goal:
    (half_width,) = numbers(argument, 1, "corridor:HALF_WIDTH, in m")
    if half_width <= 0:
        raise InputError("Its half-width must be positive.")
    return Drive(system, np.zeros(1), np.zeros(1), half_width)


def waypoints(system: System, argument: str) -> Goal:
    form = "waypoints:1.0@0,-1.0@2, each a target in m @ a time in s"
    targets, times = np.transpose(
        [numbers(p.replace("@", ","), 2, form) for p in argument.split(",")]
    )
    if (np.diff(times) <= 0).any():
        raise InputError("Their times must increase.")
    return Drive(system, times, targets)
