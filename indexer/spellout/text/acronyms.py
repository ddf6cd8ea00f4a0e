"""Finds the tokens of texts that are written like acronyms."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import repeat
from typing import NamedTuple

import numpy as np

from spellout.arrays import Ints, Mask, rows_where
from spellout.text.look_alikes import LOOK_ALIKES, is_look_alike
from spellout.text.shouting import MAX_TOKEN, is_shouted, is_shouted_word
from spellout.text.texts import Spans, Texts, apart, is_among, run_lengths
from spellout.text.words import shape_of


class Tokens(NamedTuple):
    """`shouted` are those in a run of capitals that could be words; they are not among `spans`."""

    spans: Spans
    shouted: Spans


MAX_LETTERS = 8

# Matched against the text's shape, from a token's first capital.
_TOKEN = re.compile(
    rb"""(?: (?<=\b[a0])() | (?<=\b[a0]{2})() | \b ) A               # iSCSI, 2FA
         (?: a?(?:\.A\b){1,7} (?:\.(?:a\b)?)?                        # U.S., Ph.D.
           | (?:/A{1,6}a?\b) (?:/Aa?\b){0,2}                         # I/O, A/UX, but not TCP/IP
           | (?: a{0,2}+ (?:[A0]++a{0,2}+)*+ | Aa{3} | a{3,4}A{3,5}a? ) \b   # SLAs, B2B, IPsec, WebDAV
             (?:&A{1,3}a?\b){0,2}                                    # R&D
             (?:-[A0]++a?\b){0,12}+                                  # TF-IDF, IL-2
             (?:(?<=AA)\(A[A&]{0,4}\))?                              # BA(H)
         )""",
    re.VERBOSE,
)
_GREEK_ENDING = re.compile(r"-[α-ω][A-Z]?\d?\b")  # TNF-α, NF-κB
_JOINTS = re.compile(r"[()-]")
_DOTTED = re.compile(r"(?:[^\W\d_]h?\. ?)+(?:[^\W\d_]|s)?")
_QUANTITY = re.compile(r"\d+(?:[KMGTP]i?B|[kKMG]Hz|[AP]M)s?")
_NUMBERED = re.compile(r"[^\W\d_]\d{1,3}[a-z]?|[2-6][DG]")  # S3, K8s, 5G
_HEXADECIMAL = re.compile(r"(?=.*\d)[0-9A-Fa-f]{6,}|(?=.*\d\D+\d|.*\d\d\D|.0)[0-9A-F]{4,}|F{4,}|\d[0-9A-F]")
_MANY_DIGITS = re.compile(r"\d{6}|^\d\d|^\D{1,2}\d{5}|\d{3}\D")
_LOWER_RUN = re.compile(r"[a-z]{3}")
_WITH_SYLLABLE = re.compile(r"[A-Z]{2}[a-z]{3}|[A-Z][a-z]{3,4}[A-Z]{3,5}")  # IPsec, OAuth, WebDAV

_CODE_BEFORE = re.compile(r"(?<=[\\@$%])|(?<=\w\.)(?![A-Z]\.)|(?<=::)|(?<=[0-9A-Fa-f]{4}-)[0-9A-F]{4}\b")
_CODE_AFTER = re.compile(r"[\\@]|::(?!\s)|\.(?:[a-z][a-z0-9]|[A-Z]{2,4}\b)|(?<=[0-9A-F]{4})-[0-9A-Fa-f]{4}\b")
_ADDRESS = re.compile(r"""://|www\.|\w\.[a-z]{2,4}/|\\\w|^[("'`<]?[.~]{0,2}/\w+/""")
_ADDRESS_WINDOW = 200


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


def find_tokens(texts: Texts) -> Tokens:
    """Every token written like an acronym, in order and whole. Takes time linear in the texts."""
    start, end, is_plain = _extents(texts)
    written = texts.between(start, end)
    tokens = Spans(start, end, np.fromiter(map(_acronym_in, written), object, len(written)))
    if not written:
        return Tokens(tokens, tokens)
    is_kept, text = tokens.acronym != "", texts.joined
    if len(rows := rows_where(is_kept & ~is_plain)):
        is_kept[rows] = [not is_in_code(text, start, end) for start, end, _ in tokens[rows]]
    if len(rows := rows_where(is_kept & tokens.whose(LOOK_ALIKES.__contains__))):
        is_kept[rows] = [not is_look_alike(text, *token) for token in tokens[rows]]
    words = tokens[np.fromiter(map(is_shouted_word, written), np.bool_, len(written))]
    kept = tokens[is_kept]
    shouted = is_shouted(text, kept, words)
    return Tokens(kept[~shouted], kept[shouted])


@lru_cache(maxsize=1 << 14)
def is_one_token(written: str) -> bool:
    match = _TOKEN.search(bytes(map(shape_of, written)))
    return [*_matched(written, [match])] == [(0, len(written))] and bool(_acronym_in(written))


def _extents(texts: Texts) -> tuple[Ints, Ints, Mask]:
    """The start and end of each token, and whether it is plain: capitals, between spaces or the like."""
    shape = texts.shape
    is_capital = shape == ord("A")
    start = rows_where(is_capital[1:] & ~is_capital[:-1]) + 1
    # Most capitals open an ordinary word, or a later part of an identifier.
    small = run_lengths(shape, start + 1, "a")
    following = shape.take(start + 1 + small)
    is_short = (small <= 2) & is_among(following, "A0.&-/")
    previous = shape.take(start - 1)
    is_late = is_among(previous, "a0_")
    for back in (2, 3):
        is_late &= is_among(shape.take(start - back), "Aa0_")
    is_numbered = previous == ord("0")
    start = start[~is_late & (is_short | is_numbered | ((small <= 4) & (following == ord("A"))))]
    if not len(start):
        return start, start, start < 0

    capitals = run_lengths(shape, start + 1, "A") + 1
    end = start + capitals + (shape.take(start + capitals) == ord("a"))
    closing = shape.take(end)
    is_closed = is_among(closing, " \n),|") | (is_among(closing, ".:") & is_among(shape.take(end + 1), " \n"))
    is_plain = (
        (capitals > 1) & (capitals <= MAX_LETTERS) & is_among(shape.take(start - 1), " \n(") & is_closed
    )

    matches = map(_TOKEN.match, repeat(shape.data), start[~is_plain & (closing != ord("_"))].tolist())
    others = np.array([*_matched(texts.joined, matches)], np.int64).reshape(-1, 2)
    if not len(others):
        return start[is_plain], end[is_plain], is_plain[is_plain]
    start, end = np.append(start[is_plain], others[:, 0]), np.append(end[is_plain], others[:, 1])
    rows = apart(start, end)
    rows = rows[(end - start)[rows] <= MAX_TOKEN]
    return start[rows], end[rows], rows < len(start) - len(others)


def _matched(text: str, matches: Iterable[re.Match[bytes] | None]) -> Iterator[tuple[int, int]]:
    """The number of the group that matched is that of the small letters or digits before the capital."""
    end = 0
    for match in filter(None, matches):
        if match.start() < end:
            continue
        start, end = match.span()
        if (before := match.lastindex) and not _QUANTITY.fullmatch(text, start - before, end):
            start -= before
        if greek := text[end : end + 1] == "-" and _GREEK_ENDING.match(text, end):
            end = greek.end()
        yield start, end


@lru_cache(maxsize=1 << 16)
def _acronym_in(token: str) -> str:
    """Its dictionary form, or "" if it is no acronym."""
    form = dictionary_form(token)
    return form if any(map(_has_acronym_shape, _JOINTS.split(form))) else ""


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
