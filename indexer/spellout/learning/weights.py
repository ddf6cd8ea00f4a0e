"""Fitting the ranker's weighted sum, which its trees then correct."""

import numpy as np
from scipy.optimize import minimize

from spellout.learning.crossfit import Exercises
from spellout.model.arrays import Floats
from spellout.model.scorer import Scorer, matrix

# How many examples' worth of trust the starting weights get.
_PULL = 2.0


def fit_weights(exercises: Exercises, start: Scorer, never_negative: frozenset[str]) -> Scorer:
    """A softmax over each question's candidates and "none of them", pulled towards `start`."""
    table, features, weights = exercises.table, list(start.weights), exercises.weights
    rows = matrix(table.columns, features).astype(float)
    unknown = table.columns["unknown_prior"][table.starts]
    is_none = np.bincount(table.question, exercises.is_right) == 0
    initial = np.array(list(start.weights.values()))
    pull = _PULL / np.maximum(np.abs(initial), 1) ** 2

    def loss(values: Floats) -> tuple[float, Floats]:
        scores = (rows * values).sum(axis=1)
        totals = np.logaddexp(np.logaddexp.reduceat(scores, table.starts), unknown)
        right = np.where(is_none, unknown, np.bincount(table.question, scores * exercises.is_right))
        surplus = (np.exp(scores - totals[table.question]) - exercises.is_right) * weights[table.question]
        drift = values - initial
        value = ((totals - right) * weights).sum() + (pull * drift**2).sum()
        return value, (rows * surplus[:, None]).sum(axis=0) + 2 * pull * drift

    bounds = [(0 if name in never_negative else None, None) for name in features]
    fitted = minimize(loss, initial, jac=True, bounds=bounds, method="L-BFGS-B").x
    # Rounding keeps the last bits of the arithmetic out of the model.
    return Scorer(dict(zip(features, fitted.round(2).tolist(), strict=True)))
