"""The query behind `spellout search`, for applications to use as it is or inside their own."""

from collections.abc import Mapping, Sequence
from typing import Any

from elasticsearch.dsl import Q
from elasticsearch.dsl.query import Bool, DisMax, MatchNone, Query

from spellout.records import DEFAULT_FIELDS
from spellout.search.query_words import WORDS_REQUIRED, QueryWord, read_query, spellings

MEANINGS = "spellout.meanings"
WHOLE_MEANINGS = "spellout.meanings.whole"
ACRONYMS = "spellout.acronyms"


def search_query(
    text: str,
    fields: Sequence[str] = DEFAULT_FIELDS,
    *,
    exact: bool = False,
    nested_in: Mapping[str, str] | None = None,
) -> Query:
    """Finds the words of `text` in `fields`, or in the meaning of an acronym there, or the other way round.

    `text` is never read as query syntax; InputError if it has over 32 words or 1,000 characters.
    `exact` matches the words alone. `nested_in` gives the nested object around each field that is in one.
    See docs/searching.md.
    """
    words = read_query(text)
    if not words:
        return MatchNone()

    def literal(query: str, **options: Any) -> Query:
        return _in_fields(query, fields, nested_in or {}, options)

    matches = [literal(text, type="cross_fields", minimum_should_match=WORDS_REQUIRED)]
    phrases = [literal(text, type="phrase")] if len(words) > 1 else []
    if not exact:
        resolved = [_resolved(word) for word in words]
        # A stop word must count as found, or no document would have enough of the words.
        each_word = [
            _best([literal(word.text, operator="and", zero_terms_query="all"), *ways])
            for word, ways in zip(words, resolved, strict=True)
        ]
        matches.append(
            Bool(should=each_word, minimum_should_match=WORDS_REQUIRED, filter=[_anything_resolved(words)])
        )
        if len(words) > 1:
            within_meaning = [_query("match_phrase", MEANINGS, each) for each in spellings(text)]
            matches += within_meaning
            phrases += within_meaning
    # The best way to match counts, not the sum: saying both "SP" and "service pack" is no better than either.
    return Bool(must=[_best(matches)], should=[_best(phrases)] if phrases else [])


def _resolved(word: QueryWord) -> list[Query]:
    """A word counts for a meaning only if the query holds all of that meaning: "network" alone is not LAN."""
    as_meaning = Bool(
        filter=[_query("terms", WHOLE_MEANINGS, list(word.meanings))],
        should=[_query("match", MEANINGS, " ".join(spellings(word.text)))],
    )
    # Only the query with case is scored by rarity; the other finds SaaS for "saas".
    scored = [_query("term", ACRONYMS, acronym) for acronym in word.acronyms]
    return [as_meaning, *scored, *(_any_case(acronym, boost=0.1) for acronym in word.acronyms)]


def _anything_resolved(words: Sequence[QueryWord]) -> Query:
    meanings = sorted({meaning for word in words for meaning in word.meanings})
    acronyms = sorted({acronym for word in words for acronym in word.acronyms})
    return Bool(should=[_query("terms", WHOLE_MEANINGS, meanings), *map(_any_case, acronyms)])


def _any_case(acronym: str, **options: Any) -> Query:
    return _query("term", ACRONYMS, {"value": acronym, "case_insensitive": True, **options})


def _in_fields(
    text: str, fields: Sequence[str], nested_in: Mapping[str, str], options: dict[str, Any]
) -> Query:
    queries = []
    for parent in dict.fromkeys(map(nested_in.get, fields)):
        names = [name for name in fields if nested_in.get(name) == parent]
        match = Q("multi_match", query=text, fields=names, lenient=True, **options)
        if parent:
            match = Q("nested", path=parent, query=match, score_mode="max", ignore_unmapped=True)
        queries.append(match)
    return _best(queries)


def _best(queries: list[Query]) -> Query:
    return queries[0] if len(queries) == 1 else DisMax(queries=queries)


def _query(kind: str, field: str, value: Any) -> Query:
    return Q({kind: {field: value}})
