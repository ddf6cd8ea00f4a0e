"""Finds short forms in brackets, which vouch for forms that would not be noticed alone."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from spellout.text.acronyms import MAX_LETTERS, dictionary_form
from spellout.text.alignment import budget
from spellout.text.cues import any_of
from spellout.text.look_alikes import is_look_alike
from spellout.text.phrases import INITIALS_ONLY, MARKS, NEAR_INITIALS, QUOTES
from spellout.text.shouting import is_shouted_word
from spellout.text.words import ALPHABETIC


class Bracket(NamedTuple):
    """`max_cost` is how loosely a long form may match the short form inside."""

    start: int
    end: int
    short_start: int
    short_end: int
    acronym: str
    max_cost: float


_LETTER = rf"[{ALPHABETIC}]"
_SHORT = (
    r"[A-Z]\.(?: [A-Z]\.){1,7}"  # U. S. A.
    rf"|(?!_){_LETTER}(?:{_LETTER}|[&./+'’-]|\([\w&]{{1,5}}\)){{1,19}}+"
    r"(?: [A-Z0-9][A-Za-z0-9]{0,4}+){0,2}(?: (?!for|or)[a-z]{3,8}+)?"
)
_INSIDE = (
    rf" ?(?:[-–—] )?(?:(?![A-Z0-9]{{2}}){any_of('naming', 'adverbs', 'or', 'articles')}{{1,7}}+)?+"
    # Whatever introduces it, a short form in quotes at the end of the brackets is being given.
    rf"(?P<preamble>(?=[^()\n]{{7,100}}+(?<=[{QUOTES}])\))"
    rf"(?:(?![A-Z]{{2}})[^()\[\]\n]){{3,80}}?\s(?=[{QUOTES}] ?[A-Z]{{2}}\w*+ ?[{QUOTES}]\)))?"
    rf"{MARKS}(?:l['’])?(?P<short>{_SHORT}){MARKS} ?"
    rf"(?:(?:[,;:、]|[-–—](?:(?<!-)|(?![^ )]))|(?=[^\W\d]){any_of('closing', 'or', 'and')})"
    r"[^()\[\]\n]{0,100}+)?(?:[)\]]|(?<=\s)(?=[(\[]))"
)
# One pattern for each bracket, since a pattern that starts with a literal is searched much faster.
_BRACKETS = {opener: re.compile(re.escape(opener) + _INSIDE) for opener in "(["}
# Examples, as in "on various machines (VMs, Macs)", and labels, as in "(PM: Sam)".
_LIST_GOES_ON = re.compile(r", (?:[A-Z][A-Za-z]|etc)|: [^\d]| or | and ")
_NO_SHORT_FORM = re.compile(r"[ivx]{1,4}|e\.g\.|i\.e\.|.*(?:_|\w\w\.[a-z]{2}).*")  # list marks, file names
_VOWEL = re.compile("[aeiouy]")
_PIECE = re.compile(r"[^ /-]+")
_MOST_LETTERS = 14
# Of a short form with no capital but the first, such as Trx or ppm. A longer one must be spoken as a word.
LONGEST_CLIPPING = 4


def find_brackets(text: str) -> Iterator[Bracket]:
    for opener, pattern in _BRACKETS.items():
        for bracket in pattern.finditer(text) if opener in text else ():
            acronym, max_cost = _read_short_form(bracket["short"])
            if not acronym:
                continue
            start, (short_start, short_end) = bracket.start(), bracket.span("short")
            before = text[max(0, start - 2) : start]
            is_attached = before[-1:].isascii() and before[-1:].isalnum()
            if is_attached and (opener == "[" or acronym[1:].islower() or re.fullmatch("[A-Z]{2}", before)):
                continue  # an index, a call, or part of an acronym such as BA(H)
            first = acronym.partition(" ")[0]
            if is_look_alike(text, short_start, short_start + len(first), first):
                continue
            if bracket["preamble"] or _LIST_GOES_ON.match(text, short_end):
                max_cost = min(max_cost, INITIALS_ONLY)
            yield Bracket(start, bracket.end(), short_start, short_end, acronym, max_cost)


@lru_cache(maxsize=1 << 14)
def _read_short_form(written: str) -> tuple[str, float]:
    """Its dictionary form ("" if it is just a word or a number), and the cost allowed to its long form."""
    acronym = dictionary_form(written)
    letters = sum(map(str.isalpha, acronym))
    if (
        not 0 < letters <= _MOST_LETTERS
        or sum(map(str.isalnum, acronym)) < 2
        or _NO_SHORT_FORM.fullmatch(written)
    ):
        return "", 0
    if acronym[1:].islower() and is_shouted_word(acronym.upper()) and letters <= 4:
        return "", 0  # [in], (New)
    pieces = _PIECE.findall(acronym)
    if any(map(_is_abbreviated, pieces)) or (sum(map(str.isupper, acronym)) >= 2 and letters <= 4):
        return acronym, budget(acronym)
    if acronym.istitle() and acronym.isalpha() and LONGEST_CLIPPING < letters <= MAX_LETTERS:
        return acronym, budget(acronym.upper())
    if " " in acronym or letters > LONGEST_CLIPPING:
        return "", 0
    if acronym.islower() and acronym.isalpha():
        return acronym, INITIALS_ONLY if _VOWEL.search(acronym) else NEAR_INITIALS
    return acronym, budget(acronym) + INITIALS_ONLY if letters <= 3 else NEAR_INITIALS


def _is_abbreviated(piece: str) -> bool:
    """Whether it has a capital after its first letter, or a capital and a digit."""
    return any(map(str.isupper, piece[1:])) or (piece[0].isupper() and any(map(str.isdigit, piece)))
