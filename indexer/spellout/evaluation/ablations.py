"""Li et al.'s system and its ablations (ACL 2018, section 6.2.1), on spellout's candidates and examples.

Only the paper's features are used, and its trees start from nothing, where spellout's correct a prior.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import lightgbm
import numpy as np

from spellout.evaluation.asking import Asked
from spellout.evaluation.scores import Guess
from spellout.inference.resolver import Resolver
from spellout.learning.crossfit import Exercises
from spellout.learning.training import train_ranker
from spellout.model.arrays import Floats, Ints, Mask
from spellout.model.scorer import Scorer, matrix
from spellout.ranking.features import Table, at
from spellout.ranking.judge import Judge, best_rows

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


def ablations(exercises: Exercises, resolver: Resolver, asked: Sequence[Asked]) -> Iterator[Ablation]:
    """Yields none if the examples are too few to train on, or no case has a candidate."""
    hearing = _Hearing.of(resolver, asked)
    if hearing is None:
        return
    table = hearing.table
    # As in the paper, the confidence estimator learns from other documents than the ranker.
    training, features = exercises.select(exercises.for_ranker), ["constant"]
    for name, added in RANKERS.items():
        features += added
        ranker = train_ranker(training, Scorer({"constant": 0.0}), features)
        if ranker.trees is None:
            return
        top = best_rows(table, ranker.score(table.columns))
        yield hearing.ablation(name, top, np.ones(len(top)))

    others = exercises.select(~exercises.for_ranker)
    known_top, known_standing = _standing(others.table, ranker)
    _, standing = _standing(table, ranker)
    trust = _chance(known_standing, others.is_right[known_top], others.weights, standing)
    yield hearing.ablation("CR+CE", top, trust)

    known_favourite, has_known = _public_favourite(others.table)
    favourite, has_favourite = _public_favourite(table)
    is_right = others.is_right[known_favourite] & has_known
    second_opinion = _chance(known_standing, is_right, others.weights, standing) * has_favourite
    is_taken = (trust < _TRUSTED) & (second_opinion >= _TRUSTED)
    yield hearing.ablation(
        "AD", np.where(is_taken, favourite, top), np.where(is_taken, second_opinion, trust)
    )


@dataclass(frozen=True)
class _Hearing:
    """The candidates of all cases. `questions` has each case's question in `table`, if it has one."""

    table: Table
    meanings: list[str]
    questions: list[int | None]

    @classmethod
    def of(cls, resolver: Resolver, asked: Sequence[Asked]) -> "_Hearing | None":
        # Documents' own ids need not be unique.
        surveys = {id(each.survey): each.survey for each in asked}
        acronyms: dict[int, set[str]] = {key: set() for key in surveys}
        for each in asked:
            if each.acronym in resolver.lexicon.senses_of:
                acronyms[id(each.survey)].add(each.acronym)
        heard = resolver.hear(list(surveys.values()), list(acronyms.values()))
        if heard is None:
            return None
        numbers: dict[tuple[int, str | None], int] = {
            (id(survey), acronym): number for number, (survey, acronym) in enumerate(heard.asked)
        }
        meanings = [resolver.lexicon.senses[sense].meaning for sense in heard.table.sense]
        return cls(heard.table, meanings, [numbers.get((id(each.survey), each.acronym)) for each in asked])

    def ablation(self, name: str, rows: Ints, confidence: Floats) -> Ablation:
        """From a chosen row and a confidence for each question."""
        every = [
            Guess()
            if question is None
            else Guess((self.meanings[rows[question]],), float(confidence[question]))
            for question in self.questions
        ]
        return Ablation(name, [guess if guess.confidence >= _TRUSTED else Guess() for guess in every], every)


def _standing(table: Table, ranker: Scorer) -> tuple[Ints, Floats]:
    """Each question's top row, and the features by which it is judged."""
    scores = ranker.score(table.columns)
    top = best_rows(table, scores)
    return top, matrix(at(Judge(ranker).standing(table, scores), top), CONFIDENCE_FEATURES)


def _public_favourite(table: Table) -> tuple[Ints, Mask]:
    rows = best_rows(table, table.columns["public_popularity"])
    return rows, table.columns["public_popularity"][rows] > 0


def _chance(known: Floats, labels: Mask, weights: Floats, unknown: Floats) -> Floats:
    booster = lightgbm.train(_MART, lightgbm.Dataset(known, labels, weight=weights), _MART_ROUNDS)
    return np.asarray(booster.predict(unknown, num_threads=1))
