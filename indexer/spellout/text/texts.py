"""Many texts end to end, so that a stage reads them all with a few operations on arrays."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from spellout.arrays import Ints, Mask, rows_where
from spellout.text.words import shape_of

T = TypeVar("T")

# Ends every word, token and phrase, so that no text can change what is found in another.
_SEPARATOR = "\n"
# Room to read eight bytes at once, a little past the last character.
_PADDING = " " * 24
_BATCH_CHARACTERS = 500_000
_BATCH_ITEMS = 1_000


class Wide(NamedTuple):
    """The characters beyond ASCII: where each stands, and which of the `distinct` ones it is."""

    positions: Ints
    which: Ints
    distinct: str


class Texts:
    """`starts` has each text's offset in `joined`, and then the offset at which another would start."""

    def __init__(self, each: Sequence[str]) -> None:
        self.each = each
        self.joined = _SEPARATOR.join(["", *each, _PADDING])
        self.starts: Ints = np.array([1, *(len(text) + 1 for text in each)]).cumsum()
        self._ascii = self.joined.encode("ascii", "replace")

    @cached_property
    def wide(self) -> Wide:
        if self.joined.isascii():
            return Wide(self.starts[:0], self.starts[:0], "")
        codes = np.frombuffer(self.joined.encode("utf-32-le", "surrogatepass"), np.uint32)
        positions = rows_where(codes > 127)
        distinct, which = np.unique(codes[positions], return_inverse=True)
        return Wide(positions, which, "".join(map(chr, distinct.tolist())))

    @cached_property
    def shape(self) -> NDArray[np.uint8]:
        return self.view(shape_of)

    def view(self, byte_of: Callable[[str], int]) -> NDArray[np.uint8]:
        """A byte for each character."""
        view = np.frombuffer(self._ascii.translate(_ascii_table(byte_of)), np.uint8)
        if self.wide.distinct:
            view = view.copy()
            view[self.wide.positions] = np.array([*map(byte_of, self.wide.distinct)])[self.wide.which]
        return view

    def owners(self, positions: Ints) -> Ints:
        """The number of the text at each offset."""
        return self.starts.searchsorted(positions, "right") - 1

    def ranges(self, positions: Ints) -> list[slice]:
        """For each text, which of the ordered offsets are in it."""
        return [slice(*pair) for pair in pairwise(positions.searchsorted(self.starts).tolist())]

    def between(self, starts: Ints, ends: Ints) -> list[str]:
        joined = self.joined
        return [joined[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]


def eight_at(view: NDArray[np.uint8], positions: Ints) -> NDArray[np.uint64]:
    """The eight bytes from each position on, as one number whose lowest byte is the first."""
    return np.ndarray(len(view) - 7, "<u8", view, strides=1)[positions]


def run_lengths(view: NDArray[np.uint8], positions: Ints, character: str) -> Ints:
    """How often the character stands in a row from each position on, up to eight times."""
    differences = eight_at(view, positions) ^ np.uint64(int.from_bytes(character.encode() * 8))
    return np.asarray(np.bitwise_count(~differences & (differences - np.uint64(1))) >> 3, np.int64)


def is_among(values: NDArray[np.uint8], characters: str) -> Mask:
    return _membership(characters).take(values)


def in_batches(items: Iterable[T], characters: Callable[[T], int]) -> Iterator[list[T]]:
    """Large enough to outweigh the cost of each operation, and small enough for the processor's caches."""
    batch: list[T] = []
    size = 0
    for item in items:
        batch.append(item)
        size += characters(item)
        if size >= _BATCH_CHARACTERS or len(batch) >= _BATCH_ITEMS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


@cache
def _ascii_table(byte_of: Callable[[str], int]) -> bytes:
    return bytes(map(byte_of, map(chr, range(128)))) * 2


@cache
def _membership(characters: str) -> Mask:
    return np.array([chr(byte) in characters for byte in range(256)])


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
