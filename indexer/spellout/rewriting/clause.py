"""One text clause, with an alternative for each way to swap its forms. The plugin has a copy in Java.

The clause itself stays, and a document scores by the best of them. An alternative counts only where the
whole swapped form stands, so every other document keeps the score that it had.
"""

import re
from collections.abc import Iterator, Sequence
from math import prod
from typing import Any, Literal, NamedTuple

from spellout.rewriting.table import BARRIER, WORD, Span, Swap, Table

Json = dict[str, Any]
# What to do with a swap that needs a pair: test for it here, leave that to the caller, or drop the swap.
PairsMode = Literal["filter", "collect", "without"]
_Choice = list[tuple[Span, Swap]]

OPT_OUT = "spellout-off"
PAIRS = "spellout.pairs"
MAX_CHARACTERS = 4096
MAX_ALTERNATIVES = 12
# Engines refuse a query of over 1,024 terms, counted field by field.
MAX_COST = 500
FUZZY_TERMS = 10

_ON_ONE_FIELD = ("match", "match_phrase", "match_phrase_prefix", "match_bool_prefix")
_WITH_SYNTAX = ("query_string", "simple_query_string")
TEXT_CLAUSES = (*_ON_ONE_FIELD, "multi_match", "combined_fields", *_WITH_SYNTAX)

# Escapes, ranges, and a group that is negated or has a field of its own.
_UNSAFE = re.compile(r"[\\\[\]{}]|(?:[-!:]|NOT)\s*\(", re.ASCII)
_TRAILING_STAR = re.compile(r'[^\s*?"()](\*)\s*$', re.ASCII)
_SYNTAX = {
    kind: re.compile(
        # Negated, or on another field. The look-behinds keep a long token from being tried at each letter.
        r'(?:(?<![^\s(+|])[-!]|\bNOT\b|(?<![^\s()":])[^\s()":]++\s*:)\s*(?:"[^"]*"|[^\s"]+)'
        r'|(?:"[^"]*"|(?<![^\s()"])[^\s()"]+)[~^][^\s"]*'  # fuzzy or boosted
        rf'|(?<![^\s()"])[^\s()"]*[{wildcards}][^\s()"]*'
        r'|\b(?:AND|OR)\b|&&|[+|()"]',
        re.ASCII,
    )
    for kind, wildcards in zip(_WITH_SYNTAX, ("*?", "*"), strict=True)
}


class Rewritten(NamedTuple):
    """`cost` is about how many terms the query has, and `pairs` are those that its swaps need."""

    query: Json
    cost: int
    pairs: list[str]


class Clause(NamedTuple):
    kind: str
    field: str | None
    options: Json

    def with_options(self, **changed: Any) -> Json:
        options = {name: value for name, value in self.options.items() if name != "_name"} | changed
        return {self.kind: options if self.field is None else {self.field: options}}


def rewrite_clause(
    table: Table, kind: str, body: Json, served: Sequence[str], mode: PairsMode
) -> Rewritten | None:
    """None if it is to stay as it is. `served` are the text fields that may be rewritten."""
    if not (clause := read_clause(kind, body)) or not _is_safe(clause.options):
        return None
    text, named = clause.options["query"], _named_fields(clause)
    own = [field for field in served if any(_matches(pattern, field) for pattern in named)]
    spans = _spans(table, clause) if own else []
    if mode == "without":
        spans = [span._replace(swaps=[swap for swap in span.swaps if not swap.pairs]) for span in spans]
    is_fuzzy = kind not in _WITH_SYNTAX and str(clause.options.get("fuzziness", 0)) != "0"
    width = max(len(named), len(own)) * (FUZZY_TERMS if is_fuzzy else 1)
    cost = terms = width * len(WORD.findall(text))
    alternatives: list[Json] = []
    pairs: list[str] = []
    for choice in _choices([span for span in spans if span.swaps]):
        more = terms + 2 * width * sum(len(WORD.findall(swap.text)) for _, swap in choice)
        if cost + more > MAX_COST or len(alternatives) == MAX_ALTERNATIVES:
            break
        cost += more
        alternatives.append(_alternative(clause, own, choice, mode))
        pairs += (pair for _, swap in choice for pair in swap.pairs)
    if not alternatives:
        return None
    query = sealed(clause.with_options(), *alternatives)
    if "_name" in clause.options:
        query["dis_max"]["_name"] = clause.options["_name"]
    return Rewritten(query, cost, pairs)


def sealed(*queries: Json) -> Json:
    """The best of these, marked so that it is not rewritten. Unlike a name, the mark shows in no hit."""
    return {"dis_max": {"queries": [*queries, {"match_none": {}}]}}


