"""Public meanings as a prior: each is trusted as far as the corpus's own use of its acronym looks like it.

A meaning's fit is how much more often its context words stand near the acronym than elsewhere. That is
weighed against its popularity by Bayes' rule, with "a meaning of the company's own" as the alternative.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from spellout.arrays import Floats, Ints, group_sums
from spellout.learning.mining.stream import WordStream
from spellout.model.public import PublicMeaning
from spellout.text.language import Language
from spellout.text.spellings import name_words
from spellout.text.words import BREAK, REACH

# A fit is measured on this many uses at most, and this many of the meaning's most telling words.
MOST_USES = 300
MOST_WORDS = 12
# A fit that says nothing either way, for each e-fold of uses: among more windows, chance finds more.
NEUTRAL_FIT = 0.055
LOG_ODDS_PER_FIT = 20
# One acronym can have several meanings at once, so a good fit may not crowd out the others.
MAX_LOG_ODDS = 1.5
# No acronym is safe from a private meaning, and no public meaning is ruled out.
MIN_PRIVATE = 0.02
MIN_POPULARITY = 0.005
# What a word needs to join a meaning's context. No single page or thread can put it there.
MIN_LOG_LIFT = 1.0
MIN_HOLDERS = 3
_DISCOUNTS = np.linspace(-3, 0, 31)


def weigh_public(
    meanings: Sequence[PublicMeaning], stream: WordStream, language: Language
) -> list[PublicMeaning]:
    """The same meanings, with the popularity and the context that they have in this corpus."""
    if not meanings:
        return []
    uses = _Uses(stream, language)
    fits = [uses.fit(meaning) for meaning in meanings]
    _, acronym = np.unique([meaning.acronym for meaning in meanings], return_inverse=True)
    popularity = np.array([meaning.popularity for meaning in meanings])
    odds = popularity / np.maximum(1 - group_sums(popularity, acronym), MIN_PRIVATE)
    likelihood = np.exp(np.minimum([fit.log_odds for fit in fits], MAX_LOG_ODDS))
    odds *= likelihood * np.exp(_discount(odds, likelihood, acronym))
    trusted = np.maximum(odds / (1 + group_sums(odds, acronym)), np.minimum(popularity, MIN_POPULARITY))
    return [
        replace(meaning, popularity=share, context={**fit.context, **meaning.context})
        for meaning, share, fit in zip(meanings, trusted.round(4).tolist(), fits, strict=True)
    ]


def _discount(odds: Floats, likelihood: Floats, acronym: Ints) -> float:
    """The log odds by which all public meanings are less likely here, as in a field of its own."""
    factors = np.exp(_DISCOUNTS)[:, None]
    after, before = np.bincount(acronym, odds * likelihood), np.bincount(acronym, odds)
    support = (np.log1p(factors * after) - np.log1p(factors * before)).sum(axis=1)
    # The last term keeps a few acronyms from deciding for all.
    return float(_DISCOUNTS[np.argmax(support - _DISCOUNTS**2)])


class _Fit(NamedTuple):
    log_odds: float
    # The company's own words for a meaning that fits well, from the uses that have its public words.
    context: dict[str, float]


class _Uses:
    """A mention from each page that does not define its acronym: those that do become training examples."""

    def __init__(self, stream: WordStream, language: Language) -> None:
        self._stream, self._language, self._term_of = stream, language, stream.terms(language)
        self._numbers = dict(zip(map(language.lemma, stream.lower), self._term_of.tolist(), strict=True))
        self._lemmas = {number: lemma for lemma, number in self._numbers.items()}
        times = np.bincount(self._term_of, np.bincount(stream.numbers, minlength=len(self._term_of)))
        times[self._numbers[BREAK]] = 0
        self._rate = times / max(times.sum(), 1)
        self._places: dict[str, list[tuple[int, int, int]]] = defaultdict(list)
        for page, holder in zip(stream.pages, stream.holders.tolist(), strict=True):
            defined = {definition.acronym for definition in page.definitions}
            for acronym, places in page.mentions.items():
                if acronym not in defined and len(self._places[acronym]) < MOST_USES:
                    self._places[acronym].append((holder, *places[len(places) // 2]))

    def fit(self, meaning: PublicMeaning) -> _Fit:
        if not (places := self._places.get(meaning.acronym)):
            return _Fit(0, {})
        holders, starts, ends = np.array(places).T[:, :, None]
        reach = np.arange(REACH)
        windows = self._term_of[self._stream.numbers[np.hstack([starts - 1 - reach, ends + reach])]]
        told = sorted(meaning.context, key=lambda word: -meaning.context[word])[:MOST_WORDS]
        words = {*told, *name_words(meaning.meaning)} - self._language.stop_words - {meaning.acronym.lower()}
        terms = [self._numbers[w] for w in sorted(map(self._language.lemma, words)) if w in self._numbers]
        has = (windows == np.array(terms)[:, None, None]).any(axis=2)
        lifts = np.maximum(self._log_lift(has.sum(axis=1), np.array(terms, np.int64), windows), 0)
        # A meaning that comes with no context has only its name to show.
        neutral = bool(told) * NEUTRAL_FIT * np.log1p(len(places))
        log_odds = LOG_ODDS_PER_FIT * (lifts.sum() / max(len(words), 1) - neutral)
        if log_odds < MAX_LOG_ODDS:
            return _Fit(log_odds, {})
        like_it = has[lifts >= MIN_LOG_LIFT].any(axis=0)
        return _Fit(log_odds, self._shared_words(windows[like_it], holders[like_it]))

    def _shared_words(self, windows: Ints, holders: Ints) -> dict[str, float]:
        size = len(self._rate)
        terms, counts = np.unique(np.unique(holders * size + windows) % size, return_counts=True)
        is_telling = (self._log_lift(counts, terms, windows) >= MIN_LOG_LIFT) & (self._rate[terms] > 0)
        kept = np.flatnonzero(is_telling & (counts >= MIN_HOLDERS))
        return {self._lemmas[terms[n]]: float(counts[n] / counts[kept].max()) for n in kept}

    def _log_lift(self, seen: Ints, terms: Ints, windows: Ints) -> Floats:
        """How many more of the windows have each term than chance would give it."""
        length = (windows != self._numbers[BREAK]).sum() / max(len(windows), 1)
        expected = len(windows) * -np.expm1(-self._rate[terms] * length)
        return np.asarray(np.log((seen + 0.5) / (expected + 0.5)))
