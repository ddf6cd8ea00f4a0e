"""A model in memory."""

from dataclasses import dataclass

import numpy as np

from spellout.arrays import Floats, Ints, Mask
from spellout.model.encoders.base import Encoder
from spellout.model.lexicon import Lexicon
from spellout.model.scorer import Scorers
from spellout.records import Source

LIKENESSES = ("nearest_context", "nearest_contexts", "mean_context", "name_context")
_NEAREST = 3


@dataclass
class Memory:
    """Vectors in order of `senses`. A sense's first is that of its name; it may have none at all."""

    vectors: Floats
    senses: Ints

    def select(self, kept: Mask) -> "Memory":
        return Memory(self.vectors[kept], self.senses[kept])

    def likeness(self, vectors: Floats, senses: Ints) -> dict[str, Floats]:
        """The cosines of each vector with the contexts of the sense beside it."""
        found = np.zeros((4, len(senses)), np.float32)
        starts, ends = self.senses.searchsorted(senses), self.senses.searchsorted(senses, "right")
        for row in np.flatnonzero(ends > starts):
            own = self.vectors[starts[row] : ends[row]].astype(np.float32)
            cosines, total = own @ vectors[row], own.sum(axis=0)
            nearest = np.sort(cosines)[-_NEAREST:]
            to_centre = cosines.sum() / max(np.linalg.norm(total), 1e-9)
            found[:, row] = nearest[-1], nearest.mean(), to_centre, cosines[0]
        return dict(zip(LIKENESSES, found, strict=True))


@dataclass
class ContextModel:
    """An optional second model, for questions that leave the first unsure: remembered contexts as vectors."""

    encoder: Encoder
    memory: Memory
    scorers: Scorers


@dataclass
class Model:
    lexicon: Lexicon
    scorers: Scorers
    context_model: ContextModel | None = None
    section_field: str | None = None
    thread_field: str | None = None
    # The text fields that it was learned from. None before format 3, and where it was given Documents.
    fields: tuple[str, ...] | None = None
    # The codes of its documents' languages. Empty before format 3.
    languages: tuple[str, ...] = ()
    # The name of the language model that gave the proposed meanings.
    proposed_by: str | None = None

    def proposer_of(self, source: Source) -> str | None:
        return self.proposed_by if source == "proposed" else None
