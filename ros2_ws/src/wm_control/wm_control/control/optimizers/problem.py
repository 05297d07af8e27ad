"""One period's planning problem, as an optimiser sees it. Candidates are (H, n_act, K)."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from wm_control.arrays import JIT, Array
from wm_control.control.goals.goal import Goal
from wm_control.models.dynamics import Dynamics
from wm_control.models.model import BATCH
from wm_control.system import System

SMOOTHING = 1.0  # rad of tracking error that cost as much as 1 rad of change in a goal's step
STILLNESS = 5.0  # the same for 1 rad of a goal's step, on a joint that is meant to stand still
FAILURE_COST = 1.0  # for each step from a predicted failure to the horizon


@dataclass
class Problem:
    system: System
    dynamics: Dynamics
    goal: Goal
    state: Array  # (S, 1), when the plan begins
    times: Array  # (H,) of the frames that it leads to
    sent: Array  # (2, n_act), the last two actions before it
    offsets: Array  # (H, n_act, 1), added to each action that the model sees
    response: Array | None  # an arm's, (J, H, H)
    still: Array  # (n_act,) whether each joint's target stands still
    caution: float  # cost of each unit of an ensemble's mean spread

    @property
    def slopes(self) -> bytes | None:
        """Equal for problems of one goal whose residuals have one Jacobian; None if it varies."""
        return self.still.tobytes() if self.goal.is_linear and self.response is not None else None

    def predict(self, candidates: Array) -> Array:
        """The model's outputs, (H, n_obs + extra, K)."""
        count = candidates.shape[2]
        if count > BATCH:
            batches = [self.predict(candidates[..., k : k + BATCH]) for k in range(0, count, BATCH)]
            return np.concatenate(batches, axis=2)
        state = self.state.repeat(count, axis=1)
        return self.dynamics.advance(state, self.dynamics.cast(candidates + self.offsets))

    def costs(self, candidates: Array) -> Array:
        """(K,), with infinity for a rollout that is not a number, so that it ranks last."""
        outputs, n_obs = self.predict(candidates), len(self.system.observations)
        costs = np.zeros(candidates.shape[2])
        if self.system.can_fail:
            costs += FAILURE_COST * _stop_at_failure(outputs, self.dynamics.failures(outputs))
        costs += self.goal(*self._for_goal(outputs, candidates))
        if self.system.is_arm:
            roughness = _roughness(candidates, self.sent, self.still)
            costs += np.einsum("rk,rk->k", roughness, roughness)
        if self.caution:
            costs += self.caution * outputs[:, n_obs:].mean(axis=(0, 1))
        return np.where(np.isfinite(costs + outputs[-1].sum(axis=0)), costs, np.inf)

    def residuals(self, candidates: Array) -> Array:
        """(R, K), whose squares add up to the cost, for candidates that lie close to the first."""
        assert self.goal.residuals
        if self.response is None or candidates.shape[2] == 1:
            outputs = self.predict(candidates)
        else:  # An arm needs only one rollout.
            changes = self.response @ (candidates - candidates[..., :1]).swapaxes(0, 1)
            outputs = self.predict(candidates[..., :1])[:, : len(changes)] + changes.swapaxes(0, 1)
        residuals = self.goal.residuals(*self._for_goal(outputs, candidates))
        residuals = residuals.reshape(len(residuals), -1).T
        if self.system.is_arm:
            return np.concatenate([residuals, _roughness(candidates, self.sent, self.still)])
        return residuals

    def _for_goal(self, outputs: Array, candidates: Array) -> tuple[Array, Array, Array]:
        observations = outputs[:, : len(self.system.observations)]
        return observations.transpose(2, 0, 1), candidates.transpose(2, 0, 1), self.times


@njit(**JIT)
def _stop_at_failure(outputs: Array, failures: Array) -> Array:
    """Make each rollout stay at its first failure, and return the steps that it lost, (K,).

    No log goes on past a failure, so a model soon diverges there. If that counted, a long horizon
    would make every candidate equally bad.
    """
    horizon, rows, count = outputs.shape
    lost = np.zeros(count)
    for t in range(horizon):
        for k in range(count):
            if lost[k]:
                for i in range(rows):
                    outputs[t, i, k] = outputs[t - 1, i, k]
            elif failures[t, k]:
                lost[k] = horizon - t
    return lost


@njit(**JIT)
def _roughness(candidates: Array, sent: Array, still: Array) -> Array:
    """Residuals (2 · H · J, K) of each goal's change of step, and of a still one's step."""
    horizon, joints, count = candidates.shape
    residuals, last, step = np.empty((2, horizon, joints, count)), np.empty(count), np.empty(count)
    for j in range(joints):
        weight = STILLNESS * still[j]
        last[:], step[:] = sent[-1, j], sent[-1, j] - sent[0, j]
        for t in range(horizon):
            for k in range(count):
                change = candidates[t, j, k] - last[k]
                residuals[0, t, j, k] = SMOOTHING * (change - step[k])
                residuals[1, t, j, k] = weight * change
                last[k], step[k] = candidates[t, j, k], change
    return residuals.reshape(-1, count)
