"""Phrases that spell an acronym and keep its company, though no document need connect the two.

Who writes "HF" in one message writes "hard fork" in the next, among the same words. Many phrases have the
right initials, so the best of them counts only if it is more like the acronym than nearly everything is.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import count, pairwise, starmap
from typing import NamedTuple

import numpy as np
from scipy import sparse

from spellout.arrays import Floats, Ints, Mask, rank_in_run, run_starts
from spellout.learning.mining.recurring import WORDS, spelling_phrases
from spellout.learning.mining.stream import Occurrences, WordStream
from spellout.text.language import Language

# What an acronym or phrase needs for its company to be known.
MIN_HOLDERS = 3
MIN_PLACES = 5
MAX_CHANCE = 0.02
MIN_LIKENESS = 0.14
# A rare phrase needs this much, divided by its places, since one shared sentence may be all its likeness.
MIN_LIKE_PLACES = 2
# A piece of a longer phrase has the same company, but is seldom beside a stop word on both sides.
MIN_FREE_SHARE = 0.15
_MOST_PLACES = 300
_PLACES_PER_PAGE = 5
_YARDSTICK_WORDS = 1000
_REACH = 4
_WINDOW_WEIGHT = 1.5
# Added to each word's share of all contexts, or one meeting with a rare word would outweigh the rest.
_SMOOTHING = 2e-4
_ACRONYMS_AT_ONCE, _PHRASES_AT_ONCE = 100, 5000


class Companion(NamedTuple):
    """`chance` is how often one of so many phrases with these initials would rank so high by luck."""

    acronym: str
    written: str
    chance: float


def companions(stream: WordStream, language: Language) -> Iterator[Companion]:
    """At most one for each acronym."""
    acronyms, mentions = _mentions(stream)
    if not acronyms:
        return
    initials = {letters: n for n, letters in enumerate(dict.fromkeys(map(str.lower, acronyms)))}
    found, spelled = spelling_phrases(stream, language, list(initials))
    kept, phrases = _well_attested(found, stream)
    spelled = spelled[kept][run_starts(phrases.phrase)]
    del found
    is_stop = stream.is_among(language.stop_words)
    is_free = _free_share(phrases, is_stop[stream.numbers]) >= MIN_FREE_SHARE
    words = _common_words(stream, ~stream.is_among(language.stop_words.union(initials)))
    vectors = _vectors([mentions, phrases, words], stream.terms(language), stream)
    vectors, others = vectors[: len(acronyms)], vectors[len(acronyms) :].T.tocsr()
    for at in range(0, len(acronyms), _ACRONYMS_AT_ONCE):
        batch = acronyms[at : at + _ACRONYMS_AT_ONCE]
        for acronym, likeness in zip(batch, (vectors[at : at + len(batch)] @ others).toarray(), strict=True):
            rivals = np.flatnonzero(spelled == initials[acronym.lower()])
            if len(rivals) and is_free[best := rivals[likeness[rivals].argmax()]]:
                chance = len(rivals) * float(np.mean(likeness >= likeness[best]))
                own = slice(*phrases.phrase.searchsorted([best, best + 1]))
                enough = max(MIN_LIKENESS, MIN_LIKE_PLACES / (own.stop - own.start))
                if chance <= MAX_CHANCE and likeness[best] >= enough:
                    forms = Counter(map(stream.as_written, phrases.start[own], phrases.end[own]))
                    yield Companion(acronym, forms.most_common(1)[0][0], chance)


def likeness_of_words(
    firsts: Sequence[str], seconds: Sequence[str], stream: WordStream, language: Language
) -> Floats:
    """How alike in company each of `firsts` is to each of `seconds`, as written. Each must occur."""
    words = [*firsts, *seconds]
    if not words:
        return np.zeros((len(firsts), len(seconds)))
    numbers = dict(zip(words, count()))
    phrase = np.array([numbers.get(word, -1) for word in stream.written], np.int32)[stream.numbers]
    start = np.flatnonzero(phrase >= 0)
    start = start[np.argsort(phrase[start], kind="stable")]
    start = start[rank_in_run(phrase[start]) < _MOST_PLACES]
    found = Occurrences(phrase[start], stream.pages_at(start), start, start + 1)
    vectors = _vectors([found], stream.terms(language), stream)
    return np.asarray((vectors[: len(firsts)] @ vectors[len(firsts) :].T).toarray())


def _mentions(stream: WordStream) -> tuple[list[str], Occurrences]:
    """The acronyms in common use, and their places outside definitions."""
    numbers: dict[str, int] = defaultdict(lambda: len(numbers))
    rows = []
    for number, page in enumerate(stream.pages):
        defined = {definition.short for definition in page.definitions}
        for acronym, places in page.mentions.items():
            if acronym.isalpha() and len(acronym) in WORDS:
                bare = [place for place in places if place not in defined][:_PLACES_PER_PAGE]
                rows += [(numbers[acronym], number, *place) for place in bare]
    found = Occurrences(*np.array(rows, np.int64).reshape(-1, 4).T)
    kept, mentions = _well_attested(found, stream)
    names = list(numbers)
    return [names[number] for number in np.unique(found.phrase[kept])], mentions


def _common_words(stream: WordStream, is_wanted: Mask) -> Occurrences:
    """More things to be unlike, since in a small corpus few phrases spell anything."""
    commonest = np.argsort(-np.bincount(stream.numbers) * is_wanted, kind="stable")[:_YARDSTICK_WORDS]
    is_common = np.isin(np.arange(len(is_wanted)), commonest) & is_wanted
    start = np.flatnonzero(is_common[stream.numbers])[: _YARDSTICK_WORDS * _MOST_PLACES]
    found = Occurrences(stream.numbers[start], stream.pages_at(start), start, start + 1)
    return _well_attested(found, stream)[1]


def _well_attested(found: Occurrences, stream: WordStream) -> tuple[Ints, Occurrences]:
    """A fair few places of each phrase that has enough: their rows, and them with phrases numbered anew."""
    rows = np.lexsort((found.start, found.phrase))
    phrase, pages = np.unique(found.phrase[rows], return_inverse=True)[1], len(stream.pages)
    holders = np.bincount(np.unique(phrase * pages + stream.holders[found.page[rows]]) // pages)
    wanted = ((holders >= MIN_HOLDERS) & (np.bincount(phrase) >= MIN_PLACES))[phrase]
    rows = rows[wanted & (rank_in_run(phrase * pages + found.page[rows]) < _PLACES_PER_PAGE)]
    rows = rows[rank_in_run(found.phrase[rows]) < _MOST_PLACES]
    numbers = np.unique(found.phrase[rows], return_inverse=True)[1]
    return rows, Occurrences(numbers, found.page[rows], found.start[rows], found.end[rows])


def _free_share(found: Occurrences, is_stop_at: Mask) -> Floats:
    before, after = (np.bincount(found.phrase, is_stop_at[at]) for at in (found.start - 1, found.end))
    return np.asarray(np.minimum(before, after) / np.bincount(found.phrase))


def _vectors(kinds: list[Occurrences], terms: Ints, stream: WordStream) -> sparse.csr_array:
    """A unit row for each phrase of each kind: the PMI of its two neighbours, and of its window."""
    blocks = [_pmi(_counts(kinds, terms, stream, columns)) for columns in ([0], [_REACH], slice(None))]
    blocks[-1].data *= _WINDOW_WEIGHT
    lengths = np.sqrt(sum(block.power(2).sum(axis=1) for block in blocks))
    for block in blocks:
        block.data /= np.repeat(lengths, np.diff(block.indptr))
    return sparse.hstack(blocks, format="csr")


def _counts(
    kinds: list[Occurrences], terms: Ints, stream: WordStream, columns: list[int] | slice
) -> sparse.csr_array:
    """Each phrase's terms in those columns of its windows. All places at once would take gigabytes."""
    parts, reach = [], np.arange(_REACH)
    for kind in kinds:
        edges = [*run_starts(kind.phrase)[::_PHRASES_AT_ONCE].tolist(), len(kind.phrase)]
        for own in starmap(slice, pairwise(edges)):
            places = np.hstack([kind.start[own, None] - 1 - reach, kind.end[own, None] + reach])[:, columns]
            rows = np.repeat((kind.phrase[own] - kind.phrase[own.start]).astype(np.int32), places.shape[1])
            cells, shape = (rows, terms[stream.numbers[places]].ravel()), (rows[-1] + 1, len(terms))
            parts.append(sparse.csr_array((np.ones(len(rows), np.float32), cells), shape))
    return sparse.vstack(parts, format="csr")


def _pmi(counts: sparse.csr_array) -> sparse.csr_array:
    """Changes `counts`."""
    usual = (counts.sum(axis=0) / counts.sum(dtype=float) + _SMOOTHING).astype(np.float32)
    lift = counts.data / np.repeat(counts.sum(axis=1), np.diff(counts.indptr))
    lift /= usual[counts.indices]
    np.log1p(counts.data, out=counts.data)
    counts.data *= np.log(np.maximum(lift, 1, out=lift), out=lift)
    counts.eliminate_zeros()
    return counts
