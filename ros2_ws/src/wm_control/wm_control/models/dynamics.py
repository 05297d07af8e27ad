"""What a kind of model must do. Candidates lie along the last, contiguous axis of every array."""

from abc import ABC, abstractmethod

import numpy as np

from wm_control.arrays import Array
from wm_control.system import System

Tensors = dict[str, Array]


class Dynamics(ABC):
    """A compiled rollout, made entirely from the tensors that its model file stores."""

    history: int  # frames of observations that `start` takes
    dtype: type = np.float32
    # What `advance` gives after the observations: "crash" (one logit) or "spread" (n_obs).
    extra: str | None = None

    def __init__(self, system: System, tensors: Tensors) -> None:
        self.system = system
        self.tensors = tensors

    @abstractmethod
    def start(self, observations: Array, actions: Array) -> Array:
        """The state (S, K) after observations (history, n_obs, K) and the actions between them."""

    @abstractmethod
    def advance(self, state: Array, actions: Array) -> Array:
        """Apply actions (H, n_act, K), updating `state`. Returns (H, n_obs + extra, K)."""

    def cast(self, array: Array) -> Array:
        return np.ascontiguousarray(array, self.dtype)

    def rollout(self, observations: Array, actions: Array) -> Array:
        """From observations (T, n_obs, K), T ≥ history, and actions (T - 1 + H, n_act, K)."""
        now, first = len(observations) - 1, len(observations) - self.history
        state = self.start(self.cast(observations[first:]), self.cast(actions[first:now]))
        return self.advance(state, self.cast(actions[now:]))

    def failures(self, outputs: Array) -> Array:
        """Whether each frame of `advance`'s outputs is a failure, (H, K)."""
        if self.extra == "crash":
            return outputs[:, -1] > 0
        limits = self.system.failure_limits
        return np.logical_or.reduce(np.abs(outputs[:, : len(limits)]) > limits[:, None], axis=1)
