"""A lexicon's vocabulary and spellings, as tables in which hashed words are looked up."""

import numpy as np

from spellout.arrays import Ints, Mask, ranges
from spellout.model.lexicon import Lexicon
from spellout.text.hashed_words import Hashes
from spellout.text.phrase_table import PhraseTable


class WordTables:
    def __init__(self, lexicon: Lexicon) -> None:
        self.terms = lexicon.vocabulary.numbers_of_hashes
        self._spellings = PhraseTable([spelling for sense in lexicon.senses for spelling in sense.spellings])
        self._first_spelling = np.cumsum([0, *(len(sense.spellings) for sense in lexicon.senses)])

    def spells_out(self, words: Hashes, bounds: Ints, documents: Ints, senses: Ints) -> Mask:
        """For each pair of document and sense, whether the one has a spelling of the other."""
        first, limit = self._first_spelling[senses], self._first_spelling[senses + 1]
        pair, size = np.repeat(np.arange(len(senses)), limit - first), len(self._spellings.numbers)
        wanted = self._spellings.numbers[ranges(first, limit)]
        found = self._spellings.find(words, wanted)
        present = np.sort((bounds.searchsorted(found.start, "right") - 1) * size + found.phrase)
        keys = documents[pair] * size + wanted
        is_present = present.searchsorted(keys, "right") > present.searchsorted(keys)
        return np.bincount(pair, is_present, len(senses)) > 0
