"""Public meanings as a prior: each is trusted as far as the corpus's own use of its acronym looks like it.

A meaning's fit is the mean lift of its context words around the acronym. Bayes' rule weighs that against its
popularity, with a private meaning as the alternative.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from spellout.arrays import Floats, Ints, group_sums, paired
from spellout.learning.mining.similarity import TOPIC, count_terms, lifts, spread, terms_around
from spellout.learning.mining.tokens import Occurrences, Tokens
from spellout.model.public import PublicMeaning
from spellout.text.spellings import name_words

MOST_WORDS = 12
# A fit that says nothing either way, for each e-fold of uses: among more windows, chance finds more.
NEUTRAL_FIT = 0.055
LOG_ODDS_PER_FIT = 20
# One acronym can have several meanings at once, so a good fit may not crowd out the others.
MAX_LOG_ODDS = 1.5
# No acronym is safe from a private meaning, and no public meaning is ruled out.
MIN_PRIVATE = 0.02
MIN_POPULARITY = 0.005
BORROWED = 0.9
# What a term needs to join a meaning's context.
MIN_LIFT = 1.0
MIN_THREADS = 3
_DISCOUNTS = np.linspace(-3, 0, 31)


def weigh_public(meanings: Sequence[PublicMeaning], tokens: Tokens) -> list[PublicMeaning]:
    """The same meanings, with the popularity and the context that they have in this corpus."""
    if not meanings:
        return []
    uses, [window], language = _undefined_uses(tokens), TOPIC, tokens.language
    lift = lifts(tokens, count_terms(tokens, uses, len(tokens.acronyms), window))
    names = np.array([*tokens.term_numbers], dtype=object)
    log_odds, contexts = np.zeros(len(meanings)), [dict(meaning.context) for meaning in meanings]
    for number, meaning in enumerate(meanings):
        row = tokens.acronyms.get(meaning.acronym, -1)
        if not len((own := uses.at(slice(*uses.phrase.searchsorted([row, row + 1])))).start):
            continue
        told = sorted(meaning.context, key=lambda word: -meaning.context[word])[:MOST_WORDS]
        words = {*told, *name_words(meaning.meaning)} - language.stop_words - {meaning.acronym.lower()}
        terms = np.array(sorted(map(tokens.term, words)), int)
        fits = lift[row : row + 1].toarray()[0, terms]
        # A meaning that comes with no context has only its name to show.
        neutral = bool(told) * NEUTRAL_FIT * np.log1p(len(own.start))
        log_odds[number] = LOG_ODDS_PER_FIT * (fits.sum() / max(len(words), 1) - neutral)
        # Every language borrows PDF and FAQ, but not the English words around them.
        if language.codes[0] != "en" and meaning.popularity >= BORROWED:
            log_odds[number] = max(log_odds[number], 0)
        if log_odds[number] >= MAX_LOG_ODDS:
            fits_here = np.isin(terms_around(tokens, own, window), terms[fits >= MIN_LIFT])
            own = own.at(np.flatnonzero(fits_here.any(axis=1)))
            own = own.at(np.unique(tokens.threads[own.page], return_index=True)[1])
            counts = count_terms(tokens, own._replace(phrase=own.phrase * 0), 1, window)
            kept = (lifts(tokens, counts).data >= MIN_LIFT) & (counts.data >= MIN_THREADS)
            weights = (counts.data[kept] / counts.data[kept].max(initial=1)).tolist()
            contexts[number] = dict(zip(names[counts.indices[kept]], weights, strict=True)) | contexts[number]
    _, acronym = np.unique([meaning.acronym for meaning in meanings], return_inverse=True)
    popularity = np.array([meaning.popularity for meaning in meanings])
    odds = popularity / np.maximum(1 - group_sums(popularity, acronym), MIN_PRIVATE)
    likelihood = np.exp(np.minimum(log_odds, MAX_LOG_ODDS))
    odds *= likelihood * np.exp(_discount(odds, likelihood, acronym))
    trusted = np.maximum(odds / (1 + group_sums(odds, acronym)), np.minimum(popularity, MIN_POPULARITY))
    return [
        replace(meaning, popularity=share, context=context)
        for meaning, share, context in zip(meanings, trusted.round(4).tolist(), contexts, strict=True)
    ]


def _undefined_uses(tokens: Tokens) -> Occurrences:
    """A mention from each page that does not define its acronym: those that do become training examples."""
    mentions = tokens.mentions
    use = paired(mentions.phrase, mentions.page)
    first, limit = use.searchsorted(use), use.searchsorted(use, "right")
    is_middle = np.arange(len(use)) == (first + limit) // 2
    return spread(mentions.at(is_middle & ~np.isin(use, use[tokens.in_definition[mentions.start]])))


def _discount(odds: Floats, likelihood: Floats, acronym: Ints) -> float:
    """The log odds by which all public meanings are less likely here, as in a field of its own."""
    factors = np.exp(_DISCOUNTS)[:, None]
    after, before = np.bincount(acronym, odds * likelihood), np.bincount(acronym, odds)
    support = (np.log1p(factors * after) - np.log1p(factors * before)).sum(axis=1)
    # The last term keeps a few acronyms from deciding for all.
    return float(_DISCOUNTS[np.argmax(support - _DISCOUNTS**2)])
