"""One damped Gauss-Newton step, with a Jacobian from one batch of finite differences."""

import math

import numpy as np
from scipy.linalg.lapack import dposv

from wm_control.arrays import Array
from wm_control.control.optimizers.optimizer import Optimizer
from wm_control.control.optimizers.problem import Problem
from wm_control.safety.bounds import nearest_allowed
from wm_control.system import Planning, System

PROBE, LONGEST_STEP = 0.005, 1.0  # shares of `scale`
DAMPING = 0.003


class GaussNewton(Optimizer):
    needs_residuals = True

    def __init__(self, system: System, settings: Planning, horizon: int) -> None:
        super().__init__(system, settings, horizon)
        # One direction for each knot of each planned action, (H, n_act, directions).
        scale = self.scale if not system.is_arm else self.scale.max() * (self.scale > 0)
        directions = np.einsum("hk,ij->hijk", self.basis, PROBE * np.diag(scale)[:, scale > 0])
        self._directions = directions.reshape(horizon, len(scale), -1)
        self._probes = np.pad(self._directions, ((0, 0), (0, 0), (1, 0)))
        self._damping = DAMPING * np.diag(np.square(self._directions).sum(axis=(0, 1)))
        self._gain = np.zeros(0)  # from residuals to the step, for as long as these slopes hold
        self._slopes: bytes | None = None

    def improve(self, plan: Array, problem: Problem, rng: np.random.Generator) -> Array:
        if (slopes := problem.slopes) and slopes == self._slopes:
            step = self._gain @ problem.residuals(plan[..., None])[:, 0]
        else:
            residuals = problem.residuals(plan[..., None] + self._probes)
            jacobian = residuals[:, 1:] - residuals[:, :1]
            normal = jacobian.T @ jacobian + self._damping
            _, step, failed = dposv(normal, -(residuals[:, 0] @ jacobian))
            if failed:
                return plan
            if slopes and np.isfinite(normal).all():
                self._gain, self._slopes = np.linalg.inv(normal) @ -jacobian.T, slopes
        if not math.isfinite(step @ step):
            return plan
        step = np.minimum(np.maximum(step, -LONGEST_STEP / PROBE), LONGEST_STEP / PROBE)
        return nearest_allowed(self.system, plan + self._directions @ step)
