"""What learning asks of a corpus. Files and an index both answer it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from spellout.progress import Progress
from spellout.records import MAX_FIELD_CHARACTERS, VALUE_SEPARATOR, Document


@dataclass(frozen=True, slots=True)
class Pair:
    """An acronym and the spellings of one of its meanings, in lower case with single spaces."""

    acronym: str
    spellings: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class PairCount:
    """Numbers of documents: with the acronym, with any spelling of the meaning, and with both."""

    with_acronym: int
    with_meaning: int
    with_both: int


@dataclass(frozen=True, slots=True)
class ContextRequest:
    """Asks for the words that go with a meaning in documents other than `without_ids`."""

    spellings: tuple[str, ...]
    without_ids: tuple[str, ...]


class Corpus(Protocol):
    @property
    def counts_by_reading(self) -> bool:
        """Whether `count` covers just the documents of `scan`."""

    def size(self) -> int | None:
        """The number of documents, where it is known without reading them."""

    def scan(self) -> Iterator[Document]:
        """The documents, or an even sample of them where they are too many. Holds little in memory."""

    def count(self, pairs: Sequence[Pair], progress: Progress) -> list[PairCount]:
        """One for each pair. An engine counts in all its documents, and may ignore case and word endings."""

    def context_terms(self, requests: Sequence[ContextRequest], progress: Progress) -> list[dict[str, int]]:
        """For each request, telling words (perhaps stemmed) and how many sampled documents hold each."""


def whole_text(document: Document) -> str:
    """What learning reads of a document."""
    return VALUE_SEPARATOR.join(text[:MAX_FIELD_CHARACTERS] for text in document.fields.values())
