"""What `learn` keeps for curators: counts and quotations.

It lies beside a version's files and is no part of its id. Annotators never read it.
"""

from dataclasses import dataclass, field
from typing import Any

import orjson


@dataclass(frozen=True, slots=True)
class Sentence:
    """`start` and `end` mark the acronym or its long form. `meaning` is None where the document is silent."""

    text: str
    start: int
    end: int
    document_id: str
    title: str
    section: str | None
    meaning: str | None


@dataclass(frozen=True, slots=True)
class Phrase:
    """Words that could spell an acronym, and how many documents hold both."""

    phrase: str
    documents: int


@dataclass(slots=True)
class Usage:
    """One acronym in the sample.

    `unresolved` counts the mentions that the model gave no meaning, and `doubt` sums 1 - confidence over
    the others: together, the mentions that a decision could put right. `outside_prose` counts those that
    follow no word in small letters, as in code, a table or a name (J.D. Power), and `as_word` how often
    its letters are written as a word of their own. `is_no_acronym` is the verdict of a language model
    that passed its test.
    """

    mentions: int = 0
    unresolved: int = 0
    doubt: float = 0.0
    documents: int = 0
    outside_prose: int = 0
    as_word: int = 0
    sentences: list[Sentence] = field(default_factory=list)
    phrases: list[Phrase] = field(default_factory=list)
    is_no_acronym: bool = False


@dataclass(frozen=True, slots=True)
class Evidence:
    acronyms: dict[str, Usage]

    def to_bytes(self) -> bytes:
        return orjson.dumps(self)

    @classmethod
    def from_bytes(cls, content: bytes) -> "Evidence":
        def usage(sentences: list[Any], phrases: list[Any], **counts: Any) -> Usage:
            quoted = [Sentence(**sentence) for sentence in sentences]
            return Usage(**counts, sentences=quoted, phrases=[Phrase(**phrase) for phrase in phrases])

        return cls({acronym: usage(**parts) for acronym, parts in orjson.loads(content)["acronyms"].items()})
