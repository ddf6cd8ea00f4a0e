"""A JSON object, such as an engine's _source, as a Document. The Java processor follows the same rules."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any

from spellout.records import VALUE_SEPARATOR, Document

# A document's id and its whole object.
Source = tuple[str, dict[str, Any]]

MAX_LABEL_CHARACTERS = 1_000


def document_from_source(
    id: str,
    source: Mapping[str, Any],
    fields: Sequence[str],
    section_field: str | None = None,
    thread_field: str | None = None,
) -> Document:
    """Fields are dotted paths through objects and arrays. One that holds no string is left out."""
    values = {field: [leaf for leaf in _leaves(source, field) if isinstance(leaf, str)] for field in fields}
    section, thread = (label(_leaves(source, path) if path else ()) for path in (section_field, thread_field))
    return document_from_values(id, values, section, thread)


def document_from_values(
    id: str, values: Mapping[str, Sequence[str]], section: str | None, thread: str | None
) -> Document:
    texts = {field: VALUE_SEPARATOR.join(own) for field, own in values.items() if own}
    lengths = {field: [*map(len, own)] for field, own in values.items() if len(own) > 1}
    return Document(id, texts, section, thread, value_lengths=lengths)


def label(values: Iterable[object]) -> str | None:
    """A section or thread: the first string or number, as text. 7, 7.0 and "7" are one label."""
    for value in values:
        if type(value) is float and math.isfinite(value):
            value = int(Decimal(repr(value))) if value.is_integer() else format(Decimal(repr(value)), "f")
        if type(value) in (str, int) and value != "":
            return str(value)[:MAX_LABEL_CHARACTERS]
    return None


def _leaves(value: Any, path: str) -> Iterator[Any]:
    if isinstance(value, list):
        for item in value:
            yield from _leaves(item, path)
    elif not path:
        yield value
    elif isinstance(value, Mapping):
        # Engines read {"a.b": 1} and {"a": {"b": 1}} alike, so any run of steps may be one key.
        steps = path.split(".")
        for taken in range(1, len(steps) + 1):
            key = ".".join(steps[:taken])
            if key in value:
                yield from _leaves(value[key], ".".join(steps[taken:]))
