"""A search hit, with the acronyms that made it one and the text around the first of them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from spellout.corpus.source import document_from_source
from spellout.engine.connection import Json
from spellout.search.query_words import QueryWord, spellings
from spellout.text.acronyms import find_acronyms
from spellout.text.alignment import abbreviates
from spellout.text.shouting import MAX_TOKEN
from spellout.text.spellings import LINK_WORDS, are_variants

SNIPPET_BEFORE = 60
SNIPPET_AFTER = 120
MAX_TITLE_CHARACTERS = 120
# Of each field, in looking for a place to show.
MAX_CHARACTERS_SEARCHED = 200_000


@dataclass(frozen=True, slots=True)
class Match:
    """`spelled_out`: the document has only the meaning, which search may then be unable to name (None)."""

    acronym: str
    meaning: str | None
    spelled_out: bool = False


@dataclass(frozen=True, slots=True)
class Hit:
    """`highlight` is the start and end, within `snippet`, of what matched."""

    id: str
    index: str
    score: float
    title: str
    snippet: str
    highlight: tuple[int, int] | None
    matches: list[Match]


@dataclass(frozen=True, slots=True)
class _Place:
    field: str
    start: int
    end: int


def read_hit(
    found: Json,
    fields: Sequence[str],
    words: Sequence[QueryWord],
    known_meanings: Mapping[str, Sequence[str]],
    *,
    exact: bool,
) -> Hit:
    """`known_meanings` are those that the query's acronyms have elsewhere in the index."""
    source = found.get("_source", {})
    texts = document_from_source(found["_id"], source, fields).fields
    title = texts.get(fields[0], "") if len(fields) > 1 else ""
    # The title is shown anyway, so a place in another field tells more.
    texts = {name: texts[name] for name in (*fields[1:], fields[0]) if name in texts}
    annotation = {} if exact else source.get("spellout") or {}
    reasons = [
        *_used_acronyms(annotation, words, texts),
        *_spelled_out_acronyms(annotation, words, texts, known_meanings),
    ]
    places = [place for _, place in reasons if place]
    place = min(places, key=lambda each: list(texts).index(each.field), default=None)
    snippet, highlight = _snippet(texts, place or _literal_place(texts, words))
    matches = list(dict.fromkeys(match for match, _ in reasons))
    title = " ".join(title[:MAX_TITLE_CHARACTERS].split())
    return Hit(found["_id"], found["_index"], found["_score"], title, snippet, highlight, matches)


def _used_acronyms(
    annotation: Mapping[str, Any], words: Sequence[QueryWord], texts: Mapping[str, str]
) -> Iterator[tuple[Match, _Place | None]]:
    acronyms = {acronym.upper() for word in words for acronym in word.acronyms}
    runs = {meaning for word in words for meaning in word.meanings}
    asked = [meaning for meaning in annotation.get("meanings", ()) if _is_asked_for(meaning, runs, words)]
    pairs = _pairs(annotation)
    # The other meanings that a document holds are variants, and it does not say whose.
    variants = set(asked) - {meaning for _, meaning in pairs}
    for mention in annotation.get("mentions", ()):
        acronym, meaning = pairs[mention["pair"]]
        by_variant = any(are_variants(each, meaning) or abbreviates(acronym, each) for each in variants)
        if acronym.upper() in acronyms or meaning in asked or by_variant:
            yield Match(acronym, meaning), _place_of(acronym, mention["field"], mention["starts"][0], texts)


def _pairs(annotation: Mapping[str, Any]) -> list[tuple[str, str]]:
    return [pair.partition(": ")[::2] for pair in annotation.get("pairs", ())]


def _place_of(acronym: str, field: str, start: int, texts: Mapping[str, str]) -> _Place | None:
    """None where a partial update has changed the text and left the offsets behind."""
    spans = find_acronyms(texts.get(field, "")[start : start + MAX_TOKEN])
    if spans and spans[0].start == 0 and spans[0].acronym[0] == acronym[0]:
        return _Place(field, start, start + spans[0].end)
    return None


