"""Stage 5: rank the candidates, estimate confidence in the best, and else try the public favourite."""

from dataclasses import dataclass

import numpy as np

from spellout.arrays import Features, Floats, Ints, at, rank_in_run, rows_where
from spellout.inference.candidates import Candidates
from spellout.inference.features import encoded_features, passages
from spellout.inference.words import Words
from spellout.model.model import ContextModel, Model
from spellout.model.scorer import Scorer, Scorers

# Below these confidences the final selector is asked, and the context model.
UNSURE, SURE = 0.5, 0.95
# Keeps one document with thousands of unsure acronyms from holding up a write.
MOST_ENCODED_PER_DOCUMENT = 20
_MAX_LOG_ODDS = 5.0
# From this likeness on, the words around a mention fit a meaning.
FITTING_CONTEXT = 0.08
# The most that a context which does not fit takes off the log odds.
MOST_DOUBT = 4.0
# An acronym that this many documents use is half as likely to have a meaning that none of them shows.
WELL_SEEN = 20


@dataclass
class Scores:
    """A score for each candidate; the best row, and the chance that it is right, for each question."""

    score: Floats
    best: Ints
    confidence: Floats


def score(candidates: Candidates, words: Words, model: Model) -> Scores:
    if not len(candidates.sense):
        return Scores(np.zeros(0), np.zeros(0, np.int64), np.zeros(0))
    scores = rank(candidates, model.scorers)
    if model.context_model:
        _rank_unsure_again(candidates, words, scores, model.context_model)
    return scores


def rank(candidates: Candidates, scorers: Scorers) -> Scores:
    scores = scorers.ranker.score(candidates.features)
    features = confidence_features(candidates, scores, scorers.ranker)
    best = candidates.best(scores)
    doubt = _doubt(features)
    confidence = _probability(scorers.estimator.score(at(features, best)) - doubt[best])
    popularity = features["public_popularity"]
    public = candidates.best(popularity)
    if len(asked := rows_where((confidence < UNSURE) & (public != best) & (popularity[public] > 0))):
        in_public = _probability(scorers.selector.score(at(features, public[asked])) - doubt[public[asked]])
        is_better = in_public > confidence[asked]
        taken = asked[is_better]
        best[taken], confidence[taken] = public[taken], in_public[is_better]
    return Scores(scores, best, confidence)


def confidence_features(candidates: Candidates, scores: Floats, ranker: Scorer) -> Features:
    """For the best, `score`, its lead, `context_lead`, `public_popularity` and the maxima are Li et al.'s."""
    features, public = candidates.features, candidates.features["public_popularity"]
    score_lead = np.minimum(candidates.lead(scores, -np.inf), 2 * _MAX_LOG_ODDS)
    over_unknown = ranker.linear(features) - features["unknown_prior"]
    return features | {
        "score": scores,
        "score_lead": score_lead,
        "max_public_popularity": candidates.greatest(public),
        "max_public_marginal_gap": candidates.greatest(public - features["marginal_popularity"]),
        "max_public_conditional_gap": candidates.greatest(public - features["conditional_popularity"]),
        "over_unknown": over_unknown,
        "log_odds": np.clip(-np.logaddexp(-score_lead, -over_unknown), -_MAX_LOG_ODDS, _MAX_LOG_ODDS),
    }


def _doubt(features: Features) -> Floats:
    """The log odds that a meaning loses to one never met, where the text is unlike those it was learned from.

    Training cannot set this, as most of its examples are chosen for having a known meaning.
    """
    misfit = np.maximum(1 - features["context_similarity"] / FITTING_CONTEXT, 0) * (1 - features["brevity"])
    is_learned = features["is_in_use"] * (features["documents_with_meaning"] > 0)
    # Two letters stand for many things, and five seldom for a second.
    openness = np.maximum(5 - features["letters"], 0) / 3
    openness *= WELL_SEEN / (WELL_SEEN + features["documents_with_acronym"])
    return np.asarray(MOST_DOUBT * misfit * is_learned * (1 - features["spelled_out_name"]) * openness)


def _rank_unsure_again(candidates: Candidates, words: Words, scores: Scores, model: ContextModel) -> None:
    """Changes `scores`, and adds the context model's features: zeros where it was not asked."""
    is_unsure = (scores.confidence < SURE) & np.isin(candidates.sense[scores.best], model.memory.senses)
    is_unsure[is_unsure] = rank_in_run(words.document[is_unsure]) < MOST_ENCODED_PER_DOCUMENT
    if not is_unsure.any():
        return
    rows, unsure = candidates.select(is_unsure)
    vectors = model.encoder.encode(passages(words, rows_where(is_unsure), model.encoder.characters))
    for name, values in encoded_features(unsure, vectors, model.memory).items():
        unsure.features[name] = values
        candidates.features[name] = np.bincount(rows, values, len(candidates.sense)).astype(np.float32)
    revised = rank(unsure, model.scorers)
    scores.score[rows] = revised.score
    scores.best[is_unsure], scores.confidence[is_unsure] = rows[revised.best], revised.confidence


def _probability(log_odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-log_odds)))
