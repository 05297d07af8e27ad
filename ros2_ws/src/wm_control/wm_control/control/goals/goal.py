"""What a goal must do, and the reading of its argument."""

from collections.abc import Callable

import numpy as np

from wm_control.arrays import Array
from wm_control.errors import InputError

# observations (K, H, n_obs), the actions that led to them (K, H, n_act), their times (H,)
Cost = Callable[[Array, Array, Array], Array]


class Goal:
    """Override `__call__`, or set `residuals` where the cost is a sum of squares."""

    residuals: Cost | None = None  # gives (K, any)
    is_linear = False  # whether the residuals are, with slopes that never change
    duration = 10.0  # s after `begin`, for a run that is not told how long to last

    def __call__(self, observations: Array, actions: Array, times: Array) -> Array:
        """The cost of each candidate, (K,)."""
        assert self.residuals
        residuals = self.residuals(observations, actions, times).reshape(len(actions), -1)
        return np.einsum("kr,kr->k", residuals, residuals)

    def begin(self, observation: Array, time: float) -> None:
        """Called with the first observation after a reset or a change of goal."""

    def target(self, times: Array) -> Array | None:
        """For an arm, the poses to be in, (H, J), if this goal has any."""
        return None

    def error(self, observation: Array, time: float) -> Array | None:
        """The distances from what is wanted, for the run's summary; None while there is none."""
        return None


def numbers(text: str, count: int, form: str) -> Array:
    """Exactly `count` finite numbers with commas between them."""
    try:
        values = np.array([float(part) for part in text.split(",")] if text else [])
    except ValueError:
        values = np.array([np.nan])
    if len(values) != count or not np.isfinite(values).all():
        raise InputError(f"Cannot read {text!r}. Write the goal as {form}.")
    return values
