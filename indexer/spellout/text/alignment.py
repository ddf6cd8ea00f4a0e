"""Matches the letters of an acronym to a phrase, and says how far-fetched each way of doing so is.

Every step of a match has a cost: nothing for a word's initial, a little for an inner letter, more for a
word left out. Callers accept a match whose cost is within a budget that suits their evidence.
"""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from spellout.text import cues
from spellout.text.words import fold

SMALL_WORDS = cues.words("small")
CLAUSE_WORDS = cues.words("clause")
_ELIDED = cues.words("elided")
_NEVER_FIRST = CLAUSE_WORDS - {"you", "your", "we"} | {"a", "an", "the", "and", "or", "of", "s"}
# These stand in brackets and cells beside anything at all: "Tube Diameter (TBD)". Only initials count.
_PLACEHOLDERS = frozenset(["TBA", "TBC", "TBD", "N/A"])
_GREEK = "αβγδεζηθικλμνξπρστυφχψω"
_SPOKEN = {
    "0": ("zero",),
    "1": ("one", "first", "single", "i"),
    "2": ("two", "second", "to", "ii"),
    "3": ("three", "third", "iii"),
    "4": ("four", "fourth", "for", "iv"),
    "5": ("five", "fifth"),
    "6": ("six", "sixth"),
    "7": ("seven", "seventh"),
    "8": ("eight", "eighth"),
    "9": ("nine", "ninth"),
    "x": ("ex", "cross", "trans"),
    **{c: (unicodedata.name(c).split()[-1].lower().replace("lamda", "lambda"),) for c in _GREEK},
}
_WORD = re.compile(r"\d+(?:[.,]\d+)*|[A-Z]?[a-z]+(?=[A-Z])|[^\W\d_]+(?:[\u0300-\u036f]+[^\W\d_]*)*")
_NUMBERED = re.compile(r"([^\W\d_]{2,3}|[A-Z]{4,})[ -]?\d+")
_ELISION = re.compile("['’][aehiouyœ]")
_REPEAT = re.compile(r"([A-Z])([2-4])")

_SMALL_INITIAL = 0.2
_SMALL_FIRST_WORD = 0.8
_INNER_CAPITAL = 0.2
_LOWER_CASE_NEXT = 0.05
_LOWER_CASE_INNER = 0.3
# The longer a run of a word's letters, the less likely it is chance.
_NEXT_LETTER, _LATER_NEXT_LETTER = 0.6, 0.45
_INNER_CONSONANT = 0.8
_INNER_VOWEL = 1.0
# A word this long is several written as one, and any of its letters may be the initial of a part.
_IN_COMPOUND, _COMPOUND_LETTERS = 0.5, 14
_MISSED_INITIAL = 1.0
_SKIP_SMALL = 0.1
_SKIP_HUMP = 0.2
_SKIP_PIECE = 0.6
_SKIP_WORD = 1.4
_SKIP_OBJECT = 2.1
_SKIP_LAST = 0.2
_SPARE_NUMBER = 0.8
_CROSS_COMMA = 0.1
_MAX_COST = 4.6
_MAX_PHRASE = 200

# The word that the last letter fell in, and how many of its characters are used up.
_State = tuple[int, int]


class Match(NamedTuple):
    """The phrase up to `end` matches at `cost`; taking in the rest of it too would cost `rest_cost` more."""

    cost: float
    end: int
    rest_cost: float


@dataclass(slots=True)
class _Word:
    """A word or a piece of one. `attached`: no space parts it from the one before (sign-on, SharePoint)."""

    written: str
    folded: str
    end: int
    attached: bool
    is_elided: bool
    entry_cost: float
    skip_cost: float


def abbreviates(acronym: str, phrase: str) -> bool:
    """Whether the acronym can stand for the whole phrase, by initials or by inner letters."""
    if max(len(acronym), len(phrase)) > _MAX_PHRASE:
        return False
    phrase = unicodedata.normalize("NFC", phrase)
    readings = {phrase, re.sub(r"(?i)^(?:the|an?) ", "", phrase)}
    limit = budget(acronym)
    return any(m.cost + m.rest_cost <= limit for reading in readings for m in matches(acronym, reading))


