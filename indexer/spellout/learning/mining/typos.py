"""A typing mistake in a definition, which would otherwise be indexed wherever its acronym stands."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from string import ascii_lowercase

from spellout.learning.mining.stream import WordStream
from spellout.text.language import Language

# A mistake is in no dictionary, and is written this many times less often than the word that was meant.
MIN_RATIO = 20
# Shorter words are a letter apart too often.
_LONG_WORD = re.compile(r"\b[A-Za-z][a-z]{5,}\b")
# A short name is often a word with one more letter, as Planck is.
_MIN_LETTERS_WITH_A_SPARE = 9


def respell_definitions(stream: WordStream, language: Language) -> None:
    times: Counter[str] = Counter()
    for word, count in stream.times_written.items():
        times[word.lower()] += count
    dictionary = language.dictionary() | language.plain_words

    @cache
    def respelled(written: str) -> str:
        if (word := written.lower()) in dictionary:
            return written
        meant = max((slip for slip in _slips(word) if slip in dictionary), key=times.__getitem__, default="")
        return written[0] + meant[1:] if times[meant] >= MIN_RATIO * max(times[word], 1) else written

    for page in stream.pages:
        for definition in page.definitions:
            definition.written = _LONG_WORD.sub(lambda word: respelled(word[0]), definition.written)


def _slips(word: str) -> Iterator[str]:
    """Two letters swapped, or one left out or added within the word."""
    for at in range(1, len(word) - 1):
        head, rest = word[:at], word[at:]
        yield head + rest[1] + rest[0] + rest[2:]
        if len(word) >= _MIN_LETTERS_WITH_A_SPARE:
            yield head + rest[1:]
        yield from (head + letter + rest for letter in ascii_lowercase)
