"""The parts of spellout's own query, which `search_query` and the stored template put together alike.

The base is the plain BM25 query, and every other part can only add to a score. No part knows whether the
index is expanded: a document that the plugin has expanded says so itself.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from spellout.engine.connection import Json
from spellout.errors import InputError

MEANINGS = "spellout.meanings"
ACRONYMS = "spellout.acronyms"
ACRONYMS_IN_ANY_CASE = "spellout.acronyms.any_case"
ACRONYMS_AS_WORDS = "spellout.acronyms.words"
# The terms that a document has only by expansion.
IMPLIED = "spellout.implied"
IS_EXPANDED = {"term": {IMPLIED: "~expanded"}}

# Engines refuse a query of over 1,024 terms, counted field by field. This leaves room for synonyms.
MAX_CLAUSES = 800
# No document is expected to have every word of a longer query.
SHORT_QUERY_TERMS = 8
OTHER_FIELDS_WEIGHT = 0.3
# Our fields have no length norm. These weights keep a match there below the very words in a document of
# up to three times the average length, and a whole meaning above its words scattered over a page.
MEANING_WEIGHT = 0.4
ACRONYM_WEIGHT = 0.5
MEANING_WEIGHT_IN_BONUS = 0.3
ALL_WORDS_WEIGHT = 2.0
PHRASE_WEIGHT = 8.0
# A meaning takes more words than its acronym, so beside either a phrase is seldom exact.
PHRASE_SLOP = 4
CAPITALS_BONUS = 2.0
# A short query with WHO or R&D wants that acronym before any "who", or any R and D.
CAPITALS_AMONG_ALL_WORDS = 50.0
# On an expanded index both forms score the same, so this need only break the tie.
OWN_WORDS_BONUS = 0.05


@dataclass(frozen=True, slots=True)
class Fields:
    """`names` may carry boosts ("title^2"). `nested_in` gives the nested object around a field in one."""

    names: Sequence[str]
    nested_in: Mapping[str, str]

    def match(self, text: str, *, ours: Sequence[str] = (), **options: Any) -> Json:
        """A multi_match for each nested object, and one for the other fields together with `ours`."""
        groups: dict[str | None, list[str]] = {}
        for name in (*self.names, *ours):
            groups.setdefault(self.nested_in.get(unboosted(name)), []).append(name)
        return best_of(
            [
                within(parent, {"multi_match": {"query": text, "fields": names, "lenient": True, **options}})
                for parent, names in groups.items()
            ]
        )


def require_fields(fields: Sequence[str]) -> None:
    if isinstance(fields, str) or not fields:
        raise InputError('The fields to search must be a list of names, such as ["title", "body"].')


def ranked(
    any_word: Json, meanings: Json, acronyms: Sequence[Json], capitals: Json | None, bonus: Json | None
) -> Json:
    """Joins the ways to match. `capitals` finds the acronyms that the query writes as documents do."""
    # An expanded document has these among its words already.
    ways = [any_word, {"bool": {"should": [meanings, *acronyms], "must_not": [IS_EXPANDED]}}]
    if capitals:
        ways.append(_constant(capitals, CAPITALS_BONUS))
    return (
        {"bool": {"must": [{"bool": {"should": ways}}], "should": [bonus]}}
        if bonus
        else {"bool": {"should": ways}}
    )


def all_words_bonus(text: str, fields: Fields, capitals: Json | None) -> Json:
    """For having all words of a short query, in any fields; more for having them close, or as written."""
    meanings = f"{MEANINGS}^{MEANING_WEIGHT_IN_BONUS}"
    all_words = fields.match(
        text,
        ours=[meanings, ACRONYMS_AS_WORDS],
        type="cross_fields",
        # A longer query needs more terms than it has, so the engine drops the bonus before it counts clauses.
        minimum_should_match=f"{SHORT_QUERY_TERMS}<9999",
        boost=ALL_WORDS_WEIGHT,
    )
    phrase = fields.match(text, ours=[meanings], type="phrase", slop=PHRASE_SLOP, boost=PHRASE_WEIGHT)
    own_words = _constant({"bool": {"must_not": [implied(text)]}}, OWN_WORDS_BONUS)
    as_acronyms = [_constant(capitals, CAPITALS_AMONG_ALL_WORDS)] if capitals else []
    return {"bool": {"must": [all_words], "should": [phrase, own_words, *as_acronyms]}}


def implied(text: str) -> Json:
    """Documents that have some word of the text only by expansion."""
    return {"match": {IMPLIED: text}}


def _constant(condition: Json, score: float) -> Json:
    return {"constant_score": {"filter": condition, "boost": score}}


def best_of(queries: Sequence[Json]) -> Json:
    if len(queries) == 1:
        return queries[0]
    return {"dis_max": {"queries": list(queries), "tie_breaker": OTHER_FIELDS_WEIGHT}}


def within(parent: str | None, query: Json) -> Json:
    if parent is None:
        return query
    return {"nested": {"path": parent, "query": query, "score_mode": "max", "ignore_unmapped": True}}


def unboosted(field: str) -> str:
    return field.partition("^")[0]
