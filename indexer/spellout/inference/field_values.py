"""The texts of a batch of documents, and the way back from them to the documents' fields."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from spellout.arrays import Ints
from spellout.records import MAX_FIELD_CHARACTERS, VALUE_SEPARATOR, Document
from spellout.text.scan import Scans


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
