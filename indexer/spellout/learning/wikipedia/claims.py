"""What one page says about acronyms: meanings that it lists, redirects to or defines, and its links."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from spellout.learning.wikipedia.wikitext import (
    Link,
    WikiPage,
    links,
    normal_title,
    paragraphs,
    plain_text,
    without_footnotes,
    without_qualifier,
)
from spellout.text.acronyms import MAX_LETTERS, dictionary_form, is_one_token
from spellout.text.alignment import budget, matches
from spellout.text.scan import scan_each
from spellout.text.spellings import meaning_key
from spellout.text.words import split_words


class Claim(NamedTuple):
    """That `acronym` can stand for `meaning`, which the page `title` is about."""

    acronym: str
    meaning: str
    title: str
    weight: int
    passage: str = ""
    """Text around the claim. It is the context of a meaning that has no page."""


@dataclass(slots=True)
class Evidence:
    claims: list[Claim] = field(default_factory=list)
    anchors: list[tuple[str, str]] = field(default_factory=list)
    """An acronym and the title that it links to, once for each page with such a link."""
    redirects: list[tuple[str, str]] = field(default_factory=list)


# A meaning needs a total weight of VOUCHED, so one that is only defined in passing needs two pages.
IN_PASSING = 1
VOUCHED = 2
# Redirects include misspellings, so how a page names its own subject must outweigh them.
OWN_SUBJECT = 10
# Where a disambiguation page "redirects": a link to it says nothing of any meaning.
NO_SUBJECT = ""

_LONGEST_NAME = 120
_PASSAGE_CHARACTERS = 200
_TWO_CAPITALS = re.compile(r"[A-Z][a-z.&/\d]{0,3}[A-Z]")
_MAY_DEFINE = re.compile(rf"(?:\(|''')[^()\n]{{0,40}}?{_TWO_CAPITALS.pattern}|[A-Z]['\]]{{0,5}} \(")
_DISAMBIGUATION_TEMPLATE = re.compile(
    r"\{\{\s*(?:disambig\w*|dab|sigla\d?|desambig\w+|homonymie|begriffsklärung)\s*[|}]", re.IGNORECASE
)
_END_OF_NAME = re.compile(r"[,:;(]| [-–—] ")


def gather(pages: Iterable[WikiPage]) -> Evidence:
    evidence = Evidence()
    for page in pages:
        if page.redirect:
            evidence.redirects.append((page.title, page.redirect))
            evidence.claims += _redirected(page)
            continue
        markup = without_footnotes(page.text)
        lines = paragraphs(markup)
        if acronym := _disambiguated_acronym(page, lines):
            evidence.redirects.append((page.title, NO_SUBJECT))
            # A page such as "Germ" covers GERM too, but lists many words that only start alike.
            is_word = not as_acronym(without_qualifier(page.title))
            evidence.claims += (c for c in _listed(acronym, lines) if " " in c.meaning or not is_word)
            continue
        anchors = dict.fromkeys(
            (acronym, link.title) for link in links(markup) if (acronym := as_acronym(link.label))
        )
        evidence.anchors += anchors
        for acronym, title in anchors:
            evidence.claims += _if_it_fits(acronym, without_qualifier(title), title)
        evidence.claims += _defined(page.title, lines)
    return evidence


def as_acronym(name: str) -> str:
    """The dictionary form of a name that is one acronym and nothing else; otherwise empty."""
    return dictionary_form(name) if " " not in name and is_one_token(name) else ""


@lru_cache(maxsize=1 << 14)
def stands_for(acronym: str, name: str) -> bool:
    """Twice as strict as for a definition: most names that an acronym leads to are not its expansion."""
    repeats_acronym = name.isupper() or as_acronym(name) or acronym.lower() in split_words(name.lower())
    if repeats_acronym or not len(acronym) + 1 < len(name) <= _LONGEST_NAME:
        return False
    found = matches(acronym, name) + matches(acronym, name.removeprefix("The "))
    return any(match.cost + match.rest_cost <= budget(acronym) / 2 for match in found)


def _if_it_fits(acronym: str, name: str, title: str, passage: str = "") -> list[Claim]:
    return [Claim(acronym, name, title, VOUCHED, passage)] if acronym and stands_for(acronym, name) else []


def _redirected(page: WikiPage) -> list[Claim]:
    """Either end may be the acronym: some articles have it as their title."""
    source, target = without_qualifier(page.title), without_qualifier(page.redirect)
    return _if_it_fits(as_acronym(source), target, page.redirect) or _if_it_fits(
        as_acronym(target), source, page.redirect
    )


def _disambiguated_acronym(page: WikiPage, lines: list[str]) -> str:
    """Each wiki has its own templates, so a page named by an acronym also counts if it is mostly a list."""
    name = without_qualifier(page.title)
    if len(name) > 2 * MAX_LETTERS:
        return ""
    if _DISAMBIGUATION_TEMPLATE.search(page.text):
        return as_acronym(name) or as_acronym(name.upper())
    listed = sum(len(line) for line in lines if line.startswith("*"))
    return as_acronym(name) if listed > 0.75 * sum(map(len, lines)) else ""


def list_item_names(line: str) -> Iterator[Link]:
    """What an item of a disambiguation page may call a meaning, likeliest first, with the page for each."""
    found = list(links(line))
    opening = _END_OF_NAME.split(plain_text(line), maxsplit=1)[0].strip()
    for title, label in found:
        yield Link(title, without_qualifier(label))
        yield Link(title, without_qualifier(title))
    yield Link(normal_title(opening), opening)


def _listed(acronym: str, lines: list[str]) -> Iterator[Claim]:
    for line in lines:
        if line.startswith("*"):
            for title, name in list_item_names(line):
                if claims := _if_it_fits(acronym, name, title, plain_text(line)[: 2 * _PASSAGE_CHARACTERS]):
                    yield from claims
                    break


def _defined(page_title: str, lines: list[str]) -> Iterable[Claim]:
    subject = without_qualifier(page_title)
    claims: dict[tuple[str, str], Claim] = {}
    for line, (_, text, _, definitions) in scan_each(filter(_MAY_DEFINE.search, lines), plain_text):
        for found in definitions:
            if not as_acronym(found.acronym):
                continue
            meaning = text[found.long_start : found.long_end]
            key = meaning_key(meaning)
            if found.acronym == as_acronym(subject) or key == meaning_key(subject):
                title, weight = page_title, OWN_SUBJECT
            elif linked := [link.title for link in links(line) if meaning_key(link.label) == key]:
                title, weight = linked[0], VOUCHED
            else:
                title, weight = normal_title(meaning), IN_PASSING
            passage = text[max(0, found.start - _PASSAGE_CHARACTERS) : found.end + _PASSAGE_CHARACTERS]
            claims.setdefault((found.acronym, key), Claim(found.acronym, meaning, title, weight, passage))
    return claims.values()
