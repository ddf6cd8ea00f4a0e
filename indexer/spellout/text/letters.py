"""Two views of a text that keep its offsets: its shape, and its letters without case or accents."""

import re
import unicodedata

# For a regular expression's brackets: the letters and digits of Latin, Greek and Cyrillic. No space parts an
# acronym from Chinese or Japanese, so there \w would not do.
ALPHABETIC = "0-9A-Za-z_\xc0-\xd6\xd8-\xf6\xf8-\u052f\u1e00-\u1fff"
_NON_ASCII = re.compile(r"[^\x00-\x7f]")
_ASCII_SHAPES = bytes(
    ord("A" if c.isupper() else "a" if c.islower() else "0" if c.isdigit() else c)
    for c in map(chr, range(256))
)


def shape(text: str) -> bytes:
    """The text with A for each capital, a for each small letter or accent and 0 for each digit.

    Scripts without case become "?", like punctuation: Chinese and Japanese put no space round an acronym.
    """
    if not text.isascii():
        text = _NON_ASCII.sub(_stand_in, text)
    return text.encode("ascii").translate(_ASCII_SHAPES)


def fold(text: str) -> str:
    """The text in lower case and without accents, character for character."""
    if not text.isascii():
        text = _NON_ASCII.sub(lambda match: _base_letter(match[0]), text)
    return text.lower()


def _stand_in(match: re.Match[str]) -> str:
    character = match[0]
    if character.isupper():
        return "A"
    if character.islower() or "\u0300" <= character <= "\u036f":
        return "a"
    return " " if character.isspace() else "?"


def _base_letter(character: str) -> str:
    return unicodedata.normalize("NFD", character.casefold())[0]
