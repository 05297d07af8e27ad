"""The CartPole article's data collector."""

import numpy as np

BIAS = 0.04  # rad, at most; each episode's own, so that the cart travels
RANDOM_SHARE = 0.25
TURN_A_PUSH = -0.29  # rad/s by which one push changes the pole's rate


class HandRule:
    """Push towards the side that the pole is falling to, most of the time."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng, self._bias = rng, 0.0

    def begin(self) -> None:
        self._bias = self._rng.uniform(-BIAS, BIAS)

    def push(self, lean: float, turn: float) -> float:
        if self._rng.random() < RANDOM_SHARE:
            return 1.0 if self._rng.random() < 0.5 else -1.0
        return 1.0 if lean + 0.5 * turn + self._bias > 0 else -1.0

    @staticmethod
    def turn_after(turn: float, pushes: float) -> float:
        """The pole's rate once pushes that the positions do not show yet have acted."""
        return turn + TURN_A_PUSH * pushes
