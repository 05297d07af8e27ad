"""Users' own functions as goals."""

import runpy
from pathlib import Path
from typing import Any

import numpy as np

from wm_control.arrays import Array
from wm_control.control.goals.goal import Goal
from wm_control.errors import InputError
from wm_control.settings import naming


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
            raise InputError(
                f"The goal returned the shape {costs.shape}. "
                f"It must return one cost a candidate, ({len(actions)},)."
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
