"""Stage 1, the sample: one pass over a corpus of any size, in bounded memory."""

import heapq
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from hashlib import blake2b

from spellout.corpus.base import whole_text
from spellout.records import VALUE_SEPARATOR, Document
from spellout.text.definitions import DefinitionSpan
from spellout.text.scan import Scan, scan_each
from spellout.text.spellings import singular, spelling_of
from spellout.text.texts import AcronymSpan
from spellout.text.words import Place

EXCERPT_REACH = 500
EXCERPTS_PER_PAIR = 3
MAX_DEFINED_PAIRS = 100_000
# What holding a document costs besides its text, so that tiny ones cannot outgrow the budget.
_OVERHEAD_CHARACTERS = 200
_TITLE_CHARACTERS = 120


@dataclass(slots=True)
class Defined:
    acronym: str
    wording: str
    construct: Place
    span: DefinitionSpan


@dataclass(slots=True)
class Page:
    """A whole document, or an excerpt: the text around a rare definition in one that the sample left out.

    `key` hashes the document's text. It decides the sample, which so does not depend on the order of the
    scan. `thread_key` is equal for the documents of a thread and for copies, which count as one.
    """

    id: str
    key: int
    thread_key: int
    body_key: int
    title: str
    section: str | None
    thread: str | None
    text: str = ""
    spans: Sequence[AcronymSpan] = ()
    definition_spans: Sequence[DefinitionSpan] = ()
    is_excerpt: bool = False
    # The tokens stage fills in the rest, as places among the words of the whole sample.
    start: int = 0
    end: int = 0
    mentions: dict[str, list[Place]] = field(init=False, default_factory=dict)
    definitions: Sequence[Defined] = ()

    def wording(self, definition: DefinitionSpan) -> str:
        """Its long form as written, but in the singular where the acronym is a plural."""
        *words, last = self.text[definition.long_start : definition.long_end].split()
        short = self.text[definition.short_start : definition.short_end]
        is_plural = short != definition.acronym and short[-1] == "s"
        return " ".join([*words, singular(last) if is_plural else last])

    def __lt__(self, other: "Page") -> bool:
        return self.key > other.key


@dataclass
class Sample:
    pages: list[Page] = field(default_factory=list)
    documents_read: int = 0
    is_complete: bool = True
    # Documents or threads that define each (acronym, spelling), in the whole scan.
    definitions: Counter[tuple[str, str]] = field(default_factory=Counter)


def draw_sample(documents: Iterable[Document], max_characters: int) -> Sample:
    """Keeps the documents with the smallest keys that fit in `max_characters`, and excerpts of the others."""
    sample = Sample()
    kept: list[Page] = []
    excerpts: list[tuple[Page, str]] = []
    quoted: dict[tuple[str, str], list[int]] = {}
    characters, smallest_dropped = 0, float("inf")
    for document, seen in scan_each(documents, whole_text):
        key, title = _hash(whole_text(document)), document.fields.get("title", "")[:_TITLE_CHARACTERS]
        thread_key = key if document.thread is None else _hash(document.thread)
        # A copy often has another title, or other spacing.
        body_key = _hash(" ".join(max(document.fields.values(), key=len, default="").split()))
        origin = Page(document.id, key, thread_key, body_key, title, document.section, document.thread)
        page = _read(origin, seen)
        sample.documents_read += 1
        if rare := _rare_definitions(page, sample.definitions, quoted):
            excerpts.append((replace(origin, is_excerpt=True), VALUE_SEPARATOR.join(rare)))
        if key < smallest_dropped:
            heapq.heappush(kept, page)
            characters += len(page.text) + _OVERHEAD_CHARACTERS
        while characters > max_characters and len(kept) > 1:
            dropped = heapq.heappop(kept)
            characters -= len(dropped.text) + _OVERHEAD_CHARACTERS
            smallest_dropped = dropped.key
    sample.is_complete = len(kept) == sample.documents_read
    left_out = scan_each((pair for pair in excerpts if pair[0].key >= smallest_dropped), lambda pair: pair[1])
    kept += (_read(origin, seen) for (origin, _), seen in left_out)
    thread_keys = {page.body_key: page.thread_key for page in sorted(kept, key=lambda p: p.thread_key)}
    for page in kept:
        page.thread_key = thread_keys[page.body_key]
    sample.pages = sorted(kept, key=lambda p: (p.key, p.thread_key, p.section or "", p.id))
    return sample


def _hash(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=7).digest())


def _read(origin: Page, seen: Scan) -> Page:
    return replace(origin, text=seen.text, spans=seen.acronyms, definition_spans=seen.definitions)


def _rare_definitions(
    page: Page, seen: Counter[tuple[str, str]], quoted: dict[tuple[str, str], list[int]]
) -> list[str]:
    """Counts the page's definitions, and returns the text around those that few threads have `quoted`."""
    pairs = {
        (part.acronym, spelling_of(page.wording(part))): whole
        for whole in page.definition_spans
        for part in whole.parts or (whole,)
    }
    ranges: list[tuple[int, int]] = []
    for pair, definition in sorted(pairs.items(), key=lambda item: item[1].start):
        if (pair not in seen and len(seen) >= MAX_DEFINED_PAIRS) or page.thread_key in quoted.get(pair, ()):
            continue
        seen[pair] += 1
        if seen[pair] <= EXCERPTS_PER_PAIR:
            quoted.setdefault(pair, []).append(page.thread_key)
            start = max(0, definition.start - EXCERPT_REACH)
            if ranges and start <= ranges[-1][1]:
                start = ranges.pop()[0]
            ranges.append((start, definition.end + EXCERPT_REACH))
    return [page.text[start:end] for start, end in ranges]
