"""Searches an index by words and by meanings, and says why each hit is one."""

from collections import defaultdict
from collections.abc import Sequence

from elasticsearch.dsl import Search

from spellout.engine import scan
from spellout.engine.connection import Engine, Json
from spellout.engine.field_kinds import describe_fields
from spellout.records import DEFAULT_FIELDS
from spellout.search.hits import Hit, Match, read_hit
from spellout.search.query import ACRONYMS, search_query
from spellout.search.query_words import QueryWord, read_query
from spellout.setup import installed_fields

__all__ = ["Hit", "Match", "search"]

DOCUMENTS_ASKED_FOR_MEANINGS = 2000
MEANINGS_ASKED_FOR = 50


def search(
    engine: Engine,
    index: str,
    query: str,
    *,
    exact: bool = False,
    size: int = 10,
    fields: Sequence[str] | None = None,
) -> list[Hit]:
    """The best hits first. `fields` default to those that setup recorded. No model is needed."""
    words = read_query(query)
    fields = fields or installed_fields(engine, index) or DEFAULT_FIELDS
    nested_in = describe_fields(engine, index, fields).nested_in
    request = Search().query(search_query(query, fields, exact=exact, nested_in=nested_in))
    body = request.source([*fields, "spellout"]).extra(size=size, track_total_hits=False).to_dict()
    found = scan.search(engine, index, body)["hits"]["hits"]
    known = {} if exact else _known_meanings(engine, index, _asked_acronyms(found, words))
    return [read_hit(each, fields, words, known, exact=exact) for each in found]


def _asked_acronyms(found: Sequence[Json], words: Sequence[QueryWord]) -> list[str]:
    asked = {acronym.upper() for word in words for acronym in word.acronyms}
    annotations = (each.get("_source", {}).get("spellout") or {} for each in found)
    return sorted(
        {name for each in annotations for name in each.get("acronyms", ()) if name.upper() in asked}
    )


def _known_meanings(engine: Engine, index: str, acronyms: Sequence[str]) -> dict[str, list[str]]:
    """What the acronyms mean where the index uses them, most used first, from a bounded sample."""
    meanings = defaultdict(list)
    if acronyms:
        request = Search().filter("terms", **{ACRONYMS: acronyms})
        request = request.extra(size=0, terminate_after=DOCUMENTS_ASKED_FOR_MEANINGS)
        quoted = "|".join(f'"{acronym}: "' for acronym in acronyms)
        request.aggs.bucket(
            "pairs", "terms", field="spellout.pairs", include=f"({quoted}).*", size=MEANINGS_ASKED_FOR
        )
        for bucket in scan.search(engine, index, request.to_dict())["aggregations"]["pairs"]["buckets"]:
            acronym, _, meaning = bucket["key"].partition(": ")
            meanings[acronym].append(meaning)
    return meanings
