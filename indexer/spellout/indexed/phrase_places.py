"""Where in a text its phrases stand, whatever their case and the spaces or hyphens between their words."""

import sys
from collections.abc import Iterator, Sequence

import numpy as np
from ahocorasick_rs import AhoCorasick

from spellout.arrays import Ints
from spellout.text.words import BREAK, split_words

_SPACE, _BREAK = ord(" "), ord(BREAK)
# Each code point in lower case, or as a space or a break. Filled in as code points are met.
_FOLDED = np.zeros(sys.maxunicode + 1, np.uint32)


class PhrasePlaces:
    """Looks for spellings (see `spellings.spelling_of`). Matches may overlap."""

    def __init__(self, spellings: Sequence[str]) -> None:
        patterns = [
            (_squeezed(spelling.replace(" and ", link))[0], number)
            for number, spelling in enumerate(spellings)
            for link in ((" and ", " & ", "&") if " and " in spelling else (" and ",))
        ]
        self._numbers = [number for _, number in patterns]
        self._automaton = AhoCorasick([pattern for pattern, _ in patterns])

    def find(self, text: str) -> Iterator[tuple[int, int, int]]:
        """Each match as the spelling's number, and its start and end in `text`."""
        plain, offsets = _squeezed(f" {text} ")
        for pattern, start, end in self._automaton.find_matches_as_indexes(plain, overlapping=True):
            if plain[start - 1] in " ." and plain[end] in " .":
                yield self._numbers[pattern], int(offsets[start]) - 1, int(offsets[end]) - 1


def _squeezed(text: str) -> tuple[str, Ints]:
    """The words, with one space or break between two, and the offset in `text` of each character."""
    codes = np.frombuffer(text.encode("utf-32-le"), np.uint32)
    folded = _FOLDED.take(codes)
    if not folded.all():
        for code in np.unique(codes[folded == 0]).tolist():
            _FOLDED[code] = ord(_folded(chr(code)))
        folded = _FOLDED.take(codes)
    is_break = folded == _BREAK
    is_kept = ~(is_break | (folded == _SPACE))
    is_kept[1:] |= is_kept[:-1].copy()
    is_kept[0] = True
    offsets = np.flatnonzero(is_kept)
    kept = folded.take(offsets)
    kept[offsets.searchsorted(np.flatnonzero(is_break), "right") - 1] = _BREAK
    return kept.tobytes().decode("utf-32-le"), offsets


def _folded(character: str) -> str:
    return character if character == "&" else "".join(split_words(character.lower()))[:1] or " "
