"""Two views of a text that keep its offsets: its shape, and its letters without case or accents."""

import re
import unicodedata

# For a regular expression's brackets: the letters and digits of Latin, Greek and Cyrillic. No space parts an
# acronym from Chinese or Japanese, so there \w would not do.
ALPHABETIC = "0-9A-Za-z_\xc0-\xd6\xd8-\xf6\xf8-\u052f\u1e00-\u1fff"
_NON_ASCII = re.compile(r"[^\x00-\x7f]")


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
