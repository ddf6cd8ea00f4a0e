"""The key `expansions`, from which the plugin adds terms to the user's own fields.

Each entry belongs to one value of a field, and names it by `digest`. `forms` has lists of phrases that stand
for each other. `places` has three numbers for each place where the value has one of them: its distance from
the start of the place before, its length, and its list in `forms`. They count code points.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from spellout.corpus.source import VALUE_SEPARATOR
from spellout.indexed.digest import MAX_SEEN, text_digest
from spellout.indexed.thesaurus import Place
from spellout.records import Document

# More repeats than this would no longer move a score.
MAX_PLACES_OF_A_TERM = 200
# In "service pack (SP)" both forms make one place, which needs neither again.
_MAX_DEFINITION_GAP = 3

FormsAt = Callable[[Place], tuple[str, ...]]


def expansions(document: Document, field: str, places: Iterable[Place], forms_at: FormsAt) -> Iterator[Any]:
    text = document.fields[field][:MAX_SEEN]
    ordered = sorted(places, key=lambda place: (place.start, -place.end, place.term.acronym))
    starts = [place.start for place in ordered]
    begin, seen = 0, set()
    for length in document.value_lengths.get(field) or [len(text)]:
        own = ordered[bisect_left(starts, begin) : bisect_left(starts, begin + length)]
        if own and (value := text[begin : begin + length]) not in seen:
            seen.add(value)
            inside = [place for place in own if place.end <= begin + length]
            if entry := _entry(_joined(inside, text), begin, forms_at):
                yield {"field": field, "digest": text_digest(value), **entry}
        begin += length + len(VALUE_SEPARATOR)


def _joined(places: Sequence[Place], text: str) -> list[Place]:
    """Joins the places of one acronym that overlap, or that stand together as in a definition."""
    joined: list[Place] = []
    latest: dict[str, int] = {}
    for place in places:
        number = latest.get(place.term.acronym)
        if number is not None and place.start - (before := joined[number]).end <= _MAX_DEFINITION_GAP:
            is_same_form = text[before.start : before.end] == text[place.start : place.end]
            if not is_same_form and before.term.sense == place.term.sense:
                joined[number] = before._replace(end=max(before.end, place.end))
                continue
        latest[place.term.acronym] = len(joined)
        joined.append(place)
    return joined


def _entry(places: Sequence[Place], previous: int, forms_at: FormsAt) -> dict[str, Any] | None:
    lists: dict[tuple[str, ...], int] = {}
    counts: Counter[int] = Counter()
    numbers: list[int] = []
    for place in places:
        if forms := forms_at(place):
            number = lists.setdefault(forms, len(lists))
            counts[number] += 1
            if counts[number] <= MAX_PLACES_OF_A_TERM:
                numbers += (place.start - previous, place.end - place.start, number)
                previous = place.start
    return {"forms": [*map(list, lists)], "places": numbers} if numbers else None
