"""A user's own queries on their own index, without spellout, with a synonym file, and with spellout."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from spellout.engine import scan
from spellout.engine.connection import Engine, Json
from spellout.engine.errors import RequestError
from spellout.engine.field_kinds import describe_fields
from spellout.errors import InputError
from spellout.evaluation.queries import Query, filled
from spellout.evaluation.synonym_search import SynonymSearch, rules_of_index
from spellout.glossary.solr import Rule
from spellout.progress import Progress
from spellout.search.clauses import Fields, unboosted
from spellout.search.query import search_query
from spellout.setup.targets import find_indices, recorded_fields

TOP = 10
BAD_REQUEST = 400

PLAIN, SYNONYMS = "without spellout", "with a synonym file"
UNCHANGED, OURS = "your query, unchanged", "search_query"
_NOT_ASKED_FOR = ("from", "stats", "aggs", "aggregations", "highlight", "suggest", "fields", "stored_fields")
QUERIES_SHOWN = 10
QUERY_WIDTH = 60

_HEADINGS = {
    "matches": "matches",
    "no_hits": "no hits",
    "gained": "gained",
    "lost": "lost",
    "ndcg": f"nDCG@{TOP}",
    "better": "better",
    "worse": "worse",
}


class DocumentKey(NamedTuple):
    id: str
    index_name: str


@dataclass(frozen=True, slots=True)
class Ranking:
    """`matches` counts all hits. `ndcg` is None for a query that nobody judged."""

    matches: int
    best: list[DocumentKey]
    ndcg: float | None


@dataclass(frozen=True, slots=True)
class Comparison:
    """One query's ranking by each way to search, PLAIN first."""

    text: str
    rankings: dict[str, Ranking]

    def gained(self, way: str) -> list[str]:
        return [key.id for key in self.rankings[way].best if key not in self.rankings[PLAIN].best]

    def lost(self, way: str) -> list[str]:
        return [key.id for key in self.rankings[PLAIN].best if key not in self.rankings[way].best]


def compare_searches(
    engine: Engine,
    index: str,
    queries: Sequence[Query],
    *,
    fields: Sequence[str] | None,
    template: Json | None,
    rules: Sequence[Rule] | None,
    progress: Progress,
) -> list[Comparison]:
    """`template` is the user's search request; without one it is a multi_match on `fields`.

    `rules` are those of their synonym file; without one, they are made from the meanings in the index.
    """
    records = [each.record for each in find_indices(engine, index) if each.record]
    if not records:
        raise InputError(
            f"spellout is not set up on {index}, so nothing differs; run `spellout setup` first."
        )
    fields = fields or recorded_fields(records)
    kinds = describe_fields(engine, index, [unboosted(name) for name in fields])
    if waiting := scan.count(engine, index, {"bool": {"must_not": {"exists": {"field": "spellout.model"}}}}):
        progress.note(f"Note: {waiting:,} documents have no meanings yet; `spellout run` adds them.")

    def theirs(text: str) -> Json:
        default = {"query": Fields(fields, kinds.nested_in).together(text)}
        request = filled(template, text) if template else default
        return {key: value for key, value in request.items() if key not in _NOT_ASKED_FOR}

    # A search opts out of the filter unless it has `stats`.
    ways: dict[str, Callable[[str], Json]] = {PLAIN: theirs}
    if any(record.expand for record in records):
        ways[UNCHANGED] = lambda text: theirs(text) | {"stats": []}
    else:
        progress.note("Note: your own query would gain only after `spellout setup --expand`.")
    ways[OURS] = lambda text: {"query": search_query(text, fields, nested_in=kinds.nested_in).to_dict()}
    synonyms = SynonymSearch(rules_of_index(engine, index) if rules is None else rules)
    ways[SYNONYMS] = lambda text: synonyms.applied(theirs(text))
    return _ask(engine, index, ways, queries, progress)


def _ask(
    engine: Engine,
    index: str,
    ways: Mapping[str, Callable[[str], Json]],
    queries: Sequence[Query],
    progress: Progress,
) -> list[Comparison]:
    """A query that the engine refuses, as a query_string may be, is left out of all ways."""
    comparisons, refusals = [], []
    for query in progress.track(queries, "Searching", len(queries)):
        try:
            rankings = {
                way: _ranking(engine, index, request(query.text), query) for way, request in ways.items()
            }
        except RequestError as error:
            if error.status != BAD_REQUEST and "maxClauseCount" not in str(error):
                raise
            refusals.append(error)
        else:
            comparisons.append(Comparison(query.text, rankings))
    if not comparisons:
        raise InputError(f"Every query was refused; check the template and the fields. {refusals[0]}")
    if refusals:
        progress.note(f"Note: {len(refusals):,} refused queries are left out. {refusals[0]}")
    return comparisons


