"""Keep the pole up, and take the cart somewhere."""

import numpy as np

from wm_control.arrays import Array
from wm_control.control.goals.goal import Goal, numbers
from wm_control.errors import InputError
from wm_control.system import System

# Costs are in metres from the target.
LEAN_COST, LEAN_LIMIT, PAST_LIMIT_COST = 0.7, 0.18, 1200.0  # per rad²; rad; per rad²
# A plan is far shorter than a journey, so most of its cost is in how it ends. That is judged at the
# point of the pole that a push does not move, which only gravity accelerates, by g × lean.
PERCUSSION = 2 / 3  # m up the pole
COAST, COAST_COST, SPEED_COST = 0.38, 2.5, 0.03  # s; per m missed after coasting; per (m/s)²
# The lean that would take that point to the target, and the cost per rad² of ending off it.
LEAN_A_METRE, LEAN_A_SPEED, MOST_LEAN, OFF_LEAN_COST = 0.45, 0.43, 0.155, 10.0
LEAN_AHEAD = 0.07  # s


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
        excess = np.maximum(np.abs(lean) - LEAN_LIMIT, 0)
        running = np.abs(miss) + LEAN_COST * lean**2 + PAST_LIMIT_COST * excess**2
        speed, turn = (observations[:, -1] - observations[:, max(-2, -len(times))]).T / self._period
        miss, speed = miss[:, -1] + PERCUSSION * lean[:, -1], speed + PERCUSSION * turn
        wanted = (-LEAN_A_METRE * miss - LEAN_A_SPEED * speed).clip(-MOST_LEAN, MOST_LEAN)
        return (
            running.mean(axis=1)
            + COAST_COST * np.abs(miss + COAST * speed)
            + SPEED_COST * speed**2
            + OFF_LEAN_COST * (lean[:, -1] + LEAN_AHEAD * turn - wanted) ** 2
        )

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
    pairs = [numbers(pair.replace("@", ","), 2, form) for pair in argument.split(",")]
    targets, times = np.transpose(pairs)
    if (np.diff(times) <= 0).any():
        raise InputError("Their times must increase.")
    return Drive(system, times, targets)
