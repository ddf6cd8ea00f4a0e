"""How an index maps the text fields that the user named, as far as it decides what can be asked of them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from spellout.engine.connection import Engine, path
from spellout.errors import InputError

ANALYSED_TYPES = {"text", "match_only_text"}
CONTAINER_TYPES = {"object", "nested"}


@dataclass(frozen=True, slots=True)
class FieldKinds:
    """`analysed` fields can be searched by word; `nested_in` gives the nested object around a field."""

    name: str
    indices: Sequence[str]
    analysed: Sequence[str]
    nested_in: Mapping[str, str]
    missing: Sequence[str]
    types: Mapping[str, Collection[str]]

    def require_text(self) -> None:
        if not self.indices:
            raise InputError(f"No open index matches {self.name}; check the name.")
        if self.missing:
            raise InputError(
                f"The documents of {self.name} have no text field {self.missing[0]!r}; "
                "name their own text fields with --fields."
            )


def describe_fields(engine: Engine, index: str, fields: Sequence[str]) -> FieldKinds:
    asked = {name for field in fields for name in (field, *_parents(field))}
    answer = engine.request("GET", path(index, "_field_caps"), params={"fields": ",".join(sorted(asked))})
    types = answer["fields"]
    analysed, missing, nested_in = [], [], {}
    for field in fields:
        parents = _parents(field)
        own = types.get(field, {})
        is_multi_field = any(types.get(parent, {}).keys() - CONTAINER_TYPES for parent in parents)
        # Our own fields would feed a model its earlier answers; a multi-field is not in _source.
        if "spellout" in (field, *parents) or is_multi_field or own.keys() <= CONTAINER_TYPES:
            missing.append(field)
        elif any(own[kind]["searchable"] for kind in own.keys() & ANALYSED_TYPES):
            analysed.append(field)
        if nests := [parent for parent in parents if "nested" in types.get(parent, ())]:
            nested_in[field] = nests[-1]
    return FieldKinds(index, answer["indices"], analysed, nested_in, missing, types)


def _parents(field: str) -> list[str]:
    steps = field.split(".")
    return [".".join(steps[:taken]) for taken in range(1, len(steps))]