def _ranking(engine: Engine, index: str, request: Json, query: Query) -> Ranking:
    body = request | {"size": TOP, "_source": False, "track_total_hits": True}
    # All ways go to the same copies of the shards, whose statistics differ a little.
    found = scan.search(engine, index, body, {"preference": "spellout"})["hits"]
    best = [DocumentKey(hit["_id"], hit["_index"]) for hit in found["hits"]]
    return Ranking(found["total"]["value"], best, ndcg([key.id for key in best], query.relevant))


def ndcg(ids: Sequence[str], relevant: Mapping[str, float]) -> float | None:
    """With the grade as the gain. An id that two indices have counts once."""

    def discounted(grades: Sequence[float]) -> float:
        return sum(grade / math.log2(rank + 2) for rank, grade in enumerate(grades[:TOP]))

    grades = [0 if id in ids[:rank] else relevant.get(id, 0) for rank, id in enumerate(ids)]
    return discounted(grades) / discounted(sorted(relevant.values(), reverse=True)) if relevant else None


def as_json(comparisons: Sequence[Comparison]) -> Json:
    def described(comparison: Comparison, way: str) -> Json:
        ranking = comparison.rankings[way]
        changes = {"gained": comparison.gained(way), "lost": comparison.lost(way)}
        return {
            "matches": ranking.matches,
            "ndcg": ranking.ndcg,
            "best": [key.id for key in ranking.best],
        } | changes

    return {
        "format": 1,
        "searches": {way: _totals(comparisons, way) for way in comparisons[0].rankings},
        "queries": [
            {"text": each.text, "searches": {way: described(each, way) for way in each.rankings}}
            for each in comparisons
        ],
    }


def as_lines(comparisons: Sequence[Comparison]) -> Iterator[str]:
    ways = list(comparisons[0].rankings)
    judged = sum(each.rankings[PLAIN].ndcg is not None for each in comparisons)
    yield f"Queries: {len(comparisons):,}; judged: {judged:,}. Gained and lost count the first {TOP} hits."
    yield ""
    totals = {way: _totals(comparisons, way) for way in ways}
    columns = [key for key in _HEADINGS if totals[PLAIN][key] is not None]
    width = max(map(len, ways))
    yield " " * width + "".join(f"{_HEADINGS[key]:>12}" for key in columns)
    for way, own in totals.items():
        yield way.ljust(width) + "".join(f"{own[key]:12{'.3f' if key == 'ndcg' else ','}}" for key in columns)
    yield from _most_changed(comparisons, ways[1])


def _totals(comparisons: Sequence[Comparison], way: str) -> Json:
    """`better` and `worse` count the judged queries whose nDCG moved."""
    rankings = [each.rankings[way] for each in comparisons]
    judged = [ranking.ndcg for ranking in rankings if ranking.ndcg is not None]
    moves = [_move(each, way) for each in comparisons]
    return {
        "matches": sum(ranking.matches for ranking in rankings),
        "no_hits": sum(not ranking.matches for ranking in rankings),
        "gained": sum(len(each.gained(way)) for each in comparisons),
        "lost": sum(len(each.lost(way)) for each in comparisons),
        "ndcg": fmean(judged) if judged else None,
        "better": sum(move > 0 for move in moves) if judged else None,
        "worse": sum(move < 0 for move in moves) if judged else None,
    }


def _move(comparison: Comparison, way: str) -> float:
    return (comparison.rankings[way].ndcg or 0) - (comparison.rankings[PLAIN].ndcg or 0)


def _most_changed(comparisons: Sequence[Comparison], way: str) -> Iterator[str]:
    def change(each: Comparison) -> tuple[float, int]:
        return abs(_move(each, way)), len(each.gained(way)) + len(each.lost(way))

    changed = sorted((each for each in comparisons if any(change(each))), key=change, reverse=True)
    if changed:
        yield ""
        yield f"Changed most by {way} (--json has every query, with ids):"
    for each in changed[:QUERIES_SHOWN]:
        moved = "" if each.rankings[way].ndcg is None else f", nDCG {_move(each, way):+.2f}"
        text = each.text[:QUERY_WIDTH]
        yield f"  {text}: {len(each.gained(way))} gained, {len(each.lost(way))} lost{moved}"
