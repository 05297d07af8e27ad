"""The policy that collects a system's data."""

from collections.abc import Callable

import numpy as np

from wm_control.arrays import Array
from wm_control.control.arm_explorer import ArmExplorer
from wm_control.control.policy import Policy
from wm_control.robots.cartpole import HandRule
from wm_control.safety.bounds import nearest_allowed
from wm_control.system import System


class UniformExplorer(Policy):
    """Uniform actions, each held for a few periods."""

    def __init__(self, system: System, seed: int) -> None:
        self._system, self._rng = system, np.random.default_rng(seed)
        self.begin()

    def begin(self) -> None:
        self._queue = np.zeros((0, len(self._system.actions)))

    def plan(self, time: float, observation: Array, applied: Array | None) -> Array:
        self._queue = self._queue[1:]
        if not len(self._queue):
            drawn = np.array(self._rng.uniform(*self._system.bounds))
            action = nearest_allowed(self._system, drawn)
            self._queue = np.tile(action, (self._system.exploration.hold, 1))
        return self._queue


class CartPoleExplorer(Policy):
    """The hand rule, on the twin's true state where there is one, or else on an estimate."""

    def __init__(self, system: System, seed: int, true_state: Callable[[], Array] | None) -> None:
        self._rule, self._true_state = HandRule(np.random.default_rng(seed)), true_state
        self._period = system.period
        self.begin()

    def begin(self) -> None:
        self._rule.begin()
        self._before: tuple[float, Array] | None = None

    def plan(self, time: float, observation: Array, applied: Array | None) -> Array:
        if self._true_state:
            _, lean, _, turn = self._true_state()
        else:
            pushes = np.zeros(1) if applied is None else applied
            lean, (earlier, pushed) = observation[1], self._before or (observation[1], 0 * pushes)
            turn = self._rule.turn_after((lean - earlier) / self._period, pushed[0] + pushes[0])
            self._before = lean, pushes
        return np.array([[self._rule.push(lean, turn)]])


def make_explorer(
    system: System, seed: int, true_state: Callable[[], Array] | None = None
) -> Policy:
    if system.is_arm:
        return ArmExplorer(system, seed)
    if system.robot == "cartpole":
        return CartPoleExplorer(system, seed, true_state)
    return UniformExplorer(system, seed)
