"""The acronyms inside a defined compound: "USD(A&S)" teaches USD and A&S, which other compounds reuse."""

import re
from collections.abc import Iterable, Iterator

from spellout.learning.mining.sample import Passage
from spellout.text.acronyms import is_one_token
from spellout.text.alignment import SMALL_WORDS, matches
from spellout.text.definitions import DefinitionSpan
from spellout.text.phrases import NEAR_INITIALS
from spellout.text.spans import AcronymSpan

_COMPOUND = re.compile(r"([^()]+)\(([^()]+)\)")
_WORD = re.compile(r"[^\W_]+")


def define_pieces(passages: Iterable[Passage]) -> None:
    """Adds each piece to the mentions and definitions of the passage that defines the whole."""
    for passage in passages:
        if pieces := [piece for whole in passage.definitions for piece in _pieces(passage.text, whole)]:
            passage.definitions = [*passage.definitions, *pieces]
            passage.spans = [*passage.spans, *(AcronymSpan(*d[1:3], d.acronym) for d in pieces)]


def _pieces(text: str, whole: DefinitionSpan) -> Iterator[DefinitionSpan]:
    """None unless the long form divides between them, each part by its initials."""
    if not (short := _COMPOUND.fullmatch(text, whole.short_start, whole.short_end)):
        return
    found, start = [], whole.long_start
    for piece in (1, 2):
        match = min(matches(short[piece], text[start : whole.long_end]), default=None)
        if match is None or match.cost > NEAR_INITIALS:
            return
        found.append(DefinitionSpan(short[piece], *short.span(piece), start, start + match.end, *whole[5:7]))
        rest = _WORD.finditer(text, start + match.end, whole.long_end)
        start = next((word.start() for word in rest if word[0] not in SMALL_WORDS), whole.long_end)
    if start == whole.long_end:
        yield from (definition for definition in found if is_one_token(definition.acronym))
