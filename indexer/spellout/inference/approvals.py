"""What an approval does to the chances of a question's candidates."""

import numpy as np

from spellout.arrays import Floats, Ints, group_sums
from spellout.inference.candidates import Candidates
from spellout.inference.scores import Scores

# The likeness from which a document speaks for a meaning that the company is not known to use.
CLEAR_CONTEXT = 0.08
# To speak against a meaning, a document needs this many telling words, and the meaning this many
# definitions for each document with the acronym: its contexts are known from those.
TELLING_LENGTH = 100
TELLING_DEFINITIONS = 0.05
_LIKENESSES = ("context_similarity", "document_similarity", "spelled_out_name")


def weigh_approvals(candidates: Candidates, scores: Scores) -> tuple[Ints, Floats]:
    """Each question's best row and confidence, once its approved meanings count as used.

    Only real rivals keep their chances: the meanings that the company uses or the document speaks for, and
    a meaning that nobody knows, beside those or where the document can speak against the approved one.
    """
    features, question = candidates.features, candidates.question
    if not len(question) or not (is_approved := features["is_approved"] > 0).any():
        return scores.best, scores.confidence
    is_best, confidence = scores.best[question] == np.arange(len(question)), scores.confidence[question]
    odds = np.exp(scores.score.astype(float) - features["unknown_prior"]) * ~is_best
    unknown = (1 - confidence) / (1 + group_sums(odds, question))
    chance = np.maximum(np.where(is_best, confidence, odds * unknown), 1e-6)

    likeness, definitions = np.max([features[name] for name in _LIKENESSES], axis=0), features["definitions"]
    is_rival = ~is_approved & ((features["is_in_use"] > 0) | (likeness >= CLEAR_CONTEXT))
    can_be_unlike = (definitions > TELLING_DEFINITIONS * features["documents_with_acronym"]) & (
        features["document_length"] >= TELLING_LENGTH
    )
    unknown *= can_be_unlike | (group_sums(is_rival, question) > 0)
    # An approval counts as one more definition. That at most doubles the odds, which overturns no answer.
    weight = chance * np.where(is_approved, 1 + 1 / (1 + definitions), is_rival)
    chance = np.where(is_approved, weight / np.maximum(group_sums(weight, question) + unknown, 1e-9), weight)
    best, has_approval = candidates.best(chance), np.bincount(question, is_approved) > 0
    return np.where(has_approval, best, scores.best), np.where(has_approval, chance[best], scores.confidence)
