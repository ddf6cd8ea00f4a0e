"""Highlighted fragments, for the fields in which the engine's highlighter cannot see a meaning."""

import html
import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from spellout.corpus.source import document_from_source
from spellout.errors import InputError
from spellout.records import DEFAULT_FIELDS
from spellout.search.clauses import require_fields, unboosted
from spellout.search.matches import Matcher
from spellout.search.query_words import read_query

Span = tuple[int, int]

_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+(?![a-z\s])|(?<=[。！？])|\n\s*\n")


class _Fragment(NamedTuple):
    start: int
    end: int
    marks: list[Span]


def highlight(
    text: str,
    source: Mapping[str, Any],
    fields: Sequence[str] = DEFAULT_FIELDS,
    *,
    pre_tag: str = "<em>",
    post_tag: str = "</em>",
    fragment_size: int = 100,
    number_of_fragments: int = 5,
    escape: bool = True,
) -> dict[str, list[str]]:
    """Fragments by field, as in a hit's `highlight`, for the query `text` and the hit's `_source`.

    It marks the query's words, the acronyms that mean them, and the long forms of the query's acronyms.
    `source` must include the `spellout` object. With `number_of_fragments=0` a field comes whole. `escape`
    makes the document's text safe in HTML. See docs/searching.md.
    """
    require_fields(fields)
    if fragment_size < 1 or number_of_fragments < 0:
        raise InputError("fragment_size must be 1 or more, and number_of_fragments 0 or more.")
    texts = document_from_source("", source, [unboosted(name) for name in fields]).fields
    matcher = Matcher(read_query(text), texts, source.get("spellout") or {})
    reasons = [*matcher.used_acronyms(), *matcher.spelled_out_acronyms({})]
    places = [*matcher.own_words(), *(place for reason in reasons for place in reason.places)]

    def marked_up(whole: str, fragment: _Fragment) -> str:
        cuts = [fragment.start, *(edge for mark in fragment.marks for edge in mark), fragment.end]
        parts = [whole[start:end] for start, end in pairwise(cuts)]
        parts = [html.escape(part) for part in parts] if escape else parts
        parts[1::2] = [pre_tag + part + post_tag for part in parts[1::2]]
        return "".join(parts).strip()

    highlighted = {}
    for field, whole in texts.items():
        if marks := _merged((place.start, place.end) for place in places if place.field == field):
            fragments = [_Fragment(0, len(whole), marks)]
            if number_of_fragments:
                fragments = _best(whole, _fragments(whole, marks, fragment_size), number_of_fragments)
            highlighted[field] = [marked_up(whole, fragment) for fragment in fragments]
    return highlighted


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _fragments(text: str, marks: Sequence[Span], size: int) -> list[_Fragment]:
    """As the engine cuts them: a mark's sentence and those that fit after it, or a part of a long one."""
    breaks = list(_SENTENCE_BREAK.finditer(text))
    starts = [0, *(each.end() for each in breaks)]
    ends = [*starts[1:], len(text)]
    fragments: list[_Fragment] = []
    for mark in marks:
        if fragments and mark[0] < (last := fragments[-1]).end:
            last.marks.append(mark)
            fragments[-1] = last._replace(end=max(last.end, mark[1]))
            continue
        sentence = bisect_right(starts, mark[0]) - 1
        start = max(starts[sentence], fragments[-1].end if fragments else 0)
        # A blank line also parts the values of an array, which never share a fragment.
        while (
            sentence < len(breaks)
            and ends[sentence + 1] - start <= size
            and breaks[sentence][0].count("\n") < 2
        ):
            sentence += 1
        end = max(ends[sentence], mark[1])
        fragments.append(_Fragment(*_shortened(text, start, end, mark, size), [mark]))
    return fragments


def _shortened(text: str, start: int, end: int, mark: Span, size: int) -> Span:
    """About `size` characters around the mark, cut between words where the text has spaces."""
    if end - start <= size:
        return start, end
    room = max(0, size - (mark[1] - mark[0]))
    left = max(start, min(mark[0] - room // 2, end - size, mark[0]))
    right = min(end, max(left + size, mark[1]))
    if left > start and (space := text.find(" ", left - 1, mark[0])) >= 0:
        left = space + 1
    if right < end and (space := text.rfind(" ", mark[1], right + 1)) >= 0:
        right = space
    return left, right


def _best(text: str, fragments: Sequence[_Fragment], count: int) -> list[_Fragment]:
    """Those with the most different marks, in the order of the text."""

    def variety(fragment: _Fragment) -> int:
        return len({text[start:end].lower() for start, end in fragment.marks})

    return sorted(sorted(fragments, key=variety, reverse=True)[:count])
