"""Stage 3, candidates: from definitions, public knowledge, the user's glossary and the finder."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

from spellout.learning.mining.finder import Finder
from spellout.learning.mining.tokens import Tokens
from spellout.model.decisions import Decision
from spellout.model.public import PublicMeaning
from spellout.text.letters import fold
from spellout.text.spellings import both_numbers, meaning_key, spelling_of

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
    def is_given(self) -> bool:
        """Whether anything but its letters speaks for it."""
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

    said = {(d.acronym, d.wording, p.thread_key): d.is_sound for p in tokens.pages for d in p.definitions}
    for (acronym, wording, _), is_sound in sorted(said.items(), key=lambda item: (len(item[0][1]), item[0])):
        defined = candidate(acronym, wording, 1)
        defined.definitions += 1
        defined.sound_definitions += _is_sound(acronym, wording, is_sound, finder)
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
            # Where words inflect, a definition is in whatever case its sentence needs. The commonest is plainer.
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
    if len(parts) > len(words) and (
        len(letters) >= _FEW_LETTERS or all(each in initials for each in letters)
    ):
        return True
    return fits_closely and (len(letters) > _FEW_LETTERS or all(each in capitals for each in letters))
