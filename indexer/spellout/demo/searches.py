"""Searches that show what spellout adds, and their results without and with it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from elasticsearch.dsl import Search

from spellout.corpus.source import document_from_source
from spellout.demo.sentences import with_one_sentence
from spellout.demo.stage import INDEX, Stage
from spellout.engine import scan
from spellout.engine.connection import Json
from spellout.glossary.entries import glossary_entries
from spellout.search.hits import Hit, read_hit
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


def matching(stage: Stage, text: str) -> Json:
    """An application's own query, which knows nothing of spellout."""
    return {"match": {stage.fields[-1]: {"query": text, "operator": "and"}}}


def with_spellout(stage: Stage, text: str) -> Json:
    """The same query. Where the search filter does not serve the index, it is rewritten here."""
    query = matching(stage, text)
    return query if stage.is_expanded else stage.annotator.rewrite(query, fields=stage.fields)


def compare(stage: Stage, text: str) -> Comparison:
    def shown(found: Json) -> Hit:
        hit = read_hit(found, stage.fields, read_query(text), {}, exact=False)
        texts = document_from_source(hit.id, found["_source"], stage.fields).fields.values()
        # The title comes first and is shown anyway.
        return with_one_sentence(hit, reversed(list(texts)))

    def find(**request: Any) -> Found:
        request |= {"size": HITS_SHOWN, "track_total_hits": True}
        hits = scan.search(stage.engine, INDEX, request)["hits"]
        return Found(hits["total"]["value"], [shown(found) for found in hits["hits"]])

    # Our searches opt out of the filter unless they have `stats`, and the filter never enters a must_not.
    plain = matching(stage, text)
    gained = {"bool": {"must": with_spellout(stage, text), "must_not": plain}}
    return Comparison(text, find(query=plain), find(query=gained, stats=[]))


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
    comparisons = (compare(stage, meaning) for meaning in meanings)
    return (comparison for comparison in comparisons if comparison.gained.count)
