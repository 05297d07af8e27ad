"""Compiled layers and functions. They avoid libm, whose calls would stop a loop vectorising."""

import math

import numpy as np
from numba import njit

from wm_control.arrays import JIT, Array

F = np.float32
SINE_SERIES = tuple((-1) ** n / math.factorial(2 * n + 1) for n in range(8, -1, -1))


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
def sine(x: float) -> float:
    """Its Taylor series about the nearest multiple of π: within 1e-13."""
    half_turns = np.rint(x * (1 / np.pi))
    x = (x - half_turns * np.pi) * (1 - 4 * (0.5 * half_turns - np.floor(0.5 * half_turns)))
    square, series = x * x, 0.0
    for coefficient in SINE_SERIES:
        series = series * square + coefficient
    return x * series


def with_bias(weights: Array, bias: Array) -> Array:
    """The bias as a last column, which meets the row of ones that `layer_input` ends with."""
    weights = np.broadcast_to(weights, bias.shape + weights.shape[-1:])
    return np.ascontiguousarray(np.concatenate([weights, bias[..., None]], axis=-1), F)


@njit(**JIT)
def layer_input(weights: Array, width: int) -> Array:
    return np.ones((weights.shape[-1], width), F)


@njit(**JIT)
def silu(values: Array) -> None:
    flat = values.reshape(-1)
    for i in range(len(flat)):
        flat[i] *= sigmoid(flat[i])


@njit(inline="always", **JIT)
def relu(flat: Array) -> None:
    for i in range(len(flat)):
        flat[i] = max(flat[i], F(0))
