"""The features of a sense that no question can change, above all its prior."""

import numpy as np

from spellout.arrays import Features, Floats, Mask, group_sums, shares
from spellout.model.lexicon import Lexicon

# The prior counts in definitions. These say what other evidence is worth in that coin.
COOCCURRENCE_WORTH = 0.3
LISTING_WORTH = 1.0
PUBLIC_WORTH = 2.0
# An acronym that many documents use and few define is likely one that everybody knows.
PUBLIC_WORTH_PER_USE = 0.02
# What is left for a meaning that nobody has heard of, once the company defines an acronym.
UNKNOWN_ONCE_DEFINED = 0.3
# What is left of a public meaning where the documents define another, and never write this one.
FOREIGN_SHARE = 0.15
# How often a word is typed in capitals, at most.
SHOUTED_SHARE = 0.02

MANY_USES = 30
# How much of its acronym's evidence goes to the meaning that undefined uses have, given more than a few.
USES_SHARE = 0.5
FEW_USES = 10

# Long documents hold everything, so things meet more often than independence predicts.
CHANCE_MARGIN = 2


def sense_features(lexicon: Lexicon) -> Features:
    facts, acronym = lexicon.facts, lexicon.acronym_numbers
    above_chance = np.maximum(0, facts.with_both - CHANCE_MARGIN * facts.with_both_by_chance)
    is_foreign = (group_sums(facts.definitions, acronym) > 0) & (facts.with_meaning == 0)
    public_worth = PUBLIC_WORTH * np.where(is_foreign, FOREIGN_SHARE, 1)
    public_worth += PUBLIC_WORTH_PER_USE * facts.with_acronym
    evidence = (
        0.01
        + facts.definitions
        + COOCCURRENCE_WORTH * np.maximum(0, above_chance - facts.definitions)
        + LISTING_WORTH * facts.is_listed
        + public_worth * facts.public_popularity
        # Among defined meanings, their definitions say more than whose context is nearest.
        + facts.similarity * np.where(facts.definitions > 0, 1, public_worth)
    )
    uses = group_sums(facts.uses, acronym)
    trust = USES_SHARE * uses / (uses + FEW_USES)
    evidence = (1 - trust) * evidence + trust * group_sums(evidence, acronym) * shares(facts.uses, acronym)
    is_defined = group_sums(facts.definitions + facts.is_listed + facts.similarity, acronym) > 0
    as_word = facts.word_likeness / np.maximum(1 - facts.word_likeness, 1e-6)
    unexplained_uses = np.maximum(0, facts.with_acronym - group_sums(facts.with_both, acronym))
    shouted = np.minimum(SHOUTED_SHARE * as_word, facts.word_likeness) * unexplained_uses
    unheard_of = np.maximum(0.01, 1 - group_sums(facts.public_popularity, acronym))
    unknown = unheard_of * (np.where(is_defined, UNKNOWN_ONCE_DEFINED, public_worth) + shouted)
    total = group_sums(evidence, acronym) + unknown
    letters = np.array([len(sense.acronym) for sense in lexicon.senses], np.float32)
    words_in_name = np.count_nonzero(lexicon.contexts.name.weights, axis=1).astype(np.float32)
    features: dict[str, Floats | Mask] = {
        "marginal_popularity": shares(facts.occurrences, acronym),
        "conditional_popularity": shares(facts.with_both, acronym),
        "public_popularity": facts.public_popularity,
        "definition_share": shares(facts.definitions, acronym),
        "definitions": facts.definitions,
        "documents_with_acronym": facts.with_acronym,
        "coverage": above_chance / (facts.with_acronym + 1),
        "affinity": above_chance / (facts.with_meaning + 1),
        "lift": np.log((facts.with_both + 1) / (facts.with_both_by_chance + 1)),
        "is_guess": facts.is_guess,
        "is_in_use": facts.is_in_use,
        "similarity": facts.similarity,
        "capitalised_share": facts.capitalised_share,
        "word_likeness": facts.word_likeness,
        "letters": letters,
        # The longer an acronym, the fewer things it stands for.
        "extra_letters": np.minimum(letters, 5) - 3,
        "words_in_name": words_in_name,
        # A company that spells a public meaning out works in its field.
        "is_familiar": (facts.public_popularity > 0) & (facts.with_meaning > 0) & (words_in_name > 1),
        "documents_with_meaning": facts.with_meaning,
        # An acronym that many use without defining it is taken for granted, whatever the context.
        "taken_for_granted": np.log1p(np.minimum(unexplained_uses, MANY_USES)) * evidence / total,
        "constant": np.ones(len(acronym)),
        "prior": np.log(evidence / total),
        "unknown_prior": np.log(unknown / total),
    }
    return {name: values.astype(np.float32) for name, values in features.items()}
