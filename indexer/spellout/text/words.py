"""Text as a list of words, at the speed of C: no Python code runs per word."""

import re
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
