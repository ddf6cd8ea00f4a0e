"""Words as numbered terms: one term for all forms of a word."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, repeat

import numpy as np

from spellout.arrays import Floats, Ints
from spellout.text.hashed_words import Hashes, PhraseTable
from spellout.text.language import Language
from spellout.text.spellings import LINK_WORDS, singular
from spellout.text.words import BREAK

UNKNOWN = 0
MAX_TERMS = 50_000
# Makes a small corpus distrust its own document frequencies.
_IMAGINED_DOCUMENTS = 20


@dataclass
class Vocabulary:
    """Terms are in order of frequency. Stop words are terms, for they tell as neighbours, but weigh 0."""

    terms: list[str]
    term_of: dict[str, int]
    weights: Floats

    @classmethod
    def of(
        cls,
        frequency: Counter[str],
        documents: int,
        words: Iterable[str],
        required: set[str],
        language: Language,
    ) -> "Vocabulary":
        """The commonest terms, by their `frequency` in so many `documents`, and the `required` words'."""
        common = (term for term, _ in frequency.most_common(MAX_TERMS))
        terms = list(dict.fromkeys(["", *common, *map(language.lemma, sorted(required))]))
        number_of = {term: number for number, term in enumerate(terms)}
        forms = chain(words, language.lemmas, terms[1:], *((word, word + "s") for word in sorted(required)))
        term_of = {form: number for form in forms if (number := number_of.get(language.lemma(form)))}
        shares = (1 + np.array([frequency[term] for term in terms])) / (documents + _IMAGINED_DOCUMENTS)
        weights = -np.log(shares).astype(np.float32)
        weights[[UNKNOWN, *(term_of.get(word, UNKNOWN) for word in (BREAK, *language.stop_words))]] = 0
        return cls(terms, dict(sorted(term_of.items())), weights)

    @cached_property
    def _by_hash(self) -> tuple[PhraseTable, Ints]:
        # The dictionary's "'s" reads as "s", which must keep its own term.
        words = sorted(self.term_of, key=str.isalnum, reverse=True)
        return PhraseTable(words), np.array([*map(self.term_of.__getitem__, words), UNKNOWN], np.int32)

    def numbers_of_hashes(self, words: Hashes) -> Ints:
        table, terms = self._by_hash
        return terms.take(table.look_up(words))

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
