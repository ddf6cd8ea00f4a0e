"""Stage 1: find each document's acronyms and definitions, and group the mentions into questions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from spellout.arrays import Ints, Mask
from spellout.inference.inventory import Inventory
from spellout.records import MAX_FIELD_CHARACTERS, Document
from spellout.text.scan import Scan, scan


class Defined(NamedTuple):
    """A meaning that the document itself gives."""

    meaning: str
    sense: int
    is_sound: bool


class Field(NamedTuple):
    scan: Scan
    mentions: slice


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
    """`start`, `end` and `question` have a value for each mention. Offsets are in the readable text.

    Fields are in order of name, so that the order of keys in a document changes nothing.
    """

    documents: Sequence[Document]
    fields: list[dict[str, Field]]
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

    def is_truncated(self, document: int) -> bool:
        return any(len(text) > MAX_FIELD_CHARACTERS for text in self.documents[document].fields.values())

    def located(self, field: Field) -> list[tuple[int, int, int]]:
        """The start, end and question of each mention, with offsets in the field as it was given."""
        rows, readable = self._rows[field.mentions], field.scan.readable
        return rows if readable.is_original else [(*readable.original(s, e), q) for s, e, q in rows]

    @cached_property
    def _rows(self) -> list[tuple[int, int, int]]:
        return list(zip(self.start.tolist(), self.end.tolist(), self.question.tolist(), strict=True))


def find_mentions(documents: Sequence[Document], inventory: Inventory) -> Mentions:
    fields: list[dict[str, Field]] = []
    rows: list[int] = []
    questions: dict[tuple[int, str, Defined | None], int] = {}
    for number, document in enumerate(documents):
        texts = sorted(document.fields.items())
        scans = {name: scan(text[:MAX_FIELD_CHARACTERS], inventory.known) for name, text in texts}
        definitions = {name: _definitions(own, inventory) for name, own in scans.items()}
        first = {acronym: defined for own in reversed(definitions.values()) for _, acronym, defined in own}
        fields.append({})
        for name, own in scans.items():
            before = len(rows) // 3
            for start, end, acronym, defined in _mentions(own, definitions[name], first, inventory):
                rows += start, end, questions.setdefault((number, acronym, defined), len(questions))
            fields[-1][name] = Field(own, slice(before, len(rows) // 3))
    starts, ends, question = np.array(rows, np.int64).reshape(-1, 3).T
    owners, acronyms = [key[0] for key in questions], [key[1] for key in questions]
    asked = Questions.of(acronyms, owners, [documents[owner].section for owner in owners], inventory)
    given = {question: defined for (_, _, defined), question in questions.items() if defined}
    return Mentions(documents, fields, starts, ends, question, asked, given)


def _definitions(field: Scan, inventory: Inventory) -> list[tuple[int, str, Defined]]:
    """Where each stands, and its acronym; the last comes first."""
    found = []
    for d in (part for whole in field.definitions for part in whole.parts or (whole,)):
        short, long = field.text[d.short_start : d.short_end], field.text[d.long_start : d.long_end]
        meaning, sense = inventory.meaning_defined_as(
            d.acronym, long, short != d.acronym and short.endswith("s")
        )
        found.append((d.short_start, d.acronym, Defined(meaning, sense, d.is_sound)))
    return sorted(found, reverse=True)


def _mentions(
    field: Scan,
    definitions: list[tuple[int, str, Defined]],
    first: Mapping[str, Defined],
    inventory: Inventory,
) -> Iterator[tuple[int, int, str, Defined | None]]:
    """A mention follows the last definition before it in its field, or else the document's first."""
    latest = dict(first)
    for start, end, written in field.acronyms:
        while definitions and definitions[-1][0] <= start:
            _, defined_acronym, latest[defined_acronym] = definitions.pop()
        acronym = written if written in latest else inventory.known_form(written)
        if acronym is None and len(stem := written.rstrip("0123456789")) > 1 and stem in latest:
            acronym = stem
        if acronym is None:
            if not inventory.is_word(written):
                yield start, end, written, None
        elif len(acronym) < len(written) and field.text.startswith(written, start):
            yield start, start + len(acronym), acronym, latest.get(acronym)
        else:
            yield start, end, acronym, latest.get(acronym)
