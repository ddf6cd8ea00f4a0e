"""Context harvesting: the words around each meaning, as it is spelled out and as its acronym is used."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse

from spellout.arrays import Floats, Ints, Mask, rank_in_run
from spellout.learning.mining.popularity import Tally
from spellout.learning.mining.stream import Occurrences, WordStream
from spellout.learning.mining.variants import Group
from spellout.model.extending import DAMPING, NAME_WORTH
from spellout.model.lexicon import Contexts, TermTable
from spellout.model.vocabulary import UNKNOWN, Vocabulary
from spellout.text.spellings import name_words
from spellout.text.words import BREAK, REACH

PAGES_PER_MEANING = 100
SITES_PER_PAGE = 4
WINDOW_TERMS = 200
TOPIC_TERMS = 200
NEIGHBOR_TERMS = 24
NAME_TERMS = 6
# A page that uses the acronym too shows best how the acronym is used.
WEIGHT_WITHOUT_ACRONYM = 0.4
# What context from outside the sample is worth, in windows and in pages.
OUTSIDE_WINDOWS = 2.0
OUTSIDE_PAGES = 0.2
_GROUPS_AT_ONCE = 2000


class Harvest:
    """Holds contexts by site (a place on a page), so that they can be summed over any choice of pages."""

    def __init__(
        self,
        groups: Sequence[Group],
        stream: WordStream,
        found: Occurrences,
        tally: Tally,
        vocabulary: Vocabulary,
        outside: Sequence[Mapping[str, float]],
    ) -> None:
        """`outside` has, for each group, weighted words from public knowledge or unsampled documents."""
        self._weights = vocabulary.weights
        self._size = len(vocabulary.terms)
        terms = vocabulary.numbers(stream.lower.tolist())[stream.numbers]
        self._pages = _best_pages(tally)
        self.sites = sites = _sites(groups, stream, found, tally, self._pages)
        site_weights = _cells(self._pages, sites.phrase, sites.page)
        self._site_weights = sparse.csr_array(
            (site_weights, (sites.phrase, np.arange(len(site_weights)))), (len(groups), len(site_weights))
        )
        reach = np.arange(REACH)
        around = np.hstack([terms[sites.start[:, None] - 1 - reach], terms[sites.end[:, None] + reach]])
        self._windows = self._bags(around, self._weights[around] > 0).sign()
        # Every short text begins and ends with a break, whatever it means.
        is_word = ~np.isin(around[:, [0, REACH]], [UNKNOWN, *vocabulary.numbers([BREAK])])
        self._left, self._right = (self._bags(around[:, [n * REACH]], is_word[:, [n]]) for n in (0, 1))
        self._topics = self._page_vectors(stream, terms)
        names = [dict.fromkeys(name_words(group.name()), 1.0) for group in groups]
        self._names = self._weighted_words(names, vocabulary).sign()
        self._outside = self._weighted_words(outside, vocabulary) + self._names * NAME_WORTH
        self._own_terms = vocabulary.numbers([group.acronym.lower() for group in groups])

    def contexts(self, groups: Ints, pages: Mask) -> Contexts:
        """The contexts of some groups, from some pages."""
        parts = np.array_split(groups, len(groups) // _GROUPS_AT_ONCE + 1)
        tables = zip(*(self._contexts(part, pages) for part in parts), strict=True)
        return Contexts(*(TermTable(*map(np.vstack, zip(*table, strict=True))) for table in tables))

    def _contexts(self, groups: Ints, pages: Mask) -> Contexts:
        sites = _scaled(self._site_weights[groups], pages[self.sites.page])
        outside = self._outside[groups]
        window = sites @ self._windows + outside * OUTSIDE_WINDOWS
        topic = _scaled(self._pages[groups], pages) @ self._topics + outside * OUTSIDE_PAGES
        site_count = sites.sum(axis=1)[:, None] + 1
        left, right = (_heaviest(sites @ side, NEIGHBOR_TERMS) for side in (self._left, self._right))
        name = _heaviest(self._names[groups], NAME_TERMS)
        return Contexts(
            window=self._profile(window, groups, WINDOW_TERMS),
            topic=self._profile(topic, groups, TOPIC_TERMS),
            left=TermTable(left.terms, left.weights / site_count),
            right=TermTable(right.terms, right.weights / site_count),
            name=TermTable(name.terms, name.weights / np.maximum(name.weights.sum(axis=1, keepdims=True), 1)),
        )

    def _profile(self, counts: sparse.csr_array, groups: Ints, width: int) -> TermTable:
        """TF-IDF vectors of length 1. The acronym itself is left out: every question holds it."""
        counts.data = counts.data**DAMPING * self._weights[counts.indices]
        counts.data[counts.indices == np.repeat(self._own_terms[groups], np.diff(counts.indptr))] = 0
        terms, weights = _heaviest(counts, width)
        return TermTable(terms, weights / np.maximum(np.linalg.norm(weights, axis=1, keepdims=True), 1e-9))

    def _bags(self, terms: Ints, wanted: Mask) -> sparse.csr_array:
        rows = wanted.nonzero()[0].astype(np.int32)
        return sparse.csr_array(
            (np.ones(len(rows), np.float32), (rows, terms[wanted])), (len(terms), self._size)
        )

    def _page_vectors(self, stream: WordStream, terms: Ints) -> sparse.csr_array:
        """Damped term counts, scaled so that a long page counts no more than a short one."""
        # With wider numbers here, SciPy would widen every term.
        bounds = np.array([*(page.start for page in stream.pages), len(terms)], terms.dtype)
        bounds[0] = 0
        pages = sparse.csr_array(
            ((self._weights > 0).astype(np.float32)[terms], terms.copy(), bounds),
            (len(stream.pages), self._size),
        )
        pages.eliminate_zeros()
        pages.sum_duplicates()
        pages.data = np.sqrt(pages.data)
        pages.data /= np.repeat(np.sqrt(pages.power(2).sum(axis=1)), np.diff(pages.indptr))
        return pages

    def _weighted_words(
        self, rows: Sequence[Mapping[str, float]], vocabulary: Vocabulary
    ) -> sparse.csr_array:
        terms = vocabulary.numbers([word for row in rows for word in row])
        weights = np.array([weight for row in rows for weight in row.values()], np.float32) * (
            terms != UNKNOWN
        )
        owners = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
        return sparse.csr_array((weights, (owners, terms)), (len(rows), self._size))


def _best_pages(tally: Tally) -> sparse.csr_array:
    """The weights of each group's pages. Those that define it come first, then those with the acronym."""
    cells = (tally.with_meaning + tally.with_both + tally.defined).tocoo()
    order = np.lexsort((cells.col, -cells.data, cells.row))
    kept = order[rank_in_run(cells.row[order]) < PAGES_PER_MEANING]
    weights = np.where(cells.data[kept] > 1, 1, WEIGHT_WITHOUT_ACRONYM).astype(np.float32)
    return sparse.csr_array((weights, (cells.row[kept], cells.col[kept])), cells.shape)


