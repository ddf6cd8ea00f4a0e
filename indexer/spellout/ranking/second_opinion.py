"""A context model's evidence, and the judge that weighs it, for the questions that leave the first unsure."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from spellout.model.arrays import Floats
from spellout.model.context_model import Memory
from spellout.model.encoders.base import Encoder
from spellout.model.encoders.passages import among_words, most_words
from spellout.ranking.features import Columns, Table
from spellout.ranking.judge import Judge, Verdicts
from spellout.ranking.questions import Question, Reading

SURE = 0.95
# Keeps one document with thousands of unsure acronyms from holding up a write.
MOST_PER_DOCUMENT = 20


@dataclass
class SecondOpinion:
    encoder: Encoder
    memory: Memory
    judge: Judge

    def revise(self, readings: Sequence[Reading], table: Table, verdicts: Verdicts) -> None:
        """Changes `verdicts`, and adds its evidence to `table`: zeros where it was not consulted."""
        is_unsure = (verdicts.confidence < SURE) & np.isin(table.sense[verdicts.rows], self.memory.senses)
        passages, first = [], 0
        for reading in readings:
            own = is_unsure[first : first + len(reading.questions)]
            own[np.flatnonzero(own)[MOST_PER_DOCUMENT:]] = False
            passages += [passage_of(reading, reading.questions[n], self.encoder) for n in np.flatnonzero(own)]
            first += len(own)
        if not passages:
            return
        rows, unsure = table.select(is_unsure)
        added = evidence(self.memory, self.encoder.encode(passages), unsure)
        unsure.columns |= added
        revised = self.judge.decide(unsure)
        verdicts.scores[rows] = revised.scores
        verdicts.rows[is_unsure], verdicts.confidence[is_unsure] = rows[revised.rows], revised.confidence
        for name, values in added.items():
            table.columns[name] = np.zeros(len(table.sense), np.float32)
            table.columns[name][rows] = values


def passage_of(reading: Reading, question: Question, encoder: Encoder) -> str:
    words, (start, end), reach = reading.words, question.places[0], most_words(encoder.characters)
    before, after = words[max(0, start - reach) : start], words[end : end + reach]
    return among_words(before, words[start:end], after, encoder.characters)


def evidence(memory: Memory, vectors: Floats, table: Table) -> Columns:
    """`vectors` has a row for each question. A gap is how far a candidate falls short of the closest."""
    columns = memory.likeness(vectors[table.question], table.sense)
    for name, values in list(columns.items()):
        columns[f"{name}_gap"] = values - np.maximum.reduceat(values, table.starts)[table.question]
    return columns
