"""The parts of spellout's own query, which `search_query` and the stored template put together alike.

The base is the plain BM25 query. The other parts look in the `spellout` object, and can only add to a score.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from spellout.engine.connection import Json
from spellout.errors import InputError

MEANINGS = "spellout.meanings"
WHOLE_MEANINGS = "spellout.meanings.whole"
ACRONYMS = "spellout.acronyms"
ACRONYMS_IN_ANY_CASE = "spellout.acronyms.any_case"

# Engines refuse a query of over 1,024 terms, counted field by field. This leaves room for synonyms.
MAX_CLAUSES = 800
OTHER_FIELDS_WEIGHT = 0.3
# Our fields have no length norm. This keeps a match there below the very words, except in a document
# that is several times as long as the average.
MEANING_WEIGHT = 0.4
# Both forms of an acronym gain this, so the typed one still leads. It is about a word in a boosted title.
ACRONYM_WEIGHT = 3.0


@dataclass(frozen=True, slots=True)
class Fields:
    """`names` may carry boosts ("title^2"). `nested_in` gives the nested object around a field in one."""

    names: Sequence[str]
    nested_in: Mapping[str, str]

    def match(self, text: str) -> Json:
        """Scores as a multi_match does, but also reaches a semantic_text field, which that passes over."""

        def one(field: str) -> Json:
            name, _, boost = field.partition("^")
            options = {"query": text, "lenient": True, "boost": float(boost or 1)}
            pattern = {"multi_match": options | {"fields": [name], "tie_breaker": OTHER_FIELDS_WEIGHT}}
            return within(self.nested_in.get(name), pattern if "*" in name else {"match": {name: options}})

        return best_of([one(field) for field in self.names])

    def together(self, text: str, **options: Any) -> Json:
        """A multi_match for each nested object, and one for the other fields."""
        groups: dict[str | None, list[str]] = {}
        for name in self.names:
            groups.setdefault(self.nested_in.get(unboosted(name)), []).append(name)
        return best_of(
            [
                within(parent, {"multi_match": {"query": text, "fields": names, "lenient": True, **options}})
                for parent, names in groups.items()
            ]
        )


def require_fields(fields: Sequence[str]) -> None:
    if isinstance(fields, str) or not fields:
        raise InputError('The fields to search must be a list of names, such as ["title", "body"].')


def best_of(queries: Sequence[Json]) -> Json:
    if len(queries) == 1:
        return queries[0]
    return {"dis_max": {"queries": list(queries), "tie_breaker": OTHER_FIELDS_WEIGHT}}


def within(parent: str | None, query: Json) -> Json:
    if parent is None:
        return query
    return {"nested": {"path": parent, "query": query, "score_mode": "max", "ignore_unmapped": True}}


def unboosted(field: str) -> str:
    return field.partition("^")[0]
