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
from wm_control.models.layers import F, linear, linear_relu, sine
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
OWN_INPUTS = ROWS - STEPS + 1  # and the distance from the goal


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
        biases = [tensors[f"b{i}"][..., 0] for i in range(3)]
        rest = tensors["w1"][0], tensors["w2"][0], *biases, tensors["seen"], tensors["pitches"]
        self._layers = tuple(self.cast(x) for x in (w0, *rest))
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
def _shift(rows: Array, first: int) -> None:
    for i in range(first, first + LAGS - 1):
        older, newer = rows[i], rows[i + 1]
        for k in range(len(older)):
            older[k] = newer[k]


@njit(inline="always", **JIT)
def _whole_arm(arm: Array, seen: Array, pitches: Array, inputs: Array) -> None:
    joints, width = len(arm), arm.shape[2]
    for j in range(joints):
        low, high, rows = seen[0, j], seen[1, j], arm[j]
        angle, acceleration = inputs[j], inputs[joints + j]
        for k in range(width):
            angle[k] = min(max(rows[ANGLE, k], low), high) - F(0.5) * (low + high)
        for k in range(width):
            acceleration[k] = rows[GOAL_STEPS - 1, k] - rows[GOAL_STEPS - 2, k]
    for p in range(len(pitches)):
        sin, cos = inputs[2 * joints + p], inputs[2 * joints + len(pitches) + p]
        cos[:] = 0
        for j in range(joints):
            weight, angle = pitches[p, j], arm[j, ANGLE]
            for k in range(width if weight else 0):
                cos[k] += weight * angle[k]
        for k in range(width):
            sin[k], cos[k] = sine(cos[k]), sine(cos[k] + F(np.pi / 2))


@njit(**JIT)
def _advance(
    layers: tuple, scale: np.float32, state: Array, actions: Array, known: Array, idle: int
) -> Array:
    """Where the next frames are `known`, follow them; for the first `idle`, only fill the lags."""
    w0, w1, w2, b0, b1, b2, seen, pitches = layers
    horizon, joints, width = actions.shape
    arm, outputs = state.reshape(joints, ROWS, width), np.empty_like(actions)
    x, y = np.empty((w0.shape[2], width), F), np.zeros((len(w2), width), F)
    first, second = np.empty((len(w1), width), F), np.empty((len(w1), width), F)
    error, own = x[OWN_INPUTS - 1], x[: OWN_INPUTS - 1].reshape(-1)
    for t in range(horizon):
        _whole_arm(arm, seen, pitches, x[OWN_INPUTS:])
        for j in range(joints):
            rows, goal = arm[j], actions[t, j]
            angle, last_goal, step, goal_step = (
                rows[ANGLE],
                rows[GOAL],
                rows[GOAL_STEPS - 1],
                rows[MEMORY - 1],
            )
            _shift(rows, GOAL_STEPS)
            for k in range(width):
                change = (goal[k] - last_goal[k]) / scale
                goal_step[k], last_goal[k] = change / (F(1) + abs(change) / F(GOAL_KNEE)), goal[k]
            if t >= idle:
                recent = rows[STEPS:].reshape(-1)
                for i in range(len(own)):
                    own[i] = recent[i]
                for k in range(width):
                    error[k] = (goal[k] - angle[k]) / F(ERROR_SCALE)
                linear_relu(w0[j], b0[j], x, first)
                linear_relu(w1, b1[j], first, second)
                linear(w2, b2[j], second, y)
                for i in range(HIDDEN):
                    memory, update = rows[MEMORY + i], y[1 + i]
                    for k in range(width):
                        memory[k] = _clamp(memory[k] + update[k], HIDDEN_LIMIT) * F(HIDDEN_DECAY)
            _shift(rows, STEPS)
            if len(known):
                for k in range(width):
                    step[k] = (known[t, j, k] - angle[k]) / scale
            else:
                for k in range(width):
                    push = y[0, k] + error[k] * (F(PULL * ERROR_SCALE) / scale)
                    step[k] = _clamp(push - _clamp(push, DEAD_BAND), LONGEST_STEP)
            output = outputs[t, j]
            for k in range(width):
                output[k] = angle[k] = angle[k] + step[k] * scale
    return outputs
