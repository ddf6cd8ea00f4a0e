"""Picks the long form out of the text that stands before or after a short form. Every window is bounded."""

import re
from functools import lru_cache
from typing import NamedTuple

from spellout.text.alignment import CLAUSE_WORDS, SMALL_WORDS, Match, first_letters, matches
from spellout.text.cues import any_of
from spellout.text.shouting import is_shouted_word
from spellout.text.words import ALPHABETIC, fold

QUOTES = '"“”„«»「」『』'
MARKUP = f"{QUOTES}'‘’‚‹›*_`"
# Those around a form, as a regular expression. French puts a space inside its quotes.
MARKS = f"(?:« | »|[{MARKUP}]){{0,3}}+"
# The highest costs (see alignment.py) of a match by initials alone, and of one with an inner letter or two.
INITIALS_ONLY = 0.45
NEAR_INITIALS = 1.3


class Phrase(NamedTuple):
    start: int
    end: int
    cost: float


_WINDOW = 160
_PADDING = f" \u00a0\r\n®™{MARKUP}"
_STOPS = (
    r"""[!?;:](?!\w)|[|\t=<>{}•—\\"“”*`。、「」«»]|\s[-–]+\s|\n\s*\n"""
    r"|\.(?!\w)(?<!\b[A-Z]\.)(?<!\b(?:vs|St|Co)\.)(?<!\b(?:Inc|Ltd)\.)(?<!\bCorp\.)"
)
# A line break is mere wrapping before a small letter, or (see `_is_wrapped`) at the end of a long line.
_BOUNDARY_BEFORE = re.compile(rf"{_STOPS}|\s[(\[](?![^()]*\)\Z)|\n(?! *+[^\W\d])")
_BOUNDARY_AFTER = re.compile(rf"{_STOPS}|[()\[\]]|\r?\n(?! *+[a-z])|(?<=[a-z]) ?[^\W{ALPHABETIC}]|\Z")
_OPENING = re.compile(rf"[ {MARKUP}]{{0,4}}({any_of('articles')}[ {MARKUP}]{{0,3}})?")
_PREFIX = re.compile(r"(?<![\w-])(?!\d\d+-\Z)(?:(?:\d[\d,'′]{0,8}|[^\W\d]|[^\W\d]++(?=-\d))-){1,3}\Z")
_CODE = re.compile(r"[_@#$%^]|://|\.[a-z]{2}|[a-z][,:][a-zA-Z]|/\S+/\S+-|/\Z|\b([dmy])\1/")
_REMARK = re.compile(r"['’]s?|,|v?\d+(?:\.\d+)+|20\d\d")
# A footnote's number that was raised on the page, as a PDF gives it.
_FLATTENED_NOTE = re.compile(r" [^\W\d][a-z]{2,}+(\d\d?)\Z")
_BETWEEN_WORDS = re.compile(r"[\s/,-]+")
_NO_NOUNS = SMALL_WORDS | CLAUSE_WORDS | {""}
_WRAPPED_LINE = 50
_LONGEST_CLIPPING = 7
_PREFIX_COST = 0.1
_INSIDE_WORD_COST = 0.6


def phrase_before(text: str, end: int, acronym: str, max_cost: float) -> Phrase | None:
    """The best phrase for the acronym that ends at `end`, quotes aside; of equals, the shortest."""
    low = max(0, end - min(_WINDOW, 20 + 20 * len(acronym)))
    window = text[low:end].rstrip(_PADDING)
    if text.count("\n", low + len(window), end) > 1:
        return None
    cell = max(window.rfind("|"), window.rfind("\t"), window.rfind("\n\n")) + 1
    low, window = low + cell, window[cell:]
    if plain := _plain_initials(window, acronym):
        end = low + len(window)
        return Phrase(end - len(plain), end, 0)
    best = None
    for word in reversed([*_word_starts(acronym).finditer(fold(window))]):
        start = low + word.start()
        phrase = window[word.start() :]
        if (start == low and text[start - 1 : start].isalpha()) or not _is_wrapped(text, start, phrase):
            break
        if _BOUNDARY_BEFORE.search(phrase):
            break
        match = _best_ending(acronym, phrase)
        if match is None:
            continue
        found = Phrase(start, start + match.end, match.cost)
        if text[start - 1 : start] == "-":
            found = _with_prefix(text, found)
        if found.cost <= max_cost and (best is None or found.cost < best.cost):
            best = found
            if best.cost <= INITIALS_ONLY:
                break
    if best or max_cost <= NEAR_INITIALS:
        return best
    return _reordered(window, low, acronym)


def phrase_after(text: str, start: int, acronym: str, *, whole: bool) -> Phrase | None:
    """The best phrase for the acronym that begins at `start`, quotes and an article aside.

    With `whole` it must reach a comma or other punctuation; otherwise a sentence may go on from it.
    """
    opening = _OPENING.match(text, start)
    assert opening
    # What looks like an article may open a name: "Los Angeles".
    starts = (opening.end(), opening.start(1)) if opening[1] and opening[1].istitle() else (opening.end(),)
    initials = first_letters(acronym)
    start = next((start for start in starts if fold(text[start : start + 1]) in initials), -1)
    if start < 0:
        return None
    window = text[start : start + _WINDOW]
    boundary = _BOUNDARY_AFTER.search(window)
    match = _best_opening(acronym, window[: boundary.start()] if boundary else window, whole)
    return Phrase(start, start + match.end, match.cost) if match else None


