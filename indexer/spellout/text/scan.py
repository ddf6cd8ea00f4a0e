"""Everything that a text says about acronyms by itself, before any meaning is chosen."""

from typing import NamedTuple

from spellout.text.acronyms import AcronymSpan, find_tokens
from spellout.text.definitions import DefinitionSpan, find_definitions
from spellout.text.mentions import NOTHING_KNOWN, Known, find_mentions
from spellout.text.readable import Readable, readable

__all__ = ["Known", "Scan", "scan"]


class Scan(NamedTuple):
    """Offsets count in `text`, which is what a reader sees; `readable.original` maps them to the field."""

    readable: Readable
    text: str
    acronyms: list[AcronymSpan]
    definitions: list[DefinitionSpan]


def scan(original: str, known: Known = NOTHING_KNOWN) -> Scan:
    """Takes time linear in the text."""
    seen = readable(original)
    tokens = find_tokens(seen.text)
    definitions = find_definitions(seen.text, tokens.spans)
    return Scan(seen, seen.text, find_mentions(seen.text, tokens, definitions, known), definitions)
