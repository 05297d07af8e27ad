"""Two SiLU layers on the window's features."""

import numpy as np
from numba import njit

from wm_control.arrays import JIT, Array
from wm_control.models.dynamics import Tensors
from wm_control.models.layers import F, layer_input, silu, with_bias
from wm_control.models.window import Windowed, encode, step
from wm_control.system import System


class Mlp(Windowed):
    """Tensors: `w0`..`w2` (members, out, in), `b0`..`b2` (members, out), and the scalings."""

    def __init__(self, system: System, tensors: Tensors, member: int = 0) -> None:
        super().__init__(system, tensors)
        w0, b0, w1, b1, w2, b2 = (tensors[f"{p}{i}"][member].copy() for i in "012" for p in "wb")
        # The scalings fold into the outer layers.
        w0 /= tensors["input_scale"]
        b0 -= w0 @ tensors["input_mean"]
        n_obs, scale = len(self.codes), tensors["output_scale"]
        w2[:n_obs] *= scale[:, None]
        b2[:n_obs] = b2[:n_obs] * scale + tensors["output_mean"]
        self._layers = with_bias(w0, b0), with_bias(w1, b1), with_bias(w2, b2)

    def advance(self, state: Array, actions: Array) -> Array:
        return _advance(self.codes, self._layers, state, actions)


@njit(**JIT)
def _advance(codes: Array, layers: tuple, state: Array, actions: Array) -> Array:
    w0, w1, w2 = layers
    n_obs, width = len(codes), state.shape[1]
    features, first, second = layer_input(w0, width), layer_input(w1, width), layer_input(w2, width)
    change, outputs = np.empty((len(w2), width), F), np.empty((len(actions), len(w2), width), F)
    for t in range(len(actions)):
        encode(codes, state, actions[t], features)
        silu(np.dot(w0, features, first[:-1]))
        silu(np.dot(w1, first, second[:-1]))
        np.dot(w2, second, change)
        if len(state) > n_obs:  # The net gives the change of the last step, that is, of velocity.
            for i in range(n_obs):
                for k in range(width):
                    change[i, k] += state[n_obs + i, k]
        step(state, change, actions[t], n_obs, outputs[t])
    return outputs