def _plain_initials(window: str, acronym: str) -> str:
    """The last words, if each gives one letter. Most definitions are like this, and need no alignment."""
    words = window.rsplit(" ", len(acronym))[1:]
    if "".join([word[:1] for word in words]).upper() != acronym or not "".join(words).isalpha():
        return ""
    phrase = " ".join(words)
    return phrase if _NO_NOUNS.isdisjoint(words) and _is_name(acronym, phrase) else ""


@lru_cache(maxsize=1 << 12)
def _word_starts(acronym: str) -> re.Pattern[str]:
    return re.compile(rf"[{first_letters(acronym) or ' '}](?<![{ALPHABETIC}].)")


def _is_wrapped(text: str, start: int, phrase: str) -> bool:
    """Whether the phrase is on one line, or on two because the first was full."""
    first_line, line_break, second_line = phrase.partition("\n")
    if not line_break or second_line.lstrip(" ")[:1].islower():
        return "\n" not in second_line
    end = start + len(first_line)
    return "\n" not in second_line and end >= _WRAPPED_LINE and "\n" not in text[end - _WRAPPED_LINE : end]


def _with_prefix(text: str, phrase: Phrase) -> Phrase:
    """A phrase after a hyphen takes in a prefix like "e-", "2,4-" or "omega-3-", or else is less likely."""
    if prefix := _PREFIX.search(text, max(0, phrase.start - 24), phrase.start):
        return Phrase(prefix.start(), phrase.end, phrase.cost + _PREFIX_COST)
    return phrase._replace(cost=phrase.cost + _INSIDE_WORD_COST)


def _reordered(window: str, low: int, acronym: str) -> Phrase | None:
    """Capitalised words with the right initials in another order: Coordinated Universal Time (UTC)."""
    words = window.rsplit(" ", len(acronym))[-len(acronym) :]
    if len(words) < 3 or sorted(word[:1] for word in words) != sorted(acronym):
        return None
    if not all(word.isalpha() and word.istitle() and word.lower() not in SMALL_WORDS for word in words):
        return None
    end = low + len(window)
    return Phrase(end - len(" ".join(words)), end, NEAR_INITIALS)


@lru_cache(maxsize=1 << 14)
def _best_ending(acronym: str, phrase: str) -> Match | None:
    """The best match that accounts for the whole phrase, though it may leave a last common noun out."""
    found = matches(acronym, phrase)
    if not found or ("(" not in acronym and " (" in phrase):
        return None
    cost, end, rest_cost = min(found, key=lambda match: match.cost + match.rest_cost)
    if rest_cost and _ends_loosely(phrase):
        return None
    if not _is_remark(acronym, phrase[:end], phrase[end:].strip(), cost):
        end = len(phrase)
    if acronym.isalpha() and (note := _FLATTENED_NOTE.search(phrase, 0, end)):
        end = note.start(1)
    return Match(cost + rest_cost, end, 0) if _is_name(acronym, phrase[:end]) else None


def _is_remark(acronym: str, name: str, rest: str, cost: float) -> bool:
    """Whether what follows a name is no part of it: a possessive, a version, or a noun after a full name."""
    words = name.split()
    is_title = len(words) > 1 and words[0][0].isupper() and words[-1][0].isupper()
    if is_title and rest[:1].isalpha() and (rest.islower() or cost == 0):
        return True
    is_complete = cost <= INITIALS_ONLY and acronym.isalpha() and len(words) > 1 and "," not in name
    # The last letter may as well be the rest's: "Société nationale des chemins de fer français (SNCF)".
    is_spare = rest.islower() and rest[0] != acronym[-1].lower()
    return bool(_REMARK.fullmatch(rest)) or (is_complete and is_spare)


@lru_cache(maxsize=1 << 13)
def _best_opening(acronym: str, clause: str, whole: bool) -> Match | None:
    for match in sorted(matches(acronym, clause)):
        phrase = clause[: match.end]
        if _can_stop(phrase, clause[match.end :].rstrip(_PADDING), whole) and _is_name(acronym, phrase):
            return match
    return None


def _ends_loosely(phrase: str) -> bool:
    last = phrase.rsplit(None, 1)[-1]
    return len(last) > 1 and (last in SMALL_WORDS or last in CLAUSE_WORDS)


def _can_stop(phrase: str, rest: str, whole: bool) -> bool:
    """Whether a phrase can end before the rest of its clause."""
    if not rest:
        return True
    if rest[0] == ",":
        is_open_list = "," in phrase and " and " not in phrase and " & " not in phrase
        return not is_open_list and not _ends_loosely(phrase)
    if whole or not rest[0].isspace() or _ends_loosely(phrase):
        return False
    following = rest.split(None, 1)[0]
    ends_title = phrase.rsplit(None, 1)[-1][0].isupper() and following.islower()
    return ends_title or following in SMALL_WORDS or following in CLAUSE_WORDS


@lru_cache(maxsize=1 << 13)
def _is_name(acronym: str, phrase: str) -> bool:
    """Whether the phrase says more than the acronym does, in words and not in code."""
    if len(phrase) < len(acronym) + 3 or _CODE.search(phrase):
        return False
    if phrase.count("(") != phrase.count(")") or phrase.count("[") != phrase.count("]"):
        return False
    if acronym in phrase and not acronym[-1].islower():
        return False
    short, words = acronym.lower(), _BETWEEN_WORDS.split(phrase.lower())
    if len(words) == 1 and words[0].startswith(short):  # PHP is not short for PhpStorm
        return not is_shouted_word(acronym) and phrase[len(acronym)].islower()
    if len(short) > _LONGEST_CLIPPING and short in "".join(words):  # the service name (ServiceName)
        return False
    return len(short) == 2 or short not in words
