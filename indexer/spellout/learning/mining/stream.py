"""The sample as one array of word numbers, so that mining is array work."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count, pairwise

import numpy as np

from spellout.arrays import Ints, Mask
from spellout.learning.mining.sample import Passage
from spellout.text.hashed_words import word_hashes
from spellout.text.language import Language
from spellout.text.phrase_table import PhraseTable
from spellout.text.words import BREAK, REACH, Place, append_words

_WORDS_PER_SEARCH = 500_000


@dataclass(slots=True)
class Defined:
    acronym: str
    written: str
    construct: Place
    short: Place
    is_sound: bool


@dataclass(slots=True)
class Page:
    """One passage. Places are ranges in the whole stream."""

    passage: Passage
    start: int
    end: int
    mentions: dict[str, list[Place]] = field(default_factory=dict)
    definitions: list[Defined] = field(default_factory=list)

    @property
    def id(self) -> str:
        return self.passage.id

    @property
    def key(self) -> int:
        return self.passage.key

    @property
    def holder(self) -> int:
        return self.passage.holder

    @property
    def section(self) -> str | None:
        return self.passage.section

    @property
    def is_excerpt(self) -> bool:
        return self.passage.is_excerpt


@dataclass
class Occurrences:
    """Every match of some phrases, in parallel arrays."""

    phrase: Ints
    page: Ints
    start: Ints
    end: Ints


class WordStream:
    """All pages end to end, with enough breaks between them that no window spans two."""

    def __init__(self, passages: Iterable[Passage]) -> None:
        numbers: dict[str, int] = defaultdict(count().__next__)
        gap = np.full(REACH, numbers[BREAK], np.int32)
        pieces, length = [gap], REACH
        self.pages: list[Page] = []
        for passage in passages:
            page, words = _page(passage, length)
            self.pages.append(page)
            pieces += (np.fromiter(map(numbers.__getitem__, words), np.int32, len(words)), gap)
            length = page.end + REACH
        self.numbers: Ints = np.concatenate(pieces)
        self.written = np.array(list(numbers), dtype=object)
        self.lower = np.array([word.lower() for word in numbers], dtype=object)
        self.is_capitalised: Mask = np.array([word[0].isupper() for word in numbers])
        self._page_starts = np.array([page.start for page in self.pages], np.int64)
        # For each page, the number of its thread, or of its text where it has none.
        self.holders: Ints = np.unique([page.holder for page in self.pages], return_inverse=True)[1]

    @cached_property
    def times_written(self) -> Counter[str]:
        return Counter(dict(zip(self.written, np.bincount(self.numbers).tolist(), strict=True)))

    def words(self, start: int, end: int) -> list[str]:
        words: list[str] = self.lower[self.numbers[start:end]].tolist()
        return words

    def as_written(self, start: int, end: int) -> str:
        return " ".join(self.written[self.numbers[start:end]])

    def terms(self, language: Language) -> Ints:
        """For each word number, a number that all forms of that word share."""
        numbers: dict[str, int] = defaultdict(count().__next__)
        return np.array([numbers[language.lemma(word)] for word in self.lower], np.int32)

    def is_among(self, words: frozenset[str]) -> Mask:
        """For each word number, whether it is one of `words` or a break."""
        return np.array([word in words or word == BREAK for word in self.lower])

    def find(self, spellings: Sequence[str]) -> Occurrences:
        found = [np.empty((3, 0), np.int64)]
        if self.pages:
            table, hashes = PhraseTable(spellings), word_hashes(self.lower.tolist())
            _, firsts = np.unique(self._page_starts // _WORDS_PER_SEARCH, return_index=True)
            starts = self._page_starts[firsts].tolist()
            for start, end in pairwise([*starts, len(self.numbers)]):
                phrase, first, last = table.find(hashes[self.numbers[start:end]])
                found.append(np.array([phrase, start + first, start + last])[:, np.lexsort((first, last))])
        phrase, first, last = np.hstack(found)
        return Occurrences(phrase, self.pages_at(first), first, last)

    def pages_at(self, positions: Ints) -> Ints:
        return self._page_starts.searchsorted(positions, "right") - 1


def _page(passage: Passage, start: int) -> tuple[Page, list[str]]:
    offsets = {offset for span in passage.spans for offset in (span.start, span.end)}
    definitions = [part for whole in passage.definitions for part in whole.parts or (whole,)]
    offsets.update(o for d in definitions for o in (d.start, d.end, d.short_start, d.short_end))
    words: list[str] = []
    places = append_words(words, passage.text, offsets, lower=False)

    def place(first: int, last: int) -> Place:
        return start + places[first], start + places[last]

    page = Page(passage, start, start + len(words))
    for span in passage.spans:
        page.mentions.setdefault(span.acronym, []).append(place(span.start, span.end))
    for d in definitions:
        # Short forms that only a definition reveals, such as "ms", are never looked up.
        if d.acronym in page.mentions:
            page.definitions.append(
                Defined(
                    d.acronym,
                    passage.long_form(d),
                    place(d.start, d.end),
                    place(d.short_start, d.short_end),
                    d.is_sound,
                )
            )
    return page, words
