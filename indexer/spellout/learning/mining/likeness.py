"""Whether two phrases keep the same company."""

import numpy as np

from spellout.learning.mining.stream import Occurrences, WordStream
from spellout.text.language import Language
from spellout.text.words import REACH

_MOST_WINDOWS = 200


class WindowLikeness:
    def __init__(self, stream: WordStream, found: Occurrences, language: Language) -> None:
        """`found` is in order of phrase."""
        self._stream, self._found = stream, found
        rarity = np.log(len(stream.numbers) / np.bincount(stream.numbers))
        self._weights = rarity * ~stream.is_among(language.stop_words)

    def between(self, first: int, second: int) -> float:
        """The cosine of the words around two phrases."""
        ours, theirs = self._around(first), self._around(second)
        return sum(weight * theirs.get(word, 0) for word, weight in ours.items())

    def _around(self, phrase: int) -> dict[int, float]:
        low, high = self._found.phrase.searchsorted([phrase, phrase + 1])
        own, reach = slice(low, min(high, low + _MOST_WINDOWS)), np.arange(REACH)
        places = np.hstack([self._found.start[own, None] - 1 - reach, self._found.end[own, None] + reach])
        words, counts = np.unique(self._stream.numbers[places], return_counts=True)
        weights = np.sqrt(counts) * self._weights[words] ** 2
        return dict(zip(words.tolist(), (weights / max(np.linalg.norm(weights), 1e-9)).tolist(), strict=True))
