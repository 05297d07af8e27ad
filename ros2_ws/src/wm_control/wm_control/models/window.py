"""Features of a window of recent frames, for the kinds that have no other memory.

A state's rows are the observation, then for each frame before it, newest first, the step that
left that frame and the action that made it. A feature's rows are the observation encoded, the
action, and then the rest of the state as it is.
"""

import numpy as np
from numba import njit

from wm_control.arrays import JIT, Array
from wm_control.models.dynamics import Dynamics, Tensors
from wm_control.models.layers import sine
from wm_control.system import System

HIDDEN, PLAIN, CIRCULAR = 0, 1, 2  # Each is also how many features the observation becomes.


def encodings(system: System) -> Array:
    matters = [channel.affects_dynamics for channel in system.observations.values()]
    return np.where(system.wraps, CIRCULAR, np.where(matters, PLAIN, HIDDEN))


def shortest_history(system: System) -> int:
    """One frame where every velocity is measured; otherwise two, to take differences."""
    return 1 if 2 * len(system.positions) <= len(system.observations) else 2


def window_state(system: System, observations: Array, actions: Array) -> Array:
    """(S, K) from observations (T, n_obs, K) and actions (T - 1, n_act, K)."""
    if len(observations) == 1:
        return observations[0].copy()
    frames = observations.swapaxes(1, 2)
    steps = system.difference(frames[1:], frames[:-1]).swapaxes(1, 2)
    past = np.concatenate([steps, actions], axis=1)[::-1].reshape(-1, observations.shape[-1])
    return np.concatenate([observations[-1], past])


def window_features(system: System, observations: Array, actions: Array) -> Array:
    """(F, K) from observations (T, n_obs, K) and actions (T, n_act, K)."""
    state, codes = window_state(system, observations, actions[:-1]), encodings(system)
    features = np.empty((feature_count(system, len(observations)), state.shape[1]))
    encode(codes, np.ascontiguousarray(state), np.ascontiguousarray(actions[-1]), features)
    return features


def feature_count(system: System, history: int) -> int:
    n_obs, n_act = len(system.observations), len(system.actions)
    return int(encodings(system).sum()) + n_act + (history - 1) * (n_obs + n_act)


class Windowed(Dynamics):
    def __init__(self, system: System, tensors: Tensors) -> None:
        super().__init__(system, tensors)
        self.history = int(tensors["history"][0])
        self.codes = encodings(system)

    def start(self, observations: Array, actions: Array) -> Array:
        return self.cast(window_state(self.system, observations, actions))


@njit(inline="always", **JIT)
def copy_row(target: Array, i: int, source: Array, j: int) -> None:
    for k in range(target.shape[1]):
        target[i, k] = source[j, k]


@njit(**JIT)
def encode(codes: Array, state: Array, action: Array, features: Array) -> None:
    row = 0
    for i in range(len(codes)):
        if codes[i] == PLAIN:
            copy_row(features, row, state, i)
        elif codes[i] == CIRCULAR:
            for k in range(state.shape[1]):
                features[row, k] = sine(state[i, k] + np.pi / 2)
            for k in range(state.shape[1]):
                features[row + 1, k] = sine(np.float64(state[i, k]))
        row += codes[i]
    for i in range(len(action)):
        copy_row(features, row + i, action, i)
    row += len(action) - len(codes)
    for i in range(len(codes), len(state)):
        copy_row(features, row + i, state, i)


@njit(**JIT)
def step(state: Array, change: Array, action: Array, n_obs: int, output: Array) -> None:
    """Move the window on by one frame. Rows of `change` past n_obs go to `output` as they are."""
    frame = n_obs + len(action)
    for i in range(len(state) - 1, n_obs + frame - 1, -1):
        copy_row(state, i, state, i - frame)
    if len(state) > n_obs:
        for i in range(n_obs):
            copy_row(state, n_obs + i, change, i)
        for i in range(len(action)):
            copy_row(state, 2 * n_obs + i, action, i)
    for i in range(n_obs):
        for k in range(state.shape[1]):
            state[i, k] += change[i, k]
        copy_row(output, i, state, i)
    for i in range(n_obs, len(change)):
        copy_row(output, i, change, i)
