"""An annotation with its evidence."""

import numpy as np

from spellout.inference.pipeline import Batch, Pipeline
from spellout.records import Candidate, Document, Explanation

_SHARED_WORDS = 8


def explain(pipeline: Pipeline, document: Document) -> list[Explanation]:
    batch = pipeline.run([document])
    # Even an acronym that needed no ranking is ranked here, to show its rivals.
    ranked, answers = pipeline.run([document], score_all=True), batch.answers
    explanations = [
        Explanation(
            acronym,
            answers.meaning[n],
            answers.confidence[n],
            answers.source[n],
            answers.reason[n],
            spans=[],
            candidates=_candidates(ranked, n, answers.sense[n], pipeline),
        )
        for n, acronym in enumerate(batch.mentions.questions.acronym)
    ]
    _, starts, ends = batch.mentions.located
    for question, start, end in zip(batch.mentions.question, starts.tolist(), ends.tolist(), strict=True):
        explanations[question].spans.append((start, end))
    return explanations


def _candidates(batch: Batch, question: int, chosen: int | None, pipeline: Pipeline) -> list[Candidate]:
    """The chosen sense first, then the others by score."""
    candidates, scores, inventory = batch.candidates, batch.scores.score, pipeline.inventory
    rows = np.flatnonzero(candidates.asked[candidates.question] == question)
    rows = rows[np.lexsort((-scores[rows], candidates.sense[rows] != chosen))]
    lexicon, terms = inventory.lexicon, set(inventory.word_tables.terms(batch.words.hashes).tolist())
    return [
        Candidate(
            meaning=lexicon.senses[sense].meaning,
            source=lexicon.senses[sense].source,
            score=round(float(scores[row]), 3),
            features={name: round(float(values[row]), 3) for name, values in candidates.features.items()},
            shared_words=lexicon.context_words(sense, terms)[:_SHARED_WORDS],
            proposed_by=pipeline.model.proposer_of(lexicon.senses[sense].source),
        )
        for row, sense in zip(rows.tolist(), candidates.sense[rows].tolist(), strict=True)
    ]
