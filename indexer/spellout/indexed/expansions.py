"""The key `expansions`, from which the plugin adds terms to the user's own fields.

Each entry belongs to one value of a field, and names it by `digest`. `forms` has lists of phrases that stand
for each other. `places` has three numbers for each place where the value has one of them: its distance from
the start of the place before, its length, and its list in `forms`. They count code points.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from spellout.arrays import Ints, Mask
from spellout.indexed.digest import MAX_SEEN, text_digest
from spellout.indexed.forms import Forms
from spellout.indexed.thesaurus import Term
from spellout.records import VALUE_SEPARATOR, Document
from spellout.text.spans import in_order

# More repeats than this would no longer move a score.
MAX_PLACES_OF_A_TERM = 200
# In "service pack (SP)" both forms make one place, which needs neither again.
_MAX_DEFINITION_GAP = 3

# A start, an end, and the forms of what stands there.
_Place = tuple[int, int, tuple[str, ...]]


class _Places(NamedTuple):
    """Where texts have a term, in either form. `term` numbers a list; other columns are as a mention's."""

    start: Ints
    end: Ints
    term: Ints
    is_plural: Mask

    def select(self, rows: Ints) -> "_Places":
        return _Places(self.start[rows], self.end[rows], self.term[rows], self.is_plural[rows])


def expansions(forms: Forms) -> list[list[dict[str, Any]]]:
    """The entries of each document."""
    mentions = forms.mentions
    terms, places = _places(forms)
    places = _joined(places, terms, mentions.scans.texts.joined)
    field, start, end = mentions.fields.locate(mentions.scans, places.start, places.end)
    # A term's forms are looked up once for each document, however many places it has there.
    document = mentions.fields.document[field]
    keys = (document * len(terms) + places.term) * 2 + places.is_plural
    _, once, key_of = np.unique(keys, return_index=True, return_inverse=True)
    distinct = zip(
        *(column[once].tolist() for column in (places.term, document, places.is_plural)), strict=True
    )
    lists = [forms.of(terms[term], document, is_plural) for term, document, is_plural in distinct]
    rows = [*zip(start.tolist(), end.tolist(), map(lists.__getitem__, key_of.tolist()), strict=True)]

    entries: list[list[dict[str, Any]]] = [[] for _ in mentions.documents]
    bounds = pairwise(field.searchsorted(np.arange(len(mentions.fields.name) + 1)).tolist())
    for name, number, (first, limit) in zip(
        mentions.fields.name, mentions.fields.document.tolist(), bounds, strict=True
    ):
        if first < limit:
            entries[number] += _entries(mentions.documents[number], name, rows[first:limit])
    return entries


def _places(forms: Forms) -> tuple[list[Term], _Places]:
    """The terms, in order of acronym, and their places."""
    mentions, spelled, texts = forms.mentions, forms.spelled_out, forms.mentions.scans.texts
    senses, nth = np.unique(spelled.sense, return_inverse=True)
    of_phrases = [forms.thesaurus.terms[sense] for sense in senses.tolist()]
    terms = sorted(dict.fromkeys([*filter(None, forms.terms), *of_phrases]), key=lambda term: term[:2])
    numbers: dict[Term | None, int] = {term: number for number, term in enumerate(terms)}
    term = np.array([numbers.get(each, -1) for each in forms.terms], np.int64)[mentions.question]
    rows = np.flatnonzero(term >= 0)
    start, end, term = mentions.start[rows], mentions.end[rows], term[rows]
    ends_in_s = np.array([letter == "s" for letter in texts.between(end - 1, end)], np.bool_)
    is_plural = ends_in_s & np.array([each.acronym[-1] not in "sS" for each in terms], np.bool_)[term]
    return terms, _Places(
        np.append(start, spelled.start),
        np.append(end, spelled.end),
        np.append(term, np.array([numbers[each] for each in of_phrases], np.int64)[nth]),
        np.append(is_plural, spelled.is_plural),
    )


def _joined(places: _Places, terms: Sequence[Term], text: str) -> _Places:
    """In order, with those of one acronym joined that overlap or stand together as in a definition."""
    acronym = np.unique(np.array([term.acronym for term in terms], object), return_inverse=True)[1]
    places = places.select(np.lexsort((-places.end, places.start, acronym[places.term])))
    start, end, term = places.start, places.end.copy(), places.term
    is_near = (acronym[term[1:]] == acronym[term[:-1]]) & (start[1:] - end[:-1] <= _MAX_DEFINITION_GAP)
    # For each place that is joined to an earlier one, the first of them.
    heads: dict[int, int] = {}
    for row in (np.flatnonzero(is_near) + 1).tolist():
        head = heads.get(row - 1, row - 1)
        first, limit, own = start.item(head), end.item(head), slice(start.item(row), end.item(row))
        is_other_form = text[first:limit] != text[own] and "\n" not in text[limit : own.start]
        if is_other_form and terms[term.item(head)].sense == terms[term.item(row)].sense:
            heads[row], end[head] = head, max(limit, own.stop)
    kept = np.delete(np.arange(len(start)), np.array([*heads], np.int64))
    return _Places(start, end, term, places.is_plural).select(kept[in_order(start[kept], end[kept])])


def _entries(document: Document, field: str, places: Sequence[_Place]) -> Iterator[dict[str, Any]]:
    text = document.fields[field][:MAX_SEEN]
    begin, seen = 0, set()
    for length in document.value_lengths.get(field) or [len(text)]:
        limit = begin + length
        own = places[bisect_left(places, (begin,)) : bisect_left(places, (limit,))]
        if own and (value := text[begin:limit]) not in seen:
            seen.add(value)
            if entry := _entry(own, begin, limit):
                yield {"field": field, "digest": text_digest(value), **entry}
        begin = limit + len(VALUE_SEPARATOR)


def _entry(places: Sequence[_Place], previous: int, limit: int) -> dict[str, Any] | None:
    # For each list of forms, its number and how many places it has.
    lists: dict[tuple[str, ...], list[int]] = {}
    numbers: list[int] = []
    for start, end, forms in places:
        if start < end <= limit:
            tally = lists.get(forms) or lists.setdefault(forms, [len(lists), 0])
            if tally[1] < MAX_PLACES_OF_A_TERM:
                tally[1] += 1
                numbers += start - previous, end - start, tally[0]
                previous = start
    return {"forms": [*map(list, lists)], "places": numbers} if numbers else None
