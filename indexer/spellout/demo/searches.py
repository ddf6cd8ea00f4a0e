"""Searches that show what spellout adds, and their results without and with it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from elasticsearch.dsl import Search

from spellout.corpus.source import document_from_source
from spellout.demo.sentences import with_one_sentence
from spellout.demo.stage import INDEX, Stage
from spellout.engine import scan
from spellout.engine.connection import Json
from spellout.glossary.entries import glossary_entries
from spellout.search.clauses import ACRONYMS_AS_WORDS, MEANINGS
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
    """The same query; only an index that is not expanded needs our fields added to it."""
    if stage.is_expanded:
        return matching(stage, text)
    fields = [stage.fields[-1], MEANINGS, ACRONYMS_AS_WORDS]
    return {"multi_match": {"query": text, "operator": "and", "type": "cross_fields", "fields": fields}}


def compare(stage: Stage, plain_index: str, text: str) -> Comparison:
    def shown(found: Json) -> Hit:
        hit = read_hit(found, stage.fields, read_query(text), {}, exact=False)
        texts = document_from_source(hit.id, found["_source"], stage.fields).fields.values()
        # The title comes first and is shown anyway.
        return with_one_sentence(hit, reversed(list(texts)))

    def find(index: str, query: Json) -> Found:
        body = {"query": query, "size": HITS_SHOWN, "track_total_hits": True}
        hits = scan.search(stage.engine, index, body)["hits"]
        return Found(hits["total"]["value"], [shown(found) for found in hits["hits"]])

    plain = matching(stage, text)
    ids = [hit["_id"] for hit in scan.scan(stage.engine, plain_index, plain, options={"_source": False})]
    gained = {"bool": {"must": with_spellout(stage, text), "must_not": {"ids": {"values": ids}}}}
    return Comparison(text, find(plain_index, plain), find(INDEX, gained))


def telling_searches(stage: Stage, plain_index: str) -> list[Comparison]:
    """Two meanings each of acronyms that have several, then the most used others. Each gains documents."""
    uses = _uses(stage)
    chosen: list[Comparison] = []
    for rivals in islice(_rival_meanings(uses), CANDIDATES_TRIED):
        if len(both := list(_gaining(stage, plain_index, rivals))) == len(rivals):
            chosen += both
        if len(chosen) == 2 * AMBIGUOUS_ACRONYMS_SHOWN:
            break
    shown = {comparison.query for comparison in chosen}
    others = list(dict.fromkeys(use.meaning for use in uses if use.meaning not in shown))
    return chosen + list(
        islice(_gaining(stage, plain_index, others[:CANDIDATES_TRIED]), SEARCHES_SHOWN - len(chosen))
    )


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


def _gaining(stage: Stage, plain_index: str, meanings: Iterable[str]) -> Iterator[Comparison]:
    comparisons = (compare(stage, plain_index, meaning) for meaning in meanings)
    return (comparison for comparison in comparisons if comparison.gained.count)
