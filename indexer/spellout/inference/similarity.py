"""Comparing the words of questions with the contexts and spellings of their candidates, a batch at a time."""

import threading
from typing import NamedTuple

import numpy as np

from spellout.arrays import Floats, Ints, Mask, ranges, run_starts
from spellout.model.lexicon import Lexicon, TermTable
from spellout.text.hashed_words import Hashes, PhraseTable

_BAGS_AT_ONCE = 16
_scratch = threading.local()


class Bags(NamedTuple):
    """Sparse vectors: `weights` of `terms`, in order of the bag that `owners` names."""

    owners: Ints
    terms: Ints
    weights: Floats

    @classmethod
    def counted(cls, owners: Ints, terms: Ints, vocabulary_size: int) -> "Bags":
        cells = owners * vocabulary_size + terms
        cells.sort()
        starts = run_starts(cells)
        counts = np.concatenate([starts[1:], [len(cells)]]) - starts
        owners, terms = np.divmod(cells[starts], vocabulary_size)
        return cls(owners, terms, counts.astype(np.float32))

    def tf_idf(self, term_weights: Floats) -> "Bags":
        weights = np.sqrt(self.weights) * term_weights[self.terms]
        lengths = np.sqrt(np.bincount(self.owners, weights * weights))
        return Bags(self.owners, self.terms, weights / np.maximum(lengths[self.owners], 1e-9))


def compare(
    bags: Bags,
    bag_of: Ints,
    senses: Ints,
    vocabulary_size: int,
    weighed: TermTable,
    present: TermTable | None = None,
) -> Floats:
    """For each pair of bag and sense (in order of bag), two sums over the sense's terms.

    The first is the dot product with `weighed`; the second adds up the weights in `present` of the
    terms that the bag holds. A few bags at a time are spread out in a dense table, where looking up
    a term is one read: sparse products cost more than that to set up.
    """
    table = _table(vocabulary_size)
    sums = np.zeros((2, len(senses)), np.float32)
    edges = np.arange(0, bag_of[-1] + _BAGS_AT_ONCE + 1, _BAGS_AT_ONCE)
    cell_edges, pair_edges = bags.owners.searchsorted(edges).tolist(), bag_of.searchsorted(edges).tolist()
    cells = bags.owners % _BAGS_AT_ONCE * vocabulary_size + bags.terms
    offsets = (bag_of % _BAGS_AT_ONCE * vocabulary_size)[:, None]
    for part in range(len(edges) - 1):
        own, pairs = slice(*cell_edges[part : part + 2]), slice(*pair_edges[part : part + 2])
        chosen = senses[pairs]
        table[cells[own]] = bags.weights[own]
        try:
            held = table.take(weighed.terms.take(chosen, axis=0) + offsets[pairs], mode="clip")
            sums[0, pairs] = np.vecdot(held, weighed.weights.take(chosen, axis=0))
            if present is not None:
                held = table.take(present.terms[chosen] + offsets[pairs])
                sums[1, pairs] = np.vecdot(held > 0, present.weights[chosen])
        finally:
            table[cells[own]] = 0
    return sums


def _table(vocabulary_size: int) -> Floats:
    """This thread's table of zeros, kept because fresh memory is slow to touch."""
    if len(getattr(_scratch, "table", ())) < _BAGS_AT_ONCE * vocabulary_size:
        _scratch.table = np.zeros(_BAGS_AT_ONCE * vocabulary_size, np.float32)
    table: Floats = _scratch.table
    return table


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
