"""What every context model offers: texts as vectors, and a place in the model folder."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

import numpy as np

from spellout.arrays import Floats
from spellout.errors import InstallError
from spellout.extras import install_command


class Encoder(Protocol):
    kind: str
    # The length of the passages that suit it.
    characters: int

    def encode(self, texts: Sequence[str]) -> Floats:
        """A row of length 1, or of zeros, for each text. A row depends on its own text alone."""

    def save(self, folder: Path) -> None: ...


@contextmanager
def needing_extra(kind: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise InstallError(
            f"The {kind} context model needs {error.name}; run `{install_command(kind)}`."
        ) from error


def load_encoder(kind: str, folder: Path) -> Encoder:
    with needing_extra(kind):
        if kind == "doc2vec":
            from spellout.model.encoders.doc2vec import Doc2VecEncoder

            return Doc2VecEncoder.load(folder)
        from spellout.model.encoders.transformer import TransformerEncoder

        return TransformerEncoder.load(folder)


def unit_rows(vectors: Floats) -> Floats:
    lengths = np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return np.asarray(vectors / lengths, np.float32)
