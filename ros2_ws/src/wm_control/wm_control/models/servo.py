"""The default model of an arm: one small recurrent network, run once for each joint.

A joint's network sees its own recent steps, its goal's, its distance from the goal and a few
hidden values, which remember such things as the side of the backlash that it is on. It also sees
the whole arm: the angles, the accelerations, and the gravity torques that the geometry gives.
It returns the next step through a dead band, so that "stuck" is exactly zero. Inputs and output
are clamped, so that commands unlike those in the logs still give a plausible motion.
"""

import numpy as np
from numba import njit

from wm_control.arrays import JIT, Array
from wm_control.models.dynamics import Dynamics, Tensors
from wm_control.models.layers import F, layer_input, relu, sine, with_bias
from wm_control.system import System

# Stored models depend on these.
LAGS, HIDDEN, WARM_UP = 4, 4, 6  # frames; values; frames that set the hidden values
ERROR_SCALE = 0.04  # rad
PULL = 0.1  # share of its error that a joint closes in a step, before the network's correction
DEAD_BAND, LONGEST_STEP, GOAL_KNEE = 0.1, 12.0, 8.0  # in units of `step_scale`
HIDDEN_LIMIT, HIDDEN_DECAY = 2.0, 0.9

# A joint's rows in the state, with the newest step last. From STEPS on they are also its inputs.
ANGLE, GOAL, STEPS = 0, 1, 2
GOAL_STEPS = STEPS + LAGS
MEMORY = GOAL_STEPS + LAGS
ROWS = MEMORY + HIDDEN
ERROR = ROWS - STEPS  # the next input, its distance from the goal
OWN_INPUTS = ERROR + 1


class ServoNet(Dynamics):
    """Tensors: `w0` and `b0`..`b2` for each joint; `w0_shared`, `w1` and `w2` for all of them;
    `step_scale`; `seen` (2, J), the range of angles in the logs; `pitches` (P, J), which sums
    angles into each link's pitch; and `loads` (L, 2P), which makes loads of their sin and cos.
    """

    history = LAGS + WARM_UP + 1

    def __init__(self, system: System, tensors: Tensors) -> None:
        super().__init__(system, tensors)
        w0, loads = tensors["w0"] + tensors["w0_shared"], tensors["loads"]
        plain = w0.shape[2] - len(loads)
        w0 = np.concatenate([w0[..., :plain], w0[..., plain:] @ loads], axis=2)
        weights = w0, tensors["w1"], tensors["w2"]
        layers = (with_bias(w, tensors[f"b{i}"][..., 0]) for i, w in enumerate(weights))
        self._layers = *layers, self.cast(tensors["seen"]), self.cast(tensors["pitches"])
        self._scale = F(tensors["step_scale"][0])
        self._nothing = np.zeros((0, 0, 0), F)

    def start(self, observations: Array, actions: Array) -> Array:
        return _start(self._layers, self._scale, observations, actions)

    def advance(self, state: Array, actions: Array) -> Array:
        return _advance(self._layers, self._scale, state, actions, self._nothing, 0)


@njit(**JIT)
def _start(layers: tuple, scale: np.float32, observations: Array, actions: Array) -> Array:
    _, joints, width = observations.shape
    state = np.zeros((joints * ROWS, width), F)
    for j in range(joints):
        for k in range(width):
            state[j * ROWS + ANGLE, k] = observations[0, j, k]
    _advance(layers, scale, state, actions, observations[1:], np.int64(LAGS))
    return state


@njit(inline="always", **JIT)
def _clamp(x: np.float32, limit: float) -> np.float32:
    return min(max(x, F(-limit)), F(limit))


@njit(inline="always", **JIT)
def _shift(arm: Array, j: int, first: int) -> None:
    for i in range(LAGS - 1):
        for k in range(arm.shape[2]):
            arm[j, first + i, k] = arm[j, first + i + 1, k]


@njit(inline="always", **JIT)
def _whole_arm(arm: Array, seen: Array, pitches: Array, x: Array, pitch: Array) -> None:
    joints, _, width = arm.shape
    for j in range(joints):
        low, high = seen[0, j], seen[1, j]
        for k in range(width):
            x[OWN_INPUTS + j, k] = min(max(arm[j, ANGLE, k], low), high) - F(0.5) * (low + high)
        for k in range(width):
            x[OWN_INPUTS + joints + j, k] = arm[j, GOAL_STEPS - 1, k] - arm[j, GOAL_STEPS - 2, k]
    for p in range(len(pitches)):
        for k in range(width):
            pitch[k] = 0
        for j in range(joints):
            weight = pitches[p, j]
            for k in range(width):
                pitch[k] += weight * arm[j, ANGLE, k]
        for k in range(width):
            x[OWN_INPUTS + 2 * joints + p, k] = sine(pitch[k])
        for k in range(width):
            x[OWN_INPUTS + 2 * joints + len(pitches) + p, k] = sine(pitch[k] + np.pi / 2)


@njit(**JIT)
def _advance(
    layers: tuple, scale: np.float32, state: Array, actions: Array, known: Array, idle: int
) -> Array:
    """Where the next frames are `known`, follow them; for the first `idle`, only fill the lags."""
    w0, w1, w2, seen, pitches = layers
    horizon, joints, width = actions.shape
    arm, outputs = state.reshape(joints, ROWS, width), np.empty_like(actions)
    x, first, second = layer_input(w0, width), layer_input(w1, width), layer_input(w2, width)
    y, pitch = np.zeros((1 + HIDDEN, width), F), np.empty(width)
    first_units, second_units = first[:-1], second[:-1]
    first_flat, second_flat = first_units.reshape(-1), second_units.reshape(-1)
    for t in range(horizon):
        _whole_arm(arm, seen, pitches, x, pitch)
        for j in range(joints):
            _shift(arm, j, GOAL_STEPS)
            for k in range(width):
                change = actions[t, j, k] - arm[j, GOAL, k]
                arm[j, MEMORY - 1, k] = change / (scale + abs(change) / F(GOAL_KNEE))
            for k in range(width):
                arm[j, GOAL, k] = actions[t, j, k]
            if t >= idle:
                for i in range(ERROR):
                    for k in range(width):
                        x[i, k] = arm[j, STEPS + i, k]
                for k in range(width):
                    x[ERROR, k] = (actions[t, j, k] - arm[j, ANGLE, k]) / F(ERROR_SCALE)
                np.dot(w0[j], x, first_units)
                relu(first_flat)
                np.dot(w1[j], first, second_units)
                relu(second_flat)
                np.dot(w2[j], second, y)
                for i in range(HIDDEN):
                    for k in range(width):
                        memory = _clamp(arm[j, MEMORY + i, k] + y[1 + i, k], HIDDEN_LIMIT)
                        arm[j, MEMORY + i, k] = memory * F(HIDDEN_DECAY)
            _shift(arm, j, STEPS)
            if len(known):
                for k in range(width):
                    arm[j, GOAL_STEPS - 1, k] = (known[t, j, k] - arm[j, ANGLE, k]) / scale
            else:
                for k in range(width):
                    push = y[0, k] + x[ERROR, k] * (F(PULL * ERROR_SCALE) / scale)
                    arm[j, GOAL_STEPS - 1, k] = _clamp(push - _clamp(push, DEAD_BAND), LONGEST_STEP)
            for k in range(width):
                outputs[t, j, k] = arm[j, ANGLE, k] + arm[j, GOAL_STEPS - 1, k] * scale
            for k in range(width):
                arm[j, ANGLE, k] = outputs[t, j, k]
    return outputs
