"""Stage 6: decide each question, from the document's definitions, the scores and the user's approvals."""

from dataclasses import dataclass

import numpy as np

from spellout.arrays import Floats, Ints, group_sums
from spellout.inference.candidates import Candidates
from spellout.inference.inventory import APPROVED, NO_SENSE, Inventory
from spellout.inference.mentions import Mentions
from spellout.inference.scores import Scores
from spellout.records import Source
from spellout.text.spellings import meaning_key

# The likeness from which a document speaks for a meaning that the company is not known to use.
CLEAR_CONTEXT = 0.08
# To speak against a meaning, a document needs this many telling words, and the meaning this many
# definitions for each document with the acronym: its contexts are known from those.
TELLING_LENGTH = 100
TELLING_DEFINITIONS = 0.05
_LIKENESSES = ("context_similarity", "document_similarity", "spelled_out_name")


@dataclass
class Answers:
    """Columns with a value for each question. Where it abstains, the confidence is of what it turned down."""

    meaning: list[str | None]
    sense: list[int | None]
    confidence: list[float]
    source: list[Source | None]
    reason: list[str]

    def set(self, n: int, meaning: str | None, sense: int | None, source: Source | None, reason: str) -> None:
        self.meaning[n], self.sense[n], self.source[n], self.reason[n] = meaning, sense, source, reason


def decide(
    mentions: Mentions, candidates: Candidates, scores: Scores, inventory: Inventory, min_confidence: float
) -> Answers:
    questions, senses, count = mentions.questions, inventory.lexicon.senses, len(mentions.questions.acronym)
    sense, confidence = np.full(count, NO_SENSE), np.zeros(count)
    best, confidence[candidates.asked] = weigh_approvals(candidates, scores)
    sense[candidates.asked] = candidates.sense[best]
    confidence = confidence.round(3)

    answers = Answers([None] * count, [None] * count, confidence.tolist(), [None] * count, [""] * count)
    for n, (number, scope) in enumerate(zip(sense.tolist(), questions.scope.tolist(), strict=True)):
        if number == NO_SENSE:
            is_decided = questions.acronym[n] in inventory.decided
            answers.reason[n] = "the glossary leaves it no meaning" if is_decided else "no meaning is known"
        elif answers.confidence[n] < min_confidence:
            answers.reason[n] = "no candidate is likely enough"
        elif inventory.states[scope, number] == APPROVED:
            answers.set(
                n, senses[number].meaning, number, "glossary", "it is approved, and no rival is likelier"
            )
        else:
            answers.set(
                n, senses[number].meaning, number, senses[number].source, "it is the likeliest candidate"
            )

    for n, (meaning, number, is_sound, _) in mentions.defined.items():
        # A doubtful definition yields to another meaning that the company is sure of.
        if not is_sound and answers.source[n] in ("corpus", "glossary") and answers.sense[n] != number:
            continue
        if inventory.rejects(questions.acronym[n], number, int(questions.scope[n])):
            answers.set(n, None, None, None, "the glossary rejects the meaning that the document gives")
        else:
            is_named = number != NO_SENSE and meaning_key(senses[number].meaning) == meaning_key(meaning)
            answers.set(n, meaning, number if is_named else None, "document", "the document defines it")
        answers.confidence[n] = float(answers.meaning[n] is not None)
    return answers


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
