"""Definitions that only learning reads, above all those whose letters do not match: "Arbeitsspeicher (RAM)".

One document cannot show where such a phrase starts, or that it is one. Several that agree can.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from spellout.text.acronyms import is_one_token
from spellout.text.alignment import matches
from spellout.text.brackets import find_brackets
from spellout.text.definitions import DefinitionSpan
from spellout.text.language import Language
from spellout.text.phrases import MARKUP, NEAR_INITIALS
from spellout.text.spellings import is_link_word
from spellout.text.texts import AcronymSpan
from spellout.text.words import HAN, HIRAGANA, KATAKANA

_MAX_CLAUSE = 100
_LIST_GOES_ON = re.compile(r" ?[,;、…]| \w+ [A-Z]{2}")
_CLAUSE_BACKWARDS = re.compile(r"[\w'’ ・-]*")
_WORD = re.compile(rf"[{HAN}]|[{HIRAGANA}]+|[{KATAKANA}]+|[^\s・{HAN}{HIRAGANA}{KATAKANA}]+")
_PLAIN_WORD = re.compile(r"[^\W_]+")
_BRACKETED = re.compile(r"([^()]+)\(([^()]+)\)")
_PARTICLE = re.compile(f"[{HIRAGANA}]+")
# The particle that joins nouns, like "of". Any other ends a name.
_JOINING_PARTICLE = "の"
# A short word alone is more often what the acronym describes: "the guide (PDF)".
_SHORTEST_COMPOUND = 12
_MIN_AGREEMENT = 0.6


class Gloss(NamedTuple):
    """The clause before an acronym in brackets."""

    short: AcronymSpan
    start: int
    end: int


def find_glosses(text: str, definitions: Sequence[DefinitionSpan]) -> list[Gloss]:
    """Those of the brackets that are none of the text's `definitions`."""
    defined = {definition.short_start for definition in definitions}
    glosses = []
    for bracket in find_brackets(text):
        # A list in brackets gives examples: "open formats (CSV, JSON)".
        is_alone = not _LIST_GOES_ON.match(text, bracket.short_end)
        if is_alone and bracket.short_start not in defined and is_one_token(bracket.acronym):
            short = AcronymSpan(bracket.short_start, bracket.short_end, bracket.acronym)
            low = max(0, bracket.start - _MAX_CLAUSE)
            before = text[low : bracket.start].rstrip(f" {MARKUP}")
            if (clause := _CLAUSE_BACKWARDS.match(before[::-1])) and clause[0]:
                glosses.append(Gloss(short, low + len(before) - clause.end(), low + len(before)))
    return glosses


def shared_ending(clauses: Sequence[str], minimum: int, language: Language) -> str | None:
    """The longest name with which most of the clauses end, and at least `minimum`, in its usual form."""
    enough = max(minimum, _MIN_AGREEMENT * len(clauses))
    agreeing = [list(_WORD.finditer(clause))[::-1] for clause in clauses]
    name, length = None, 0
    while True:
        keys = [language.key(words[length][0]) if length < len(words) else "" for words in agreeing]
        key, count = max(Counter(filter(None, keys)).items(), key=lambda item: item[1], default=("", 0))
        if count < enough:
            break
        agreeing = [words for words, own in zip(agreeing, keys, strict=True) if own == key]
        starts = [words[length] for words in agreeing]
        word, length = starts[0][0], length + 1
        if is_link_word(word.lower()) or word == _JOINING_PARTICLE:
            continue
        if _PARTICLE.fullmatch(word) or (len(word) > 1 and word.lower() in language.stop_words):
            break
        forms = Counter(start.string[start.start() :] for start in starts)
        name = min(forms, key=lambda form: (-forms[form], len(form), form))
    return name if name and _could_be_name(name) else None


def _could_be_name(phrase: str) -> bool:
    words = _WORD.findall(phrase)
    is_long = (
        len(words) > 1 or len(phrase) >= _SHORTEST_COMPOUND or re.fullmatch(f"[{KATAKANA}]{{4,}}", phrase)
    )
    return bool(is_long) and not words[-1].isdigit() and not is_link_word(words[-1].lower())


def bracketed_parts(text: str, whole: DefinitionSpan) -> Iterator[DefinitionSpan]:
    """The definitions of VP and R&D within one of "VP(R&D)", if its long form divides by their initials."""
    if not (short := _BRACKETED.fullmatch(text, whole.short_start, whole.short_end)):
        return
    found, start = [], whole.long_start
    for piece in (1, 2):
        match = min(matches(short[piece], text[start : whole.long_end]), default=None)
        if match is None or match.cost > NEAR_INITIALS:
            return
        found.append(DefinitionSpan(short[piece], *short.span(piece), start, start + match.end, *whole[5:7]))
        rest = _PLAIN_WORD.finditer(text, start + match.end, whole.long_end)
        start = next((word.start() for word in rest if not is_link_word(word[0])), whole.long_end)
    if start == whole.long_end:
        yield from (definition for definition in found if is_one_token(definition.acronym))
