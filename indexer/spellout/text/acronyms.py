"""Finds the tokens of a text that are written like acronyms."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from spellout.text.letters import shape
from spellout.text.look_alikes import LOOK_ALIKES, is_look_alike
from spellout.text.shouting import MAX_TOKEN, end_of_shouting, is_shouted_word, same_run, survives_shouting


class AcronymSpan(NamedTuple):
    """`start` and `end` cover the form as written ("SLAs", "U.S."); `acronym` is its dictionary form."""

    start: int
    end: int
    acronym: str


class Tokens(NamedTuple):
    """`shouted` are those in a run of capitals that could be words; they are not among `spans`."""

    spans: list[AcronymSpan]
    shouted: list[AcronymSpan]
    has_compounds: bool


MAX_LETTERS = 8

# Matched against the text's shape, where it starts with a literal: the engine then skips from capital to
# capital several times faster than with a character class. Small letters or digits before the first capital
# (iSCSI, 2FA) are seen by looking behind. The empty groups say which way matched.
_TOKEN = re.compile(
    rb"""A (?!aaaa(?!AAA)|(?<!0A)a{0,3}+[ \n,])
    (?: (?<=[ \n(]A) A{1,7}+ a?+ (?=[ \n),|]|[.:][ \n])              # the usual case, with nothing to check
      | (?: (?<=[a0]A)(?<!\w..)() | (?<=[a0]{2}A)(?<!\w...)() | (?<!\wA)() )
        (?: a?(?:\.A\b){1,7} (?:\.(?:a\b)?)?                         # U.S., Ph.D.
          | (?:/A{1,6}a?\b) (?:/Aa?\b){0,2}                          # I/O, A/OPC, but not TCP/IP
          | (?: a{0,2}+ (?:[A0]++a{0,2}+)*+ | Aa{3} | a{3,4}A{3,5}a? ) \b    # SLAs, B2B, IPsec, PeerDAS
            (?:&A{1,3}a?\b){0,2}                                     # R&D
            (?:-[A0]++a?\b)*+                                        # ML-KEM, AI-12
            (?:(?<=AA)\(A[A&]{0,4}\))?                               # DASN(P)
        )
    )""",
    re.VERBOSE,
)
_JOINTS = re.compile(r"[()-]")
_DOTTED = re.compile(r"(?:[^\W\d_]h?\. ?)+(?:[^\W\d_]|s)?")
_QUANTITY = re.compile(r"\d+(?:[KMGTP]i?B|[kKMG]Hz|[AP]M)s?")
_NUMBERED = re.compile(r"[^\W\d_]\d{1,3}[a-z]?|[2-6][DG]")  # S3, K8s, 5G
_HEXADECIMAL = re.compile(r"(?=.*\d)[0-9A-Fa-f]{6,}|(?=.*\d\D+\d|.*\d\d\D|.0)[0-9A-F]{4,}|F{4,}|\d[0-9A-F]")
_MANY_DIGITS = re.compile(r"\d{6}|^\d\d|^\D{1,2}\d{5}|\d{3}\D")
_LOWER_RUN = re.compile(r"[a-z]{3}")
_WITH_SYLLABLE = re.compile(r"[A-Z]{2}[a-z]{3}|[A-Z][a-z]{3,4}[A-Z]{3,5}")  # IPsec, OAuth, PeerDAS

_CODE_BEFORE = re.compile(r"(?<=[\\@$%])|(?<=\w\.)(?![A-Z]\.)|(?<=::)|(?<=[0-9A-Fa-f]{4}-)[0-9A-F]{4}\b")
_CODE_AFTER = re.compile(r"[\\@]|::|\.(?:[a-z][a-z0-9]|[A-Z]{2,4}\b)|(?<=[0-9A-F]{4})-[0-9A-Fa-f]{4}\b")
_ADDRESS = re.compile(r"""://|www\.|\w\.[a-z]{2,4}/|\\\w|^[("'`<]?[.~]{0,2}/\w+/""")
_ADDRESS_WINDOW = 200
# Twice as fast as a named tuple's own constructor, which is written in Python.
_new_tuple = tuple.__new__


