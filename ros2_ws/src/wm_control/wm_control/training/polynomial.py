"""A polynomial with every term, by least squares."""

import math
from itertools import combinations_with_replacement

import numpy as np
import scipy.linalg

from wm_control.arrays import Array
from wm_control.errors import InputError
from wm_control.models.dynamics import Tensors
from wm_control.models.polynomial import monomials
from wm_control.models.window import feature_count, shortest_history, window_features
from wm_control.training.job import Job

MOST_TERMS = 3000
MOST_VALUES = 12_000_000  # in a design matrix; a longer log is sampled
LINEAR_HISTORY = 6


def fit(job: Job) -> Tensors:
    history = shortest_history(job.system)
    return solve(job, history, all_terms(job, job.degree or 3, history))


def fit_linear(job: Job) -> Tensors:
    history = LINEAR_HISTORY if shortest_history(job.system) > 1 else 1
    return solve(job, history, all_terms(job, 1, history), MOST_VALUES // 4)


def all_terms(job: Job, degree: int, history: int) -> Array:
    """Products of the shortest history's features, and each older feature alone; (N, degree)."""
    recent = feature_count(job.system, shortest_history(job.system))
    if (count := math.comb(recent + degree, degree)) > MOST_TERMS:
        raise InputError(f"Degree {degree} has {count} terms, over {MOST_TERMS}. Lower --degree.")
    products = list(combinations_with_replacement(range(-1, recent), degree))
    older = range(recent, feature_count(job.system, history))
    return np.array(products + [(-1,) * (degree - 1) + (feature,) for feature in older])


def design(job: Job, history: int, terms: Array, most_rows: int) -> tuple[Array, Array]:
    """Each term's value (N, K), and the changes to predict (n_obs, K)."""
    windows = job.windows(history, 1)
    observations, actions = windows[np.sort(job.rng.permutation(len(windows))[:most_rows])]
    values = np.empty((len(terms), observations.shape[2]))
    monomials(terms, window_features(job.system, observations[:-1], actions), values)
    return values, job.system.difference(observations[-1].T, observations[-2].T).T


def solve(job: Job, history: int, terms: Array, most_values: int = MOST_VALUES) -> Tensors:
    values, changes = design(job, history, terms, most_values // len(terms))
    norms = np.linalg.norm(values, axis=1).clip(1e-100)
    values /= norms[:, None]
    # Terms depend on each other (cos² + sin² = 1), so the solution is the one of least norm.
    solution = scipy.linalg.lstsq(values.T, changes.T, cond=1e-10, lapack_driver="gelsy")[0]
    weights = np.ascontiguousarray(solution.T / norms)
    return {"history": np.array([history]), "terms": terms, "weights": weights}
