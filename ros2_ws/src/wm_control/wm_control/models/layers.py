"""Compiled layers, in float32. They avoid libm, whose calls would stop a loop vectorising."""

import numpy as np
from numba import njit

from wm_control.arrays import JIT, Array

F = np.float32


@njit(inline="always", **JIT)
def tanh(x: np.float32) -> np.float32:
    """Lambert's continued fraction, cut at nine terms: within 1e-5 everywhere."""
    x = min(max(x, F(-6.3)), F(6.3))
    s = x * x
    above = (((s + F(990)) * s + F(135135)) * s + F(4729725)) * s + F(34459425)
    below = (((F(45) * s + F(13860)) * s + F(945945)) * s + F(16216200)) * s + F(34459425)
    return x * above / below


@njit(inline="always", **JIT)
def sigmoid(x: np.float32) -> np.float32:
    return F(0.5) + F(0.5) * tanh(F(0.5) * x)


@njit(inline="always", **JIT)
def sine(x: np.float32) -> np.float32:
    """Its Taylor series about the nearest multiple of π: within 4e-6."""
    turns = np.rint(x * F(1 / np.pi))
    x = (x - turns * F(np.pi)) * (F(1) - F(4) * (F(0.5) * turns - np.floor(F(0.5) * turns)))
    s = x * x
    return x * ((((s * F(1 / 362880) - F(1 / 5040)) * s + F(1 / 120)) * s - F(1 / 6)) * s + F(1))


@njit(**JIT)
def linear(weights: Array, bias: Array, inputs: Array, outputs: Array) -> None:
    np.dot(weights, inputs, outputs)
    for i in range(len(outputs)):
        for k in range(outputs.shape[1]):
            outputs[i, k] += bias[i]


@njit(**JIT)
def linear_silu(weights: Array, bias: Array, inputs: Array, outputs: Array) -> None:
    np.dot(weights, inputs, outputs)
    for i in range(len(outputs)):
        row, offset = outputs[i], bias[i]
        for k in range(len(row)):
            x = row[k] + offset
            row[k] = x * sigmoid(x)


@njit(**JIT)
def linear_relu(weights: Array, bias: Array, inputs: Array, outputs: Array) -> None:
    np.dot(weights, inputs, outputs)
    for i in range(len(outputs)):
        offset = bias[i]
        for k in range(outputs.shape[1]):
            outputs[i, k] = max(outputs[i, k] + offset, F(0))
