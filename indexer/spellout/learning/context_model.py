"""Learning a second opinion: remember each meaning's contexts, then train a judge that can use them."""

from collections.abc import Sequence

import numpy as np

from spellout.learning.context_choice import ContextChoice
from spellout.learning.context_passages import NO_PAGE, Passages, passages_of_meanings
from spellout.learning.crossfit import FOLDS, Exercises, folds_of_pages
from spellout.learning.examples import read_example
from spellout.learning.mining.miner import Mined
from spellout.learning.training import train_judge
from spellout.model.arrays import Floats
from spellout.model.context_model import LIKENESSES, Memory
from spellout.model.encoders.base import Encoder, needing_extra
from spellout.model.model import Model
from spellout.model.scorer import Scorer
from spellout.progress import Progress
from spellout.ranking.judge import Judge
from spellout.ranking.second_opinion import SecondOpinion, evidence, passage_of

MOST_EXAMPLES = 5000
_TEXTS_AT_ONCE = 100
_STARTING_WEIGHTS = {
    **dict.fromkeys(LIKENESSES, 0.0),
    **{f"{name}_gap": 2.0 for name in LIKENESSES},
}


class ContextLearner:
    def __init__(self, choice: ContextChoice, progress: Progress) -> None:
        """Fails now, before the long work, if a library or the encoder is missing."""
        self._choice, self._progress = choice, progress
        self._pretrained: Encoder | None = None
        with needing_extra(choice.kind), progress.step("Loading the context model"):
            if choice.kind == "transformer":
                from spellout.model.encoders.transformer import open_transformer

                self._pretrained = open_transformer(choice.encoder)
                self._characters = self._pretrained.characters
            else:
                from spellout.model.encoders.doc2vec import CHARACTERS

                self._characters = CHARACTERS

    def learn(self, mined: Mined, exercises: Exercises | None, model: Model) -> SecondOpinion | None:
        """None if the documents use no acronym that the model knows."""
        groups = mined.groups_of(model.lexicon)
        used = [group for group in groups.tolist() if mined.usage[mined.senses[group].acronym]]
        if not used:
            return None
        passages = passages_of_meanings(mined, used, self._characters)
        encoder = self._pretrained or self._train(passages.texts)
        vectors = self._encode(encoder, passages.texts, "Encoding contexts").astype(np.float16)
        judge = Judge(Scorer({**model.judge.ranker.weights, **_STARTING_WEIGHTS}))
        if exercises:
            hardest = _hardest(exercises, model.judge)
            self._add_evidence(hardest, mined, encoder, Memory(vectors, passages.senses), passages)
            judge = train_judge(hardest, judge)
        return SecondOpinion(encoder, Memory(vectors, groups.searchsorted(passages.senses)), judge)

    def _train(self, texts: Sequence[str]) -> Encoder:
        from spellout.model.encoders.doc2vec import train_doc2vec

        with self._progress.step("Training Doc2Vec"):
            return train_doc2vec(texts, self._choice.variant)

    def _encode(self, encoder: Encoder, texts: Sequence[str], label: str) -> Floats:
        parts = []
        with self._progress.step(label, len(texts)) as advance:
            for start in range(0, len(texts), _TEXTS_AT_ONCE):
                parts.append(encoder.encode(texts[start : start + _TEXTS_AT_ONCE]))
                advance(len(parts[-1]))
        return np.vstack(parts)

    def _add_evidence(
        self, exercises: Exercises, mined: Mined, encoder: Encoder, memory: Memory, passages: Passages
    ) -> None:
        """As with every other feature, an example meets no context from its own fold."""
        readings = (read_example(example, mined) for example in exercises.examples)
        texts = [passage_of(reading, reading.questions[0], encoder) for reading in readings]
        vectors = self._encode(encoder, texts, "Encoding examples")
        fold_of, table = folds_of_pages(mined), exercises.table
        example_folds = fold_of[[example.page for example in exercises.examples]]
        for fold in range(FOLDS):
            if (held_out := example_folds == fold).any():
                others = memory.select((passages.pages == NO_PAGE) | (fold_of[passages.pages] != fold))
                rows, part = table.select(held_out)
                for name, values in evidence(others, vectors[held_out], part).items():
                    table.columns.setdefault(name, np.zeros(len(table.sense), np.float32))[rows] = values


def _hardest(exercises: Exercises, judge: Judge) -> Exercises:
    chosen = np.zeros(len(exercises.examples), np.bool_)
    chosen[np.argsort(judge.decide(exercises.table).confidence, kind="stable")[:MOST_EXAMPLES]] = True
    return exercises.select(chosen)