def has_pair(pairs: Sequence[str]) -> Json:
    """Negated twice, which hides it from highlighters."""
    return {"bool": {"must_not": [{"bool": {"must_not": [{"terms": {PAIRS: list(pairs)}}]}}]}}


def read_clause(kind: str, body: Json) -> Clause | None:
    if kind not in _ON_ONE_FIELD:
        return Clause(kind, None, body)
    if len(body) != 1:
        return None
    [(field, options)] = body.items()
    return Clause(kind, field, options if isinstance(options, dict) else {"query": options})


def _is_safe(options: Json) -> bool:
    text = options.get("query")
    return (
        isinstance(text, str)
        and len(text) <= MAX_CHARACTERS
        # A swap changes the number of words, and so what any other minimum asks for.
        and str(options.get("minimum_should_match", 1)) in ("1", "100%")
        and str(options.get("flags", "ALL")) in ("ALL", "-1")
        and options.get("escape") not in (True, "true")
        and options.get("_name") != OPT_OUT
    )


def _named_fields(clause: Clause) -> list[str]:
    named = clause.field or clause.options.get("fields") or clause.options.get("default_field") or "*"
    return [str(name).partition("^")[0] for name in (named if isinstance(named, list) else [named])]


def _matches(pattern: str, field: str) -> bool:
    return re.fullmatch(".*".join(map(re.escape, pattern.split("*"))), field) is not None


def _spans(table: Table, clause: Clause) -> list[Span]:
    kind, text = clause.kind, clause.options["query"]
    if kind not in _WITH_SYNTAX:
        return table.find(text, is_prefix=str(clause.options.get("type", kind)).endswith("_prefix"))
    if text.count('"') % 2 or _UNSAFE.search(text) or (kind == "query_string" and "/" in text):
        return []
    star = found.start(1) if (found := _TRAILING_STAR.search(text)) else -1
    masked = text if star < 0 else f"{text[:star]} {text[star + 1 :]}"
    masked = _SYNTAX[kind].sub(lambda syntax: BARRIER * len(syntax[0]), masked)
    # A star that belongs to a masked operand leaves the last word whole.
    spans = table.find(masked, is_prefix=star > 0 and masked[star - 1] != BARRIER)
    return [
        span._replace(end=star + 1 if span.end == star else _past_hyphens(text, span.end)) for span in spans
    ]


def _past_hyphens(text: str, place: int) -> int:
    """After the quotation mark that ends a swapped form, a hyphen would exclude the word after it."""
    is_in_quotes = text.count('"', 0, place) % 2
    return place if is_in_quotes else len(text) - len(text[place:].lstrip("-"))


def _choices(spans: Sequence[Span]) -> Iterator[_Choice]:
    """The likeliest first: each span's best swap, those all at once, and then the others."""
    yield from ([(span, span.swaps[0])] for span in spans)
    apart: list[Span] = []
    for span in spans:
        if not apart or span.start >= apart[-1].end:
            apart.append(span)
    if len(apart) > 1:
        yield [(span, span.swaps[0]) for span in apart]
    for nth in range(1, MAX_ALTERNATIVES):
        yield from ([(span, span.swaps[nth])] for span in spans if nth < len(span.swaps))


def _alternative(clause: Clause, own: Sequence[str], choice: _Choice, mode: PairsMode) -> Json:
    def phrase(words: str, if_all_are_stop_words: str) -> Json:
        options = {"query": words, "type": "phrase", "fields": list(own), "lenient": True}
        analyzer = {"analyzer": clause.options["analyzer"]} if "analyzer" in clause.options else {}
        return {"multi_match": options | {"zero_terms_query": if_all_are_stop_words} | analyzer}

    text = swapped = clause.options["query"]
    for span, swap in reversed(choice):
        # In quotes a form is one operand, and none of its characters is an operator.
        needs_quotes = clause.kind in _WITH_SYNTAX and text.count('"', 0, span.start) % 2 == 0
        swapped = (
            swapped[: span.start] + (f'"{swap.text}"' if needs_quotes else swap.text) + swapped[span.end :]
        )
    filters = []
    for _, swap in choice:
        filters.append(phrase(swap.text, "all" if swap.pairs else "none"))
        if swap.pairs and mode == "filter":
            filters.append(has_pair(swap.pairs))
    lenient = {"lenient": True} if clause.kind in (*_WITH_SYNTAX, "multi_match") else {}
    must = [clause.with_options(query=swapped, **lenient)]
    alternative = {"bool": {"must": must, "filter": filters, "boost": prod(swap.boost for _, swap in choice)}}
    span, swap = choice[0]
    if len(choice) > 1 or swap.beside_typed == 1:
        return alternative
    typed = phrase(text[span.start : span.end].removesuffix("*"), "none")
    return {"boosting": {"positive": alternative, "negative": typed, "negative_boost": swap.beside_typed}}
