"""Turns a field into the text that a reader sees, and keeps the way back to the field's own offsets."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from spellout.records import well_formed
from spellout.text.readable import characters, html, lines, markdown
from spellout.text.readable.edits import Edit, Offsets, edited

# Stands for any character beyond ASCII.
_NOT_ASCII = "\x80"
# Each step gives the edits that it wants. It runs only on a text that has one of the characters before it.
_STEPS: tuple[tuple[str, Callable[[str], Iterable[Edit]]], ...] = (
    ("<", html.cdata),
    ("<", html.tags),
    ("&", html.entities),
    (_NOT_ASCII, characters.plain_forms),
    (">", lines.quote_prefixes),
    ("[<\\", markdown.reference_marks),
    ("[*_~", markdown.links_and_emphasis),
    ("-" + _NOT_ASCII, lines.broken_words),
)
_SIGNS = {sign for signs, _ in _STEPS for sign in signs}


class Readable(NamedTuple):
    """`text` is what a reader sees; `offsets` lead back through each step that changed it, last first."""

    text: str
    offsets: tuple[Offsets, ...] = ()

    @property
    def is_original(self) -> bool:
        return not self.offsets

    def original(self, start: int, end: int) -> tuple[int, int]:
        """Where a span of `text` stands in the field, without the markup on either side of it."""
        for offsets in self.offsets:
            start, end = offsets.before(start, end)
        return start, end


def readable(original: str) -> Readable:
    """Takes time linear in the text. A text without markup is not copied."""
    text = well_formed(original)
    present = _signs(text)
    way_back: tuple[Offsets, ...] = ()
    for signs, step in _STEPS if present else ():
        if not present.isdisjoint(signs) and (edits := list(step(text))):
            text, offsets = edited(text, edits)
            way_back, present = (offsets, *way_back), _signs(text)
    return Readable(text, way_back)


def _signs(text: str) -> set[str]:
    """To search for each of a few characters is faster than to look at every one."""
    present = {*filter(text.__contains__, _SIGNS)}
    return present if text.isascii() else present | {_NOT_ASCII}
