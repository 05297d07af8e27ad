"""A GRU with two heads: the change of the observation, and whether the next frame is a crash."""

import numpy as np
from numba import njit

from wm_control.arrays import JIT, Array
from wm_control.models.dynamics import Dynamics, Tensors
from wm_control.models.layers import F, layer_input, sigmoid, tanh, with_bias
from wm_control.models.window import PLAIN, encode, encodings, step
from wm_control.system import System


def gru_encodings(system: System) -> Array:
    """It must see every position, to infer the velocities."""
    return np.maximum(encodings(system), PLAIN)


class Gru(Dynamics):
    """Tensors: those of torch's GRU, `head.weight`, `head.bias`, and the scalings.

    The state's rows are the observation, the hidden units, and a row of ones.
    """

    history = 9
    extra = "crash"

    def __init__(self, system: System, tensors: Tensors) -> None:
        super().__init__(system, tensors)
        self._codes = gru_encodings(system)
        w_in = tensors["gru.weight_ih_l0"] / tensors["input_scale"]
        b_in = tensors["gru.bias_ih_l0"] - w_in @ tensors["input_mean"]
        scale = np.append(tensors["output_scale"], 1)
        w_out = tensors["head.weight"] * scale[:, None]
        b_out = tensors["head.bias"] * scale + np.append(tensors["output_mean"], 0)
        recurrent = tensors["gru.weight_hh_l0"], tensors["gru.bias_hh_l0"]
        self._layers = with_bias(w_in, b_in), with_bias(*recurrent), with_bias(w_out, b_out)

    def start(self, observations: Array, actions: Array) -> Array:
        n_obs, units = len(self._codes), self._layers[1].shape[1]
        state = np.zeros((n_obs + units, observations.shape[2]), self.dtype)
        state[-1] = 1
        for t in range(len(actions)):
            state[:n_obs] = observations[t]
            self.advance(state, actions[t : t + 1])
        state[:n_obs] = observations[-1]
        return state

    def advance(self, state: Array, actions: Array) -> Array:
        return _advance(self._codes, self._layers, state, actions)


@njit(**JIT)
def _advance(codes: Array, layers: tuple, state: Array, actions: Array) -> Array:
    w_in, w_hidden, w_out = layers
    n_obs, units, width = len(codes), len(w_hidden) // 3, state.shape[1]
    observation, hidden, features = state[:n_obs], state[n_obs:], layer_input(w_in, width)
    x, h = np.empty((3 * units, width), F), np.empty((3 * units, width), F)
    change, outputs = np.empty((n_obs + 1, width), F), np.empty((len(actions), n_obs + 1, width), F)
    for t in range(len(actions)):
        encode(codes, observation, actions[t], features)
        np.dot(w_in, features, x)
        np.dot(w_hidden, hidden, h)
        for i in range(units):
            for k in range(width):
                reset, keep = sigmoid(x[i, k] + h[i, k]), sigmoid(x[units + i, k] + h[units + i, k])
                new = tanh(x[2 * units + i, k] + reset * h[2 * units + i, k])
                hidden[i, k] = new + keep * (hidden[i, k] - new)
        np.dot(w_out, hidden, change)
        step(observation, change, actions[t], n_obs, outputs[t])
    return outputs
