"""Finds the places where a text spells out its own acronyms. The ways of doing so are in patterns.py."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from spellout.text.acronyms import dictionary_form, is_one_token
from spellout.text.alignment import budget, matches
from spellout.text.brackets import LONGEST_CLIPPING, find_brackets
from spellout.text.cued import cued
from spellout.text.cues import words
from spellout.text.hashed_words import HashedWords
from spellout.text.patterns import LINE_FIRST, LONG_FIRST, LOOK_BACK, SHORT_FIRST, Pair, Pattern
from spellout.text.phrases import (
    INITIALS_ONLY,
    MARKS,
    MARKUP,
    NEAR_INITIALS,
    Phrase,
    phrase_after,
    phrase_before,
)
from spellout.text.shouting import is_shouted_word
from spellout.text.texts import AcronymSpan, Spans, Texts


class DefinitionSpan(NamedTuple):
    """`acronym` is in dictionary form; `start` and `end` cover the whole construct, brackets included.

    A compound such as "PCI DSS" or "SSL/TLS" is one definition. Where its long form divides as it does,
    `parts` has a definition for each of its acronyms. One is not sound if the letters could match by chance.
    """

    acronym: str
    short_start: int
    short_end: int
    long_start: int
    long_end: int
    start: int
    end: int
    parts: tuple["DefinitionSpan", ...] = ()
    is_sound: bool = True


_CUE_AFTER = re.compile(MARKS + "(?:" + "|".join(f"({pattern.cue})" for pattern in SHORT_FIRST) + ")")
_CUE_BEFORE = {pattern.example: re.compile(rf"(?:{pattern.cue})\Z") for pattern in LONG_FIRST}
_CLOSING = {
    pattern.example: re.compile(pattern.closing) for pattern in (*SHORT_FIRST, LINE_FIRST, *LONG_FIRST)
}
# By the last word or mark of the endings. A script without spaces goes by its last character.
_BY_ENDING: dict[str, list[Pattern]] = {}
for _pattern in LONG_FIRST:
    for _last in {
        ending[-1] if ending[-1] > "\u2e7f" else ending.split(" ")[-1] for ending in _pattern.endings
    }:
        _BY_ENDING.setdefault(_last, []).append(_pattern)
# For each word that ends a cue with a gap, such as "known * as", the openings of all the cues that end in it.
_OPENINGS = {
    last: {cue.split()[0][1:] for cue in words("naming") if cue.endswith(f" {last}")}
    for last in {cue.split()[-1] for cue in words("naming") if "*" in cue}
}
_ARTICLES = {article.rstrip("'’") for article in words("articles")}
_PADDING = f" {MARKUP}"
_PART = re.compile(r"[^ /-]+")
_BETWEEN_PARTS = re.compile(r"[\s/,-]*(?:(?:and|or|for|over|of|with|&)\s+)?")
# A party's description, which parts its name from its short form: Acme Tools, a Delaware company ("AT").
_APPOSITION = re.compile(
    r"(?:,? (?:Inc|Ltd|Limited|LLC|GmbH|plc)\.?)?"
    r",\s(?:an?|with|having|whose|of|located|incorporated|registered)\s[^()\n;]*\Z"
)
# Short forms that are no tokens, where the brackets after them open with their letter: Unesco (United...
_SPOKEN_FORMS = [*(rf"([A-Z])[a-zé]{{{n}}}" for n in range(3, 8)), r"([a-z])\d[a-z]", r"([a-z])\d\d[a-z]"]
_AFTER_SPOKEN_FORM = re.compile(
    r"\((?<=[a-zé] \()(?=[^()\n]{10})(?:"
    + "|".join(rf"(?<=\b{form} \()(?i:\{n})" for n, form in enumerate(_SPOKEN_FORMS, 1))
    + ")"
)
_MIN_WORDS_OF_SPOKEN_FORM = 3
_SERIES_GAP = 100
_FREE_TRIES = 300
_CHARACTERS_PER_TRY = 250


class _Allowance:
    """Bounds the work on a text that is all cues. Prose never uses it up; a first try is always free."""

    def __init__(self) -> None:
        self._tried: set[str] = set()
        self._spent = 0

    def grants(self, acronym: str, position: int) -> bool:
        if acronym not in self._tried:
            self._tried.add(acronym)
        elif self._spent < _FREE_TRIES + position // _CHARACTERS_PER_TRY:
            self._spent += 1
        else:
            return False
        return True


def find_definitions(texts: Texts, hashed: HashedWords, tokens: Spans) -> list[list[DefinitionSpan]]:
    """Those of each text, in order, with offsets in that text. Takes time linear in the texts."""
    may_lead, may_follow = cued(texts, hashed, tokens)
    is_cued = may_lead | may_follow
    spans = tokens[is_cued]
    offsets = texts.starts[texts.owners(spans.start)]
    own = map(AcronymSpan._make, Spans(spans.start - offsets, spans.end - offsets, spans.acronym))
    rows = [*zip(own, may_lead[is_cued].tolist(), may_follow[is_cued].tolist(), strict=True)]
    return [
        _definitions(text, rows[own]) if own.start < own.stop or "(" in text or "[" in text else []
        for text, own in zip(texts.each, texts.ranges(spans.start), strict=True)
    ]


def _definitions(text: str, spans: Sequence[tuple[AcronymSpan, bool, bool]]) -> list[DefinitionSpan]:
    """Each span comes with whether its long form may be after it, and whether before."""
    found = {d.short_start: d for d in (*_before_brackets(text), *_in_brackets(text))}
    series: list[tuple[DefinitionSpan, Pattern]] = []
    allowance = _Allowance()
    for span, may_lead, may_follow in spans:
        if span.start in found:
            continue
        read = _short_first(text, span, allowance) if may_lead else None
        if read is None and may_follow:
            read = _long_first(text, span, allowance)
        if read is None:
            continue
        definition, pattern = read
        if pattern.needs_series:
            series.append(read)
        if definition.is_sound or not pattern.needs_series:
            found[span.start] = definition
    for (first, pattern), (second, other) in pairwise(series):
        if pattern is other and second.start - first.end < _SERIES_GAP and first.acronym != second.acronym:
            found[first.short_start], found[second.short_start] = first, second
    return [found[start] for start in sorted(found)]


def _in_brackets(text: str) -> Iterator[DefinitionSpan]:
    allowance = _Allowance()
    for start, end, short_start, short_end, acronym, max_cost in find_brackets(text):
        if not allowance.grants(acronym, start):
            continue
        is_title, long = acronym.istitle() and acronym.isalpha(), None
        if is_title:
            long = _spoken_as_word(acronym, text, partial(phrase_before, text, start, max_cost=max_cost))
        if long:
            acronym = acronym.upper()
        elif not is_title or len(acronym) <= LONGEST_CLIPPING:
            long = phrase_before(text, start, acronym, max_cost)
        is_quoted = text[short_start - 1] in MARKUP
        if not long and is_quoted and (aside := _APPOSITION.search(text, max(0, start - 160), start)):
            long = phrase_before(text, aside.start(), acronym, INITIALS_ONLY)
        if long:
            is_whole = acronym.isalpha() or is_one_token(acronym)
            parts = () if is_whole else _parts(text, (short_start, short_end), long)
            is_sound = long.cost <= _close_cost(acronym)
            yield DefinitionSpan(acronym, short_start, short_end, *long[:2], long.start, end, parts, is_sound)


def _before_brackets(text: str) -> Iterator[DefinitionSpan]:
    allowance = _Allowance()
    for found in _AFTER_SPOKEN_FORM.finditer(text):
        start, end = found.start(found.lastindex or 0), found.start() - 1
        if allowance.grants(short := text[start:end], start):
            find = partial(phrase_after, text, end + 2, whole=True)
            long = _spoken_as_word(short, text, find) if short.isalpha() else find(short)
            if long and text.startswith(")", long.end):
                acronym = short.upper() if short.isalpha() else short
                yield DefinitionSpan(acronym, start, end, *long[:2], start, long.end + 1)


def _spoken_as_word(short: str, text: str, find: Callable[[str], Phrase | None]) -> Phrase | None:
    """The long form of an acronym with one capital, like Unesco. Names look the same, so it must fit well."""
    if len(short) <= 2 or not (long := find(short.upper())):
        return None
    is_name = len(text[long.start : long.end].split()) >= _MIN_WORDS_OF_SPOKEN_FORM
    return long if is_name and long.cost <= _close_cost(short.upper()) else None


def _short_first(
    text: str, span: AcronymSpan, allowance: _Allowance
) -> tuple[DefinitionSpan, Pattern] | None:
    start, end, acronym = span
    if cue := _CUE_AFTER.match(text, end):
        pattern, position = SHORT_FIRST[(cue.lastindex or 1) - 1], cue.end()
    elif (start == 0 or text[start - 1] == "\n") and text.startswith(LINE_FIRST.cue, end):
        pattern, position = LINE_FIRST, end + 1
    else:
        return None
    if not allowance.grants(acronym, start):
        return None
    long = phrase_after(text, position, acronym, whole=pattern.fills_clause)
    closing = long and long.cost <= budget(acronym) and _CLOSING[pattern.example].match(text, long.end)
    return _accepted(pattern, text, span, long, start, closing.end()) if long and closing else None


def _long_first(text: str, span: AcronymSpan, allowance: _Allowance) -> tuple[DefinitionSpan, Pattern] | None:
    start, end, acronym = span
    low = max(0, start - LOOK_BACK)
    before = text[low:start].rstrip(_PADDING)
    rest, _, last = before.rpartition(" ")
    if last in _ARTICLES:
        before, last = rest, rest.rpartition(" ")[2]
    for pattern in _BY_ENDING.get(last, []) + _BY_ENDING.get(last[-1:], []) * (len(last) > 1):
        closing = before.endswith(pattern.endings) and _CLOSING[pattern.example].match(text, end)
        if closing and last in _OPENINGS and not any(map(before.__contains__, _OPENINGS[last])):
            continue
        cue = closing and allowance.grants(acronym, start) and _CUE_BEFORE[pattern.example].search(before)
        max_cost = _close_cost(acronym) if pattern.is_firm else NEAR_INITIALS
        long = cue and phrase_before(text, low + cue.start(), acronym, max_cost)
        if not closing or not long or (is_shouted_word(acronym) and not text[long.start].isupper()):
            continue
        if read := _accepted(pattern, text, span, long, long.start, closing.end()):
            return read
    return None


def _accepted(
    pattern: Pattern, text: str, span: AcronymSpan, long: Phrase, start: int, end: int
) -> tuple[DefinitionSpan, Pattern] | None:
    pair = Pair(text, span.start, span.acronym, long)
    if not pattern.accepts(pair):
        return None
    is_sound = long.cost <= _close_cost(span.acronym) if pattern.is_firm else pair.is_exact
    return DefinitionSpan(span.acronym, *span[:2], *long[:2], start, end, (), is_sound), pattern


def _close_cost(acronym: str) -> float:
    """Up to which a match is sound."""
    return max(NEAR_INITIALS, 0.6 * budget(acronym))


def _parts(text: str, short: tuple[int, int], long: Phrase) -> tuple[DefinitionSpan, ...]:
    """A definition for each acronym of a compound, if the long form divides between them."""
    pieces = list(_PART.finditer(text, *short))
    if len(pieces) < 2 or any(len(piece[0]) == 1 and not piece[0].isascii() for piece in pieces):  # α-SMA
        return ()
    parts = []
    position = long.start
    for piece in pieces:
        acronym = dictionary_form(piece[0])
        match = min(matches(acronym, text[position : long.end].replace("/", " ")), default=None)
        if match is None:
            return ()
        end = position + match.end
        if sum(map(str.isupper, acronym)) >= 2 and match.end > len(acronym) + 2:
            parts.append(DefinitionSpan(acronym, *piece.span(), position, end, position, end))
        gap = _BETWEEN_PARTS.match(text, end, long.end)
        position = gap.end() if gap else end
    return tuple(parts) if position == long.end else ()
