"""Searches an index by words and by meanings, and says why each hit is one."""

from collections import defaultdict
from collections.abc import Sequence

from elasticsearch.dsl import Search

from spellout.engine import scan
from spellout.engine.connection import Engine, Json
from spellout.engine.errors import RequestError
from spellout.engine.field_kinds import describe_fields
from spellout.errors import InputError
from spellout.indexed.bookkeeping import with_lists
from spellout.search.clauses import ACRONYMS, unboosted
from spellout.search.hits import Hit, read_hit
from spellout.search.query import search_query
from spellout.search.query_words import QueryWord, read_query

DOCUMENTS_ASKED_FOR_MEANINGS = 2000
MEANINGS_ASKED_FOR = 50


def search(
    engine: Engine,
    index: str,
    query: str,
    fields: Sequence[str],
    *,
    exact: bool = False,
    size: int = 10,
) -> list[Hit]:
    """The best hits first. `fields` may have boosts. No model is needed."""
    words = read_query(query)
    names = [unboosted(field) for field in fields]
    nested_in = describe_fields(engine, index, names).nested_in
    request = Search().query(search_query(query, fields, exact=exact, nested_in=nested_in))
    body = request.source([*names, "spellout"]).extra(size=size, track_total_hits=False).to_dict()
    try:
        found = scan.search(engine, index, body)["hits"]["hits"]
    except RequestError as error:
        # An analyser with n-grams or synonyms can make any number of terms of a few words.
        if "maxClauseCount" not in str(error):
            raise
        raise InputError(
            f"The analysers of {index} make more terms of this query than the engine takes; shorten it."
        ) from error
    known = {} if exact else _known_meanings(engine, index, _asked_acronyms(found, words))
    return [read_hit(each, names, words, known, exact=exact) for each in found]


def _asked_acronyms(found: Sequence[Json], words: Sequence[QueryWord]) -> list[str]:
    asked = {acronym.upper() for word in words for acronym in word.acronyms}
    annotations = (with_lists(each.get("_source", {}).get("spellout") or {}) for each in found)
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
