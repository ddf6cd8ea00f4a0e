"""One pass over a corpus of any size, in bounded memory: an even sample, and every rare definition."""

import heapq
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from hashlib import blake2b

from spellout.corpus.base import whole_text
from spellout.records import VALUE_SEPARATOR, Document
from spellout.text.definitions import DefinitionSpan
from spellout.text.scan import Scan, scan_each
from spellout.text.spans import AcronymSpan
from spellout.text.spellings import singular, spelling_of

EXCERPT_REACH = 500
EXCERPTS_PER_PAIR = 3
MAX_DEFINED_PAIRS = 100_000
# What holding a document costs besides its text, so that tiny ones cannot outgrow the budget.
_OVERHEAD_CHARACTERS = 200
_TITLE_CHARACTERS = 120


@dataclass(slots=True)
class Passage:
    """A whole document, or the text around a definition in one that the sample left out.

    `key` hashes the document's text. It decides sample and fold, so neither depends on the order
    of the scan, and a document never lands in another fold than its copy. `holder` is equal for the
    documents of a thread, and for those with one `content`: they count as one witness.
    """

    id: str
    key: int
    holder: int
    content: int
    title: str
    section: str | None
    thread: str | None
    text: str = ""
    spans: Sequence[AcronymSpan] = ()
    definitions: Sequence[DefinitionSpan] = ()
    is_excerpt: bool = False

    def long_form(self, definition: DefinitionSpan) -> str:
        """As written, but in the singular where the acronym is a plural."""
        *words, last = self.text[definition.long_start : definition.long_end].split()
        short = self.text[definition.short_start : definition.short_end]
        return " ".join(
            [*words, singular(last) if short != definition.acronym and short[-1] == "s" else last]
        )

    def __lt__(self, other: "Passage") -> bool:
        return self.key > other.key


@dataclass
class Sample:
    passages: list[Passage] = field(default_factory=list)
    documents_read: int = 0
    is_complete: bool = True
    # Documents or threads that define each (acronym, spelling), in the whole scan.
    definitions: Counter[tuple[str, str]] = field(default_factory=Counter)


def draw_sample(documents: Iterable[Document], max_characters: int) -> Sample:
    """Keeps the documents with the smallest keys that fit in `max_characters`."""
    sample = Sample()
    kept: list[Passage] = []
    excerpts: list[tuple[Passage, str]] = []
    quoted: dict[tuple[str, str], list[int]] = {}
    characters, smallest_dropped = 0, float("inf")
    for document, seen in scan_each(documents, whole_text):
        key, title = _hash(whole_text(document)), document.fields.get("title", "")[:_TITLE_CHARACTERS]
        holder = key if document.thread is None else _hash(document.thread)
        # A copy often has another title, or other spacing.
        content = _hash(" ".join(max(document.fields.values(), key=len, default="").split()))
        origin = Passage(document.id, key, holder, content, title, document.section, document.thread)
        passage = _read(origin, seen)
        sample.documents_read += 1
        if rare := _rare_definitions(passage, sample.definitions, quoted):
            excerpts.append((origin, VALUE_SEPARATOR.join(rare)))
        if key < smallest_dropped:
            heapq.heappush(kept, passage)
            characters += len(passage.text) + _OVERHEAD_CHARACTERS
        while characters > max_characters and len(kept) > 1:
            dropped = heapq.heappop(kept)
            characters -= len(dropped.text) + _OVERHEAD_CHARACTERS
            smallest_dropped = dropped.key
    sample.is_complete = len(kept) == sample.documents_read
    left_out = scan_each((pair for pair in excerpts if pair[0].key >= smallest_dropped), lambda pair: pair[1])
    kept += (_read(origin, seen, is_excerpt=True) for (origin, _), seen in left_out)
    holders = {passage.content: passage.holder for passage in sorted(kept, key=lambda p: p.holder)}
    for passage in kept:
        passage.holder = holders[passage.content]
    sample.passages = sorted(kept, key=lambda p: (p.key, p.holder, p.section or "", p.id))
    return sample


def _hash(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=7).digest())


def _read(origin: Passage, seen: Scan, *, is_excerpt: bool = False) -> Passage:
    return replace(
        origin, text=seen.text, spans=seen.acronyms, definitions=seen.definitions, is_excerpt=is_excerpt
    )


def _rare_definitions(
    passage: Passage, seen: Counter[tuple[str, str]], quoted: dict[tuple[str, str], list[int]]
) -> list[str]:
    """Counts the passage's definitions, and returns the text around those seldom seen so far.

    `quoted` has the holders of each definition's excerpts.
    """
    pairs = {
        (part.acronym, spelling_of(passage.long_form(part))): whole
        for whole in passage.definitions
        for part in whole.parts or (whole,)
    }
    ranges: list[tuple[int, int]] = []
    for pair, definition in sorted(pairs.items(), key=lambda item: item[1].start):
        if (pair not in seen and len(seen) >= MAX_DEFINED_PAIRS) or passage.holder in quoted.get(pair, ()):
            continue
        seen[pair] += 1
        if seen[pair] <= EXCERPTS_PER_PAIR:
            quoted.setdefault(pair, []).append(passage.holder)
            start = max(0, definition.start - EXCERPT_REACH)
            if ranges and start <= ranges[-1][1]:
                start = ranges.pop()[0]
            ranges.append((start, definition.end + EXCERPT_REACH))
    return [passage.text[start:end] for start, end in ranges]