def _sites(
    groups: Sequence[Group], stream: WordStream, found: Occurrences, tally: Tally, pages: sparse.csr_array
) -> Occurrences:
    """Where each meaning stands: spelled out, or as its acronym on a page that defines it in one way."""
    definitions = list(zip(*(column.tolist() for column in tally.defined.nonzero()), strict=True))
    ways = Counter((groups[group].acronym, page) for group, page in definitions)
    mentions = [
        (group, page, *place)
        for group, page in definitions
        if ways[groups[group].acronym, page] == 1
        for place in stream.pages[page].mentions[groups[group].acronym][-SITES_PER_PAGE:]
    ]
    spelled = np.column_stack([found.phrase, found.page, found.start, found.end])
    spelled = spelled[np.lexsort((found.start, found.phrase))]
    repeats = rank_in_run(spelled[:, 0] * len(stream.pages) + spelled[:, 1])
    sites = np.vstack([spelled[repeats < SITES_PER_PAGE], np.array(mentions, np.int64).reshape(-1, 4)])
    return Occurrences(*sites[_cells(pages, sites[:, 0], sites[:, 1]) > 0].T)


def _cells(matrix: sparse.csr_array, rows: Ints, columns: Ints) -> Floats:
    return np.asarray(matrix[rows, columns]) if len(rows) else np.empty(0, np.float32)


def _scaled(matrix: sparse.csr_array, columns: Mask) -> sparse.csr_array:
    matrix.data *= columns[matrix.indices]
    matrix.eliminate_zeros()
    return matrix


def _heaviest(matrix: sparse.csr_array, width: int) -> TermTable:
    lengths = np.diff(matrix.indptr)
    kept = np.ones(matrix.nnz, np.bool_)
    for row in np.flatnonzero(lengths > width):
        start, end = matrix.indptr[row : row + 2]
        kept[start + np.argpartition(matrix.data[start:end], -width)[:-width]] = False
    filled = np.arange(width) < lengths[:, None]
    table = TermTable(np.zeros(filled.shape, np.int32), np.zeros(filled.shape, np.float32))
    table.terms[filled], table.weights[filled] = matrix.indices[kept], matrix.data[kept]
    return table
