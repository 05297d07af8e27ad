"""Optimisers that sample plans about the last one, and differ in how they update it."""

from abc import abstractmethod

import numpy as np
from numba import njit

from wm_control.arrays import JIT, Array
from wm_control.control.optimizers.optimizer import Optimizer
from wm_control.control.optimizers.problem import Problem
from wm_control.errors import InputError
from wm_control.safety.bounds import nearest_allowed
from wm_control.system import Planning, System

SMALLEST_SCALE = 0.003  # Each candidate has its own scale, so one pass both explores and refines.
ROUGHNESS_KNEE = 0.003  # A shape rougher than this is drawn smaller.
ELITE_SHARE = 0.05
MOST_EDITS, SWAP_SHARE = 3, 0.6


class Sampler(Optimizer):
    """The candidates come in one group for each planned action. A group changes only its own
    action, and begins with the plan itself, so every action improves in every pass."""

    def __init__(self, system: System, settings: Planning, horizon: int) -> None:
        super().__init__(system, settings, horizon)
        planned = np.flatnonzero(~system.grippers).tolist()
        size = settings.samples // len(planned)
        if not size:
            raise InputError(f"It takes at least {len(planned)} samples, one for each action.")
        self.groups = np.arange(size * len(planned)).reshape(-1, size)
        self._sizes, self._edited = np.zeros((len(system.actions), settings.samples)), []
        for j, group in zip(planned, self.groups[:, 1:], strict=True):
            if j in system.choices:
                self._edited.append((j, group, system.choices[j]))
            else:
                self._sizes[j, group] = self.scale[j] * np.geomspace(1, SMALLEST_SCALE, size - 1)
        if system.is_arm:
            self.basis = _smooth_shapes(horizon, self.basis.shape[1])

    def improve(self, plan: Array, problem: Problem, rng: np.random.Generator) -> Array:
        candidates = self.sample(plan, rng)
        costs = problem.costs(candidates)[self.groups]
        weights = np.where(np.isfinite(costs), self.weigh(costs), 0.0)
        weights /= weights.sum(axis=1, keepdims=True) + 1e-300
        chosen = candidates.reshape(plan.size, -1)[:, : weights.size] @ weights.ravel()
        return nearest_allowed(self.system, chosen.reshape(plan.shape) + (1 - weights.sum()) * plan)

    @abstractmethod
    def weigh(self, costs: Array) -> Array:
        """How much each candidate counts within its group; both are (groups, size)."""

    def sample(self, plan: Array, rng: np.random.Generator) -> Array:
        """(H, n_act, K)."""
        count = self.settings.samples
        draws = rng.random((self.basis.shape[1], count))
        candidates = _perturb(plan, self.basis @ (draws - 0.5), self._sizes, self.system.bounds)
        for j, group, choices in self._edited:
            _edit(candidates, j, group, choices, rng.random((MOST_EDITS, 3, len(group))))
        return candidates


def _smooth_shapes(horizon: int, count: int) -> Array:
    """(H, count): the changes of an arm's goals that add least roughness, the smoothest largest."""
    bends = np.diff(np.eye(horizon), 2, axis=0, prepend=np.zeros((2, horizon)))
    roughness, shapes = np.linalg.eigh(bends.T @ bends)
    return (shapes / np.sqrt(1 + roughness / ROUGHNESS_KNEE))[:, :count] * np.sqrt(horizon)


@njit(**JIT)
def _perturb(plan: Array, noise: Array, sizes: Array, bounds: Array) -> Array:
    """`noise` (H, K) is uniform on ±0.5, and `sizes` (n_act, K) are standard deviations."""
    candidates = np.empty((len(plan), *sizes.shape))
    for t in range(len(plan)):
        for j in range(len(sizes)):
            centre, low, high = plan[t, j], bounds[0, j], bounds[1, j]
            for k in range(sizes.shape[1]):
                value = centre + np.sqrt(12.0) * sizes[j, k] * noise[t, k]
                candidates[t, j, k] = min(max(value, low), high)
    return candidates


@njit(**JIT)
def _edit(candidates: Array, j: int, group: Array, choices: Array, draws: Array) -> None:
    """Change action j a little in each: replace a step, or swap two, which keeps their sum."""
    horizon = len(candidates)
    for i, k in enumerate(group):
        for edit in range(1 + i * len(draws) // len(group)):
            a, reach = int(draws[edit, 0, i] * horizon), draws[edit, 1, i]
            old = candidates[a, j, k]
            if draws[edit, 2, i] < SWAP_SHARE:
                b = min(a + 1 + int(reach**3 * (horizon - 1)), horizon - 1)  # mostly near
                candidates[a, j, k], candidates[b, j, k] = candidates[b, j, k], old
            else:
                new = choices[int(reach * (len(choices) - 1))]
                candidates[a, j, k] = choices[-1] if new == old else new


class Shooting(Sampler):
    def weigh(self, costs: Array) -> Array:
        return np.arange(costs.shape[1]) == costs.argmin(axis=1)[:, None]


class RandomShooting(Shooting):
    """As both articles plan: uniform sequences, held between knots, with no warm start."""

    def __init__(self, system: System, settings: Planning, horizon: int) -> None:
        super().__init__(system, settings, horizon)
        self.groups = np.arange(settings.samples)[None]

    def sample(self, plan: Array, rng: np.random.Generator) -> Array:
        knots, (low, high) = self.basis.shape[1], self.system.bounds
        values = rng.uniform(low, high, (knots, self.settings.samples, plan.shape[1]))
        held = nearest_allowed(self.system, values)[np.arange(len(plan)) * knots // len(plan)]
        candidates = np.where(self.system.grippers, plan[:, None], held)
        return np.ascontiguousarray(candidates.swapaxes(1, 2))


def _elite_cost(costs: Array) -> Array:
    """The highest among each group's best few, (groups, 1)."""
    rank = min(max(round(ELITE_SHARE * costs.shape[1]), 1), costs.shape[1] - 1)
    return np.sort(costs, axis=1)[:, rank, None]


class CrossEntropy(Sampler):
    """The mean of the elite. The spread of scales stands in for refitting their variance."""

    def weigh(self, costs: Array) -> Array:
        return costs <= _elite_cost(costs)


class Mppi(Sampler):
    """The temperature follows the costs, so their unit needs no tuning: the last of the elite
    weighs 1/e³ of the best."""

    def weigh(self, costs: Array) -> Array:
        best = costs.min(axis=1, keepdims=True)
        return np.exp(3 * (best - costs) / (_elite_cost(costs) - best + 1e-30))
