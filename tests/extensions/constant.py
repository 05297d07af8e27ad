"""An optimiser: the best of the plans that hold one action throughout."""

import numpy as np

from wm_control.control.optimizers.optimizer import Optimizer


class BestConstant(Optimizer):
    def improve(self, plan, problem, rng):
        levels = np.linspace(*self.system.bounds, self.settings.samples, axis=1)
        candidates = np.tile(levels, (len(plan), 1, 1))
        return candidates[..., problem.costs(candidates).argmin()]
