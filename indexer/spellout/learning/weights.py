"""Fitting the ranker's weighted sum, which its trees then correct."""

import numpy as np
from scipy.optimize import minimize

from spellout.arrays import Floats
from spellout.learning.crossfit import TrainingSet
from spellout.model.scorer import Scorer, matrix

# How many examples' worth of trust the starting weights get.
_PULL = 2.0


def fit_weights(training: TrainingSet, start: Scorer, never_negative: frozenset[str]) -> Scorer:
    """A softmax over each question's candidates and "none of them", pulled towards `start`."""
    candidates, features, weights = training.candidates, list(start.weights), training.weights
    rows = matrix(candidates.features, features).astype(float)
    unknown = candidates.features["unknown_prior"][candidates.starts]
    is_none = np.bincount(candidates.question, training.is_right) == 0
    initial = np.array(list(start.weights.values()))
    pull = _PULL / np.maximum(np.abs(initial), 1) ** 2

    def loss(values: Floats) -> tuple[float, Floats]:
        scores = (rows * values).sum(axis=1)
        totals = np.logaddexp(np.logaddexp.reduceat(scores, candidates.starts), unknown)
        right = np.where(is_none, unknown, np.bincount(candidates.question, scores * training.is_right))
        surplus = (np.exp(scores - totals[candidates.question]) - training.is_right) * weights[
            candidates.question
        ]
        drift = values - initial
        value = ((totals - right) * weights).sum() + (pull * drift**2).sum()
        return value, (rows * surplus[:, None]).sum(axis=0) + 2 * pull * drift

    bounds = [(0 if name in never_negative else None, None) for name in features]
    fitted = minimize(loss, initial, jac=True, bounds=bounds, method="L-BFGS-B").x
    # Rounding keeps the last bits of the arithmetic out of the model.
    return Scorer(dict(zip(features, fitted.round(2).tolist(), strict=True)))
