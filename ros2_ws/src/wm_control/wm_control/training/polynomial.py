"""Polynomials by least squares: with every term, or with only those that earn their place."""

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
MOST_SELECTED = 96
SELECTION_ROWS = 8000
EXACT = 1e-14  # share of a target's square, below which normal equations see only rounding
LINEAR_HISTORY = 6


def fit(job: Job) -> Tensors:
    history = shortest_history(job.system)
    return _solve(job, history, _all_terms(job, job.degree or 3, history))


def fit_linear(job: Job) -> Tensors:
    history = LINEAR_HISTORY if shortest_history(job.system) > 1 else 1
    return _solve(job, history, _all_terms(job, 1, history), MOST_VALUES // 4)


def fit_sparse(job: Job) -> Tensors:
    """Older frames enter linearly, and only if they help: then they filter the sensors' noise."""
    shortest, best = shortest_history(job.system), (0, np.zeros(0), np.inf)
    for history in sorted({shortest, max(shortest, job.system.model.history)}):
        terms = _all_terms(job, job.degree or job.system.model.degree, history)
        chosen, unexplained = _select(*_design(job, history, terms, SELECTION_ROWS))
        if unexplained < 0.5 * best[2]:
            best = history, terms[chosen], unexplained
        if unexplained < 1e4 * EXACT:
            break
    return _solve(job, *best[:2])


def _all_terms(job: Job, degree: int, history: int) -> Array:
    """Products of the shortest history's features, and each older feature alone; (N, degree)."""
    recent = feature_count(job.system, shortest_history(job.system))
    if (count := math.comb(recent + degree, degree)) > MOST_TERMS:
        raise InputError(f"Degree {degree} has {count} terms, over {MOST_TERMS}. Lower --degree.")
    products = list(combinations_with_replacement(range(-1, recent), degree))
    older = range(recent, feature_count(job.system, history))
    return np.array(products + [(-1,) * (degree - 1) + (feature,) for feature in older])


def _design(job: Job, history: int, terms: Array, most_rows: int) -> tuple[Array, Array]:
    """Each term's value (N, K), and the changes to predict (n_obs, K)."""
    windows = job.windows(history, 1)
    observations, actions = windows[np.sort(job.rng.permutation(len(windows))[:most_rows])]
    values = np.empty((len(terms), observations.shape[2]))
    monomials(terms, window_features(job.system, observations[:-1], actions), values)
    return values, job.system.difference(observations[-1].T, observations[-2].T).T


def _solve(job: Job, history: int, terms: Array, most_values: int = MOST_VALUES) -> Tensors:
    values, changes = _design(job, history, terms, most_values // len(terms))
    norms = np.linalg.norm(values, axis=1).clip(1e-100)
    values /= norms[:, None]
    # Terms depend on each other (cos² + sin² = 1), so the solution is the one of least norm.
    weights = (
        scipy.linalg.lstsq(values.T, changes.T, cond=1e-10, lapack_driver="gelsy")[0].T / norms
    )
    return {
        "history": np.array([history]),
        "terms": terms,
        "weights": np.ascontiguousarray(weights),
    }


def _select(values: Array, targets: Array) -> tuple[list[int], float]:
    """Forward selection under the Bayesian information criterion, on the Gram matrix.

    Returns the chosen terms, and the geometric mean of the targets' unexplained shares.
    """
    rows, count = values.shape[1], len(values)
    both = np.concatenate([values, targets])
    both /= np.linalg.norm(both, axis=1, keepdims=True).clip(1e-100)
    gram, chosen = (
        both @ both.T,
        list[int](),
    )  # After each choice: of what the chosen terms leave over.
    while len(chosen) < min(MOST_SELECTED, rows // 2):
        left, unexplained = gram.diagonal()[:count], gram.diagonal()[count:].clip(0)
        explained = gram[count:, :count] ** 2 / left.clip(1e-100) * (left > 1e-11)
        after = (unexplained[:, None] - explained).clip(0)
        gains = np.log((unexplained[:, None] + EXACT) / (after + EXACT)).sum(axis=0)
        best = int(np.argmax(gains > gains.max() * (1 - 1e-6)))  # the simplest of equals
        if chosen and gains[best] * rows < 2 * len(targets) * np.log(rows):
            break
        chosen.append(best)
        gram = gram - np.outer(gram[best], gram[best] / max(gram[best, best], 1e-100))
    return chosen, float(np.exp(np.log(gram.diagonal()[count:].clip(0) + EXACT).mean()))
