"""The query behind `spellout search`, for applications to use as it is or inside their own."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from elasticsearch.dsl import Q
from elasticsearch.dsl.query import MatchNone, Query

from spellout.engine.connection import Json
from spellout.records import DEFAULT_FIELDS
from spellout.rewriting.clause import sealed
from spellout.search import clauses
from spellout.search.clauses import MAX_CLAUSES, Fields
from spellout.search.query_words import (
    EVERYDAY_WORDS,
    MAX_CHARACTERS,
    MAX_TERMS,
    TERM,
    QueryWord,
    beginning,
    read_query,
    spellings,
)
from spellout.text.spellings import LINK_WORDS, singular

# An exact search needs all words of a short query, three of up to seven, and half of a longer one.
WORDS_REQUIRED = "3<3 7<50%"
MAX_ACRONYMS = 32
MAX_MEANING_TERMS = 8
# Each run of words that may be a meaning takes this many of the engine's clauses.
_CLAUSES_OF_A_RUN = 5
_LONG_TEXT_TERMS = 32


def search_query(
    text: str,
    fields: Sequence[str] = DEFAULT_FIELDS,
    *,
    exact: bool = False,
    nested_in: Mapping[str, str] | None = None,
) -> Query:
    """Finds the words of `text` in `fields`, the acronyms of its whole meanings, and the other way round.

    `text` is never read as query syntax, and of a long one only the first 256 words count. Fields may have
    boosts ("title^2"). `exact` matches the author's own words alone. `nested_in` gives the nested object
    around each field that is in one. The search filter leaves this query alone. See docs/searching.md.
    """
    clauses.require_fields(fields)
    text = text[:MAX_CHARACTERS].strip()
    if not exact and len(TERM.findall(text)) > _LONG_TEXT_TERMS:
        # The words that a paragraph repeats are seldom the ones that tell.
        text = " ".join(dict.fromkeys(text.split()))
    text = beginning(text, min(MAX_TERMS, MAX_CLAUSES // (len(fields) + 1)))
    if not TERM.search(text):
        # An analyser may still make terms of it, as of emoji.
        text = text[:MAX_MEANING_TERMS]
    if not text:
        return MatchNone()
    build = _own_words if exact else _words_and_meanings
    return Q(sealed(build(text, Fields(fields, nested_in or {}))))


def _own_words(text: str, fields: Fields) -> Json:
    return fields.together(text, type="cross_fields", minimum_should_match=WORDS_REQUIRED)


def _words_and_meanings(text: str, fields: Fields) -> Json:
    room = MAX_CLAUSES - len(fields.names) * len(TERM.findall(text))
    meanings = islice(map(_as_meaning, _runs(text)), room // _CLAUSES_OF_A_RUN)
    return {"bool": {"should": [fields.match(text), *_as_acronyms(read_query(text)), *meanings]}}


def _as_acronyms(words: Sequence[QueryWord]) -> Iterator[Json]:
    """An index of format 1 has only the field that keeps case."""
    possible = (each for word in sorted(words, key=lambda w: not w.is_acronym) for each in word.acronyms)
    if joined := " ".join(islice(dict.fromkeys(possible), MAX_ACRONYMS)):
        forms = {clauses.ACRONYMS: joined, clauses.ACRONYMS_IN_ANY_CASE: joined.lower()}
        matches = [
            {"match": {name: {"query": form, "analyzer": "whitespace"}}} for name, form in forms.items()
        ]
        yield {"dis_max": {"queries": matches, "boost": clauses.ACRONYM_WEIGHT}}


def _runs(text: str) -> Iterator[str]:
    """The whole text, and each run of its words that may be a meaning.

    A meaning begins with no "of" or "the". It ends in an everyday word only as "single sign-on" does.
    """
    terms = list(TERM.finditer(text))
    telling = {n for n, term in enumerate(terms) if term[0].lower() not in EVERYDAY_WORDS}
    runs = (
        text[terms[first].start() : terms[last].end()]
        for first in range(len(terms))
        for last in range(first, min(first + MAX_MEANING_TERMS, len(terms)))
        if last in telling or (first in telling and last == first + 2)
        if terms[first][0].lower() not in LINK_WORDS
    )
    return iter(dict.fromkeys([text, *runs] if len(terms) <= _LONG_TEXT_TERMS else runs))


def _as_meaning(run: str) -> Json:
    """The phrase goes through the analyser, but matches a part of a meaning too.

    So the document must also have it letter for letter, or have the acronym that its initials make.
    """
    words = TERM.findall(run.lower())
    initials = {"".join(word[0] for word in words if word not in skipped) for skipped in ((), LINK_WORDS)}
    is_whole = [
        {"terms": {clauses.WHOLE_MEANINGS: list(spellings(run))}},
        {"terms": {clauses.ACRONYMS_IN_ANY_CASE: sorted(initials)}},
    ]
    # Meanings are in the singular, and the analyser may not stem.
    phrases = dict.fromkeys([run, run[: run.rfind(" ") + 1] + singular(run.rpartition(" ")[2])])
    matches = [{"match_phrase": {clauses.MEANINGS: phrase}} for phrase in phrases]
    return {
        "bool": {
            "must": [{"dis_max": {"queries": matches}}],
            "filter": [{"bool": {"should": is_whole}}],
            "boost": clauses.MEANING_WEIGHT,
        }
    }
