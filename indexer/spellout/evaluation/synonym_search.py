"""A query as it would be under a `synonym_graph` filter, which an open index cannot be given for a trial."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import islice, product
from typing import Any

from spellout.engine import scan
from spellout.engine.connection import Engine, Json
from spellout.glossary.entries import GlossaryEntry
from spellout.glossary.export import synonyms
from spellout.glossary.solr import Rule, read_rules
from spellout.rewriting.clause import PAIRS, TEXT_CLAUSES, Clause, read_clause
from spellout.rewriting.table import MAX_WORDS, WORD

MAX_READINGS = 16
MAX_PAIRS = 10_000


def rules_of_index(engine: Engine, index: str) -> list[Rule]:
    """What `glossary export` would write if the glossary were the meanings that the index holds."""
    request = {"size": 0, "aggs": {"pairs": {"terms": {"field": PAIRS, "size": MAX_PAIRS}}}}
    buckets = scan.search(engine, index, request)["aggregations"]["pairs"]["buckets"]
    counts = {tuple(bucket["key"].split(": ", 1)): bucket["doc_count"] for bucket in buckets}
    uses = Counter[str]()
    for (acronym, _), count in counts.items():
        uses[acronym] += count
    entries = (
        GlossaryEntry(acronym, meaning, "learned", "corpus", count / uses[acronym], uses[acronym])
        for (acronym, meaning), count in counts.items()
    )
    return list(read_rules("\n".join(synonyms(entries, []).rules), index, lambda _: None))


class SynonymSearch:
    """`match`, and `multi_match` by best or most fields, are built as the engine builds them.

    Any other text clause becomes the best of its readings, which finds the same but scores a little lower.
    """

    def __init__(self, rules: Iterable[Rule]) -> None:
        self._forms: dict[str, dict[str, None]] = defaultdict(dict)
        for rule in rules:
            for typed in rule.typed:
                self._forms[_key(typed)] |= dict.fromkeys(map(_key, rule.searched))

    def applied(self, request: Any) -> Any:
        if isinstance(request, list):
            return [*map(self.applied, request)]
        if not isinstance(request, dict):
            return request
        kind, body = next(iter(request.items()), ("", None))
        clause = read_clause(kind, body) if kind in TEXT_CLAUSES and isinstance(body, dict) else None
        if not clause or not isinstance(clause.options.get("query"), str):
            return {name: self.applied(value) for name, value in request.items()}
        between, terms = self._split(clause.options["query"])
        if not terms:
            return request
        is_by_field = clause.options.get("type", "best_fields") in ("best_fields", "most_fields")
        has_fields = kind == "match" or (kind == "multi_match" and clause.options.get("fields"))
        if has_fields and is_by_field and "minimum_should_match" not in clause.options:
            return _graph(clause, " ".join(between), terms)
        readings = (
            "".join(part for pair in zip(between, (*forms, ""), strict=True) for part in pair)
            for forms in islice(product(*terms), MAX_READINGS)
        )
        return {"dis_max": {"queries": [clause.with_options(query=text) for text in readings]}}

    def _split(self, text: str) -> tuple[list[str], list[list[str]]]:
        """The text around the terms that have a rule, and the forms of each. The longest term wins."""
        words, between, terms, done = list(WORD.finditer(text)), [], [], 0
        for first, word in enumerate(words):
            for last in reversed(words[first : first + MAX_WORDS] if word.start() >= done else []):
                if forms := self._forms.get(_key(text[word.start() : last.end()])):
                    between.append(text[done : word.start()])
                    terms.append(list(forms))
                    done = last.end()
                    break
        return [*between, text[done:]], terms


def _graph(clause: Clause, other_words: str, terms: list[list[str]]) -> Json:
    """In each field, a term scores the sum of its forms, and a form of several words is a phrase."""
    options = clause.options
    needs_all = str(options.get("operator", "")).lower() == "and"

    def in_field(field: str) -> Json:
        name, _, boost = field.partition("^")

        def match(text: str, **more: Any) -> Json:
            return {"multi_match": {"query": text, "fields": [name], "lenient": True, **more}}

        shared = {key: options[key] for key in ("operator", "fuzziness", "analyzer") if key in options}
        parts = [{"bool": {"should": [match(form, type="phrase") for form in forms]}} for forms in terms]
        if WORD.search(other_words):
            parts.append(match(other_words, zero_terms_query="all" if needs_all else "none", **shared))
        return {"bool": {"must" if needs_all else "should": parts, "boost": float(boost or 1)}}

    tie_breaker = options.get("tie_breaker", int(options.get("type") == "most_fields"))
    named = clause.field or options["fields"]
    fields = [*map(in_field, [named] if isinstance(named, str) else named)]
    return {"dis_max": {"queries": fields, "tie_breaker": tie_breaker, "boost": options.get("boost", 1)}}


def _key(text: str) -> str:
    return " ".join(word for word in WORD.findall(text.lower()) if word != "&")
