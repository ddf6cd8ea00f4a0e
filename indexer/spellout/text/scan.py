"""Everything that texts say about acronyms by themselves, before any meaning is chosen."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from spellout.arrays import Ints, rows_where
from spellout.text.acronyms import find_tokens
from spellout.text.definitions import DefinitionSpan, find_definitions
from spellout.text.hashed_words import HashedWords
from spellout.text.mentions import NOTHING_KNOWN, Known, settle_tokens
from spellout.text.readable import Readable, readable
from spellout.text.shouting import find_keywords
from spellout.text.texts import AcronymSpan, Spans, Texts, in_batches

__all__ = ["Known", "Scan", "Scans", "scan_all", "scan_each"]

T = TypeVar("T")


class Scan(NamedTuple):
    """Offsets count in `text`, which is what a reader sees; `readable.original` maps them to the field."""

    readable: Readable
    text: str
    acronyms: list[AcronymSpan]
    definitions: list[DefinitionSpan]


@dataclass
class Scans:
    """Offsets count in `texts.joined`, but those of a definition in its own text."""

    readables: list[Readable]
    texts: Texts
    words: HashedWords
    acronyms: Spans
    definitions: list[list[DefinitionSpan]]

    def __iter__(self) -> Iterator[Scan]:
        found, offsets = self.acronyms, self.texts.starts[self.texts.owners(self.acronyms.start)]
        spans = [*map(AcronymSpan._make, Spans(found.start - offsets, found.end - offsets, found.acronym))]
        ranges = self.texts.ranges(found.start)
        for seen, own, definitions in zip(self.readables, ranges, self.definitions, strict=True):
            yield Scan(seen, seen.text, spans[own], definitions)

    def original(self, start: Ints, end: Ints) -> tuple[Ints, Ints, Ints]:
        """For each span, the number of its text, and its start and end in that text as it was given."""
        owner = self.texts.owners(start)
        start, end = start - self.texts.starts[owner], end - self.texts.starts[owner]
        is_edited = np.array([not seen.is_original for seen in self.readables], np.bool_)
        if len(rows := rows_where(is_edited[owner])):
            spans = zip(owner[rows].tolist(), start[rows].tolist(), end[rows].tolist(), strict=True)
            start[rows], end[rows] = np.transpose([self.readables[n].original(s, e) for n, s, e in spans])
        return owner, start, end


def scan_all(originals: Iterable[str], known: Known = NOTHING_KNOWN) -> Scans:
    """Takes time linear in the texts. What is found in one does not depend on the others."""
    given = [*originals]
    readables = [*map(readable, given)]
    texts = Texts([seen.text for seen in readables])
    words, tokens = HashedWords(texts), find_tokens(texts)
    definitions = find_definitions(texts, words, tokens.spans)
    spans = settle_tokens(texts, words, tokens, definitions, known)
    if keywords := [*find_keywords(given, readables, texts, spans, known.may_be_word)]:
        starts = zip(texts.starts.tolist(), definitions, strict=False)
        defining = [offset + d.short_start for offset, own in starts for d in own]
        spans = spans[~np.isin(np.arange(len(spans)), keywords) | np.isin(spans.start, defining)]
    return Scans(readables, texts, words, spans, definitions)


def scan_each(items: Iterable[T], text_of: Callable[[T], str]) -> Iterator[tuple[T, Scan]]:
    """Reads a batch ahead, which for short texts is many times faster than one by one."""
    for batch in in_batches(((item, text_of(item)) for item in items), lambda pair: len(pair[1])):
        yield from zip((item for item, _ in batch), scan_all(text for _, text in batch), strict=True)