@lru_cache(maxsize=1 << 12)
def budget(acronym: str) -> float:
    """The cost up to which a match is believed. The more letters match, the less likely it is chance."""
    if acronym in _PLACEHOLDERS:
        return _SMALL_INITIAL
    return min(0.15 + sum(0.4 if lower_case else 0.9 for _, lower_case in _letters(acronym)), _MAX_COST)


@lru_cache(maxsize=1 << 12)
def first_letters(acronym: str) -> str:
    """The folded characters with which a phrase for this acronym can begin."""
    first = "".join(letter for letter, _ in _letters(acronym)[:1])
    return first + "".join(word[0] for word in _SPOKEN.get(first, ()))


def matches(acronym: str, phrase: str) -> list[Match]:
    """The cheapest match from the phrase's first word to each word where one can end, shortest first."""
    folded = fold(phrase)
    words = _split(phrase, folded) if _has_letters(acronym, folded) else []
    if not words:
        return []
    costs = _align(acronym, words) or _align_number(acronym, words)
    return [_finish(words, last, costs[last]) for last in sorted(costs)]


def _align_number(acronym: str, words: list[_Word]) -> dict[int, float]:
    """Reads a number that the phrase lacks as letters left out (K8s), a repeat (W3C) or a size (SHA-256)."""
    first = words[0].folded
    if f"{first[0]}{len(first) - 2}{first[-1]}" == fold(acronym):
        return {0: 0.0}
    spelled = _REPEAT.sub(lambda repeat: repeat[1] * int(repeat[2]), acronym)
    if spelled != acronym and (costs := _align(spelled, words)):
        return {last: cost for last, cost in costs.items() if cost < _NEXT_LETTER}
    numbered = _NUMBERED.fullmatch(acronym)
    # Ticket numbers stand beside any words, as in "a quick answer (QA-17)", but seldom beside names.
    if numbered is None or ("-" in acronym and (len(numbered[1]) < 3 or words[-1].written.islower())):
        return {}
    costs = _align(numbered[1], words)
    return {last: cost + _SPARE_NUMBER for last, cost in costs.items() if cost < _NEXT_LETTER}


@lru_cache(maxsize=1 << 12)
def _letters(acronym: str) -> tuple[tuple[str, bool], ...]:
    """Each letter or digit, folded, and whether it is a small letter among capitals."""
    is_mixed = not acronym.islower()
    return tuple((fold(c), is_mixed and c.islower()) for c in acronym if c.isalnum())


def _has_letters(acronym: str, folded: str) -> bool:
    """A quick test that most wrong phrases fail: the letters come in this order."""
    position = 0
    for letter, _ in _letters(acronym):
        if letter not in _SPOKEN and not (position := folded.find(letter, position) + 1):
            return False
    return bool(_letters(acronym))


def _split(phrase: str, folded_phrase: str) -> list[_Word]:
    words: list[_Word] = []
    previous_end, after_small = 0, False
    for match in _WORD.finditer(phrase):
        start, end = match.span()
        folded, gap = folded_phrase[start:end], phrase[previous_end:start]
        attached = start > 0 and " " not in gap and "\n" not in gap
        if attached and words and words[-1].is_elided:
            attached = False
        is_elided = folded in _ELIDED and bool(_ELISION.match(folded_phrase, end))
        if folded in SMALL_WORDS or is_elided:
            skip_cost = _SKIP_SMALL
        elif attached and not gap:
            skip_cost = _SKIP_HUMP
        elif attached or len(folded) == 1 or folded[0].isdigit() or phrase[end : end + 1] == "-":
            skip_cost = _SKIP_PIECE
        elif match[0] in CLAUSE_WORDS:
            skip_cost = _MAX_COST
        else:
            skip_cost = _SKIP_OBJECT if after_small else _SKIP_WORD
        entry_cost = _CROSS_COMMA if "," in gap else 0
        words.append(_Word(match[0], folded, end, attached, is_elided, entry_cost, skip_cost))
        previous_end, after_small = end, skip_cost == _SKIP_SMALL and not attached and folded != "and"
    return words


