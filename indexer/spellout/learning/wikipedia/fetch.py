"""Thakker et al.'s crawler: an acronym's expansions on a wiki, and the text around each."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from spellout.errors import InputError
from spellout.learning.wikipedia.api import Wiki
from spellout.learning.wikipedia.claims import as_acronym, gather, list_item_names
from spellout.learning.wikipedia.senses import MAX_MEANINGS_PER_ACRONYM, context_weights, popularities
from spellout.learning.wikipedia.wikitext import (
    CREDIT,
    Link,
    WikiPage,
    paragraphs,
    prose,
    without_qualifier,
)
from spellout.model.public import PublicMeaning, check_replaceable, read_public, write_public
from spellout.progress import SILENT, Progress
from spellout.text.spellings import meaning_key

PAGES_FOR_EXPANSIONS = 20
PAGES_FOR_CONTEXT = 5
CONTEXTS_PER_PAGE = 3
CHARACTERS_EACH_SIDE = 1000
_SEPARATORS = re.compile(r"[ _\-–]+")
_WORD = re.compile(r"[^\W_][\w'’]*|&")


def fetch(
    wiki: Wiki,
    acronyms: Sequence[str],
    output: Path,
    *,
    stop_words: frozenset[str],
    progress: Progress = SILENT,
) -> list[PublicMeaning]:
    """Returns what it found. If `output` exists, it keeps the meanings of every other acronym."""
    for written in acronyms:
        if not as_acronym(written):
            raise InputError(
                f"{written!r} is not written like an acronym; give each as in text, like SLA or SaaS."
            )
    check_replaceable(output)
    found: list[PublicMeaning] = []
    for acronym in dict.fromkeys(map(as_acronym, acronyms)):
        meanings = _crawl(wiki, acronym, stop_words, progress)
        if not meanings:
            progress.note(f"Note: the wiki has no expansion of {acronym}.")
        found += meanings
    renewed = {meaning.acronym for meaning in found}
    earlier = read_public(output) if output.exists() else iter(())
    write_public(output, chain((m for m in earlier if m.acronym not in renewed), found), credit=CREDIT)
    return found


def is_expansion(acronym: str, phrase: str, stop_words: frozenset[str]) -> bool:
    """The paper's three rules.

    The words' initials spell the acronym in order; spaces, underscores or dashes separate the words; and
    stop words that do not match may stand between them.
    """
    letters = "".join(filter(str.isalnum, acronym.lower()))
    words = _SEPARATORS.split(phrase.lower())
    if letters in words or not all(map(_WORD.fullmatch, words)):
        return False
    # A stop word may give a letter or be passed over, so several counts of matched letters stay possible.
    matched = {0}
    for position, word in enumerate(words):
        may_pass = 0 < position < len(words) - 1 and (word in stop_words or word == "&")
        advanced = {count + 1 for count in matched if letters[count : count + 1] == word[0]}
        matched = advanced | matched if may_pass else advanced
    return len(letters) in matched


def _crawl(wiki: Wiki, acronym: str, stop_words: frozenset[str], progress: Progress) -> list[PublicMeaning]:
    spellings: dict[str, str] = {}
    own_pages: dict[str, str] = {}
    for title, phrase in _names(wiki, acronym):
        if is_expansion(acronym, phrase, stop_words):
            own_pages.setdefault(spellings.setdefault(meaning_key(phrase), phrase.replace("_", " ")), title)
    hits = {
        expansion: wiki.search(f'"{expansion}" "{acronym}"', PAGES_FOR_CONTEXT)
        for expansion in progress.track(own_pages, f"{acronym}: searching", len(own_pages))
    }
    kept = sorted(hits, key=lambda expansion: -hits[expansion].total)[:MAX_MEANINGS_PER_ACRONYM]
    shares = popularities([hits[expansion].total for expansion in kept], sum(h.total for h in hits.values()))
    meanings = []
    for expansion, share in progress.track(zip(kept, shares, strict=True), f"{acronym}: contexts", len(kept)):
        pages = wiki.pages([own_pages[expansion], *hits[expansion].titles])
        text = "\n".join(context for page in pages for context in _contexts(expansion, page))
        meanings.append(PublicMeaning(acronym, expansion, share, context_weights(text, stop_words)))
    return meanings


def _names(wiki: Wiki, acronym: str) -> Iterator[Link]:
    """Names that the wiki ties to the acronym. In running text, matching initials are mostly chance."""
    own = wiki.pages([acronym, f"{acronym} (disambiguation)"])
    others = wiki.pages(wiki.search(f'"{acronym}"', PAGES_FOR_EXPANSIONS).titles)
    yield from (Link(c.title, c.meaning) for c in gather(own + others).claims if c.acronym == acronym)
    yield from (Link(page.title, without_qualifier(page.title)) for page in own + others)
    for line in chain.from_iterable(paragraphs(page.text) for page in own):
        if line.startswith("*"):
            yield from list_item_names(line)


def _contexts(expansion: str, page: WikiPage) -> Iterator[str]:
    text = prose(page)
    words = _SEPARATORS.pattern.join(map(re.escape, _SEPARATORS.split(expansion)))
    for found in islice(re.finditer(rf"\b{words}", text, re.IGNORECASE), CONTEXTS_PER_PAGE):
        yield text[max(0, found.start() - CHARACTERS_EACH_SIDE) : found.end() + CHARACTERS_EACH_SIDE]
