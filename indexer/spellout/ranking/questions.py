"""What the ranker is asked: the meaning of one acronym in one document."""

from dataclasses import dataclass

from spellout.text.words import Place

# Further mentions of an acronym add cost and little evidence.
MAX_PLACES = 8


@dataclass(slots=True)
class Question:
    acronym: str
    places: list[Place]


@dataclass(slots=True)
class Reading:
    """A document's lower-case words, which end with a break, and the questions about it."""

    words: list[str]
    questions: list[Question]
