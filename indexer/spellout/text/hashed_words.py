"""The words of many texts as 64-bit hashes, with no Python object for any of them."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from spellout.arrays import Ints, rows_where
from spellout.text.texts import Texts, eight_at
from spellout.text.words import BREAK, split_words

Hashes = NDArray[np.uint64]

# How a character makes words: not at all, with its like, with other katakana, or by itself.
_SPACE, _LETTER, _KATAKANA, _ALONE = range(4)
# Stands for any letter beyond ASCII, which is then added to its word's hash.
WIDE_LETTER = 0x80
# No phrase has it, though one may have a comma, so none is found across two texts.
END_OF_TEXT = np.uint64(0)
_LONGEST_HASHED = 64
_FIRST_BYTES = np.array([2 ** (8 * count) - 1 for count in range(9)], np.uint64)
_SCATTER, _FOLD = np.uint64(0x9E3779B97F4A7C15), np.uint64(29)


class HashedWords:
    """The words that `split_words` gives for the lower-cased texts, with `END_OF_TEXT` around each text.

    `start` and `end` are offsets in `texts.joined`, and `initial` is each word's first byte.
    """

    def __init__(self, texts: Texts) -> None:
        kinds, letters = texts.view(_kind_of), texts.view(_byte_of)
        is_edge = np.ones(len(kinds), np.bool_)
        np.not_equal(kinds[1:], kinds[:-1], out=is_edge[1:])
        is_edge |= kinds == _ALONE
        edges = rows_where(is_edge)
        opening = rows_where(kinds.take(edges) != _SPACE)
        self.start: Ints = edges.take(opening)
        self.end: Ints = edges[1:].take(opening)
        self.initial: NDArray[np.uint8] = letters.take(self.start)
        self.hashes = _hashes(letters, self.start, self.end)
        self.hashes[self.initial == ord("&")] = int.from_bytes(b"and", "little") * int(_SCATTER) % 2**64
        self.hashes[self.after(texts.starts - 1)] = END_OF_TEXT
        if texts.wide.distinct:
            is_letter = letters[texts.wide.positions] == WIDE_LETTER
            positions = texts.wide.positions[is_letter]
            codes = np.array([ord(_lower(c)) for c in texts.wide.distinct])[texts.wide.which[is_letter]]
            word = self.at(positions)
            placed = (codes + ((positions - self.start[word]) << 32)).astype(np.uint64)
            np.add.at(self.hashes, word, mixed(mixed(placed)))

    def at(self, positions: Ints) -> Ints:
        """The word that has each offset, or else the next."""
        return self.end.searchsorted(positions, "right")

    def after(self, positions: Ints) -> Ints:
        """The first word that starts at each offset or later."""
        return self.start.searchsorted(positions)


def mixed(hashes: Hashes) -> Hashes:
    """A sequence's hash is `mixed(hash of all but the last) + hash of the last`."""
    return (hashes ^ (hashes >> _FOLD)) * _SCATTER


def hashes_of(phrases: Sequence[str]) -> tuple[Hashes, Ints]:
    """The hashes of the phrases' words, end to end, and how many words each phrase has."""
    texts = Texts(phrases)
    words = HashedWords(texts)
    separators = words.after(texts.starts - 1)
    return np.delete(words.hashes, separators), np.diff(separators) - 1


def word_hashes(words: Sequence[str]) -> Hashes:
    """`END_OF_TEXT` for what is not one word."""
    hashes, counts = hashes_of(words)
    return np.where(counts == 1, np.append(hashes, END_OF_TEXT)[np.cumsum(counts) - 1], END_OF_TEXT)


def _hashes(letters: NDArray[np.uint8], start: Ints, end: Ints) -> Hashes:
    """Eight letters at a time."""
    length = end - start
    hashes = eight_at(letters, start) & _FIRST_BYTES.take(length, mode="clip")
    hashes *= _SCATTER
    longer = rows_where(length > 8)
    for done in range(8, _LONGEST_HASHED, 8):
        if not len(longer):
            break
        left = length.take(longer) - done
        more = eight_at(letters, start.take(longer) + done) & _FIRST_BYTES.take(left, mode="clip")
        hashes[longer] = mixed(mixed(hashes.take(longer)) + more)
        longer = longer[left > 8]
    return hashes


@lru_cache(maxsize=1 << 14)
def _kind_of(character: str) -> int:
    words = split_words(f"a{character}{character}a")
    return {1: _LETTER, 2: _SPACE, 3: _KATAKANA}.get(len(words), _ALONE)


@lru_cache(maxsize=1 << 14)
def _byte_of(character: str) -> int:
    words = split_words(character)
    if words in ([], [BREAK]):
        return ord(BREAK if words else " ")
    return min(ord(_lower(character)), WIDE_LETTER)


def _lower(character: str) -> str:
    """A word's last sigma has a small form of its own."""
    return character.lower()[0].replace("ς", "σ")
