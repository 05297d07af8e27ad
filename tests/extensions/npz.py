"""A log format: NumPy's, with the arrays t, x and u."""

import numpy as np

from wm_control.logs.episode import Episode


def matches(path):
    return path.suffix == ".npz"


def read(path, system, options):
    with np.load(path) as arrays:
        return [Episode(system, arrays["t"], arrays["x"], arrays["u"])]
