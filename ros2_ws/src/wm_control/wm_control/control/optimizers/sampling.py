"""Optimisers that sample plans about the last one, and differ in how they update it."""

from abc import abstractmethod

import numpy as np

from wm_control.arrays import Array
from wm_control.control.optimizers.problem import Optimizer, Problem
from wm_control.safety.bounds import nearest_allowed

SMALLEST_SCALE = 0.003  # Each candidate has its own scale, so one pass both explores and refines.
ELITE_SHARE = 0.05
TEMPERATURE_RANK = 0.05  # The candidate this far down the ranking weighs 1/e³ of the best.
MOST_EDITS = 3


class Sampler(Optimizer):
    def improve(self, plan: Array, problem: Problem, rng: np.random.Generator) -> Array:
        candidates = self.sample(plan, rng)
        costs = problem.costs(candidates)
        if not np.isfinite(costs.min()):
            return plan
        return nearest_allowed(self.system, self.update(candidates, costs))

    @abstractmethod
    def update(self, candidates: Array, costs: Array) -> Array: ...

    def sample(self, plan: Array, rng: np.random.Generator) -> Array:
        """(H, n_act, K), of which the first is the plan itself."""
        count, (low, high) = self.settings.samples, self.system.bounds[..., None]
        candidates = plan[..., None].repeat(count, axis=2)
        sizes = SMALLEST_SCALE ** np.linspace(0, 1, count - 1)
        for j, action in enumerate(self.system.actions.values()):
            if action.choices:
                _edit(candidates[:, j, 1:], np.array(action.choices), rng)
            elif self.scale[j]:
                noise = rng.standard_normal((self.basis.shape[1], count - 1))
                candidates[:, j, 1:] += self.basis @ (noise * (sizes * self.scale[j]))
        return np.minimum(np.maximum(candidates, low), high)


def _edit(sequences: Array, choices: Array, rng: np.random.Generator) -> None:
    """Change each sequence (H, K) a little: replace a step, or swap two, which keeps their sum."""
    horizon, count = sequences.shape
    for edit in range(MOST_EDITS):
        k = np.arange(count * edit // MOST_EDITS, count)
        where, reach, kind = rng.random((3, len(k)))
        a = (where * horizon).astype(int)
        b = np.minimum(a + (horizon**reach).astype(int), horizon - 1)
        first, second, swap = sequences[a, k], sequences[b, k], kind < 0.6
        shift = 1 + (reach * (len(choices) - 1)).astype(int)
        other = np.sort(choices)[(np.searchsorted(np.sort(choices), first) + shift) % len(choices)]
        sequences[b, k] = np.where(swap, first, second)
        sequences[a, k] = np.where(swap, second, other)


class Shooting(Sampler):
    def update(self, candidates: Array, costs: Array) -> Array:
        return candidates[..., costs.argmin()]


class RandomShooting(Shooting):
    """As both articles plan: uniform sequences, held between knots, with no warm start."""

    def sample(self, plan: Array, rng: np.random.Generator) -> Array:
        knots, (low, high) = min(self.settings.knots, len(plan)), self.system.bounds
        values = rng.uniform(low, high, (knots, self.settings.samples, plan.shape[1]))
        held = nearest_allowed(self.system, values)[np.arange(len(plan)) * knots // len(plan)]
        return held.swapaxes(1, 2)


class CrossEntropy(Sampler):
    """The mean of the elite. The spread of scales stands in for refitting their variance."""

    def update(self, candidates: Array, costs: Array) -> Array:
        elite = np.argsort(costs)[: max(1, round(ELITE_SHARE * len(costs)))]
        return candidates[..., elite[np.isfinite(costs[elite])]].mean(axis=2)


class Mppi(Sampler):
    """The temperature follows the costs, so their unit needs no tuning."""

    def update(self, candidates: Array, costs: Array) -> Array:
        ranked = np.sort(costs[np.isfinite(costs)])
        temperature = (ranked[int(TEMPERATURE_RANK * len(ranked))] - ranked[0]) / 3 + 1e-30
        weights = np.exp((ranked[0] - costs) / temperature)
        return candidates @ (weights / weights.sum())
