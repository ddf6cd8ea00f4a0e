"""What a text says about acronyms by itself."""

from typing import NamedTuple

from spellout.text.acronyms import AcronymSpan, find_acronyms
from spellout.text.definitions import DefinitionSpan, find_definitions


class Scan(NamedTuple):
    text: str
    acronyms: list[AcronymSpan]
    definitions: list[DefinitionSpan]


def scan(text: str) -> Scan:
    acronyms = find_acronyms(text)
    return Scan(text, acronyms, find_definitions(text, acronyms))
