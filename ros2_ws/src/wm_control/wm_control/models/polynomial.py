"""The change of the observation as a polynomial in the window's features, in float64."""

import numpy as np
from numba import njit

from wm_control.arrays import JIT, Array
from wm_control.models.window import Windowed, encode, feature_count, step


class Polynomial(Windowed):
    """Tensors: `terms` (N, degree), each a product of features, padded with -1; `weights`
    (n_obs, N)."""

    dtype = np.float64

    def advance(self, state: Array, actions: Array) -> Array:
        features = np.empty((feature_count(self.system, self.history), state.shape[1]))
        terms, weights = self.tensors["terms"], self.tensors["weights"]
        return _advance(self.codes, terms, weights, features, state, actions)


@njit(**JIT)
def monomials(terms: Array, features: Array, values: Array) -> None:
    for n in range(len(terms)):
        for k in range(values.shape[1]):
            values[n, k] = 1.0
        for d in range(terms.shape[1]):
            factor = terms[n, d]
            if factor >= 0:
                for k in range(values.shape[1]):
                    values[n, k] *= features[factor, k]


@njit(**JIT)
def _advance(
    codes: Array, terms: Array, weights: Array, features: Array, state: Array, actions: Array
) -> Array:
    n_obs, width = len(codes), state.shape[1]
    outputs = np.empty((len(actions), n_obs, width))
    values, change = np.empty((len(terms), width)), np.empty((n_obs, width))
    for t in range(len(actions)):
        encode(codes, state, actions[t], features)
        monomials(terms, features, values)
        np.dot(weights, values, change)
        step(state, change, actions[t], n_obs, outputs[t])
    return outputs
