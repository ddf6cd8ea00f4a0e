"""Ligatures, full-width forms, loose accents and invisible marks, as the letters that a searcher types."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache

from spellout.text.readable.edits import Edit

_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
# What NFKC leaves alone, or would join to the word before: "API™" is not "APITM".
_REPLACEMENTS = {
    **dict.fromkeys("\xad\u200b\u200e\u200f\u2060\ufeff®™℠†‡", ""),
    **dict.fromkeys("\u2010\u2011", "-"),
    **dict.fromkeys("\x85\u2028", "\n"),
    "\u02bc": "’",  # Unicode counts this apostrophe as a letter.
    "\u2029": "\n\n",
}


def plain_forms(text: str) -> Iterator[Edit]:
    """Unicode's NFKC, a character at a time."""
    if unicodedata.is_normalized("NFKC", text) and not any(map(text.__contains__, _REPLACEMENTS)):
        return
    done = 0
    for odd in _odd_characters().finditer(text):
        start, end = odd.span()
        if odd["raised"] is not None and not (
            text[start - 1 : start].isalpha() and text[end : end + 1].isalpha()
        ):
            yield start, end, ""  # A footnote's mark, unlike the 2 of I²C.
        elif odd[0] != "\xad" or not text.startswith(("\n", "\r\n"), end):  # That one breaks a word.
            if odd["accents"] is not None and start > done:
                start -= 1
            if (plain := _plain(text[start:end])) != text[start:end]:
                yield start, end, plain
        done = end


@lru_cache(maxsize=1 << 12)
def _plain(cluster: str) -> str:
    replaced = (_REPLACEMENTS.get(c, c) for c in cluster)
    return unicodedata.normalize("NFKC", "".join(replaced))


@cache
def _odd_characters() -> re.Pattern[str]:
    """Matches what may change, with any accents on it. Symbols stay, or "①API" would be one word."""
    changing, accents = set(_REPLACEMENTS), {"\uff9e", "\uff9f"}  # Half-width katakana have their own.
    for character in map(chr, range(0x80, 0x10000)):
        if not unicodedata.is_normalized("NFKD", character):
            accents.update(unicodedata.normalize("NFD", character)[1:])
            is_symbol = unicodedata.category(character) in ("So", "Sk", "No") and not "₀" <= character <= "₉"
            if not is_symbol and not unicodedata.is_normalized("NFKC", character):
                changing.add(character)
    # The bold and italic alphabets that people paste into chat.
    others, accent = "".join(changing) + "\U0001d400-\U0001d7ff", "".join(accents)
    return re.compile(
        f"[{others}{accent}{_SUPERSCRIPTS}]"
        f"(?:(?<=[{_SUPERSCRIPTS}])(?P<raised>[{_SUPERSCRIPTS}]*)|(?P<accents>(?<=[{accent}]))?[{accent}]{{0,3}})"
    )
