"""The ways in which authors define an acronym. A new way is one more row of a table here.

A cue proposes a pair, and the letters decide (phrases.py). The weaker the cue, the closer they must match.
A cue's words must be in cues.toml, since patterns are tried only beside those, punctuation or quotes
(cued.py).
The usual way, "service pack (SP)", is in brackets.py, since brackets vouch for short forms that would not be
noticed elsewhere.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from spellout.text.alignment import budget
from spellout.text.cues import any_of, words
from spellout.text.phrases import INITIALS_ONLY, MARKS, MARKUP, NEAR_INITIALS, QUOTES, Phrase
from spellout.text.shouting import is_shouted_word

LOOK_BACK = 96


class Pair(NamedTuple):
    """A short form at `start`, and a phrase that its letters match."""

    text: str
    start: int
    acronym: str
    long: Phrase

    @property
    def words(self) -> list[str]:
        return self.text[self.long.start : self.long.end].split()

    @property
    def is_title(self) -> bool:
        words = self.words
        return len(words) > 1 and words[0][0].isupper() and words[-1][0].isupper()

    @property
    def is_exact(self) -> bool:
        """Whether the initials match, and too many or too plainly to be chance."""
        return self.long.cost <= INITIALS_ONLY and (len(self.acronym) > 2 or self.is_title)


class Pattern(NamedTuple):
    """`cue` stands between the two forms and `closing` after the second. Both are regular expressions."""

    example: str
    cue: str
    accepts: Callable[[Pair], bool]
    closing: str = ""
    # The cue means nothing else, so a loose match is sound too.
    is_firm: bool = False
    # A match that is not exact counts only beside another of this pattern.
    needs_series: bool = False
    # Short form first: the long form fills its clause, and no sentence goes on from it.
    fills_clause: bool = False
    # Long form first: the marks or words in which the cue can end. It is tried only after one of them.
    endings: tuple[str, ...] = ()


_CELL_START = re.compile(rf"(?:\A|[\n|\t]) *(?:[-*+•#>]+ +|; *|\d+[.)] +)?[{MARKUP}]*\Z")
_BRACKET_START = re.compile(rf"[(\[] ?{any_of('articles')}?{MARKS}\Z")
_CELL_END = rf"(?={MARKS} {{0,40}}+(?:[\r\n|\t]|\Z))"
_TERM_END = re.compile(rf"{MARKS} {{0,40}}+(?:[^\w ]|\Z)")
_ASIDE = r"[^()\[\]\n]{0,100}+"
_CLOSING_BRACKET = rf"{MARKS}(?:(?:[,;:.]\s| [-–—] ){_ASIDE})? {{0,2}}[)\]]"
_BRACKET = r"(?: {0,2}\(| \[)"
_ADVERBS = f"{any_of('adverbs')}{{0,5}}"
_NAMING = _ADVERBS + any_of("naming")
_AUXILIARIES = f"{any_of('auxiliaries')}{{0,6}}"
_STANDS_FOR = f"(?:which )?{_AUXILIARIES}{any_of('stands_for')}"
_MAIL_HEADERS, _HEADER_REACH = ("CC", "BCC", "RE", "FW", "FWD"), 300
_OTHER_HEADER = re.compile(r"^(?:From|To|Subject|Sent|Date):", re.MULTILINE | re.IGNORECASE)


def _any(pair: Pair) -> bool:
    return True


def _near_initials(pair: Pair) -> bool:
    return pair.long.cost <= NEAR_INITIALS


def _initials(pair: Pair) -> bool:
    return pair.long.cost <= INITIALS_ONLY


def _long_initials(pair: Pair) -> bool:
    return _initials(pair) and len(pair.acronym) > 2


def _opens_cell(text: str, start: int) -> bool:
    """Whether nothing but a bullet stands between the start of a line or table cell and here."""
    return bool(_CELL_START.search(text, max(0, start - LOOK_BACK), start))


def _is_term(pair: Pair) -> bool:
    """Words like "is" and punctuation follow any capitals: "TIP: To improve", "OS=Osprey"."""
    words = pair.words
    if len(words) == 1:
        is_setting = pair.text[pair.long.start - 2 : pair.long.start] == f"{pair.acronym[-1]}="
        if is_setting or words[0].startswith(pair.acronym.lower()):
            return False
    return pair.is_title or not is_shouted_word(pair.acronym)


def _is_mail_header(pair: Pair) -> bool:
    """What follows "CC:" is people, and what follows "RE:" a subject."""
    if pair.acronym not in _MAIL_HEADERS or not pair.text.startswith(":", pair.start + len(pair.acronym)):
        return False
    around = max(0, pair.start - _HEADER_REACH), pair.long.end + _HEADER_REACH
    return "CC" not in pair.acronym or bool(_OTHER_HEADER.search(pair.text, *around))


def _is_entry(pair: Pair) -> bool:
    if _is_mail_header(pair):
        return False
    if pair.is_exact:
        return _is_term(pair)
    if not _is_term(pair) or not _TERM_END.match(pair.text, pair.long.end):
        return False
    max_cost = max(NEAR_INITIALS, 0.7 * budget(pair.acronym)) if pair.is_title else NEAR_INITIALS
    return pair.long.cost <= (max_cost if _opens_cell(pair.text, pair.start) else INITIALS_ONLY)


def _is_own_line(pair: Pair) -> bool:
    return _near_initials(pair) and _is_term(pair) and _opens_cell(pair.text, pair.start)


def _is_hinted(pair: Pair) -> bool:
    return _initials(pair) and _is_term(pair) and not pair.words[0].isupper()


def _is_predicate(pair: Pair) -> bool:
    """With no article or capitals, what follows "is" is seldom a name: "The SLA is still looking awful"."""
    return pair.text.endswith(" is ", 0, pair.long.start) and not pair.is_title


def _is_quoted_or_hinted(pair: Pair) -> bool:
    is_quoted = pair.start > 0 and pair.text[pair.start - 1] in MARKUP
    return _near_initials(pair) if is_quoted else _is_hinted(pair)


def _is_other_name(pair: Pair) -> bool:
    """Unlike "table T1 or T2", and "the plant manager or the PM"."""
    is_rival = len(pair.acronym) == 2 and not pair.text.endswith(("or ", *MARKUP), 0, pair.start)
    return _initials(pair) and pair.acronym.isalpha() and not is_rival


def _fills_brackets(pair: Pair) -> bool:
    is_whole = _BRACKET_START.search(pair.text, max(0, pair.long.start - 8), pair.long.start)
    # A list of names, as in "(Copper Fittings, CPT)", matches loosely all the time.
    is_one_name = _near_initials(pair) or (
        len(pair.words) == 1 and len(pair.words[0]) > 4 * len(pair.acronym)
    )
    return bool(is_whole and is_one_name) or _long_initials(pair)


def _is_listed(pair: Pair) -> bool:
    return _near_initials(pair) and _is_term(pair) and not any(map(str.isupper, pair.words))


# Tried where a short form ends. The first cue that matches there decides.
SHORT_FIRST = (
    Pattern(
        "SP (or service pack)",
        _BRACKET + any_of("or"),
        _near_initials,
        _CLOSING_BRACKET,
        fills_clause=True,
    ),
    Pattern(
        "SP (service pack)",
        rf"{_BRACKET}(?:{_STANDS_FOR}|{_NAMING}|{any_of('means')})?",
        _any,
        _CLOSING_BRACKET,
        is_firm=True,
        fills_clause=True,
    ),
    Pattern("*[SP]: service pack", r"\]: ", _any, _CELL_END, is_firm=True, fills_clause=True),
    Pattern(
        "SP: service pack",
        r":\**[ \t]| {0,40}+(?:\|\|?|[=–—\t]|-{1,2} |:{1,4} )[ \t]{0,40}+| {2,40}+(?=\w)|:(?=[A-Z][a-z])",
        _is_entry,
    ),
    Pattern(
        "SP\nservice pack",
        r":{0,2} {0,2}\r?\n(?:\r?\n)?:?(?: +|\t)?",
        _is_own_line,
        _CELL_END,
        fills_clause=True,
    ),
    Pattern("SP stands for service pack", rf",?\s?{_STANDS_FOR}", _any, is_firm=True),
    Pattern(
        '"SP" shall mean service pack',
        rf",? (?:{_AUXILIARIES}{any_of('means')}|{_NAMING})",
        _is_quoted_or_hinted,
    ),
    Pattern(
        '"SP", wherever it is used, means service pack',
        rf"(?<=[{QUOTES}])[^.;:\n]{{1,100}}?\s(?!pour){any_of('means')}",
        _near_initials,
    ),
    Pattern(
        "RTO, or recovery time objective",
        rf",? (?:is |{any_of('or')})|, (?=the )|-(?=[A-Z][a-z])",
        lambda pair: pair.is_exact and _is_hinted(pair) and not _is_predicate(pair),
    ),
    Pattern(
        "SP, service pack; PO, purchase order",
        ", (?![A-Z]{2})",
        _is_listed,
        r"(?=[;.,)]|\s*\Z|\r?\n| and [A-Z]{2})",
        needs_series=True,
    ),
)

# Tried where a short form opens a line and none of the above applies: a table that has lost its columns.
LINE_FIRST = Pattern(
    "SP service pack\nPO purchase order", " ", _is_listed, _CELL_END, needs_series=True, fills_clause=True
)

# Tried where a short form starts, in this order.
LONG_FIRST = (
    Pattern(
        "service pack, known as SP",
        rf"(?:[,、]|\s[-–—])?\s?(?<!\w){_NAMING}",
        lambda pair: _initials(pair) or len(pair.acronym) > 2,
        endings=tuple({cue.split("* ")[-1] + mark for cue in words("naming") for mark in ("", ",", ":")}),
    ),
    Pattern(
        "service pack, or SP",
        rf",?\s{any_of('or')}",
        _is_other_name,
        endings=tuple(words("or")),
    ),
    Pattern(
        "(service pack, SP)",
        "[,;:=/–—]| --?",
        _fills_brackets,
        rf"(?={MARKS} ?[)\]])",
        is_firm=True,
        endings=tuple(",;:=/-–—"),
    ),
    Pattern(
        "recovery time objective, RTO,",
        r",|-?[-–—]",
        lambda pair: _long_initials(pair) or (pair.is_exact and pair.text[pair.long.end] != ","),
        rf"(?={MARKS}(?:[,.;](?!\w)| ?[–—]| ?--| - ))",
        endings=tuple(",-–—"),
    ),
    Pattern(
        "recovery time objective (RTO in charts)",
        r" \(",
        _long_initials,
        rf"[ -]{_ASIDE}\)",
        endings=tuple("("),
    ),
    Pattern(
        "service pack | SP",
        r"[|\t–—=:]| -",
        lambda pair: _initials(pair) and _opens_cell(pair.text, pair.long.start),
        _CELL_END,
        endings=tuple("|\t-–—=:"),
    ),
)
