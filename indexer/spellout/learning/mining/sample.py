"""One pass over a corpus of any size, in bounded memory: an even sample, and every rare definition."""

import heapq
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import blake2b

from spellout.corpus.source import VALUE_SEPARATOR
from spellout.records import MAX_FIELD_CHARACTERS, Document
from spellout.text.acronyms import AcronymSpan, find_acronyms
from spellout.text.definitions import DefinitionSpan, find_definitions
from spellout.text.spellings import spelling_of

EXCERPT_REACH = 500
EXCERPTS_PER_PAIR = 3
MAX_DEFINED_PAIRS = 100_000
# What holding a document costs besides its text, so that tiny ones cannot outgrow the budget.
_OVERHEAD_CHARACTERS = 200


@dataclass(slots=True)
class Passage:
    """A whole document, or the text around a definition in one that the sample left out.

    `key` hashes the document's text. It decides sample and fold, so neither depends on the order
    of the scan, and a document never lands in another fold than its copy.
    """

    id: str
    key: int
    text: str
    spans: list[AcronymSpan]
    definitions: list[DefinitionSpan]
    is_excerpt: bool = False

    def __lt__(self, other: "Passage") -> bool:
        return self.key > other.key


@dataclass
class Sample:
    passages: list[Passage] = field(default_factory=list)
    documents_read: int = 0
    is_complete: bool = True
    # Documents that define each (acronym, spelling), in the whole scan.
    definitions: Counter[tuple[str, str]] = field(default_factory=Counter)


def draw_sample(documents: Iterable[Document], max_characters: int) -> Sample:
    """Keeps the documents with the smallest keys that fit in `max_characters`."""
    sample = Sample()
    kept: list[Passage] = []
    excerpts: list[tuple[str, int, str]] = []
    characters, smallest_dropped = 0, float("inf")
    for document in documents:
        text = VALUE_SEPARATOR.join(value[:MAX_FIELD_CHARACTERS] for value in document.fields.values())
        key = int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=7).digest())
        passage = _read(document.id, key, text)
        sample.documents_read += 1
        excerpts += (
            (document.id, key, excerpt) for excerpt in _rare_definitions(passage, sample.definitions)
        )
        if key < smallest_dropped:
            heapq.heappush(kept, passage)
            characters += len(text) + _OVERHEAD_CHARACTERS
        while characters > max_characters and len(kept) > 1:
            dropped = heapq.heappop(kept)
            characters -= len(dropped.text) + _OVERHEAD_CHARACTERS
            smallest_dropped = dropped.key
    sample.is_complete = len(kept) == sample.documents_read
    left_out: dict[tuple[str, int], list[str]] = {}
    for id, key, excerpt in excerpts:
        if key >= smallest_dropped:
            left_out.setdefault((id, key), []).append(excerpt)
    kept += (
        _read(*source, VALUE_SEPARATOR.join(texts), is_excerpt=True) for source, texts in left_out.items()
    )
    sample.passages = sorted(kept, key=lambda passage: passage.key)
    return sample


def _read(id: str, key: int, text: str, *, is_excerpt: bool = False) -> Passage:
    spans = find_acronyms(text)
    return Passage(id, key, text, spans, find_definitions(text, spans), is_excerpt)


def _rare_definitions(passage: Passage, seen: Counter[tuple[str, str]]) -> list[str]:
    """Counts the passage's definitions, and returns the text around those seldom seen so far."""
    pairs = {
        (part.acronym, spelling_of(" ".join(passage.text[part.long_start : part.long_end].split()))): whole
        for whole in passage.definitions
        for part in whole.parts or (whole,)
    }
    ranges: list[tuple[int, int]] = []
    for pair, definition in sorted(pairs.items(), key=lambda item: item[1].start):
        if pair not in seen and len(seen) >= MAX_DEFINED_PAIRS:
            continue
        seen[pair] += 1
        if seen[pair] <= EXCERPTS_PER_PAIR:
            start = max(0, definition.start - EXCERPT_REACH)
            if ranges and start <= ranges[-1][1]:
                start = ranges.pop()[0]
            ranges.append((start, definition.end + EXCERPT_REACH))
    return [passage.text[start:end] for start, end in ranges]
