"""A search hit, with the acronyms that made it one and the text around the first of them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from spellout.corpus.source import document_from_source
from spellout.engine.connection import Json
from spellout.search.matches import Match, Matcher, Place
from spellout.search.query_words import QueryWord

SNIPPET_BEFORE = 60
SNIPPET_AFTER = 120
MAX_TITLE_CHARACTERS = 120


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
    matcher = Matcher(words, texts, {} if exact else source.get("spellout") or {})
    reasons = [*matcher.used_acronyms(), *matcher.spelled_out_acronyms(known_meanings)]
    own_words = None if any(reason.places for reason in reasons) else matcher.best_of_own_words()
    places = [reason.places[0] for reason in reasons if reason.places]
    place = min(places, key=lambda each: list(texts).index(each.field), default=own_words)
    snippet, highlight = _snippet(texts, place)
    matches = list(dict.fromkeys(reason.match for reason in reasons))
    title = " ".join(title[:MAX_TITLE_CHARACTERS].split())
    return Hit(found["_id"], found["_index"], found["_score"], title, snippet, highlight, matches)


def _snippet(texts: Mapping[str, str], place: Place | None) -> tuple[str, tuple[int, int] | None]:
    """On one line, and cut between words."""
    if not texts:
        return "", None
    at = place or Place(next(iter(texts)), 0, 0)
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
