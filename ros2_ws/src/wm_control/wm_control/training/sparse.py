"""A polynomial with only the terms that earn their place."""

import numpy as np

from wm_control.arrays import Array
from wm_control.models.dynamics import Tensors
from wm_control.models.window import shortest_history
from wm_control.training.job import Job
from wm_control.training.polynomial import all_terms, design, solve

MOST_SELECTED = 96
SELECTION_ROWS = 8000
EXACT = 1e-14  # share of a target's square, below which normal equations see only rounding


def fit(job: Job) -> Tensors:
    """Older frames enter linearly, and only if they help: then they filter the sensors' noise."""
    shortest, best = shortest_history(job.system), (0, np.zeros(0), np.inf)
    for history in sorted({shortest, max(shortest, job.system.model.history)}):
        terms = all_terms(job, job.degree or job.system.model.degree, history)
        chosen, unexplained = _select(*design(job, history, terms, SELECTION_ROWS))
        if unexplained < 0.5 * best[2]:
            best = history, terms[chosen], unexplained
        if unexplained < 1e4 * EXACT:
            break
    return solve(job, *best[:2])


def _select(values: Array, targets: Array) -> tuple[list[int], float]:
    """Forward selection under the Bayesian information criterion, on the Gram matrix.

    Returns the chosen terms, and the geometric mean of the targets' unexplained shares.
    """
    rows, count = values.shape[1], len(values)
    both = np.concatenate([values, targets])
    both /= np.linalg.norm(both, axis=1, keepdims=True).clip(1e-100)
    gram = both @ both.T  # After each choice: of what the chosen terms leave over.
    chosen: list[int] = []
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
