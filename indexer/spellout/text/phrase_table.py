"""Looking up many words, or finding many phrases, in an array of word hashes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from spellout.arrays import Ints, Mask, rows_where
from spellout.text.hashed_words import HashedWords, Hashes, hashes_of, mixed
from spellout.text.texts import Texts

_SLOTS_PER_KEY = 4
_FILTER_BITS = 17
# Below this many words, one binary search is faster than the several steps of a look-up by slot.
_FEW_WORDS = 300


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
