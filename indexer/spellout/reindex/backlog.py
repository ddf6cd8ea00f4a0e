"""Queries for the documents that still wait for an annotation."""

from collections.abc import Mapping, Sequence

from spellout.engine.connection import Json
from spellout.indexed.bookkeeping import STATUS_PENDING, unmarked


def with_status(*statuses: str) -> Json:
    """Also finds the documents of format 1, whose values have no mark."""
    return {"terms": {"spellout.status": [*statuses, *map(unmarked, statuses)]}}


PENDING = with_status(STATUS_PENDING)


def unannotated(text_fields: Sequence[str], nested_in: Mapping[str, str]) -> Json:
    """Documents with no status that have one of the fields; with no fields given, all that have no status."""

    def has(field: str) -> Json:
        exists = {"exists": {"field": field}}
        if nest := nested_in.get(field):
            return {"nested": {"path": nest, "query": exists, "ignore_unmapped": True}}
        return exists

    has_text = {"bool": {"should": [has(field) for field in text_fields]}}
    return {"bool": {"filter": has_text, "must_not": {"exists": {"field": "spellout.status"}}}}


def unindexed_subfields(own_mapping: Json) -> Json:
    """Documents whose object is right, but was indexed before a later `setup` mapped more sub-fields."""
    subfields = own_mapping.get("properties", {}).get("acronyms", {}).get("fields", {})
    if "any_case" not in subfields:
        return {"match_none": {}}
    old, new = ({"exists": {"field": f"spellout.{name}"}} for name in ("acronyms", "acronyms.any_case"))
    return {"bool": {"filter": old, "must_not": new}}


def pending_or(query: Json) -> Json:
    return {"bool": {"should": [PENDING, query]}}
