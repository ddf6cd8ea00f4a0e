"""Examples as a table of features, each taken from a lexicon that never saw the example's page."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from spellout.learning.examples import WEIGHTS, Example, read_example
from spellout.learning.mining.miner import Mined
from spellout.model.arrays import Floats, Ints, Mask, run_starts
from spellout.progress import Progress
from spellout.ranking.features import Featurizer, Table

FOLDS = 10
_EXAMPLES_AT_ONCE = 500


@dataclass
class Exercises:
    """`examples` has one entry for each question of `table`; `is_right` one for each row.

    A question may have no right row: without its page, the meaning is unknown. Those teach abstaining.
    """

    table: Table
    examples: list[Example]
    is_right: Mask
    # The questions from one half of the documents. The others train the models that judge the ranker.
    for_ranker: Mask

    @property
    def weights(self) -> Floats:
        return np.array([WEIGHTS[example.kind] for example in self.examples])

    def select(self, questions: Mask) -> "Exercises":
        rows, table = self.table.select(questions)
        examples = [example for example, kept in zip(self.examples, questions, strict=True) if kept]
        return Exercises(table, examples, self.is_right[rows], self.for_ranker[questions])


def folds_of_pages(mined: Mined) -> Ints:
    return np.array([page.key % FOLDS for page in mined.stream.pages])


def cross_fit(mined: Mined, examples: Sequence[Example], progress: Progress) -> Exercises | None:
    """None if no example has a candidate. The table's `sense` numbers `mined.senses`."""
    fold_of = folds_of_pages(mined)
    tables: list[Table] = []
    asked: list[Example] = []
    with progress.step("Building training examples", len(examples)) as advance:
        for fold in range(FOLDS):
            held_out = [example for example in examples if fold_of[example.page] == fold]
            if not held_out:
                continue
            lexicon = mined.lexicon(fold_of != fold, frozenset(example.acronym for example in held_out))
            known = [example for example in held_out if example.acronym in lexicon.senses_of]
            numbers = mined.groups_of(lexicon)
            featurizer = Featurizer(lexicon)
            for start in range(0, len(known), _EXAMPLES_AT_ONCE):
                batch = known[start : start + _EXAMPLES_AT_ONCE]
                table = featurizer.table([read_example(example, mined) for example in batch])
                tables.append(
                    Table(table.question + len(asked), numbers[table.sense], table.starts, table.columns)
                )
                asked += batch
            advance(len(held_out))
    if not tables:
        return None
    question = np.concatenate([table.question for table in tables])
    sense = np.concatenate([table.sense for table in tables])
    columns = {name: np.concatenate([table.columns[name] for table in tables]) for name in tables[0].columns}
    right_sense = np.array([mined.group_named.get((e.acronym, e.meaning or ""), -1) for e in asked])
    for_ranker = np.array([mined.stream.pages[e.page].key // FOLDS % 2 == 0 for e in asked])
    table = Table(question, sense, run_starts(question), columns)
    return Exercises(table, asked, sense == right_sense[question], for_ranker)
