"""The words of many texts as 64-bit hashes, with no Python object for any, and the phrases among them."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spellout.arrays import Ints, Mask, rows_where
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
_SLOTS_PER_KEY = 4
_FILTER_BITS = 17
# Below this many words, one binary search is faster than the several steps of a look-up by slot.
_FEW_WORDS = 300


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


class Found(NamedTuple):
    """Each match as its phrase's number and its range of words. Matches may overlap, and are in no order."""

    phrase: Ints
    start: Ints
    end: Ints


class PhraseTable:
    """Phrases match whatever their case, and the spaces or hyphens between their words.

    Of those that read alike, the first is found: `numbers` has its number for each phrase.
    """

    def __init__(self, phrases: Sequence[str]) -> None:
        # The hash of each phrase's first word, of its first two, and so on.
        openings, counts = hashes_of(phrases)
        ends = np.cumsum(counts)
        for nth in range(1, counts.max(initial=0)):
            words = (ends - counts)[counts > nth] + nth
            openings[words] += mixed(openings[words - 1])
        keys, key_of = np.unique(openings, return_inverse=True)
        # A hash that is no key leads to one more place, where nothing is found.
        self._keys = np.append(keys, np.uint64(2**64 - 1))
        self._shift = np.uint64(64 - (_SLOTS_PER_KEY * len(self._keys)).bit_length())
        in_slot = np.bincount((self._keys >> self._shift).view(np.int64))
        self._first_key = (np.cumsum(in_slot) - in_slot).astype(np.int32)

        worded = rows_where(counts > 0)
        whole = key_of[ends[worded] - 1]
        self._phrase = np.full(len(self._keys), -1)
        self._phrase[whole[::-1]] = worded[::-1]
        self._goes_on = np.zeros(len(self._keys), np.bool_)
        self._goes_on[np.delete(key_of, ends[worded] - 1)] = True
        self.numbers: Ints = np.arange(len(phrases))
        self.numbers[worded] = self._phrase[whole]
        self._first_word = np.zeros(len(phrases), np.int64)
        self._first_word[worded] = _filter_bit(openings[(ends - counts)[worded]])
        self._may_open = self._filter(slice(None))

    def look_up(self, words: Hashes) -> Ints:
        """For each word, the number of the phrase that is just that word, or -1."""
        key, is_found = self._keys_of(words)
        return np.where(is_found, self._phrase.take(key), -1)

    def find(self, words: Hashes, wanted: Ints | None = None) -> Found:
        """May leave out all but the `wanted`. Each round adds a word to what may still become a phrase."""
        may_open = self._may_open if wanted is None else self._filter(wanted)
        starts = rows_where(may_open.take(_filter_bit(words)))
        if not len(starts):
            return Found(starts, starts, starts)
        found, openings, length = [], words.take(starts), 1
        while len(starts):
            key, is_found = self._keys_of(openings)
            phrase, ends = self._phrase.take(key), starts + length
            whole = rows_where(is_found & (phrase >= 0))
            found.append((phrase[whole], starts[whole], ends[whole]))
            rows = rows_where(is_found & self._goes_on.take(key) & (ends < len(words)))
            starts, openings = starts[rows], mixed(openings[rows]) + words[ends[rows]]
            length += 1
        return Found(*map(np.concatenate, zip(*found, strict=True)))

    def present(self, texts: Texts, words: HashedWords) -> list[set[int]]:
        """For each text, the numbers of the phrases that it has."""
        phrase, first, _ = self.find(words.hashes)
        present: list[set[int]] = [set() for _ in texts.each]
        for owner, number in zip(texts.owners(words.start[first]).tolist(), phrase.tolist(), strict=True):
            present[owner].add(number)
        return present

    def _filter(self, phrases: Ints | slice) -> Mask:
        """A Bloom filter of their first words."""
        bits = np.zeros(2**_FILTER_BITS, np.bool_)
        bits[self._first_word[phrases]] = True
        return bits

    def _keys_of(self, hashes: Hashes) -> tuple[Ints, Mask]:
        """The keys are in order, and a hash's highest bits tell where among them to begin."""
        if len(hashes) < _FEW_WORDS:
            key = self._keys.searchsorted(hashes)
            return key, self._keys.take(key) == hashes
        key = self._first_key.take((hashes >> self._shift).view(np.int64)).astype(np.int64)
        held = self._keys.take(key)
        early = rows_where(held < hashes)
        while len(early):
            key[early] += 1
            held[early] = self._keys.take(key[early])
            early = early[held[early] < hashes[early]]
        return key, held == hashes


def _filter_bit(words: Hashes) -> Ints:
    return (words >> np.uint64(64 - _FILTER_BITS)).view(np.int64)
