"""An optional second model, for the questions that leave the first unsure: remembered contexts as vectors."""

from dataclasses import dataclass

import numpy as np

from spellout.arrays import Floats, Ints, Mask
from spellout.model.encoders.base import Encoder
from spellout.model.scorer import Scorers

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
    encoder: Encoder
    memory: Memory
    scorers: Scorers
