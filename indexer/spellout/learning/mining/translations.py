"""Long forms that several documents agree on, though the letters do not match.

Other languages keep an English acronym after their own words: "データベース可用性グループ (DAG)".
"""

from collections import defaultdict
from collections.abc import Collection, Sequence

from spellout.learning.mining.sample import Passage
from spellout.text.definitions import DefinitionSpan
from spellout.text.glosses import Gloss, find_glosses, shared_ending
from spellout.text.language import Language, likeliest_language

MIN_HOLDERS = 3


def define_translations(passages: Sequence[Passage], language: Language, known: Collection[str]) -> None:
    """Adds each to the definitions of the passages that give it. `known` acronyms have a public meaning."""
    glosses: dict[str, list[tuple[Passage, Gloss]]] = defaultdict(list)
    for passage in passages:
        for gloss in find_glosses(passage.text, passage.definitions):
            glosses[gloss.acronym].append((passage, gloss))
    explained = {definition.acronym for passage in passages for definition in passage.definitions}.union(
        known
    )
    for acronym, own in glosses.items():
        clauses = {passage.holder: passage.text[gloss.start : gloss.end] for passage, gloss in own}
        if len(clauses) < MIN_HOLDERS or not (
            name := shared_ending([*clauses.values()], MIN_HOLDERS, language)
        ):
            continue
        # In English, words that miss the letters of a known acronym are what it describes: "Jo Smith (CEO)".
        if acronym in explained and _is_english(name, [passage.text for passage, _ in own], language):
            continue
        for passage, gloss in own:
            if definition := _definition(passage, gloss, name, language):
                passage.definitions = [*passage.definitions, definition]


def _is_english(name: str, texts: Sequence[str], language: Language) -> bool:
    has_latin_letters = any(letter.isascii() and letter.isalpha() for letter in name)
    return has_latin_letters and likeliest_language(texts, language) == "en"


def _definition(passage: Passage, gloss: Gloss, name: str, language: Language) -> DefinitionSpan | None:
    """None if the gloss does not end in a form of the name."""
    text, key = passage.text, language.key(name)
    starts = (
        at for at in range(gloss.end - 1, gloss.start - 1, -1) if language.key(text[at : gloss.end]) == key
    )
    short = next((s for s in passage.spans if s.start >= gloss.end and s.acronym == gloss.acronym), None)
    if short is None or (start := next(starts, None)) is None:
        return None
    end = min(short.end + len(")"), len(text))
    return DefinitionSpan(gloss.acronym, short.start, short.end, start, gloss.end, start, end)
