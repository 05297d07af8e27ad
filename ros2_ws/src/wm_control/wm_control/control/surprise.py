"""Notices when a real arm stops moving as its model predicts."""

import numpy as np

from wm_control.arrays import Array
from wm_control.system import System

MEMORY = 0.5  # s over which the error is averaged
FACTOR, FLOOR = 6.0, 0.015  # times the held-out error; rad at least


class Surprise:
    def __init__(self, system: System, held_out_error: float) -> None:
        self._names = [list(system.observations)[j] for j in system.scored]
        self._held_out_error, self._weight = held_out_error, min(system.period / MEMORY, 1)
        self._mean_squares = np.zeros(len(system.scored))

    def objection(self, errors: Array) -> str | None:
        """Given each period's errors of prediction on the scored joints: why to stop, if at all."""
        self._mean_squares += (errors**2 - self._mean_squares) * self._weight
        worst = self._mean_squares.argmax()  # A NaN counts as the largest.
        live = np.sqrt(self._mean_squares[worst])
        if live < max(FACTOR * self._held_out_error, FLOOR):
            return None
        return (
            f"{self._names[worst]} is {live * 1e3:.0f} mrad from the model's predictions; held "
            f"out, it was {self._held_out_error * 1e3:.1f}. Remove any load or obstacle, or train "
            "again."
        )
