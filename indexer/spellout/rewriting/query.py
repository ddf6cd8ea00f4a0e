"""A whole query: which of its clauses are rewritten. Nothing that excludes documents is."""

from collections.abc import Sequence
from typing import Any

from spellout.rewriting.clause import OPT_OUT, TEXT_CLAUSES, Json, PairsMode, has_pair, rewrite_clause, sealed
from spellout.rewriting.table import Table

# Of all rewritten clauses together.
MAX_COST = 900
_INNER_QUERIES = {
    "bool": ("must", "should", "filter"),
    "dis_max": ("queries",),
    "hybrid": ("queries",),
    "constant_score": ("filter",),
    "boosting": ("positive",),
    "function_score": ("query",),
    "script_score": ("query",),
    "nested": ("query",),
}


def rewrite(table: Table, query: Json, served: Sequence[str]) -> Json:
    """`query` is not changed, but the result shares parts with it. What is malformed stays for the engine."""
    walk = _Walk(table, sorted(set(served)))
    rewritten: Json = walk.through(query, "filter")
    return rewritten if 0 < walk.cost <= MAX_COST else query


class _Walk:
    def __init__(self, table: Table, served: Sequence[str]) -> None:
        self._table, self._served = table, served
        self._pairs: list[str] = []
        self.cost = 0

    def through(self, query: Any, mode: PairsMode) -> Any:
        if isinstance(query, list):
            return [self.through(each, mode) for each in query]
        if not isinstance(query, dict) or len(query) != 1:
            return query
        [(kind, body)] = query.items()
        if not isinstance(body, dict) or _opts_out(kind, body):
            return query
        if kind in TEXT_CLAUSES:
            if not (rewritten := rewrite_clause(self._table, kind, body, self._served, mode)):
                return query
            self.cost += rewritten.cost
            self._pairs += rewritten.pairs
            return rewritten.query
        if kind == "nested" and mode == "filter":
            return self._nested(query)
        if kind == "nested" and mode == "without":
            # Engines refuse two inner hits of one name, and keep only the last query of one name.
            body = {name: value for name, value in body.items() if name not in ("inner_hits", "_name")}
        inner = {
            name: self.through(body[name], mode) for name in _INNER_QUERIES.get(kind, ()) if name in body
        }
        return {kind: body | inner}

    def _nested(self, query: Json) -> Json:
        """A nested object cannot see the pairs. So its document must have one, or match without them."""
        self._pairs = []
        rewritten: Json = self.through(query, "collect")
        if not (pairs := sorted(set(self._pairs))):
            return rewritten
        either = {"bool": {"should": [self.through(query, "without"), has_pair(pairs)]}}
        return sealed({"bool": {"must": [rewritten], "filter": [either]}})


def _opts_out(kind: str, body: Json) -> bool:
    queries = body.get("queries") if kind == "dis_max" else None
    last = queries[-1] if isinstance(queries, list) and queries else None
    return body.get("_name") == OPT_OUT or (isinstance(last, dict) and "match_none" in last)
