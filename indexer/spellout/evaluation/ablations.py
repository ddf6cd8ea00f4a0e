"""Li et al.'s system and its ablations (ACL 2018, section 6.2.1), on spellout's candidates and examples.

Only the paper's features are used, and its trees start from nothing, where spellout's correct a prior.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import lightgbm
import numpy as np

from spellout.arrays import Floats, Ints, Mask, at
from spellout.evaluation.cases import Asked, Guess
from spellout.inference.candidates import Candidates
from spellout.inference.pipeline import Pipeline
from spellout.inference.scores import confidence_features
from spellout.learning.crossfit import TrainingSet
from spellout.learning.training import train_ranker
from spellout.model.scorer import Scorer, matrix

# Each ranker has the features of those before it, and these.
RANKERS = {
    "IP": ("marginal_popularity", "conditional_popularity"),
    "P": ("public_popularity",),
    "P+C": ("context_similarity",),
    "P+C+N": ("left_neighbor", "right_neighbor"),
    "CR": ("full_name_percentage",),
}
# The paper's table 2.
CONFIDENCE_FEATURES = [
    "score",
    "score_lead",
    "context_lead",
    "public_popularity",
    "max_public_popularity",
    "max_public_marginal_gap",
    "max_public_conditional_gap",
]
_TRUSTED = 0.5
_MART = {"objective": "binary", "max_depth": 4, "num_threads": 1, "deterministic": True, "verbosity": -1}
_MART_ROUNDS = 60


@dataclass(frozen=True)
class Ablation:
    """`unfiltered` has the guesses before any was dropped for low confidence."""

    name: str
    guesses: list[Guess]
    unfiltered: list[Guess]


def ablations(training: TrainingSet, pipeline: Pipeline, asked: Sequence[Asked]) -> Iterator[Ablation]:
    """Yields none if the examples are too few to train on, or no case has a candidate."""
    cases = _Cases.of(pipeline, asked)
    if cases is None:
        return
    candidates = cases.candidates
    # As in the paper, the confidence estimator learns from other documents than the ranker.
    for_ranker, features = training.select(training.in_first_half), ["constant"]
    for name, added in RANKERS.items():
        features += added
        ranker = train_ranker(for_ranker, Scorer({"constant": 0.0}), features)
        if ranker.trees is None:
            return
        top = candidates.best(ranker.score(candidates.features))
        yield cases.ablation(name, top, np.ones(len(top)))

    others = training.select(~training.in_first_half)
    known_top, known_features = _judged(others.candidates, ranker)
    _, judged_features = _judged(candidates, ranker)
    trust = _chance(known_features, others.is_right[known_top], others.weights, judged_features)
    yield cases.ablation("CR+CE", top, trust)

    known_favourite, has_known = _public_favourite(others.candidates)
    favourite, has_favourite = _public_favourite(candidates)
    is_right = others.is_right[known_favourite] & has_known
    in_favourite = _chance(known_features, is_right, others.weights, judged_features) * has_favourite
    is_taken = (trust < _TRUSTED) & (in_favourite >= _TRUSTED)
    yield cases.ablation("AD", np.where(is_taken, favourite, top), np.where(is_taken, in_favourite, trust))


@dataclass(frozen=True)
class _Cases:
    """The candidates of all cases. `questions` has each case's question in `candidates`, if it has one."""

    candidates: Candidates
    meanings: list[str]
    questions: list[int | None]

    @classmethod
    def of(cls, pipeline: Pipeline, asked: Sequence[Asked]) -> "_Cases | None":
        # Documents' own ids need not be unique.
        documents = {id(each.document): each.document for each in asked}
        batch, keys = pipeline.run(list(documents.values()), score_all=True), list(documents)
        questions, candidates = batch.mentions.questions, batch.candidates
        numbers: dict[tuple[int, str | None], int] = {
            (keys[questions.document[own]], questions.acronym[own]): n
            for n, own in enumerate(candidates.asked)
        }
        meanings = [pipeline.inventory.lexicon.senses[sense].meaning for sense in candidates.sense]
        own = [numbers.get((id(each.document), each.acronym)) for each in asked]
        return cls(candidates, meanings, own) if numbers else None

    def ablation(self, name: str, rows: Ints, confidence: Floats) -> Ablation:
        """From a chosen row and a confidence for each question."""
        every = [
            Guess()
            if question is None
            else Guess((self.meanings[rows[question]],), float(confidence[question]))
            for question in self.questions
        ]
        return Ablation(name, [guess if guess.confidence >= _TRUSTED else Guess() for guess in every], every)


def _judged(candidates: Candidates, ranker: Scorer) -> tuple[Ints, Floats]:
    """Each question's top row, and the features by which it is judged."""
    scores = ranker.score(candidates.features)
    top = candidates.best(scores)
    return top, matrix(at(confidence_features(candidates, scores, ranker), top), CONFIDENCE_FEATURES)


def _public_favourite(candidates: Candidates) -> tuple[Ints, Mask]:
    rows = candidates.best(candidates.features["public_popularity"])
    return rows, candidates.features["public_popularity"][rows] > 0


def _chance(known: Floats, labels: Mask, weights: Floats, unknown: Floats) -> Floats:
    booster = lightgbm.train(_MART, lightgbm.Dataset(known, labels, weight=weights), _MART_ROUNDS)
    return np.asarray(booster.predict(unknown, num_threads=1))
