"""Text with its acronyms spelled out, for an encoder or a language model that has never met them."""

import re
from collections.abc import Iterable

from spellout.records import Annotation, Document, Mention
from spellout.text.spellings import meaning_key

# What may stand between an acronym and its definition, as in `SP, which stands for "service pack"`.
_DEFINITION_GAP = 24
# A version number or a plural's S, which are no part of the mention, and a possessive.
_REST_OF_WORD = re.compile(r"[A-Za-z0-9]*(?:['’]s\b)?")


def spelled_out(document: Document, annotation: Annotation) -> dict[str, str]:
    """Each field, with the meaning in brackets after its first mention of each resolved acronym."""
    return {
        name: _with_meanings(text, (each for each in annotation.mentions if each.field == name), annotation)
        for name, text in document.fields.items()
    }


def _with_meanings(text: str, mentions: Iterable[Mention], annotation: Annotation) -> str:
    parts, seen, copied = [], set(), 0
    for mention in sorted(mentions, key=lambda mention: mention.start):
        if mention.meaning is None or (mention.acronym, mention.meaning) in seen:
            continue
        seen.add((mention.acronym, mention.meaning))
        defined = (each.meaning for each in annotation.definitions if mention.acronym in each.acronym)
        if not any(_stands_beside(wording, mention, text) for wording in (mention.meaning, *defined)):
            rest = _REST_OF_WORD.match(text, mention.end)
            end = rest.end() if rest else mention.end
            parts += [text[copied:end], f" ({mention.meaning})"]
            copied = end
    return "".join([*parts, text[copied:]])


def _stands_beside(wording: str, mention: Mention, text: str) -> bool:
    reach = len(wording) + _DEFINITION_GAP
    return meaning_key(wording) in meaning_key(text[max(0, mention.start - reach) : mention.end + reach])
