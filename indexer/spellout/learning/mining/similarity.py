"""The one estimate of how alike two contexts are: which terms stand in them more often than chance."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy import sparse

from spellout.arrays import Floats, Ints, rank_in_run
from spellout.learning.mining.tokens import Occurrences, Tokens
from spellout.text.words import REACH

# Windows, as offsets from a phrase: -1 is the word before it and 0 the word after. Phrases with one topic
# share a wide window. Those that can stand for each other also share their neighbours.
TOPIC = (range(-REACH, REACH),)
SUBSTITUTION = (range(-1, 0), range(1), range(-4, 4))
MOST_PLACES = 300
MOST_PLACES_PER_PAGE = 5
# Added to what is seen and what is expected, so that one meeting with a rare word says little.
_SMOOTHING = 0.5
_PHRASES_AT_ONCE = 2000


def spread(found: Occurrences) -> Occurrences:
    """Enough places of each phrase to know its context by. Pages are in order of hash, so these are fair."""
    found = found.at(found.rank_on_page() < MOST_PLACES_PER_PAGE)
    return found.at(rank_in_run(found.phrase) < MOST_PLACES)


def terms_around(tokens: Tokens, found: Occurrences, window: range) -> Ints:
    """A row for each place."""
    offsets = np.array(window, np.int32)
    places = np.where(offsets < 0, found.start[:, None], found.end[:, None]) + offsets
    return np.asarray(tokens.terms[tokens.numbers[places]])


def count_terms(tokens: Tokens, found: Occurrences, size: int, window: range) -> sparse.csr_array:
    """For each phrase and term, how many of the phrase's windows have it. Term 0 is the break."""
    parts = []
    for low, high in pairwise([*range(0, max(size, 1), _PHRASES_AT_ONCE), size]):
        own = found.at(slice(*found.phrase.searchsorted([low, high])))
        terms = np.sort(terms_around(tokens, own, window))
        is_new = np.diff(terms, prepend=0) > 0
        cells = own.phrase[is_new.nonzero()[0]] - low, terms[is_new]
        shape = high - low, len(tokens.term_numbers)
        parts.append(sparse.csr_array((np.ones(len(cells[0]), np.float32), cells), shape))
    return sparse.vstack(parts, format="csr")


def lifts(tokens: Tokens, counts: sparse.csr_array) -> sparse.csr_array:
    """Positive pointwise mutual information: the log of each count over what chance would give."""
    times = np.bincount(tokens.terms, tokens.times).astype(np.float32)
    words = np.repeat(counts.sum(axis=1), np.diff(counts.indptr))
    expected = words * times[counts.indices] / max(times[1:].sum(), 1)
    lift = np.log(np.maximum((counts.data + _SMOOTHING) / (expected + _SMOOTHING), 1))
    return sparse.csr_array((lift, counts.indices, counts.indptr), counts.shape)


def profiles(
    tokens: Tokens, found: Occurrences, size: int, windows: Sequence[range], ignored: Ints | None = None
) -> sparse.csr_array:
    """A row of length 1 for each phrase, without its `ignored` term. Their products are similarities."""
    found = spread(found)
    rows = sparse.hstack([lifts(tokens, count_terms(tokens, found, size, w)) for w in windows], format="csr")
    if ignored is not None:
        rows.data[rows.indices == np.repeat(ignored, np.diff(rows.indptr))] = 0
    rows.eliminate_zeros()
    rows.data /= np.repeat(np.sqrt(rows.power(2).sum(axis=1)), np.diff(rows.indptr))
    return rows


def word_profiles(tokens: Tokens, words: Sequence[str]) -> sparse.csr_array:
    """Of distinct words, as written."""
    numbers = {word: number for number, word in enumerate(words)}
    phrase = np.array([numbers.get(word, -1) for word in tokens.written], np.int32)[tokens.numbers]
    start = np.flatnonzero(phrase >= 0).astype(np.int32)
    return profiles(tokens, tokens.occurrences(phrase[start], start, start + 1), len(words), SUBSTITUTION)


def chance_of(similarity: Floats, rows: sparse.csr_array, others: sparse.csr_array) -> Floats:
    """For each row, the share of the `others` that are at least so similar to it. One is taken to be."""
    step, others = _PHRASES_AT_ONCE // 20, others.T.tocsr()
    closer = [
        ((rows[at : at + step] @ others).toarray() >= similarity[at : at + step, None] - 1e-5).sum(axis=1)
        for at in range(0, len(similarity), step)
    ]
    return np.asarray(np.maximum(np.concatenate([[], *closer]), 1) / max(others.shape[1], 1))
