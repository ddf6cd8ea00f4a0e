"""Stage 2: look up each question's candidates, with what is known of them before any context."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from spellout.arrays import (
    Features,
    Floats,
    Ints,
    Mask,
    at,
    group_sums,
    rank_in_run,
    rows_where,
    run_starts,
    runs,
    shares,
)
from spellout.inference.inventory import APPROVED, REJECTED, Inventory
from spellout.inference.mentions import Questions

# What the whole corpus's prior is worth within a section, in that section's definitions.
CORPUS_WORTH = 2.0
_LEAST_SHARE = 0.02
# The chance that a known unit's letters, after a number, mean something else.
_UNKNOWN_UNIT = 0.05


@dataclass
class Candidates:
    """A row for each candidate. `question` numbers the questions that have some, which are `asked`."""

    asked: Ints
    question: Ints
    sense: Ints
    features: Features

    @cached_property
    def starts(self) -> Ints:
        return run_starts(self.question)

    def select(self, questions: Mask) -> tuple[Ints, "Candidates"]:
        """The rows of some questions, and those rows alone."""
        rows = rows_where(questions[self.question])
        question = (np.cumsum(questions) - 1)[self.question[rows]]
        return rows, Candidates(self.asked[questions], question, self.sense[rows], at(self.features, rows))

    def best(self, values: Floats) -> Ints:
        """Each question's row with the greatest value; the first of equals."""
        return np.lexsort((-values, self.question))[self.starts]

    def greatest(self, values: Floats) -> Floats:
        """For each row, the greatest value among its question's."""
        return np.maximum.reduceat(values, self.starts)[self.question]

    def lead(self, values: Floats, unrivalled: float = 0) -> Floats:
        """How far each value lies above that of its best rival; a lone candidate's rival has `unrivalled`."""
        best = self.greatest(values)
        is_best = values == best
        is_sole_best = is_best & (np.add.reduceat(is_best, self.starts)[self.question] == 1)
        return values - np.where(is_sole_best, self.greatest(np.where(is_best, unrivalled, values)), best)


def find_candidates(questions: Questions, wanted: Mask, inventory: Inventory) -> Candidates:
    owner: Ints = np.arange(len(wanted)).repeat(inventory.sense_counts[questions.known] * wanted)
    if not len(owner):
        return Candidates(owner, owner, owner, {})
    sense = inventory.senses(questions.known[owner], rank_in_run(owner))
    state = inventory.states[questions.scope[owner], sense]
    # The uses that seemed to have a rejected meaning are now unexplained. Its rivals do not inherit them.
    rejected = np.bincount(owner, np.exp(inventory.features["prior"][sense]) * (state == REJECTED))
    is_quantity = questions.is_quantity[owner]
    is_kept = (state <= APPROVED) & (inventory.is_measure[sense] | ~is_quantity)
    owner, sense, state, is_quantity = owner[is_kept], sense[is_kept], state[is_kept], is_quantity[is_kept]
    features = dict(zip(inventory.features, inventory.feature_table[:, sense], strict=True))
    features["unknown_prior"] = np.log(np.exp(features["unknown_prior"]) + rejected[owner])
    if is_quantity.any():
        share = shares(np.exp(features["prior"]), owner)[is_quantity]
        features["prior"][is_quantity] = np.log(share * (1 - _UNKNOWN_UNIT))
        features["unknown_prior"][is_quantity] = np.log(_UNKNOWN_UNIT)
    features["is_approved"] = (state == APPROVED).astype(np.float32)
    asked, question = runs(owner)
    evidence = inventory.lexicon.sections.evidence_for(sense, questions.section, owner)
    features["section_shift"] = _section_shift(evidence, np.exp(features["prior"]), question)
    return Candidates(asked, question, sense, features)


def _section_shift(evidence: Floats, prior: Floats, question: Ints) -> Floats:
    """The log of how much likelier a candidate is in this section than in the corpus; 0 with no evidence."""
    share = np.maximum(shares(prior, question), _LEAST_SHARE)
    in_section = (evidence + CORPUS_WORTH * share) / (group_sums(evidence, question) + CORPUS_WORTH)
    return np.log(in_section / share).astype(np.float32)
