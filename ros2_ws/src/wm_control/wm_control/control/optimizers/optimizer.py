"""What an optimiser must do."""

from abc import ABC, abstractmethod

import numpy as np

from wm_control.arrays import Array
from wm_control.control.optimizers.problem import Problem
from wm_control.system import Planning, System


class Optimizer(ABC):
    needs_residuals = False  # and continuous actions

    def __init__(self, system: System, settings: Planning, horizon: int) -> None:
        self.system, self.settings = system, settings
        # Plans change along straight lines between a few knots, which lie closer at the start.
        knots = np.linspace(0, 1, min(settings.knots, horizon)) ** 1.5 * (horizon - 1)
        hats = [np.interp(np.arange(horizon), knots, row) for row in np.eye(len(knots))]
        self.basis = np.column_stack(hats)  # (H, knots)
        # The size of a large change to each action. Grippers are not planned.
        self.scale = settings.noise * np.ptp(system.bounds, axis=0) * ~system.grippers

    @abstractmethod
    def improve(self, plan: Array, problem: Problem, rng: np.random.Generator) -> Array:
        """A better plan (H, n_act)."""
