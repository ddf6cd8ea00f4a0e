"""Stage 3, candidates: from definitions, public knowledge, the user's glossary and the finder."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from spellout.learning.mining.finder import Finder
from spellout.learning.mining.sample import Page
from spellout.learning.mining.tokens import Tokens
from spellout.model.decisions import Decision
from spellout.model.public import PublicMeaning
from spellout.text.definitions import DefinitionSpan
from spellout.text.glosses import Gloss, bracketed_parts, find_glosses, shared_ending
from spellout.text.language import Language
from spellout.text.spellings import both_numbers, meaning_key, spelling_of
from spellout.text.texts import AcronymSpan
from spellout.text.words import fold

MIN_AGREEING_THREADS = 3
# In any language, an acronym with this public popularity describes what stands before it: "Bericht (PDF)".
WELL_KNOWN = 0.8
_FEW_LETTERS = 3


@dataclass(slots=True)
class Candidate:
    """A possible meaning, and what speaks for it. Its `wordings` differ only in case and inflection."""

    acronym: str
    wordings: Counter[str] = field(default_factory=Counter)
    definitions: int = 0
    # Of those, the ones whose letters leave no doubt.
    sound_definitions: int = 0
    public: PublicMeaning | None = None
    listed: Decision | None = None
    is_found: bool = False
    is_guess: bool = False
    # Later stages fill in the rest.
    occurrences: int = 0
    similarity: float = 0
    is_mistake: bool = False

    @property
    def wording(self) -> str:
        """The usual one."""
        return min(self.wordings, key=lambda wording: (wording.isupper(), -self.wordings[wording]))

    @property
    def spellings(self) -> list[str]:
        return [form for wording in self.wordings for form in both_numbers(spelling_of(wording))]

    @property
    def support(self) -> float:
        """What speaks for it but its letters, in definitions."""
        return self.definitions + (self.public.popularity if self.public else 0) + bool(self.listed)

    @property
    def is_given(self) -> bool:
        return bool(self.definitions or self.public or self.listed)


def collect_candidates(
    tokens: Tokens, public: Iterable[PublicMeaning], glossary: Iterable[Decision]
) -> list[Candidate]:
    """In order of acronym."""
    candidates: dict[tuple[str, str], Candidate] = {}
    finder, stem = Finder(tokens), cache(tokens.language.stem)

    def candidate(acronym: str, wording: str, times: int = 0) -> Candidate:
        key = acronym, " ".join(map(stem, spelling_of(wording).split()))
        own = candidates.get(key) or candidates.setdefault(key, Candidate(acronym))
        own.wordings[wording] += times
        return own

    _respell_definitions(tokens)
    said = {(d.acronym, d.wording, p.thread_key): d.span for p in tokens.pages for d in p.definitions}
    for (acronym, wording, _), span in sorted(said.items(), key=lambda item: (len(item[0][1]), item[0])):
        defined = candidate(acronym, wording, 1)
        defined.definitions += 1
        defined.sound_definitions += _is_sound(acronym, wording, span.is_sound, finder)
    for meaning in public:
        for wording in (meaning.meaning, *meaning.variants):
            known = candidate(meaning.acronym, wording)
            known.public = known.public or meaning
    rejected = set()
    for entry in glossary:
        if entry.state == "approved":
            listed = candidate(entry.acronym, entry.meaning)
            listed.listed = listed.listed or entry
        elif entry.state == "rejected":
            rejected.add((entry.acronym, meaning_key(entry.meaning)))
    for acronym, wordings, is_guess in finder.matches():
        for wording, times in wordings.items():
            found = candidate(acronym, wording)
            # Where words inflect, the commonest form is plainer than the one that a definition needs.
            found.wordings[wording] += times if tokens.language.endings or not found.is_given else 0
            found.is_found, found.is_guess = True, found.is_guess or is_guess
    return [
        kept
        for (acronym, stems), kept in sorted(candidates.items())
        if stems and not (rejected and rejected & {(acronym, ""), (acronym, meaning_key(kept.wording))})
    ]


def _is_sound(acronym: str, wording: str, fits_closely: bool, finder: Finder) -> bool:
    """Two or three letters can be picked from inside almost any words, but not from a compound's parts."""
    words = re.findall(r"[^\W\d_]+|\d", wording)
    parts = [part for word in words for part in finder.parts(word)]
    initials = iter(fold("".join(part[0] for part in parts)))
    capitals = iter(fold("".join(re.findall(r"\b\w|[A-Z0-9]", wording))))
    letters = [letter for letter in fold(acronym) if letter.isalnum()]
    is_compound = len(parts) > len(words)
    if is_compound and (len(letters) >= _FEW_LETTERS or all(each in initials for each in letters)):
        return True
    return fits_closely and (len(letters) > _FEW_LETTERS or all(each in capitals for each in letters))


def add_definitions(pages: Sequence[Page], language: Language, public: Iterable[PublicMeaning]) -> None:
    """Those that annotation does not read. A definition of "VP(R&D)" also defines VP and R&D."""
    popularity = {m.acronym: m.popularity for m in sorted(public, key=lambda meaning: meaning.popularity)}
    _add_translations(pages, language, popularity)
    for page in pages:
        if parts := [part for whole in page.definition_spans for part in bracketed_parts(page.text, whole)]:
            page.definition_spans = [*page.definition_spans, *parts]
            page.spans = [*page.spans, *(AcronymSpan(*part[1:3], part.acronym) for part in parts)]


def _add_translations(pages: Sequence[Page], language: Language, public: Mapping[str, float]) -> None:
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


def _respell_definitions(tokens: Tokens) -> None:
    """Mends typing mistakes, which would otherwise be indexed wherever their acronym stands."""
    times = Counter[str]()
    for word, count in zip(tokens.lower, tokens.times.tolist(), strict=True):
        times[word] += count
    respelled = tokens.language.speller(times)
    for definition in (definition for page in tokens.pages for definition in page.definitions):
        definition.wording = respelled(definition.wording)
