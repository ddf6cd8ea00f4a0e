"""Training the ranker (LambdaMART), then the confidence estimator and final selector (MART)."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import lightgbm
import numpy as np

from spellout.arrays import Features, Floats, Mask, at, joined
from spellout.inference.scores import confidence_features
from spellout.learning.crossfit import TrainingSet
from spellout.learning.weights import fit_weights
from spellout.model.model import LIKENESSES
from spellout.model.scorer import DEPTH, Scorer, Scorers, Trees, matrix

# With fewer questions than this a model's trees would learn noise, and its weights serve alone.
MIN_QUESTIONS = 150
# With fewer than this even the weights do better as they start.
MIN_QUESTIONS_FOR_WEIGHTS = 100
ROUNDS = 40
_SETTINGS = {
    "learning_rate": 0.1,
    "max_depth": DEPTH,
    "num_leaves": 2**DEPTH,
    "min_data_in_leaf": 30,
    "lambda_l2": 5.0,
    "use_missing": False,
    # One thread adds up in one order, so the same documents give the same trees on any machine.
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "seed": 0,
    "verbosity": -1,
}
# More of these never speaks against a candidate. Saying so keeps small training sets from misleading.
_RISING = frozenset(
    """marginal_popularity conditional_popularity public_popularity definition_share definitions coverage
    affinity prior left_neighbor right_neighbor context_similarity full_name_percentage document_similarity
    name_in_document spelled_out spelled_out_name lift context_root document_root context_lead document_lead
    section_shift taken_for_granted documents_with_meaning is_familiar score score_lead over_unknown
    log_odds""".split()  # noqa: SIM905
) | {name + ending for name in LIKENESSES for ending in ("", "_gap")}

# A fold with many examples of a meaning leaves it lower counts. Trees that rank would tell the folds apart by
# these, and learn that the rarer meaning is the right one.
_TELLING_THE_FOLD = frozenset(
    ["documents_with_meaning", "documents_with_acronym", "unknown_prior", "taken_for_granted"]
)
# The features, labels and weights of some answers.
_Answers = tuple[Features, Mask, Floats]


def train_scorers(training: TrainingSet, start: Scorers) -> Scorers:
    """The two models that judge the ranker learn from each half's answers by a ranker that never saw it."""
    best: list[_Answers] = []
    favourite: list[_Answers] = []
    for half in (training.in_first_half, ~training.in_first_half):
        if not half.any():
            continue
        ranker, unseen = train_ranker(training.select(~half), start.ranker), training.select(half)
        candidates, popularity = unseen.candidates, unseen.candidates.features["public_popularity"]
        scores = ranker.score(candidates.features)
        features = confidence_features(candidates, scores, ranker)
        public = candidates.best(popularity)
        for judged, rows in ((best, candidates.best(scores)), (favourite, public[popularity[public] > 0])):
            judged.append(
                (at(features, rows), unseen.is_right[rows], unseen.weights[candidates.question[rows]])
            )
    return Scorers(
        train_ranker(training, start.ranker),
        _train_classifier(start.estimator, best),
        _train_classifier(start.selector, favourite),
    )


def train_ranker(training: TrainingSet, start: Scorer, features: Collection[str] | None = None) -> Scorer:
    """Trees over `features` (by default most) that correct `start`, from questions with a real choice."""
    question, count = training.candidates.question, len(training.examples)
    is_choice = (np.bincount(question, minlength=count) > 1) & (
        np.bincount(question, training.is_right, count) > 0
    )
    if count >= MIN_QUESTIONS_FOR_WEIGHTS:
        start = fit_weights(training, start, _RISING)
    if is_choice.sum() < MIN_QUESTIONS:
        return start
    choices = training.select(is_choice)
    candidates = choices.candidates
    features = candidates.features.keys() - _TELLING_THE_FOLD if features is None else features
    columns = {name: values for name, values in candidates.features.items() if name in features}
    data = {
        "label": choices.is_right,
        "weight": choices.weights[candidates.question],
        "group": np.bincount(candidates.question),
    }
    data["init_score"] = start.linear(candidates.features)
    return _boost(start, columns, {"objective": "lambdarank", "lambdarank_norm": False}, data)


def _train_classifier(start: Scorer, parts: Sequence[_Answers]) -> Scorer:
    columns = joined([part[0] for part in parts])
    labels, weights = (np.concatenate([part[n] for part in parts]) for n in (1, 2))
    if len(labels) < MIN_QUESTIONS or labels.all() or not labels.any():
        return start
    data = {"label": labels, "weight": weights, "init_score": start.linear(columns)}
    return _boost(start, columns, {"objective": "binary"}, data)


def _boost(start: Scorer, columns: Features, objective: Mapping[str, Any], data: Mapping[str, Any]) -> Scorer:
    features = list(columns)
    settings = {**_SETTINGS, **objective, "monotone_constraints": [int(name in _RISING) for name in features]}
    dataset = lightgbm.Dataset(matrix(columns, features), feature_name=features, params=settings, **data)
    return replace(start, trees=Trees.from_lightgbm(lightgbm.train(settings, dataset, ROUNDS).dump_model()))
