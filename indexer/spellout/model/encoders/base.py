"""What every context model offers, and the stretch of text that it reads."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

import numpy as np

from spellout.arrays import Floats
from spellout.errors import InstallError
from spellout.extras import install_command

_REPEATED_BREAKS = re.compile(r"(?: \.){2,}")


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


def around(text: str, start: int, end: int, characters: int) -> str:
    """Whole words, about `characters` in all, centred on a range. One side takes what the other lacks."""
    spare = max(0, characters - (end - start))
    left = max(0, min(start - spare // 2, len(text) - spare - (end - start)))
    right = min(len(text), left + spare + end - start)
    if left > 0:
        left = text.find(" ", left - 1, start) + 1 or start
    if right < len(text):
        right = max(end, text.rfind(" ", end, right + 1))
    return text[left:right]


def among_words(before: list[str], own: list[str], after: list[str], characters: int) -> str:
    """The same for text that is already split into words."""
    head, middle, tail = (_REPEATED_BREAKS.sub(" .", " ".join(words)) for words in (before, own, after))
    start = len(head) + 1
    return around(f"{head} {middle} {tail}", start, start + len(middle), characters).strip()


def most_words(characters: int) -> int:
    """Enough words on one side to fill a passage."""
    return characters // 3
