"""Stage 7, contexts: the words around each meaning, as it is spelled out and as its acronym is used."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse

from spellout.arrays import Ints, Mask, cells, rank_in_run
from spellout.learning.mining.statistics import Statistics
from spellout.learning.mining.tokens import Occurrences, Tokens
from spellout.model.extending import DAMPING, NAME_WEIGHT
from spellout.model.lexicon import Contexts, Sense, TermTable
from spellout.model.vocabulary import UNKNOWN
from spellout.text.spellings import name_words
from spellout.text.words import BREAK, REACH

PAGES_PER_MEANING = 100
SITES_PER_PAGE = 4
CONTEXT_TERMS = 200
NEIGHBOR_TERMS = 24
NAME_TERMS = 6
# A page that uses the acronym too shows best how the acronym is used.
WEIGHT_WITHOUT_ACRONYM = 0.4
# What context from outside the sample counts for, in windows and in pages.
OUTSIDE_WINDOWS = 2.0
OUTSIDE_PAGES = 0.2
_GROUPS_AT_ONCE = 2000


class Harvest:
    """Holds contexts by site (a place on a page), so that they can be summed over any choice of pages."""

    def __init__(
        self,
        senses: Sequence[Sense],
        tokens: Tokens,
        statistics: Statistics,
        outside: Sequence[Mapping[str, float]],
    ) -> None:
        """`outside` has, for each sense, weighted words from public knowledge or unsampled documents."""
        names = [dict.fromkeys(name_words(sense.meaning), 1.0) for sense in senses]
        self.vocabulary = vocabulary = tokens.vocabulary(set().union(*names, *outside))
        self._weights, self._size = vocabulary.weights, len(vocabulary.terms)
        terms = vocabulary.numbers(tokens.lower.tolist())[tokens.numbers]
        self._pages = _best_pages(statistics)
        self.sites = sites = _sites(tokens, statistics, self._pages)
        site_weights = cells(self._pages, sites.phrase, sites.page)
        self._site_weights = sparse.csr_array(
            (site_weights, (sites.phrase, np.arange(len(site_weights)))), (len(senses), len(site_weights))
        )
        reach = np.arange(REACH)
        around = np.hstack([terms[sites.start[:, None] - 1 - reach], terms[sites.end[:, None] + reach]])
        self._windows = self._bags(around, self._weights[around] > 0).sign()
        # Every short text begins and ends with a break, whatever it means.
        is_word = ~np.isin(around[:, [0, REACH]], [UNKNOWN, *vocabulary.numbers([BREAK])])
        self._left, self._right = (self._bags(around[:, [n * REACH]], is_word[:, [n]]) for n in (0, 1))
        self._topics = self._page_vectors(tokens, terms)
        self._names = self._weighted_words(names).sign()
        self._outside = self._weighted_words(outside) + self._names * NAME_WEIGHT
        self._own_terms = vocabulary.numbers([sense.acronym.lower() for sense in senses])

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
        left, right = (TermTable.heaviest(sites @ side, NEIGHBOR_TERMS) for side in (self._left, self._right))
        name = TermTable.heaviest(self._names[groups], NAME_TERMS)
        return Contexts(
            window=self._profile(window, groups, CONTEXT_TERMS),
            topic=self._profile(topic, groups, CONTEXT_TERMS),
            left=TermTable(left.terms, left.weights / site_count),
            right=TermTable(right.terms, right.weights / site_count),
            name=TermTable(name.terms, name.weights / np.maximum(name.weights.sum(axis=1, keepdims=True), 1)),
        )

    def _profile(self, counts: sparse.csr_array, groups: Ints, width: int) -> TermTable:
        """TF-IDF vectors of length 1. The acronym itself is left out: every question holds it."""
        counts.data = counts.data**DAMPING * self._weights[counts.indices]
        counts.data[counts.indices == np.repeat(self._own_terms[groups], np.diff(counts.indptr))] = 0
        terms, weights = TermTable.heaviest(counts, width)
        return TermTable(terms, weights / np.maximum(np.linalg.norm(weights, axis=1, keepdims=True), 1e-9))

    def _bags(self, terms: Ints, wanted: Mask) -> sparse.csr_array:
        rows = wanted.nonzero()[0].astype(np.int32)
        return sparse.csr_array(
            (np.ones(len(rows), np.float32), (rows, terms[wanted])), (len(terms), self._size)
        )

    def _page_vectors(self, tokens: Tokens, terms: Ints) -> sparse.csr_array:
        """Damped term counts, scaled so that a long page counts no more than a short one."""
        # With wider numbers here, SciPy would widen every term.
        bounds = np.array([*(page.start for page in tokens.pages), len(terms)], terms.dtype)
        bounds[0] = 0
        pages = sparse.csr_array(
            ((self._weights > 0).astype(np.float32)[terms], terms.copy(), bounds),
            (len(tokens.pages), self._size),
        )
        pages.eliminate_zeros()
        pages.sum_duplicates()
        pages.data = np.sqrt(pages.data)
        pages.data /= np.repeat(np.sqrt(pages.power(2).sum(axis=1)), np.diff(pages.indptr))
        return pages

    def _weighted_words(self, rows: Sequence[Mapping[str, float]]) -> sparse.csr_array:
        terms = self.vocabulary.numbers([word for row in rows for word in row])
        weights = np.array([weight for row in rows for weight in row.values()], np.float32)
        owners = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
        return sparse.csr_array((weights * (terms != UNKNOWN), (owners, terms)), (len(rows), self._size))


def _best_pages(statistics: Statistics) -> sparse.csr_array:
    """The weights of each group's pages. Those that define it come first, then those with the acronym."""
    pages = (statistics.with_meaning + statistics.with_both + statistics.defined).tocoo()
    order = np.lexsort((pages.col, -pages.data, pages.row))
    kept = order[rank_in_run(pages.row[order]) < PAGES_PER_MEANING]
    weights = np.where(pages.data[kept] > 1, 1, WEIGHT_WITHOUT_ACRONYM).astype(np.float32)
    return sparse.csr_array((weights, (pages.row[kept], pages.col[kept])), pages.shape)


def _sites(tokens: Tokens, statistics: Statistics, pages: sparse.csr_array) -> Occurrences:
    """Where each meaning stands: spelled out, or as its acronym on a page that defines it in one way."""
    groups, found = statistics.groups, statistics.found
    definitions = np.transpose(statistics.defined.nonzero()).tolist()
    ways = Counter((groups[group].acronym, page) for group, page in definitions)
    mentions = [
        (group, page, *place)
        for group, page in definitions
        if ways[groups[group].acronym, page] == 1
        for place in tokens.pages[page].mentions[groups[group].acronym][-SITES_PER_PAGE:]
    ]
    spelled = found.at(found.rank_on_page() < SITES_PER_PAGE)
    sites = Occurrences(*np.hstack([spelled, np.array(mentions, np.int64).reshape(-1, 4).T]))
    return sites.at(cells(pages, sites.phrase, sites.page) > 0)


def _scaled(matrix: sparse.csr_array, columns: Mask) -> sparse.csr_array:
    matrix.data *= columns[matrix.indices]
    matrix.eliminate_zeros()
    return matrix
