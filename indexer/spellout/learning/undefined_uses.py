"""Which of its meanings an acronym usually has where nobody defines it.

Definitions are a skewed sample: authors define the meaning that readers would not expect, and leave the
everyday one bare. So the shares are estimated again, by expectation-maximisation over the uses' contexts.
The uses do not join those contexts: that was no more accurate, and made early mistakes certain.
"""

from collections import defaultdict

import numpy as np

from spellout.arrays import Floats, Ints, group_sums
from spellout.inference.inventory import Inventory
from spellout.learning.crossfit import candidates_of
from spellout.learning.examples import Example
from spellout.learning.mining.miner import Mined
from spellout.model.scorer import Scorers

MIN_USES, MOST_USES = 10, 100
# What the shares by definitions are worth, in uses.
PRIOR_WORTH = 3
# A split may only show that the contexts cannot tell the meanings apart, so less than this says nothing.
USUAL_SHARE = 2 / 3
# A meaning with many context words is a little like any text. This much of its fit to other texts is taken
# off: not all, since a meaning may also be that general.
CHANCE_SHARE = 0.5
_REACH = 200
_DECOYS = 30
_ROUNDS = 20
_EXAMPLES_AT_ONCE = 2000
# A one-word name is on many pages by chance, so its being there does not count.
_CONTEXT_FEATURES = (
    *("context_similarity", "context_root", "document_similarity", "document_root"),
    *("left_neighbor", "right_neighbor", "spelled_out_name"),
)


def count_usual_meanings(mined: Mined) -> Floats:
    """For each group, how many of a sample of its acronym's undefined uses have its meaning, if most do."""
    lexicon, by_group = mined.lexicon(), np.zeros(len(mined.groups))
    is_attested = lexicon.facts.is_attested
    ambiguous = {acronym for acronym, senses in lexicon.senses_of.items() if is_attested[senses].sum() > 1}
    if not (uses := _undefined_uses(mined, ambiguous)):
        return by_group
    inventory = Inventory(lexicon)
    use, sense, fit = _fits(uses, mined, inventory)
    _, decoy_sense, decoy_fit = _fits(_decoys(uses, mined), mined, inventory)
    by_chance = np.bincount(decoy_sense, decoy_fit) / np.maximum(np.bincount(decoy_sense), 1)
    likelihood = np.exp(fit - CHANCE_SHARE * by_chance[sense]) * is_attested[sense]
    weights = prior = np.exp(inventory.features["prior"].astype(float))
    for _ in range(_ROUNDS):
        joint = likelihood * weights[sense]
        counts = np.bincount(sense, joint / group_sums(joint, use), len(prior)).astype(float)
        weights = counts + PRIOR_WORTH * prior
    is_usual = counts > USUAL_SHARE * group_sums(counts, lexicon.acronym_numbers)
    by_group[mined.groups_of(lexicon)] = counts.round(1) * is_usual
    return by_group


def _undefined_uses(mined: Mined, acronyms: set[str]) -> list[Example]:
    """Pages that define an acronym are left to be training examples."""
    uses: dict[str, list[Example]] = defaultdict(list)
    for number, page in enumerate(mined.tokens.pages):
        defined = {definition.acronym for definition in page.definitions}
        for acronym, places in page.mentions.items():
            if acronym in acronyms and acronym not in defined and len(uses[acronym]) < MOST_USES:
                uses[acronym].append(Example("usual", number, acronym, None, places, reach=_REACH))
    return [example for own in uses.values() if len(own) >= MIN_USES for example in own]


def _decoys(uses: list[Example], mined: Mined) -> list[Example]:
    """Each acronym in the middle of pages that are spread over the sample."""
    pages = mined.tokens.pages
    spread = range(0, len(pages), len(pages) // _DECOYS + 1)
    middles = [(n, (pages[n].start + pages[n].end) // 2) for n in spread]
    return [
        Example("usual", number, acronym, None, [(at, at + 1)], reach=_REACH)
        for acronym in dict.fromkeys(use.acronym for use in uses)
        for number, at in middles
    ]


def _fits(uses: list[Example], mined: Mined, inventory: Inventory) -> tuple[Ints, Ints, Floats]:
    """For each use and each of its senses: their numbers, and how well the context fits."""
    weights, parts = Scorers().ranker.weights, []
    for start in range(0, len(uses), _EXAMPLES_AT_ONCE):
        part = candidates_of(uses[start : start + _EXAMPLES_AT_ONCE], mined, inventory)
        fit = sum(weights[name] * part.features[name].astype(float) for name in _CONTEXT_FEATURES)
        parts.append((part.question + start, part.sense, fit))
    use, sense, fits = map(np.concatenate, zip(*parts, strict=True))
    return use, sense, fits
