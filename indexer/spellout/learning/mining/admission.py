"""Stage 6, admission. Matching letters is mostly chance ("ID: is disabled"), so a phrase needs evidence."""

import numpy as np
from scipy import sparse

from spellout.arrays import Floats, Ints, group_sums, run_starts
from spellout.learning.mining.finder import MIN_THREADS
from spellout.learning.mining.similarity import SUBSTITUTION, chance_of, profiles, word_profiles
from spellout.learning.mining.statistics import Statistics
from spellout.learning.mining.tokens import Tokens
from spellout.model.lexicon import Facts

# Coverage is the share of an acronym's documents that have the phrase, and affinity the reverse.
MIN_COVERAGE = 0.1
GOOD_SHARE = 0.25
MIN_FREE_SHARE = 0.3
MIN_NAME_SHARE = 0.6
# Places or documents that are more than a few.
SEVERAL = 5
# Public popularity from which an acronym's meaning is settled.
SETTLED = 0.8
# What a phrase needs when only its context speaks for it.
MIN_SIMILARITY = 0.14
MAX_CHANCE = 0.02
_YARDSTICK_WORDS = 1000


def substitutes(statistics: Statistics, tokens: Tokens) -> Floats:
    """For the phrase that stands among the same words as its acronym, -log10 of the chance that it is luck.

    Many phrases have the right letters, so the most similar counts only if nearly nothing else is as close.
    """
    groups, found, mentions = statistics.groups, statistics.found, tokens.mentions
    mentions, size = mentions.at(~tokens.in_definition[mentions.start]), len(groups)
    acronym = np.where([group.candidates[0].is_found for group in groups], statistics.used_as, -1)
    is_common, is_used = (
        (tokens.count_threads(*each[:2], n) > MIN_THREADS)
        & (np.bincount(each.phrase, minlength=n) >= SEVERAL)
        for each, n in ((found, size), (mentions, len(tokens.acronyms) + 1))
    )
    is_rival = is_common & is_used[acronym]
    rivals = np.flatnonzero(is_rival)
    phrases = profiles(tokens, found.at(is_rival[found.phrase]), size, SUBSTITUTION)[rivals]
    acronyms = profiles(tokens, mentions.at(is_used[mentions.phrase]), len(is_used), SUBSTITUTION)
    acronym, scores = acronym[rivals], np.zeros(size)
    starts = run_starts(acronym)
    bounds = zip(starts, [*starts[1:], len(rivals)], strict=False)
    alike = np.concatenate([[], *(phrases[a:b] @ acronyms[[acronym[a]]].toarray()[0] for a, b in bounds)])
    best = np.lexsort((-alike, acronym))[starts]
    # One shared sentence may be all the similarity of a rare phrase.
    enough = np.maximum(MIN_SIMILARITY, 2 / np.bincount(found.phrase, minlength=size)[rivals[best]])
    best = best[(alike[best] >= enough) & (statistics.free_share[rivals[best]] >= MIN_FREE_SHARE / 2)]
    # In a small corpus few phrases spell anything, so common words give more to compare with.
    is_word = ~tokens.is_stop & (tokens.written == tokens.lower) & (tokens.times >= SEVERAL)
    common = tokens.written[is_word][np.argsort(-tokens.times[is_word], kind="stable")][:_YARDSTICK_WORDS]
    words = word_profiles(tokens, [word for word in common if word.upper() not in tokens.usage])
    others = sparse.vstack([phrases, words], format="csr")
    chance = chance_of(alike[best], acronyms[acronym[best]], others) * np.bincount(acronym)[acronym[best]]
    scores[rivals[best]] = -np.log10(chance) * (chance <= MAX_CHANCE)
    return scores


def without_doubtful(facts: Facts, statistics: Statistics) -> Facts:
    """A loose definition that few give holds in its own document, as "IT" for "Italy" in a list.

    It counts beyond that only if its phrase goes with the acronym elsewhere too.
    """
    is_rare = facts.definitions <= np.maximum(
        1, GOOD_SHARE * group_sums(facts.definitions, statistics.acronym_of)
    )
    # The documents that define it have both, and prove nothing.
    others, both = facts.with_acronym - facts.definitions, facts.with_both - facts.definitions
    enough = np.maximum(GOOD_SHARE * others, 2 * facts.with_both_by_chance)
    is_contradicted = (others > MIN_THREADS) & (both < enough) & (facts.similarity == 0)
    return facts._replace(definitions=facts.definitions * ~(~statistics.is_sound & is_rare & is_contradicted))


def admitted(facts: Facts, statistics: Statistics) -> Ints:
    """The groups that somebody gives, that meet their acronym, that can stand for it, or that are a guess."""
    definitions, public, listed = (
        group_sums(each, statistics.acronym_of)
        for each in (facts.definitions, facts.public_popularity, facts.is_listed)
    )
    is_name, is_frequent = facts.capitalised_share >= MIN_NAME_SHARE, facts.with_both >= SEVERAL
    is_long_name = is_name & (statistics.letters > 3)
    is_weak_form = (statistics.letters < 3) | (facts.word_likeness > 0.5)
    meets = (
        facts.is_attested
        # Those who define an acronym that often would have defined it this way too.
        & (facts.with_both > definitions)
        & (statistics.free_share >= MIN_FREE_SHARE)
        & (facts.with_both >= np.where(public >= SETTLED, 2, 1) * MIN_COVERAGE * facts.with_acronym)
        & ((facts.with_both >= GOOD_SHARE * facts.with_meaning) | is_long_name)
        & np.where(is_weak_form, is_name & is_frequent, is_name | is_frequent)
    )
    is_open = (definitions <= MIN_THREADS) & (public + listed < SETTLED)
    # An acronym that is far commoner than the phrase, yet never defined, stands for something else.
    enough = np.maximum(np.where(is_long_name, 1, MIN_THREADS), GOOD_SHARE * facts.with_acronym)
    is_guess = statistics.is_guess & is_open & (facts.with_meaning >= enough)
    return np.flatnonzero(~facts.is_guess | meets | (facts.similarity > 0) | is_guess)
