"""Examples with their features, each taken from a lexicon that never saw the example's page or thread."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from spellout.arrays import Floats, Ints, Mask, joined
from spellout.inference.candidates import Candidates, find_candidates
from spellout.inference.features import build_features
from spellout.inference.inventory import Inventory
from spellout.inference.mentions import Questions
from spellout.learning.examples import WEIGHTS, Example, read_examples
from spellout.learning.mining.miner import Mined
from spellout.progress import Progress

FOLDS = 10
_EXAMPLES_AT_ONCE = 500


@dataclass
class TrainingSet:
    """`examples` has an entry for each question of `candidates`; `is_right` one for each row.

    A question may have no right row: without its page, the meaning is unknown. Those teach abstaining.
    """

    candidates: Candidates
    examples: list[Example]
    is_right: Mask
    # For each question: in which half of the documents, or of the threads, it is.
    in_first_half: Mask

    @property
    def weights(self) -> Floats:
        return np.array([WEIGHTS[example.kind] for example in self.examples])

    def select(self, questions: Mask) -> "TrainingSet":
        rows, candidates = self.candidates.select(questions)
        examples = [example for example, kept in zip(self.examples, questions, strict=True) if kept]
        return TrainingSet(candidates, examples, self.is_right[rows], self.in_first_half[questions])


def folds_of_pages(mined: Mined) -> Ints:
    return np.array([page.thread_key % FOLDS for page in mined.tokens.pages])


def cross_fit(mined: Mined, examples: Sequence[Example], progress: Progress) -> TrainingSet | None:
    """None if no example has a candidate. The candidates' `sense` numbers `mined.senses`."""
    fold_of = folds_of_pages(mined)
    parts: list[Candidates] = []
    asked: list[Example] = []
    with progress.step("Building training examples", len(examples)) as advance:
        for fold in range(FOLDS):
            held_out = [example for example in examples if fold_of[example.page] == fold]
            if not held_out:
                continue
            lexicon = mined.lexicon(fold_of != fold, frozenset(example.acronym for example in held_out))
            known = [example for example in held_out if example.acronym in lexicon.senses_of]
            inventory, groups = Inventory(lexicon), mined.groups_of(lexicon)
            for start in range(0, len(known), _EXAMPLES_AT_ONCE):
                batch = known[start : start + _EXAMPLES_AT_ONCE]
                part = candidates_of(batch, mined, inventory)
                parts.append(
                    Candidates(part.asked, part.question + len(asked), groups[part.sense], part.features)
                )
                asked += batch
            advance(len(held_out))
    if not parts:
        return None
    question = np.concatenate([part.question for part in parts])
    sense = np.concatenate([part.sense for part in parts])
    features = joined([part.features for part in parts])
    right_sense = np.array([mined.group_named.get((e.acronym, e.meaning or ""), -1) for e in asked])
    in_first_half = np.array([mined.tokens.pages[e.page].thread_key // FOLDS % 2 == 0 for e in asked])
    candidates = Candidates(np.arange(len(asked)), question, sense, features)
    return TrainingSet(candidates, asked, sense == right_sense[question], in_first_half)


def candidates_of(examples: Sequence[Example], mined: Mined, inventory: Inventory) -> Candidates:
    """By the same stages that documents take."""
    count, sections = len(examples), [mined.tokens.pages[e.page].section for e in examples]
    questions = Questions.of([e.acronym for e in examples], range(count), sections, inventory)
    candidates = find_candidates(questions, np.ones(count, np.bool_), inventory)
    return build_features(candidates, read_examples(examples, mined), inventory)
