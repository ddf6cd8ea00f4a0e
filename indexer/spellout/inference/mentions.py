"""Stage 1: find each document's acronyms and definitions, and group the mentions into questions."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np

from spellout.arrays import Ints, Mask, rows_where
from spellout.inference.inventory import NO_SENSE, Inventory
from spellout.records import MAX_FIELD_CHARACTERS, VALUE_SEPARATOR, Document
from spellout.text.look_alikes import after_number, names_unit
from spellout.text.scan import Scans, scan_all
from spellout.text.spellings import meaning_key
from spellout.text.texts import is_among

# Of capitals that turn out to be a word.
_NO_QUESTION = -1
# Any acronym this short may be a unit's symbol that no glossary lists.
_SYMBOL_LETTERS = 2
# How many words back a unit's number may start: 8MB, 8 MB, 9 AM UTC, 9 a.m. UTC.
_BEFORE_UNIT = np.array([0, 1, 2, 5])


class Located(NamedTuple):
    """Columns for some spans. `field` is the row of a field's first value; offsets count in it as given."""

    field: Ints
    start: Ints
    end: Ints


class FieldValues:
    """A row for each value of each field, so that no definition or tag runs from one value into the next.

    Fields are in order of name, so that the order of keys in a document changes nothing.
    """

    def __init__(self, documents: Sequence[Document]) -> None:
        rows = [row for number, document in enumerate(documents) for row in _values(number, document)]
        self.name, self.text = [row[3] for row in rows], [row[4] for row in rows]
        self.document, nth, self._offset = np.array([row[:3] for row in rows], np.int64).reshape(-1, 3).T
        self.field: Ints = np.arange(len(rows)) - nth

    def locate(self, scans: Scans, start: Ints, end: Ints) -> Located:
        value, start, end = scans.original(start, end)
        return Located(self.field[value], start + self._offset[value], end + self._offset[value])


def _values(number: int, document: Document) -> Iterator[tuple[int, int, int, str, str]]:
    """Its document, its place among its field's values, its offset there, the field's name and its text."""
    for name, text in sorted(document.fields.items()):
        offset = 0
        for nth, length in enumerate(document.value_lengths.get(name) or [len(text)]):
            yield number, nth, offset, name, text[offset : min(offset + length, MAX_FIELD_CHARACTERS)]
            if (offset := offset + length + len(VALUE_SEPARATOR)) >= MAX_FIELD_CHARACTERS:
                break


class Defined(NamedTuple):
    """A meaning that the document itself gives."""

    meaning: str
    sense: int
    is_sound: bool
    # Whether a number can have it: megabits (MB).
    is_measure: bool


# By acronym, where a document defines it and as what, in order.
_Given = dict[str, list[tuple[int, Defined]]]
# What tells one question from another: its document, its acronym, the definition that it follows, and whether
# it measures a number.
_Key = tuple[int, str, Defined | None, bool]


@dataclass
class Questions:
    """Columns for the questions, in order of document. `known` and `scope` are the inventory's numbers."""

    acronym: Sequence[str]
    document: Ints
    section: Sequence[str | None]
    known: Ints
    scope: Ints
    is_quantity: Mask

    @classmethod
    def of(
        cls,
        acronyms: Sequence[str],
        documents: Sequence[int],
        sections: Sequence[str | None],
        inventory: Inventory,
        is_quantity: Sequence[bool] | None = None,
    ) -> "Questions":
        document, quantities = (
            np.array(documents, np.int64),
            np.array(is_quantity or [False] * len(acronyms), np.bool_),
        )
        return cls(
            acronyms, document, sections, inventory.numbers(acronyms), inventory.scopes(sections), quantities
        )


@dataclass
class Mentions:
    """`start`, `end` and `question` have a value for each mention. Offsets are in `scans.texts.joined`."""

    documents: Sequence[Document]
    fields: FieldValues
    scans: Scans
    start: Ints
    end: Ints
    located: Located
    question: Ints
    questions: Questions
    # By question. A document that defines an acronym in two ways has a question for each.
    defined: dict[int, Defined]

    @property
    def is_soundly_defined(self) -> Mask:
        is_sound = np.zeros(len(self.questions.acronym), np.bool_)
        is_sound[[question for question, defined in self.defined.items() if defined.is_sound]] = True
        return is_sound

    @cached_property
    def truncated(self) -> set[int]:
        """The documents that have a field too long to read whole."""
        return {
            number
            for number, document in enumerate(self.documents)
            for text in document.fields.values()
            if len(text) > MAX_FIELD_CHARACTERS
        }

    def by_document(self, documents: Ints) -> list[slice]:
        """For each document, its rows in a column of document numbers that is in order."""
        bounds = documents.searchsorted(np.arange(len(self.documents) + 1)).tolist()
        return [slice(*pair) for pair in pairwise(bounds)]


def find_mentions(documents: Sequence[Document], inventory: Inventory) -> Mentions:
    fields = FieldValues(documents)
    scans = scan_all(fields.text, inventory.known)
    keys, question, end = _group(scans, fields, inventory)
    located = fields.locate(scans, scans.acronyms.start, end)
    # An acronym in an <abbr> title stands nowhere in the text.
    kept = (question != _NO_QUESTION) & (located.start < located.end)
    used = sorted(set(question[kept].tolist()), key=lambda number: (keys[number][0], number))
    renumbered = np.zeros(len(keys), np.int64)
    renumbered[used] = np.arange(len(used))
    asked, question = [keys[number] for number in used], renumbered[question[kept]]
    owners, acronyms = [key[0] for key in asked], [key[1] for key in asked]
    sections = [documents[owner].section for owner in owners]
    return Mentions(
        documents,
        fields,
        scans,
        scans.acronyms.start[kept],
        end[kept],
        Located._make(column[kept] for column in located),
        question,
        Questions.of(acronyms, owners, sections, inventory, [key[3] for key in asked]),
        {number: defined for number, (_, _, defined, _) in enumerate(asked) if defined},
    )


