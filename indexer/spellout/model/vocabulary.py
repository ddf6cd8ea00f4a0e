"""Words as numbered terms: one term for all forms of a word."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from spellout.arrays import Floats, Ints
from spellout.text.spellings import LINK_WORDS, singular

UNKNOWN = 0


@dataclass
class Vocabulary:
    """Terms are in order of frequency. Stop words are terms, for they tell as neighbours, but weigh 0."""

    terms: list[str]
    term_of: dict[str, int]
    weights: Floats

    def numbers(self, words: Sequence[str]) -> Ints:
        return np.fromiter(map(self.term_of.get, words, repeat(UNKNOWN)), np.int32, len(words))

    def extended(self, words: Iterable[str]) -> "Vocabulary":
        """With a term for each word that has none. It weighs as much as the rarest."""
        terms, term_of = list(self.terms), dict(self.term_of)
        for word in sorted(set(words) - term_of.keys()):
            if (lemma := singular(word)) not in term_of:
                term_of[lemma] = len(terms)
                terms.append(lemma)
            for form in (word, word + "s"):
                term_of.setdefault(form, term_of[lemma])
        added = [(term not in LINK_WORDS) * max(self.weights.max(), 1) for term in terms[len(self.terms) :]]
        return Vocabulary(terms, term_of, np.append(self.weights, added).astype(np.float32))
