"""Text with its acronyms spelled out, for an encoder or a language model that has never met them."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from operator import attrgetter

from spellout.records import Annotation, Document, Mention
from spellout.text.spellings import meaning_key

# What may stand between an acronym and its definition, as in `SP, which stands for "service pack"`.
_DEFINITION_GAP = 24
# A version number or a plural's S, which are no part of the mention, and a possessive.
_REST_OF_WORD = re.compile(r"[A-Za-z0-9]*(?:['’]s\b)?")
_start = attrgetter("start")


def spelled_out(document: Document, annotation: Annotation) -> dict[str, str]:
    """Each field, with the meaning in brackets after its first mention of each resolved acronym."""
    return {
        name: with_meanings(text, (each for each in annotation.mentions if each.field == name), annotation)
        for name, text in document.fields.items()
    }


def spelled_out_chunks(text: str, chunks: Iterable[str], annotation: Annotation) -> Iterator[str]:
    """Each chunk of the field "body", with its own first mentions. Chunks come in order, and may overlap."""
    mentions = sorted((each for each in annotation.mentions if each.field == "body"), key=_start)
    start = -1
    for chunk in chunks:
        if (found := text.find(chunk, start + 1)) < 0:
            own = _found_again(chunk, text, mentions)
        else:
            start, end = found, found + len(chunk)
            inside = mentions[
                bisect_left(mentions, start, key=_start) : bisect_left(mentions, end, key=_start)
            ]
            own = [replace(m, start=m.start - start, end=m.end - start) for m in inside if m.end <= end]
        yield with_meanings(chunk, own, annotation)


def _found_again(chunk: str, text: str, mentions: Sequence[Mention]) -> list[Mention]:
    """In a chunk that its splitter reworded, only a form that means one thing throughout can be trusted."""
    by_form: dict[str, dict[str | None, Mention]] = {}
    for mention in mentions:
        by_form.setdefault(text[mention.start : mention.end], {})[mention.meaning] = mention
    return [
        replace(mention, start=match.start(), end=match.end())
        for form, meanings in by_form.items()
        if len(meanings) == 1 and form in chunk
        for mention in meanings.values()
        if (match := re.search(rf"(?<![\w/\\.&-]){re.escape(form)}(?![\w/\\&]|\.\w)", chunk))
    ]


def with_meanings(text: str, mentions: Iterable[Mention], annotation: Annotation) -> str:
    parts, seen, copied = [], set(), 0
    for mention in sorted(mentions, key=_start):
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
