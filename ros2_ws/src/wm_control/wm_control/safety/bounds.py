"""The limits that every system has: each action's range, or its choices."""

import numpy as np

from wm_control.arrays import Array
from wm_control.system import System


def nearest_allowed(system: System, actions: Array) -> Array:
    """Of finite actions (..., n_act)."""
    allowed = np.minimum(np.maximum(actions, system.bounds[0]), system.bounds[1])
    for j, choices in system.choices.items():
        allowed[..., j] = choices[np.abs(allowed[..., j, None] - choices).argmin(axis=-1)]
    return allowed
