"""Stage 1: find each document's acronyms and definitions, and group the mentions into questions."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np

from spellout.arrays import Ints, Mask
from spellout.inference.inventory import Inventory
from spellout.records import MAX_FIELD_CHARACTERS, Document
from spellout.text.scan import Scans, scan_all

# Of capitals that turn out to be a word.
_NO_QUESTION = -1


class Defined(NamedTuple):
    """A meaning that the document itself gives."""

    meaning: str
    sense: int
    is_sound: bool


# By acronym, where a document defines it and as what, in order.
_Given = dict[str, list[tuple[int, Defined]]]


class Fields(NamedTuple):
    """The name and the document of each text that is scanned.

    They are in order of name, so that the order of keys in a document changes nothing.
    """

    name: list[str]
    document: Ints


class Located(NamedTuple):
    """Columns with a value for each mention. Offsets count in the field as it was given."""

    field: Ints
    start: Ints
    end: Ints


@dataclass
class Questions:
    """Columns with a value for each question. `known` and `scope` are the inventory's numbers."""

    acronym: Sequence[str]
    document: Ints
    section: Sequence[str | None]
    known: Ints
    scope: Ints

    @classmethod
    def of(
        cls,
        acronyms: Sequence[str],
        documents: Sequence[int],
        sections: Sequence[str | None],
        inventory: Inventory,
    ) -> "Questions":
        document = np.array(documents, np.int64)
        return cls(acronyms, document, sections, inventory.numbers(acronyms), inventory.scopes(sections))


@dataclass
class Mentions:
    """`start`, `end` and `question` have a value for each mention. Offsets are in `scans.texts.joined`."""

    documents: Sequence[Document]
    fields: Fields
    scans: Scans
    start: Ints
    end: Ints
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

    @cached_property
    def located(self) -> Located:
        return Located(*self.scans.original(self.start, self.end))

    def by_document(self, documents: Ints) -> list[slice]:
        """For each document, its rows in a column of document numbers that is in order."""
        bounds = documents.searchsorted(np.arange(len(self.documents) + 1)).tolist()
        return [slice(*pair) for pair in pairwise(bounds)]


def find_mentions(documents: Sequence[Document], inventory: Inventory) -> Mentions:
    texts = [(n, *field) for n, document in enumerate(documents) for field in sorted(document.fields.items())]
    fields = Fields([name for _, name, _ in texts], np.array([n for n, _, _ in texts], np.int64))
    scans = scan_all((text[:MAX_FIELD_CHARACTERS] for _, _, text in texts), inventory.known)
    spans, field = scans.acronyms, scans.texts.owners(scans.acronyms.start)
    definitions = _definitions(scans, fields, inventory)

    # A use is one written form in one document, so most of the work is not done for each mention.
    uses: dict[tuple[int, str], int] = defaultdict(count().__next__)
    keys = zip(fields.document[field].tolist(), spans.acronym.tolist(), strict=True)
    use = np.fromiter(map(uses.__getitem__, keys), np.int64, len(spans))
    questions: dict[tuple[int, str, Defined | None], int] = defaultdict(count().__next__)
    question_of, unusual = [], {}
    for number, (document, written) in enumerate(uses):
        acronym = _acronym(written, definitions.get(document, {}), inventory)
        given = definitions[document].get(acronym or "", []) if document in definitions else []
        question_of.append(
            questions[document, acronym, given[0][1] if given else None] if acronym else _NO_QUESTION
        )
        if acronym and (len(acronym) < len(written) or len(given) > 1):
            unusual[number] = document, written, acronym, given
    question, end = np.array(question_of, np.int64)[use], spans.end.copy()
    for row in np.flatnonzero(np.isin(use, [*unusual], kind="table")).tolist() if unusual else ():
        document, written, acronym, given = unusual[use.item(row)]
        start = spans.start.item(row)
        if len(acronym) < len(written) and scans.texts.joined.startswith(written, start):
            end[row] = start + len(acronym)
        # A mention follows the last definition before it in its field, or else the document's first.
        before = bisect_right(given, start, key=lambda definition: definition[0])
        if before and given[before - 1][0] >= scans.texts.starts[field[row]]:
            question[row] = questions[document, acronym, given[before - 1][1]]

    kept = question != _NO_QUESTION
    used, question = np.unique(question[kept], return_inverse=True)
    asked = [*map(list(questions).__getitem__, used.tolist())]
    owners, acronyms = [key[0] for key in asked], [key[1] for key in asked]
    return Mentions(
        documents,
        fields,
        scans,
        spans.start[kept],
        end[kept],
        question,
        Questions.of(acronyms, owners, [documents[owner].section for owner in owners], inventory),
        {number: defined for number, (_, _, defined) in enumerate(asked) if defined},
    )


def _definitions(scans: Scans, fields: Fields, inventory: Inventory) -> dict[int, _Given]:
    """By document."""
    found: dict[int, _Given] = {}
    for field, definitions in enumerate(scans.definitions):
        for d in (part for whole in definitions for part in whole.parts or (whole,)) if definitions else ():
            text, offset = scans.texts.each[field], scans.texts.starts.item(field)
            short, long = text[d.short_start : d.short_end], text[d.long_start : d.long_end]
            is_plural = short != d.acronym and short.endswith("s")
            defined = Defined(*inventory.meaning_defined_as(d.acronym, long, is_plural), d.is_sound)
            own = found.setdefault(fields.document.item(field), {})
            own.setdefault(d.acronym, []).append((offset + d.short_start, defined))
    return found


def _acronym(written: str, defined: _Given, inventory: Inventory) -> str | None:
    """The acronym of which this is a form; None if it is a word."""
    if written in defined:
        return written
    if known := inventory.known_form(written):
        return known
    if len(stem := written.rstrip("0123456789")) > 1 and stem in defined:
        return stem
    return None if inventory.is_word(written) else written
