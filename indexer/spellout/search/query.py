"""The query behind `spellout search`, for applications to use as it is or inside their own."""

from collections.abc import Iterable, Mapping, Sequence

from elasticsearch.dsl import Q
from elasticsearch.dsl.query import MatchNone, Query

from spellout.engine.connection import Json
from spellout.records import DEFAULT_FIELDS
from spellout.search import clauses
from spellout.search.clauses import MAX_CLAUSES, SHORT_QUERY_TERMS, Fields
from spellout.search.query_words import MAX_CHARACTERS, MAX_TERMS, TERM, QueryWord, beginning, read_query
from spellout.text.spellings import singular

# An exact search needs all words of a short query, three of up to seven, and half of a longer one.
WORDS_REQUIRED = "3<3 7<50%"
# Expansion alone cannot supply half of the words of a longer query.
MAX_WORDS_CHECKED = 32
MAX_ACRONYMS = 32
# With the stop words that a field's analyser may drop.
_LONGEST_SHORT_QUERY = SHORT_QUERY_TERMS + 4


def search_query(
    text: str,
    fields: Sequence[str] = DEFAULT_FIELDS,
    *,
    exact: bool = False,
    nested_in: Mapping[str, str] | None = None,
) -> Query:
    """Finds the words of `text` in `fields`, or in the meaning of an acronym there, or the other way round.

    `text` is never read as query syntax, and of a long one only the first 256 words count. Fields may have
    boosts ("title^2"). `exact` matches the author's own words alone. `nested_in` gives the nested object
    around each field that is in one. See docs/searching.md.
    """
    clauses.require_fields(fields)
    text = text[:MAX_CHARACTERS].strip()
    if not exact and len(TERM.findall(text)) > _LONGEST_SHORT_QUERY:
        # The words that a paragraph repeats are seldom the ones that tell.
        text = " ".join(dict.fromkeys(text.split()))
    text = beginning(text, min(MAX_TERMS, MAX_CLAUSES // (len(fields) + 1)))
    words = read_query(text)
    if not words:
        # An analyser may still make a term of it, as of an emoji.
        return Q(Fields(fields, nested_in or {}).match(text[:SHORT_QUERY_TERMS])) if text else MatchNone()
    build = _own_words if exact else _words_and_meanings
    return Q(build(text, words, Fields(fields, nested_in or {})))


def _words_and_meanings(text: str, words: Sequence[QueryWord], fields: Fields) -> Json:
    terms = len(TERM.findall(text))
    may_be_short = terms <= _LONGEST_SHORT_QUERY and 3 * terms * (len(fields.names) + 3) <= MAX_CLAUSES
    capitals = _acronyms(word for word in words if word.is_acronym)
    possible = _acronyms(words) if may_be_short else capitals
    in_capitals = {"terms": {clauses.ACRONYMS: capitals}} if capitals else None
    # Meanings are in the singular, and the index's analyser may not stem.
    in_singular = TERM.sub(lambda term: singular(term[0]), text)
    return clauses.ranked(
        any_word=fields.match(text, tie_breaker=clauses.OTHER_FIELDS_WEIGHT),
        meanings={"match": {clauses.MEANINGS: {"query": in_singular, "boost": clauses.MEANING_WEIGHT}}},
        acronyms=[_in_any_case(possible)] if possible else [],
        capitals=in_capitals,
        bonus=clauses.all_words_bonus(text, fields, in_capitals) if may_be_short else None,
    )


def _acronyms(words: Iterable[QueryWord]) -> list[str]:
    return list(dict.fromkeys(acronym for word in words for acronym in word.acronyms))[:MAX_ACRONYMS]


def _in_any_case(acronyms: Sequence[str]) -> Json:
    """An index of format 1 has only the field that keeps case."""
    joined = " ".join(acronyms)
    forms = {clauses.ACRONYMS: joined, clauses.ACRONYMS_IN_ANY_CASE: joined.lower()}
    matches = [{"match": {field: {"query": form, "analyzer": "whitespace"}}} for field, form in forms.items()]
    return {"dis_max": {"queries": matches, "boost": clauses.ACRONYM_WEIGHT}}


def _own_words(text: str, words: Sequence[QueryWord], fields: Fields) -> Json:
    query: Json = {"must": [fields.match(text, type="cross_fields", minimum_should_match=WORDS_REQUIRED)]}
    terms = TERM.findall(text)
    if len(terms) > 1:
        query["should"] = [fields.match(text, type="phrase")]
    if len(terms) <= MAX_WORDS_CHECKED and 2 * len(terms) * (len(fields.names) + 2) <= MAX_CLAUSES:
        enough = {
            "should": [_written(word.text, fields) for word in words],
            "minimum_should_match": WORDS_REQUIRED,
        }
        query["must_not"] = [{"bool": {"filter": [clauses.implied(text)], "must_not": [{"bool": enough}]}}]
    return {"bool": query}


def _written(word: str, fields: Fields) -> Json:
    # A stop word must count as found, or no document would have enough of the words.
    found = fields.match(word, operator="and", zero_terms_query="all")
    return {"bool": {"filter": [found], "must_not": [clauses.implied(word)]}}
