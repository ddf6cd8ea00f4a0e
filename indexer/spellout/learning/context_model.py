"""Learning a context model: remember each meaning's contexts, then train scorers that can use them."""

from collections.abc import Sequence

import numpy as np

from spellout.arrays import Floats
from spellout.inference.features import encoded_features, passages
from spellout.inference.scores import rank
from spellout.learning.context_choice import ContextChoice
from spellout.learning.context_passages import NO_PAGE, Passages, passages_of_meanings
from spellout.learning.crossfit import FOLDS, TrainingSet, folds_of_pages
from spellout.learning.examples import read_examples
from spellout.learning.mining.miner import Mined
from spellout.learning.training import train_scorers
from spellout.model.encoders.base import Encoder, needing_extra
from spellout.model.model import LIKENESSES, ContextModel, Memory, Model
from spellout.model.scorer import Scorer, Scorers
from spellout.progress import Progress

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

    def learn(self, mined: Mined, training: TrainingSet | None, model: Model) -> ContextModel | None:
        """None if the documents use no acronym that the model knows."""
        groups = mined.groups_of(model.lexicon)
        used = [group for group in groups.tolist() if mined.usage[mined.senses[group].acronym]]
        if not used:
            return None
        remembered = passages_of_meanings(mined, used, self._characters)
        encoder = self._pretrained or self._train(remembered.texts)
        vectors = self._encode(encoder, remembered.texts, "Encoding contexts").astype(np.float16)
        scorers = Scorers(Scorer({**model.scorers.ranker.weights, **_STARTING_WEIGHTS}))
        if training:
            hardest = _hardest(training, model.scorers)
            self._add_features(hardest, mined, encoder, Memory(vectors, remembered.senses), remembered)
            scorers = train_scorers(hardest, scorers)
        return ContextModel(encoder, Memory(vectors, groups.searchsorted(remembered.senses)), scorers)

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

    def _add_features(
        self, training: TrainingSet, mined: Mined, encoder: Encoder, memory: Memory, remembered: Passages
    ) -> None:
        """As with every other feature, an example meets no context from its own fold."""
        words = read_examples(training.examples, mined)
        texts = passages(words, np.arange(len(training.examples)), encoder.characters)
        vectors = self._encode(encoder, texts, "Encoding examples")
        fold_of, candidates = folds_of_pages(mined), training.candidates
        example_folds = fold_of[[example.page for example in training.examples]]
        for fold in range(FOLDS):
            if (held_out := example_folds == fold).any():
                others = memory.select((remembered.pages == NO_PAGE) | (fold_of[remembered.pages] != fold))
                rows, part = candidates.select(held_out)
                for name, values in encoded_features(part, vectors[held_out], others).items():
                    column = candidates.features.setdefault(name, np.zeros(len(candidates.sense), np.float32))
                    column[rows] = values


def _hardest(training: TrainingSet, scorers: Scorers) -> TrainingSet:
    chosen = np.zeros(len(training.examples), np.bool_)
    chosen[np.argsort(rank(training.candidates, scorers).confidence, kind="stable")[:MOST_EXAMPLES]] = True
    return training.select(chosen)