def _align(acronym: str, words: list[_Word]) -> dict[int, float]:
    """For each word on which a match can end, the least cost of getting there."""
    (letter, _), *rest = _letters(acronym)
    first = words[0]
    used = _opening(letter, first.folded)
    stands_alone = len(words) == 1 or not words[1].attached
    if not used or first.is_elided or (stands_alone and first.written in _NEVER_FIRST):
        return {}
    states = {(0, used): _SMALL_FIRST_WORD if stands_alone and first.written in SMALL_WORDS else 0.0}
    for letter, lower_case in rest:
        states = _advance(states, letter, lower_case, words)
    costs: dict[int, float] = {}
    for (index, _), cost in states.items():
        costs[index] = min(cost, costs.get(index, cost))
    return costs


def _advance(
    states: dict[_State, float], letter: str, lower_case: bool, words: list[_Word]
) -> dict[_State, float]:
    """Every way to place one more letter: further on in the same word, or in a later one."""
    following: dict[_State, float] = {}
    for (current, used), cost in states.items():
        for index in range(current, len(words)):
            word = words[index]
            if index == current:
                taken = word.folded.find(letter, used) + 1
                total = cost + _inner_cost(word, taken - 1, lower_case, taken == used + 1) if taken else cost
            else:
                cost += word.entry_cost
                if taken := _opening(letter, word.folded):
                    total = cost + (_SMALL_INITIAL if word.skip_cost == _SKIP_SMALL and not lower_case else 0)
                elif taken := word.folded.find(letter) + 1:
                    total = (
                        cost
                        + _entering_cost(word, taken - 1)
                        + _inner_cost(word, taken - 1, lower_case, False)
                    )
                cost += word.skip_cost
            if taken and total < following.get((index, taken), _MAX_COST):
                following[index, taken] = total
            if cost > _MAX_COST:
                break
    return following


def _opening(letter: str, word: str) -> int:
    """How many of the word's first characters the letter stands for: X takes two of "extensible"."""
    if word[0] == letter:
        return 1
    for spoken in _SPOKEN.get(letter, ()):
        if word == spoken or (letter == "x" and word.startswith(spoken)):
            return len(spoken)
    return 0


def _entering_cost(word: _Word, position: int) -> float:
    """The cost of taking a letter from a word whose initial is not used. A capital or an X stands out."""
    letter = word.written[position]
    is_natural = letter.isupper() or letter == "x" or (word.attached and word.skip_cost == _SKIP_PIECE)
    return max(word.skip_cost, _SKIP_PIECE) + (0 if is_natural else _MISSED_INITIAL)


def _inner_cost(word: _Word, position: int, lower_case: bool, is_next: bool) -> float:
    if lower_case:
        return _LOWER_CASE_NEXT if is_next else _LOWER_CASE_INNER
    if not word.written[position].islower():
        return _INNER_CAPITAL
    if is_next:
        return _NEXT_LETTER if position == 1 else _LATER_NEXT_LETTER
    if len(word.folded) >= _COMPOUND_LETTERS:
        return _IN_COMPOUND
    return _INNER_VOWEL if word.folded[position] in "aeiou" else _INNER_CONSONANT


def _finish(words: list[_Word], last: int, cost: float) -> Match:
    """Takes in the rest of a hyphenated word, since a phrase cannot end inside one, but not a possessive."""
    while last + 1 < len(words) and words[last + 1].attached and words[last + 1].folded != "s":
        last += 1
        cost += words[last].skip_cost
    rest = sum(
        w.skip_cost if w.attached else max(w.skip_cost, _SKIP_WORD) + _SKIP_LAST for w in words[last + 1 :]
    )
    return Match(cost, words[last].end, rest)
