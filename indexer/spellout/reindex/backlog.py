"""Queries for the documents that wait for an annotation, or may need another."""

import re
from collections.abc import Mapping, Sequence

from spellout.engine.connection import Json
from spellout.indexed.bookkeeping import STATUS_OK, STATUS_PENDING, STATUS_TRUNCATED, marked, unmarked
from spellout.inference.annotator import Annotator
from spellout.model.decisions import Decision
from spellout.text.language import is_english_word
from spellout.text.spellings import both_numbers, spelling_of


def with_status(*statuses: str) -> Json:
    """Also finds the documents of format 1, whose values have no mark."""
    return {"terms": {"spellout.status": [*statuses, *map(unmarked, statuses)]}}


PENDING = with_status(STATUS_PENDING)


def having(field: str, nested_in: Mapping[str, str]) -> Json:
    return _within(nested_in.get(field), {"exists": {"field": field}})


def unannotated(text_fields: Sequence[str], nested_in: Mapping[str, str]) -> Json:
    """Documents with no status that have one of the fields; with no fields given, all that have no status."""

    has_text = {"bool": {"should": [having(field, nested_in) for field in text_fields]}}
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


def not_by(model_id: str) -> Json:
    done = [with_status(STATUS_OK, STATUS_TRUNCATED), {"term": {"spellout.model": marked(model_id)}}]
    return {"bool": {"must_not": {"bool": {"filter": done}}}}


def touched_by(
    decisions: Sequence[Decision], annotator: Annotator, fields: Sequence[str], nested_in: Mapping[str, str]
) -> Json:
    """The documents that can change when these decisions on one acronym are made or withdrawn."""
    acronym, pipeline = decisions[0].acronym, annotator.pipeline
    lexicon = pipeline.inventory.lexicon
    # It may be stored as a part of another: SP2, SPS, SP-Online.
    letters = re.sub(r"\W", r"\\\g<0>", acronym)
    pattern = f"(.*[^a-z])?{letters}s?([^a-z].*)?"
    stored = {"regexp": {"spellout.acronyms": {"value": pattern, "case_insensitive": True}}}
    inside_a_meaning = {"match_phrase": {"spellout.meanings": acronym}}
    # A document that only spells a meaning out gains its acronym.
    phrases = {text for d in decisions for text in (d.meaning, d.replaces) if text}
    phrases.update(*(both_numbers(spelling_of(text)) for text in phrases))
    for form in {acronym, acronym.upper()}:
        phrases.update(*(lexicon.senses[n].spellings for n in lexicon.senses_of.get(form, ())))
    # A decision can make an acronym of letters that were passed over. But "it" is in every document.
    if not (is_english_word(acronym.lower()) and acronym in pipeline.model.lexicon.senses_of):
        phrases.update([acronym, f"{acronym}s"])
    written = (
        _within(nested_in.get(field), {"match_phrase": {field: text}})
        for field in fields
        for text in sorted(phrases)
    )
    return {"bool": {"should": [stored, inside_a_meaning, *written]}}


def _within(nest: str | None, query: Json) -> Json:
    return {"nested": {"path": nest, "query": query, "ignore_unmapped": True}} if nest else query
