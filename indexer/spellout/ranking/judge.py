"""Li et al.'s three models at work: rank the candidates, judge the winner, else try the public favourite."""

from dataclasses import dataclass, field

import numpy as np

from spellout.model.arrays import Floats, Ints
from spellout.model.scorer import Scorer
from spellout.ranking.features import Columns, Table, at, lead

# Below this confidence the final selector is asked.
UNSURE = 0.5
_MAX_LOG_ODDS = 5.0


def _untrained_ranker() -> Scorer:
    return Scorer(
        {
            "prior": 1.0,
            "constant": -1.5,
            "public_popularity": 0.5,
            "context_similarity": 3.0,
            "context_root": 5.0,
            "document_similarity": 3.0,
            "document_root": 4.0,
            "left_neighbor": 0.5,
            "right_neighbor": 0.5,
            "full_name_percentage": 0.5,
            "spelled_out": 1.0,
            "spelled_out_name": 1.0,
            "is_guess": 0.0,
        }
    )


def _untrained_estimator() -> Scorer:
    return Scorer({"log_odds": 1.0})


@dataclass
class Verdicts:
    """A score for each row of a table; a chosen row, and the chance that it is right, for each question."""

    scores: Floats
    rows: Ints
    confidence: Floats


@dataclass
class Judge:
    ranker: Scorer = field(default_factory=_untrained_ranker)
    estimator: Scorer = field(default_factory=_untrained_estimator)
    selector: Scorer = field(default_factory=_untrained_estimator)

    def decide(self, table: Table) -> Verdicts:
        scores = self.ranker.score(table.columns)
        standing = self.standing(table, scores)
        rows = best_rows(table, scores)
        confidence = _probability(self.estimator.score(at(standing, rows)))
        if (confidence < UNSURE).any():
            public = best_rows(table, table.columns["public_popularity"])
            has_other = (public != rows) & (table.columns["public_popularity"][public] > 0)
            if len(asked := np.flatnonzero(has_other & (confidence < UNSURE))):
                second_opinion = _probability(self.selector.score(at(standing, public[asked])))
                is_better = second_opinion > confidence[asked]
                taken = asked[is_better]
                rows[taken], confidence[taken] = public[taken], second_opinion[is_better]
        return Verdicts(scores, rows, confidence)

    def standing(self, table: Table, scores: Floats) -> Columns:
        """The features by which a candidate is judged once all are ranked.

        For the winner, `score`, `score_lead`, `context_lead`, `public_popularity` and the three
        maxima are Li et al.'s seven.
        """
        columns, public = table.columns, table.columns["public_popularity"]

        def greatest(values: Floats) -> Floats:
            return np.maximum.reduceat(values, table.starts)[table.question]

        score_lead = np.minimum(lead(scores, table.question, table.starts, -np.inf), 2 * _MAX_LOG_ODDS)
        over_unknown = self.ranker.linear(columns) - columns["unknown_prior"]
        return columns | {
            "score": scores,
            "score_lead": score_lead,
            "max_public_popularity": greatest(public),
            "max_public_marginal_gap": greatest(public - columns["marginal_popularity"]),
            "max_public_conditional_gap": greatest(public - columns["conditional_popularity"]),
            "over_unknown": over_unknown,
            "log_odds": np.clip(-np.logaddexp(-score_lead, -over_unknown), -_MAX_LOG_ODDS, _MAX_LOG_ODDS),
        }


def best_rows(table: Table, values: Floats) -> Ints:
    """Each question's row with the greatest value; the first of equals."""
    return np.lexsort((-values, table.question))[table.starts]


def _probability(log_odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-log_odds)))
