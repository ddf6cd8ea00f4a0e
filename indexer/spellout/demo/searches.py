"""Searches that show what spellout adds, and their results without and with it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from elasticsearch.dsl import Search
from elasticsearch.dsl.query import Bool, Query

from spellout.corpus.source import document_from_source
from spellout.demo.sentences import with_one_sentence
from spellout.demo.stage import INDEX, Stage
from spellout.engine import scan
from spellout.engine.connection import Json
from spellout.errors import InputError
from spellout.glossary.entries import glossary_entries
from spellout.search.hits import Hit, read_hit
from spellout.search.query import search_query
from spellout.search.query_words import read_query

WIKI_SEARCHES = ("service pack", "SharePoint", "purchase order", "product owner", "KPI")
HITS_SHOWN = 3
AMBIGUOUS_ACRONYMS_SHOWN = 2
SEARCHES_SHOWN = 5
PAIRS_READ = 5000
CANDIDATES_TRIED = 40
OFTEN_DEFINED = 10


@dataclass(frozen=True)
class Found:
    count: int
    best: list[Hit]


@dataclass(frozen=True)
class Comparison:
    """`gained` are the documents that only spellout finds."""

    query: str
    literal: Found
    gained: Found


@dataclass(frozen=True)
class _Use:
    acronym: str
    meaning: str
    definitions: int


def compare(stage: Stage, text: str) -> Comparison:
    """Runs the queries of `spellout search --exact` and `spellout search`."""
    literal, resolved = (search_query(text, stage.fields, exact=exact) for exact in (True, False))

    def shown(found: Json, *, exact: bool) -> Hit:
        hit = read_hit(found, stage.fields, read_query(text), {}, exact=exact)
        texts = document_from_source(hit.id, found["_source"], stage.fields).fields.values()
        # The title comes first and is shown anyway.
        return with_one_sentence(hit, reversed(list(texts)))

    def find(query: Query, *, exact: bool) -> Found:
        request = Search().query(query).extra(size=HITS_SHOWN, track_total_hits=True)
        hits = scan.search(stage.engine, INDEX, request.to_dict())["hits"]
        return Found(hits["total"]["value"], [shown(found, exact=exact) for found in hits["hits"]])

    return Comparison(
        text, find(literal, exact=True), find(Bool(must=[resolved], must_not=[literal]), exact=False)
    )


def telling_searches(stage: Stage) -> list[Comparison]:
    """Two meanings each of acronyms that have several, then the most used others. Each gains documents."""
    uses = _uses(stage)
    chosen: list[Comparison] = []
    for rivals in islice(_rival_meanings(uses), CANDIDATES_TRIED):
        if len(both := list(_gaining(stage, rivals))) == len(rivals):
            chosen += both
        if len(chosen) == 2 * AMBIGUOUS_ACRONYMS_SHOWN:
            break
    shown = {comparison.query for comparison in chosen}
    others = list(dict.fromkeys(use.meaning for use in uses if use.meaning not in shown))
    return chosen + list(islice(_gaining(stage, others[:CANDIDATES_TRIED]), SEARCHES_SHOWN - len(chosen)))


def _uses(stage: Stage) -> list[_Use]:
    """The meanings in the index: often defined ones, other defined ones, then the rest; each by use."""
    defined = {(each.acronym, each.meaning): each.definitions for each in glossary_entries(stage.annotator)}
    request = Search().extra(size=0)
    request.aggs.bucket("pairs", "terms", field="spellout.pairs", size=PAIRS_READ)
    uses = []
    for bucket in scan.search(stage.engine, INDEX, request.to_dict())["aggregations"]["pairs"]["buckets"]:
        acronym, _, meaning = bucket["key"].partition(": ")
        uses.append(_Use(acronym, meaning, defined.get((acronym, meaning), 0)))
    return sorted(uses, key=lambda use: (use.definitions < OFTEN_DEFINED, not use.definitions))


def _rival_meanings(uses: Iterable[_Use]) -> Iterator[list[str]]:
    """The two main defined meanings of each acronym, in order of the second one's use."""
    meanings: defaultdict[str, list[str]] = defaultdict(list)
    for use in uses:
        if use.definitions:
            meanings[use.acronym].append(use.meaning)
            if len(meanings[use.acronym]) == 2:
                yield meanings[use.acronym]


def _gaining(stage: Stage, meanings: Iterable[str]) -> Iterator[Comparison]:
    for meaning in meanings:
        try:
            comparison = compare(stage, meaning)
        except InputError:  # Longer than a query may be.
            continue
        if comparison.gained.count:
            yield comparison