def _group(scans: Scans, fields: FieldValues, inventory: Inventory) -> tuple[list[_Key], Ints, Ints]:
    """The questions; and for each span its question, and its end without a version number or plural S."""
    spans, texts, definitions = scans.acronyms, scans.texts, _definitions(scans, fields, inventory)
    if not len(spans):
        return [], spans.start, spans.end
    value = texts.owners(spans.start)
    # A use is one written form in one document. Most of the work is done for each use, not each mention.
    uses: dict[tuple[int, str], int] = defaultdict(count().__next__)
    pairs = zip(fields.document[value].tolist(), spans.acronym.tolist(), strict=True)
    use = np.fromiter(map(uses.__getitem__, pairs), np.int64, len(spans))
    questions: dict[_Key, int] = defaultdict(count().__next__)
    question_of, unusual = [], {}
    for number, (document, written) in enumerate(uses):
        defined = definitions.get(document, {})
        if not (acronym := _acronym(written, defined, inventory)):
            question_of.append(_NO_QUESTION)
            continue
        given = defined.get(acronym, [])
        question_of.append(questions[document, acronym, given[0][1] if given else None, False])
        if len(acronym) < len(written) or len(given) > 1:
            unusual[number] = document, written, acronym, given

    question, end = np.array(question_of, np.int64)[use], spans.end.copy()
    for row in rows_where(np.bincount([*unusual], minlength=len(uses))[use] > 0).tolist() if unusual else ():
        document, written, acronym, given = unusual[use.item(row)]
        start = spans.start.item(row)
        if len(acronym) < len(written) and texts.joined.startswith(written, start):
            end[row] = start + len(acronym)
        # A mention follows the last definition before it in its field, or else the document's first.
        before = bisect_right(given, start, key=lambda definition: definition[0])
        if before and given[before - 1][0] >= texts.starts[fields.field[value[row]]]:
            question[row] = questions[document, acronym, given[before - 1][1], False]

    # Beside a number an acronym may have another meaning than in the rest of its document.
    keys = [*questions]
    for row, start, limit in _after_numbers(scans):
        if question[row] != _NO_QUESTION:
            document, acronym, meant, _ = keys[question[row]]
            is_unit = acronym in inventory.units
            is_open = (is_unit or len(acronym) == _SYMBOL_LETTERS) and not (meant and meant.is_measure)
            reading = is_open and after_number(texts.joined, start, limit, is_unit=is_unit)
            if reading and meant:
                # The author gives these letters another meaning, so neither that nor the unit is sure.
                question[row] = _NO_QUESTION
            elif reading == "unit":
                question[row] = questions[document, acronym, None, True]
    return [*questions], question, end


def _after_numbers(scans: Scans) -> Iterator[tuple[int, int, int]]:
    """The row, start and end of each span that has a number close before it."""
    spans, words = scans.acronyms, scans.words
    near = words.initial.take(words.at(spans.start)[:, None] - _BEFORE_UNIT, mode="clip")
    rows = rows_where(is_among(near, "0123456789").sum(axis=1) > 0)
    return zip(rows.tolist(), spans.start[rows].tolist(), spans.end[rows].tolist(), strict=True)


def _definitions(scans: Scans, fields: FieldValues, inventory: Inventory) -> dict[int, _Given]:
    """By document."""
    found: dict[int, _Given] = {}
    for field, definitions in enumerate(scans.definitions):
        for d in (part for whole in definitions for part in whole.parts or (whole,)) if definitions else ():
            text, offset = scans.texts.each[field], scans.texts.starts.item(field)
            short, long = text[d.short_start : d.short_end], text[d.long_start : d.long_end]
            is_plural = short != d.acronym and short.endswith("s")
            meaning, sense = inventory.meaning_defined_as(d.acronym, long, is_plural)
            is_measure = bool(sense != NO_SENSE and inventory.is_measure[sense]) or names_unit(
                text, d.long_start, d.long_end
            )
            defined = Defined(meaning, sense, d.is_sound, is_measure)
            own = found.setdefault(fields.document.item(field), {})
            own.setdefault(d.acronym, []).append((offset + d.short_start, defined))
    return {document: {a: _agreed(given) for a, given in own.items()} for document, own in found.items()}


def _agreed(given: list[tuple[int, Defined]]) -> list[tuple[int, Defined]]:
    """Doubtful definitions yield to sound ones, and each meaning keeps the first of its spellings."""
    if len(given) == 1:
        return given
    first: dict[str, Defined] = {}
    trusted = [pair for pair in given if pair[1].is_sound] or given
    return [(start, first.setdefault(meaning_key(defined.meaning), defined)) for start, defined in trusted]


def _acronym(written: str, defined: _Given, inventory: Inventory) -> str | None:
    """The acronym of which this is a form; None if it is a word."""
    if written in defined:
        return written
    if defined and written.lower() in defined and not written.isalpha():  # L10n opens a sentence
        return written.lower()
    if known := inventory.known_form(written):
        return known
    if len(stem := written.rstrip("0123456789")) > 1 and stem in defined:
        return stem
    return None if inventory.known.is_word(written) else written
