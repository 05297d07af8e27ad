"""The array type, and the one way in which this package compiles a function."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# Fast-math, less its promise that no value is NaN or infinite: a diverged rollout must stay one.
JIT: dict[str, Any] = {
    "cache": True,
    "error_model": "numpy",
    "fastmath": {"contract", "reassoc", "nsz", "arcp"},
}


def wrap(angle: Array) -> Array:
    """The same angle within ±π."""
    return angle - 2 * np.pi * np.rint(angle * (0.5 / np.pi))
