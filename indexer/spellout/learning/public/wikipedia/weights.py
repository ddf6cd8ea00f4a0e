"""Counts as the weights of a public meaning."""

from collections import Counter
from collections.abc import Sequence
from math import sqrt

from spellout.text.words import split_words

MAX_MEANINGS_PER_ACRONYM = 50
CONTEXT_WORDS = 60
_SHORTEST_WORD = 3
_USES_GRANTED = 0.5
_USES_OF_UNKNOWN_MEANINGS = 1


def context_weights(text: str, stop_words: frozenset[str]) -> dict[str, float]:
    """The most frequent words. The root keeps a page's own subject from drowning the rest."""
    counts = Counter(
        word
        for word in split_words(text.lower())
        if len(word) >= _SHORTEST_WORD and word[0].isalpha() and word not in stop_words
    ).most_common(CONTEXT_WORDS)
    return {word: round(sqrt(count / counts[0][1]), 2) for word, count in counts}


def popularities(uses: Sequence[int], all_uses: int) -> list[float]:
    """Each meaning's share of an acronym's uses, smoothed so that one or two uses prove little."""
    total = all_uses + _USES_GRANTED * len(uses) + _USES_OF_UNKNOWN_MEANINGS
    return [(count + _USES_GRANTED) / total for count in uses]
