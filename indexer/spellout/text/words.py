"""Text as words and as letters, at the speed of C: no Python code runs per word."""

import re
import unicodedata
from collections.abc import Iterable

# Stands in a word list wherever punctuation or a line end stops a phrase.
BREAK = "."
# Words on each side of a mention or phrase that are its context: Li et al.'s window of 30.
REACH = 15

# A range of words.
Place = tuple[int, int]

_BREAKS = '\n\r\t.,;:!?()[]{}<>|"=\\'
_ASCII_PUNCTUATION = bytes(
    byte
    if byte > 127 or chr(byte).isalnum() or byte == ord("&")
    else ord(BREAK if chr(byte) in _BREAKS else " ")
    for byte in range(256)
)
_WIDE_SPACES = re.compile("[\xa0\xad®™\u2000-\u2011‘’\u202f\u3000・\ufeff]")
_WIDE_BREAKS = re.compile(
    "[\x80-\xbf\u2012-\u2bff\u3001-\u303f\ud800-\udfff\ufe00-\ufe0f\U0001f000-\U0001faff]"
)
# Ranges for regular expressions. These scripts put no space between words, so each character counts as one,
# as in the engines' standard analyser; only katakana, which spells borrowed words, stays together.
HAN, HIRAGANA, KATAKANA = "\u3005\u4e00-\u9fff", "\u3041-\u309f", "\u30a1-\u30fa\u30fc-\u30ff"
_UNSPACED = re.compile(f"([{HAN}{HIRAGANA}]|[{KATAKANA}]+)")
_SPACED_BYTES = bytes(byte for byte in range(256) if not 0xE3 <= byte <= 0xE9)
# For a regular expression's brackets: the letters and digits of Latin, Greek and Cyrillic. No space parts an
# acronym from Chinese or Japanese, so there \w would not do.
ALPHABETIC = "0-9A-Za-z_\xc0-\xd6\xd8-\xf6\xf8-\u052f\u1e00-\u1fff"
_NON_ASCII = re.compile(r"[^\x00-\x7f]")


def split_words(text: str) -> list[str]:
    """Words in their own case. Hyphens, slashes and apostrophes only separate; "&" reads as "and"."""
    if not text.isascii():
        text = _WIDE_BREAKS.sub(BREAK, _WIDE_SPACES.sub(" ", text))
        if text.encode().translate(None, _SPACED_BYTES):
            text = " ".join(_UNSPACED.split(text))
    plain = text.encode().translate(_ASCII_PUNCTUATION).decode()
    return plain.replace(BREAK, " . ").replace("&", " and ").split()


def append_words(words: list[str], text: str, offsets: Iterable[int], *, lower: bool) -> dict[int, int]:
    """Adds the words of `text` and a closing break. Returns the place in `words` of each character offset."""
    places = {}
    previous = 0
    for offset in (*sorted(offsets), len(text)):
        piece = text[previous:offset]
        words += split_words(piece.lower() if lower else piece)
        places[offset] = len(words)
        previous = offset
    words.append(BREAK)
    return places


def shape_of(character: str) -> int:
    """The byte A for a capital, a for a small letter or accent and 0 for a digit.

    Scripts without case become "?", like punctuation: Chinese and Japanese put no space round an acronym.
    """
    if character.isupper():
        return ord("A")
    if character.islower() or "\u0300" <= character <= "\u036f":
        return ord("a")
    if character.isascii():
        return ord("0" if character.isdigit() else character)
    return ord(" " if character.isspace() else "?")


def fold(text: str) -> str:
    """The text in lower case and without accents, character for character."""
    if not text.isascii():
        text = _NON_ASCII.sub(lambda match: _base_letter(match[0]), text)
    return text.lower()


def _base_letter(character: str) -> str:
    return unicodedata.normalize("NFD", character.casefold())[0]
