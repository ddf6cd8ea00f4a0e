"""Which of its meanings an acronym usually has where nobody defines it.

Definitions are a skewed sample: authors define the meaning that readers would not expect, and leave the
everyday one bare. So the shares are estimated again, by expectation-maximisation over the uses' contexts.
"""

from collections import defaultdict

import numpy as np

from spellout.arrays import Floats, group_sums
from spellout.inference.inventory import Inventory
from spellout.learning.crossfit import candidates_of
from spellout.learning.examples import Example
from spellout.learning.mining.miner import Mined
from spellout.model.scorer import Scorers

MIN_USES, MOST_USES = 10, 60
# What the shares by definitions are worth, in uses.
PRIOR_WORTH = 3
# A split may only show that the contexts cannot tell the meanings apart, so less than this says nothing.
USUAL_SHARE = 0.7
_REACH = 200
_ROUNDS = 20
_EXAMPLES_AT_ONCE = 2000
# A one-word name is on many pages by chance, so its being there does not count.
_CONTEXT_FEATURES = (
    *("context_similarity", "context_root", "document_similarity", "document_root"),
    *("left_neighbor", "right_neighbor", "spelled_out_name"),
)


def estimate_uses(mined: Mined) -> Floats:
    """For each group, how many of a sample of its acronym's undefined uses have its meaning, if most do."""
    lexicon, uses = mined.lexicon(), np.zeros(len(mined.groups))
    is_attested = lexicon.facts.is_attested
    ambiguous = {acronym for acronym, senses in lexicon.senses_of.items() if is_attested[senses].sum() > 1}
    if not (examples := _undefined_uses(mined, ambiguous)):
        return uses
    inventory, weights = Inventory(lexicon), Scorers().ranker.weights
    columns = []
    for start in range(0, len(examples), _EXAMPLES_AT_ONCE):
        part = candidates_of(examples[start : start + _EXAMPLES_AT_ONCE], mined, inventory)
        likelihood = np.exp(sum(weights[name] * part.features[name] for name in _CONTEXT_FEATURES))
        columns.append((part.question + start, part.sense, likelihood * is_attested[part.sense]))
    question, sense, likelihood = map(np.concatenate, zip(*columns, strict=True))
    shares = prior = np.exp(inventory.features["prior"].astype(float))
    for _ in range(_ROUNDS):
        joint = likelihood * shares[sense]
        counts = np.bincount(sense, joint / group_sums(joint, question), len(prior))
        shares = counts + PRIOR_WORTH * prior
    is_usual = counts > USUAL_SHARE * group_sums(counts, lexicon.acronym_numbers)
    uses[mined.groups_of(lexicon)] = counts.round(1) * is_usual
    return uses


def _undefined_uses(mined: Mined, acronyms: set[str]) -> list[Example]:
    """Pages that define an acronym are left to be training examples."""
    uses: dict[str, list[Example]] = defaultdict(list)
    for number, page in enumerate(mined.stream.pages):
        defined = {definition.acronym for definition in page.definitions}
        for acronym, places in page.mentions.items():
            if acronym in acronyms and acronym not in defined and len(uses[acronym]) < MOST_USES:
                uses[acronym].append(Example("usual", number, acronym, None, places, reach=_REACH))
    return [example for own in uses.values() if len(own) >= MIN_USES for example in own]
