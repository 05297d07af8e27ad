"""The limits that every system has: each action's range, or its choices."""

import numpy as np

from wm_control.arrays import Array
from wm_control.system import System


def nearest_allowed(system: System, actions: Array) -> Array:
    """Of finite actions (..., n_act)."""
    allowed = np.minimum(np.maximum(actions, system.bounds[0]), system.bounds[1])
    for j, action in enumerate(system.actions.values()):
        if action.choices:
            choices = np.array(action.choices)
            allowed[..., j] = choices[np.abs(allowed[..., j, None] - choices).argmin(axis=-1)]
    return allowed
