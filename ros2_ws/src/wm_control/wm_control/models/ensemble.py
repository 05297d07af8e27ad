"""Several MLPs that also predict their own variance (PETS)."""

import numpy as np

from wm_control.arrays import Array, wrap
from wm_control.models.dynamics import Dynamics, Tensors
from wm_control.models.mlp import Mlp
from wm_control.system import System


class Ensemble(Dynamics):
    """Each member follows its own trajectory. The spread, a standard deviation, is their
    disagreement together with the noise that they expect to have added up."""

    extra = "spread"

    def __init__(self, system: System, tensors: Tensors) -> None:
        super().__init__(system, tensors)
        self._members = [Mlp(system, tensors, member) for member in range(len(tensors["w0"]))]
        self.history = self._members[0].history

    def start(self, observations: Array, actions: Array) -> Array:
        state = self._members[0].start(observations, actions)
        noise = np.zeros_like(observations[-1])
        return np.concatenate([noise] + [state] * len(self._members))

    def advance(self, state: Array, actions: Array) -> Array:
        n_obs = len(self.system.observations)
        pairs = zip(self._members, np.split(state[n_obs:], len(self._members)), strict=True)
        outputs = np.stack([member.advance(its_state, actions) for member, its_state in pairs])
        offsets = outputs[:, :, :n_obs] - outputs[0, :, :n_obs]
        offsets[:, :, self.system.wraps] = wrap(offsets[:, :, self.system.wraps])
        variances = np.exp(outputs[:, :, n_obs:].clip(-20, 2)).mean(axis=0)
        variances *= self.tensors["output_scale"][:, None] ** 2
        noise = state[:n_obs] + variances.cumsum(axis=0)
        state[:n_obs] = noise[-1]
        mean = outputs[0, :, :n_obs] + offsets.mean(axis=0)
        return np.concatenate([mean, np.sqrt(offsets.var(axis=0, ddof=1) + noise)], axis=1)
