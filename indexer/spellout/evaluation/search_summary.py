"""The comparison of searches, as a table and as JSON."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from spellout.engine.connection import Json
from spellout.evaluation.search_comparison import PLAIN, TOP, Comparison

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
