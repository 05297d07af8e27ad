"""The goal interface, and users' own functions behind it."""

import runpy
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from wm_control.arrays import Array
from wm_control.errors import InputError
from wm_control.settings import naming

# observations (K, H, n_obs), the actions that led to them (K, H, n_act), their times (H,)
Cost = Callable[[Array, Array, Array], Array]


class Goal:
    """Override `__call__`, or set `residuals` where the cost is a sum of squares."""

    residuals: Cost | None = None  # gives (K, any)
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


class UsersGoal(Goal):
    """Any callable, or any object with `residuals`."""

    def __init__(self, function: Any) -> None:
        self._function = function
        self.residuals = getattr(function, "residuals", None)
        if not (callable(function) or self.residuals):
            raise InputError("A goal is a name, or a function of (observations, actions, times).")

    def __call__(self, observations: Array, actions: Array, times: Array) -> Array:
        if not callable(self._function):
            return super().__call__(observations, actions, times)
        costs = np.asarray(self._function(observations, actions, times), float)
        if costs.shape != (len(actions),):
            expected = f"one cost a candidate, ({len(actions)},)"
            raise InputError(
                f"The goal returned the shape {costs.shape}. It must return {expected}."
            )
        return costs


def load_function(path: Path, name: str) -> UsersGoal:
    with naming(path):
        path.stat()
        try:
            definitions = runpy.run_path(str(path))
        except Exception as error:
            raise InputError(f"Running it raised {type(error).__name__}: {error}") from error
        if name not in definitions:
            raise InputError(f"It defines no {name!r}.")
        return UsersGoal(definitions[name])


def numbers(text: str, count: int, form: str) -> Array:
    """Exactly `count` finite numbers with commas between them."""
    try:
        values = np.array([float(part) for part in text.split(",")] if text else [])
    except ValueError:
        values = np.array([np.nan])
    if len(values) != count or not np.isfinite(values).all():
        raise InputError(f"Cannot read {text!r}. Write the goal as {form}.")
    return values
