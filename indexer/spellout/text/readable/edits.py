"""Replacing parts of a text while remembering where everything stood."""

from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

# The start and end of a part, and what takes its place.
Edit = tuple[int, int, str]


class Offsets(NamedTuple):
    """For each edit: where its replacement starts and ends, and where the part that it replaced did."""

    starts: list[int]
    places: list[tuple[int, int, int]]

    def before(self, start: int, end: int) -> tuple[int, int]:
        """A span's offsets before the edits. A character of a replacement stands for all that it replaced."""
        return self._character(start)[0], self._character(end - 1)[1]

    def _character(self, position: int) -> tuple[int, int]:
        end, old_start, old_end = self.places[bisect_right(self.starts, position) - 1]
        if position < end:
            return old_start, old_end
        position += old_end - end
        return position, position + 1


def edited(text: str, edits: Iterable[Edit]) -> tuple[str, Offsets]:
    """`edits` are in order and do not overlap."""
    pieces: list[str] = []
    offsets = Offsets([0], [(0, 0, 0)])
    read = written = 0
    for start, end, replacement in edits:
        pieces += text[read:start], replacement
        written += start - read
        offsets.starts.append(written)
        written += len(replacement)
        offsets.places.append((written, start, end))
        read = end
    return "".join(pieces) + text[read:], offsets
