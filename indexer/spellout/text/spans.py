"""Where acronyms stand: one at a time, or as columns for many texts."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spellout.arrays import Ints, Mask


class AcronymSpan(NamedTuple):
    """`start` and `end` cover the form as written ("SLAs", "U.S."); `acronym` is its dictionary form."""

    start: int
    end: int
    acronym: str


@dataclass
class Spans:
    """The same as columns. Offsets count in `Texts.joined`."""

    start: Ints
    end: Ints
    acronym: NDArray[np.object_]

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, rows: Ints | Mask | slice) -> "Spans":
        return Spans(self.start[rows], self.end[rows], self.acronym[rows])

    def __iter__(self) -> Iterator[tuple[int, int, str]]:
        return zip(self.start.tolist(), self.end.tolist(), self.acronym.tolist(), strict=True)

    def whose(self, test: Callable[[str], object]) -> Mask:
        """Which have an acronym that passes."""
        return np.fromiter(map(test, self.acronym.tolist()), np.bool_, len(self))

    def with_added(self, spans: Iterable[tuple[int, int, str]]) -> "Spans":
        if not (added := [*zip(*spans, strict=True)]):
            return self
        start, end = np.append(self.start, added[0]), np.append(self.end, added[1])
        return Spans(start, end, np.append(self.acronym, np.array(added[2], object)))[apart(start, end)]


def in_order(start: Ints, end: Ints) -> Ints:
    """The rows by start, and the longest first where they start together. One key sorts faster than two."""
    return np.argsort((start << 32) - end, kind="stable")


def apart(start: Ints, end: Ints) -> Ints:
    """The rows in order. Of two that overlap, only the one that starts first, or else the longer."""
    rows = in_order(start, end)
    is_free = np.ones(len(rows), np.bool_)
    is_free[1:] = start[rows[1:]] >= np.maximum.accumulate(end[rows[:-1]])
    return rows[is_free]
