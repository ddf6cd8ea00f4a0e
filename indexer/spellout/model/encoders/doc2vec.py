"""Thakker et al.'s context model: one Doc2Vec model, shared by all acronyms."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from gensim.models import doc2vec

from spellout.arrays import Floats
from spellout.errors import InputError
from spellout.model.encoders.base import unit_rows
from spellout.text.words import BREAK, split_words

CHARACTERS = 2000
DIMENSIONS = 100
# A few short texts need many passes, and many long ones cannot afford them.
_EPOCHS = (15, 60)
_WORDS_TO_TRAIN_ON = 60_000_000
_MIN_COUNT = 2


class Doc2VecEncoder:
    """Keeps only plain arrays, because gensim's own files are pickles."""

    kind = "doc2vec"
    characters = CHARACTERS

    def __init__(self, description: dict[str, Any], word_vectors: Floats, output_vectors: Floats) -> None:
        self._description = description
        self._model = _blank(description["variant"], description["epochs"], min_count=1, sorted_vocab=0)
        self._model.build_vocab_from_freq(dict(description["counts"]))
        self._model.wv.vectors, self._model.syn1neg = word_vectors, output_vectors
        self._lock = threading.Lock()

    @classmethod
    def load(cls, folder: Path) -> "Doc2VecEncoder":
        arrays = (np.load(folder / f"doc2vec_{name}.npy", allow_pickle=False) for name in ("words", "output"))
        return cls(orjson.loads((folder / "doc2vec.json").read_bytes()), *arrays)

    def save(self, folder: Path) -> None:
        (folder / "doc2vec.json").write_bytes(orjson.dumps(self._description))
        np.save(folder / "doc2vec_words.npy", self._model.wv.vectors, allow_pickle=False)
        np.save(folder / "doc2vec_output.npy", self._model.syn1neg, allow_pickle=False)

    def encode(self, texts: Sequence[str]) -> Floats:
        with self._lock:
            return unit_rows(np.array([self._infer(text) for text in texts]).reshape(-1, DIMENSIONS))

    def _infer(self, text: str) -> Floats:
        """As `infer_vector`, whose start and sampling would give another vector on each call."""
        model, words = self._model, _words(text)
        model.random.seed(0)
        vector = np.zeros((1, DIMENSIONS), np.float32)
        step = doc2vec.train_document_dm if model.dm else doc2vec.train_document_dbow
        frozen = {"learn_words": False, "learn_hidden": False, "doctags_lockf": np.ones(1, np.float32)}
        for rate in np.linspace(model.alpha, model.min_alpha, model.epochs):
            step(model, words, [0], rate, doctag_vectors=vector, **frozen)
        return vector.ravel()


def train_doc2vec(texts: Sequence[str], variant: str = "dbow") -> Doc2VecEncoder:
    """`variant` is "dbow" (distributed bag of words) or "dm" (distributed memory)."""
    documents = [doc2vec.TaggedDocument(_words(text), [number]) for number, text in enumerate(texts)]
    words = sum(len(document.words) for document in documents)
    epochs = int(np.clip(_WORDS_TO_TRAIN_ON // max(words, 1), *_EPOCHS))
    model = _blank(variant, epochs, min_count=_MIN_COUNT)
    model.build_vocab(documents)
    if not len(model.wv):
        raise InputError("There is too little text to train Doc2Vec on; use --context tfidf.")
    model.train(documents, total_examples=len(documents), epochs=epochs)
    counts = [(word, int(model.wv.get_vecattr(word, "count"))) for word in model.wv.index_to_key]
    description = {"variant": variant, "epochs": epochs, "counts": counts}
    return Doc2VecEncoder(description, model.wv.vectors, model.syn1neg)


def _blank(variant: str, epochs: int, **options: int) -> Any:
    # One worker, so that the same texts give the same model.
    return doc2vec.Doc2Vec(
        dm=int(variant == "dm"), vector_size=DIMENSIONS, epochs=epochs, workers=1, seed=0, **options
    )


def _words(text: str) -> list[str]:
    return [word for word in split_words(text.lower()) if word != BREAK]
