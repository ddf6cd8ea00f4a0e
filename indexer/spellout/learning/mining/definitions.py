"""Definitions that only a whole sample shows, and mends."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from spellout.learning.mining.sample import Page
from spellout.learning.mining.tokens import Tokens
from spellout.text.acronyms import is_one_token
from spellout.text.alignment import matches
from spellout.text.definitions import DefinitionSpan
from spellout.text.glosses import Gloss, find_glosses, shared_ending
from spellout.text.language import Language
from spellout.text.phrases import NEAR_INITIALS
from spellout.text.spans import AcronymSpan
from spellout.text.spellings import is_link_word, is_misspelling

MIN_AGREEING_THREADS = 3
# In any language, an acronym with this public popularity describes what stands before it: "Bericht (PDF)".
WELL_KNOWN = 0.8
# A misspelling is in no dictionary, and is written this many times less often than the word that was meant.
MISSPELLING_RATIO = 20
_BRACKETED = re.compile(r"([^()]+)\(([^()]+)\)")
_WORD = re.compile(r"[^\W_]+")


def define_translations(pages: Sequence[Page], language: Language, public: Mapping[str, float]) -> None:
    """Adds long forms that threads agree on though the letters do not match: "仮想専用網 (VPN)"."""
    glosses: dict[str, list[tuple[Page, Gloss]]] = defaultdict(list)
    for page in pages:
        for gloss in find_glosses(page.text, page.definition_spans):
            glosses[gloss.short.acronym].append((page, gloss))
    defined = {definition.acronym for page in pages for definition in page.definition_spans}
    for acronym, own in glosses.items():
        clauses = {page.thread_key: page.text[gloss.start : gloss.end] for page, gloss in own}
        if not (name := shared_ending([*clauses.values()], MIN_AGREEING_THREADS, language)):
            continue
        # In English, words that miss the letters of a known acronym are no translation: "Jo Smith (CEO)".
        is_known = acronym in defined or acronym in public
        is_described = public.get(acronym, 0) >= WELL_KNOWN or (is_known and language.codes[0] == "en")
        if is_described and re.search("[A-Za-z]", name):
            continue
        key = language.key(name)
        for page, (short, first, end) in own:
            starts = (at for at in reversed(range(first, end)) if language.key(page.text[at:end]) == key)
            if (start := next(starts, None)) is not None:
                close = min(short.end + len(")"), len(page.text))
                found = DefinitionSpan(acronym, short.start, short.end, start, end, start, close)
                page.definition_spans = [*page.definition_spans, found]


def define_pieces(pages: Sequence[Page]) -> None:
    """A definition of "VP(R&D)" also defines VP and R&D, which other titles reuse."""
    for page in pages:
        if pieces := [piece for whole in page.definition_spans for piece in _pieces(page.text, whole)]:
            page.definition_spans = [*page.definition_spans, *pieces]
            page.spans = [*page.spans, *(AcronymSpan(*d[1:3], d.acronym) for d in pieces)]


def _pieces(text: str, whole: DefinitionSpan) -> Iterator[DefinitionSpan]:
    """None unless the long form divides between them, each part by its initials."""
    if not (short := _BRACKETED.fullmatch(text, whole.short_start, whole.short_end)):
        return
    found, start = [], whole.long_start
    for piece in (1, 2):
        match = min(matches(short[piece], text[start : whole.long_end]), default=None)
        if match is None or match.cost > NEAR_INITIALS:
            return
        found.append(DefinitionSpan(short[piece], *short.span(piece), start, start + match.end, *whole[5:7]))
        rest = _WORD.finditer(text, start + match.end, whole.long_end)
        start = next((word.start() for word in rest if not is_link_word(word[0])), whole.long_end)
    if start == whole.long_end:
        yield from (definition for definition in found if is_one_token(definition.acronym))


def respell_definitions(tokens: Tokens) -> None:
    """Mends typing mistakes, which would otherwise be indexed wherever their acronym stands."""
    dictionary, times = tokens.language.dictionary | tokens.language.plain_words, Counter[str]()
    for word, count in zip(tokens.lower, tokens.times.tolist(), strict=True):
        times[word] += count
    common = defaultdict(list)
    for word, count in times.most_common():
        if count >= MISSPELLING_RATIO and word in dictionary:
            common[word[0]].append(word)

    @cache
    def respelled(written: str) -> str:
        if (word := written.lower()) in dictionary or not written[1:].islower():
            return written
        # An ending may be inflection, and a short name is often a word with one more letter, as Planck is.
        alike = (w for w in common[word[0]] if w[-1] == word[-1] and (len(w) >= len(word) or len(word) > 8))
        meant = next((other for other in alike if is_misspelling(word, other)), "")
        return written[0] + meant[1:] if times[meant] >= MISSPELLING_RATIO * max(times[word], 1) else written

    for definition in (definition for page in tokens.pages for definition in page.definitions):
        definition.wording = _WORD.sub(lambda word: respelled(word[0]), definition.wording)
