"""Every recurring phrase whose initials spell some acronym, wherever in the sample it stands."""

from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np

from spellout.arrays import Ints, Mask
from spellout.learning.mining.stream import Occurrences, WordStream
from spellout.text.language import Language
from spellout.text.words import BREAK

WORDS = range(2, 7)
LONGEST_SKIPPED_WORD = 3
_WORDS_AT_ONCE = 500_000
# Runs of letters or of terms are told apart by a polynomial hash that wraps at 64 bits.
_BASE = np.uint64(0x9E3779B97F4A7C15)


def spelling_phrases(
    stream: WordStream, language: Language, initials: Sequence[str]
) -> tuple[Occurrences, Ints]:
    """Each place of each such phrase, and the number in `initials` that it spells there.

    `initials` are in lower case and distinct. A phrase's number is a hash of its terms.
    """
    wanted = np.concatenate([reduce(extended_hashes, _letters(letters)[:, None]) for letters in initials])
    order = np.argsort(wanted)
    is_stop = stream.is_among(language.stop_words)
    is_short = np.array([len(word) <= LONGEST_SKIPPED_WORD and word != BREAK for word in stream.lower])
    everywhere = np.arange(len(stream.numbers), dtype=np.int32)
    parts = []
    # "Proof of stake" is POS, while "Securities and Exchange Commission" is SEC.
    for skips, positions in enumerate((everywhere, everywhere[~(is_stop & is_short)[stream.numbers]])):
        for words, first, letters, terms in _runs(stream, language, stream.numbers[positions], is_stop):
            spelled = order[np.minimum(wanted[order].searchsorted(letters), len(order) - 1)]
            start, end = positions[first], positions[first + words - 1] + 1
            fits = (wanted[spelled] == letters) & ((end - start > words) == skips) & (end - start < 2 * words)
            phrase = extended_hashes(terms[fits], (end - start)[fits]).view(np.int64)
            parts.append((phrase, start[fits], end[fits], spelled[fits].astype(np.int32)))
    phrase, start, end, spelled = map(np.concatenate, zip(*parts, strict=True))
    del parts
    return Occurrences(phrase, stream.pages_at(start).astype(np.int32), start, end), spelled


def _runs(
    stream: WordStream, language: Language, numbers: Ints, is_stop: Mask
) -> Iterator[tuple[int, Ints, Ints, Ints]]:
    """By length, the runs of plain words with no stop word at an end: their starts, initials and terms."""
    initial = _letters("".join(word[0] for word in stream.lower))
    term = stream.terms(language)
    is_plain = np.array([word.isalpha() and not word[1:].isupper() for word in stream.written])
    may_end = is_plain & ~is_stop & np.array([len(set(word)) > 1 for word in stream.lower])
    openings = numbers[: -WORDS.stop]
    for at in range(0, max(len(openings), 1), _WORDS_AT_ONCE):
        first = at + np.flatnonzero(may_end[openings[at : at + _WORDS_AT_ONCE]])
        letters = initial[numbers[first]]
        terms: Ints = term[numbers[first]].astype(np.uint64)
        for words in WORDS:
            goes_on = is_plain[numbers[first + words - 1]]
            first = first[goes_on]
            last = numbers[first + words - 1]
            letters = extended_hashes(letters[goes_on], initial[last])
            terms = extended_hashes(terms[goes_on], term[last])
            yield words, first[may_end[last]], letters[may_end[last]], terms[may_end[last]]


def _letters(text: str) -> Ints:
    return np.array(list(map(ord, text)), np.uint64)


def extended_hashes(hashes: Ints, values: Ints) -> Ints:
    return np.asarray(hashes * _BASE + values.astype(np.uint64))