def _is_asked_for(meaning: str, runs: set[str], words: Sequence[QueryWord]) -> bool:
    forms = spellings(meaning)
    if not runs.isdisjoint(forms):
        return True
    whole_query = spellings(" ".join(word.text for word in words)) if len(words) > 1 else ()
    return any(f" {part} " in f" {form} " for part in whole_query for form in forms)


def _spelled_out_acronyms(
    annotation: Mapping[str, Any],
    words: Sequence[QueryWord],
    texts: Mapping[str, str],
    known_meanings: Mapping[str, Sequence[str]],
) -> Iterator[tuple[Match, _Place | None]]:
    used = {*annotation.get("unresolved", ()), *(acronym for acronym, _ in _pairs(annotation))}
    asked = {acronym.upper() for word in words for acronym in word.acronyms}
    for acronym in annotation.get("acronyms", ()):
        if acronym.upper() in asked and acronym not in used:
            meaning, place = _find_meaning(acronym, known_meanings.get(acronym, ()), texts)
            yield Match(acronym, meaning, spelled_out=True), place


def _find_meaning(
    acronym: str, meanings: Sequence[str], texts: Mapping[str, str]
) -> tuple[str | None, _Place | None]:
    for meaning in meanings:
        if place := next(_places(_phrase_pattern(meaning), texts), None):
            return meaning, place
    # No document uses the acronym. Its initials identify the phrase only if there is just one such.
    between = rf"[\s-]+(?:(?:{'|'.join(sorted(LINK_WORDS))})\s+)?"
    initials = between.join(rf"{re.escape(letter)}\w+" for letter in acronym if letter.isalpha())
    phrases = {
        " ".join(texts[place.field][place.start : place.end].lower().split()): place
        for place in _places(initials, texts)
    }
    if len(acronym) > 2 and len({frozenset(spellings(phrase)) for phrase in phrases}) == 1:
        return next(iter(phrases.items()))
    return None, None


def _literal_place(texts: Mapping[str, str], words: Sequence[QueryWord]) -> _Place | None:
    """The whole query, else the longest of its words that is there."""
    phrases = [" ".join(word.text for word in words), *sorted((w.text for w in words), key=len, reverse=True)]
    return next((place for phrase in phrases for place in _places(_phrase_pattern(phrase), texts)), None)


def _phrase_pattern(phrase: str) -> str:
    forms = (r"\W{1,3}".join(map(re.escape, form.split())) for form in spellings(phrase))
    return "|".join(forms) or "(?!)"


def _places(pattern: str, texts: Mapping[str, str]) -> Iterator[_Place]:
    compiled = re.compile(rf"(?<!\w)(?:{pattern})(?!\w)", re.IGNORECASE)
    for field, text in texts.items():
        for found in compiled.finditer(text, 0, MAX_CHARACTERS_SEARCHED):
            yield _Place(field, *found.span())


def _snippet(texts: Mapping[str, str], place: _Place | None) -> tuple[str, tuple[int, int] | None]:
    """On one line, and cut between words."""
    if not texts:
        return "", None
    at = place or _Place(next(iter(texts)), 0, 0)
    text = texts[at.field]
    before = text[max(0, at.start - SNIPPET_BEFORE) : at.start]
    after = text[at.end : at.end + SNIPPET_AFTER]
    if at.start > SNIPPET_BEFORE:
        before = "…" + re.sub(r"^\S*\s+", "", before)
    if at.end + SNIPPET_AFTER < len(text):
        after = re.sub(r"\s+\S*$", "", after) + "…"
    before, matched, after = (re.sub(r"\s+", " ", part) for part in (before, text[at.start : at.end], after))
    before = before.lstrip()
    highlight = (len(before), len(before) + len(matched)) if place else None
    return (before + matched + after).rstrip(), highlight
