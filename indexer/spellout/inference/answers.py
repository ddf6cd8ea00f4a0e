"""Stage 6: decide each question, from the document's definitions, the scores and the user's approvals."""

from dataclasses import dataclass

import numpy as np

from spellout.inference.approvals import weigh_approvals
from spellout.inference.candidates import Candidates
from spellout.inference.inventory import APPROVED, NO_SENSE, Inventory
from spellout.inference.mentions import Mentions
from spellout.inference.scores import Scores
from spellout.records import Source
from spellout.text.spellings import meaning_key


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
