"""The outcome for one acronym in one document."""

from typing import NamedTuple

from spellout.records import Source


class Answer(NamedTuple):
    meaning: str | None
    confidence: float
    source: Source | None
    reason: str
    # The meaning's number in the lexicon, if it is there.
    sense: int | None = None


def abstention(reason: str, confidence: float = 0.0) -> Answer:
    return Answer(None, confidence, None, reason)