def dictionary_form(written: str) -> str:
    """The form to look an acronym up by: "SLA" for "SLAs" or "SLA's", "US" for "U.S."."""
    form = unicodedata.normalize("NFC", written)
    if form.endswith(("'s", "’s")):
        form = form[:-2]
    if "." in form and _DOTTED.fullmatch(form):
        form = form.replace(".", "").replace(" ", "")
    if form.endswith("Ses") and form[:-2].isupper() and len(form) > 3:
        return form[:-2]
    stem = form[:-1]
    if form.endswith("s") and not stem[-1:].islower() and sum(map(str.isupper, stem)) >= 2:
        return stem
    return form


def find_acronyms(text: str) -> list[AcronymSpan]:
    """Every token written like an acronym, in order and whole. Takes time linear in the text."""
    return find_tokens(text).spans


def find_tokens(text: str) -> Tokens:
    spans: list[AcronymSpan] = []
    shouted: list[AcronymSpan] = []
    shouting_until, has_compounds = 0, False
    for match in _TOKEN.finditer(shape(text)):
        start, end = match.span()
        if way := match.lastindex:
            if way < 3 and not _QUANTITY.fullmatch(text, start - way, end):
                start -= way
            if end - start > MAX_TOKEN:
                continue
        acronym, is_word = _read_token(text[start:end])
        if is_word and start >= shouting_until and (shouting_until := end_of_shouting(text, end)):
            shouted += _start_of_run(text, spans, start)
        if not acronym or (way and is_in_code(text, start, end)):
            continue
        if acronym in LOOK_ALIKES and is_look_alike(text, start, end, acronym):
            continue
        if way and not acronym.isalnum():
            has_compounds = True
        is_doubtful = start < shouting_until and not survives_shouting(acronym)
        (shouted if is_doubtful else spans).append(_new_tuple(AcronymSpan, (start, end, acronym)))
    return Tokens(spans, shouted, has_compounds)


@lru_cache(maxsize=1 << 14)
def is_one_token(written: str) -> bool:
    return [span[:2] for span in find_acronyms(written)] == [(0, len(written))]


@lru_cache(maxsize=1 << 16)
def _read_token(token: str) -> tuple[str, bool]:
    """Its dictionary form ("" if it is no acronym), and whether it could be a shouted word."""
    form = dictionary_form(token)
    return (form if any(map(_has_acronym_shape, _JOINTS.split(form))) else ""), is_shouted_word(token)


def _has_acronym_shape(form: str) -> bool:
    if _NUMBERED.fullmatch(form):
        return form[1] != "0" and not form[0].islower()
    capitals, lower = sum(map(str.isupper, form)), sum(map(str.islower, form))
    if capitals < 2 or capitals + lower > MAX_LETTERS or "_" in form:
        return False
    if ("." in form or "/" in form) and lower:
        return False
    if _HEXADECIMAL.fullmatch(form) or _MANY_DIGITS.search(form):
        return False
    if _WITH_SYLLABLE.fullmatch(form):
        return True
    return lower <= capitals and not _LOWER_RUN.search(form)


def is_in_code(text: str, start: int, end: int) -> bool:
    """Whether the token is a piece of an address, a path, a file name, a variable or a GUID."""
    if _CODE_AFTER.match(text, end):
        return True
    if start == 0 or text[start - 1].isspace():
        return False
    if _CODE_BEFORE.match(text, start):
        return True
    return bool(_ADDRESS.search(text[max(0, start - _ADDRESS_WINDOW) : start].rsplit(None, 1)[-1]))


def _start_of_run(text: str, spans: list[AcronymSpan], start: int) -> Iterator[AcronymSpan]:
    """Takes out the last spans where they turn out to have opened a run of shouting, as IT in "IT IS NOT"."""
    while spans and same_run(text, spans[-1].end, start) and not survives_shouting(spans[-1].acronym):
        start = spans[-1].start
        yield spans.pop()
