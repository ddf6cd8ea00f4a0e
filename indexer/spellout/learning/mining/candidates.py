"""Candidates: from definitions, initials, shared company, public knowledge and the user's glossary."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from math import log10

from spellout.learning.mining.company import companions
from spellout.learning.mining.initials import phrases_by_initials
from spellout.learning.mining.names import guesses_by_initials
from spellout.learning.mining.stream import WordStream
from spellout.model.decisions import Decision
from spellout.model.lexicon import MIN_PAGES_WITH_BOTH
from spellout.model.public import PublicMeaning
from spellout.progress import Progress
from spellout.text.language import Language
from spellout.text.spellings import meaning_key, spelling_of

_FEW_LETTERS = 3
_INITIAL = re.compile(r"\b\w|[A-Z0-9]")


@dataclass(slots=True)
class Proposal:
    """One spelling of a possible meaning, and who proposes it."""

    acronym: str
    spelling: str
    written: Counter[str] = field(default_factory=Counter)
    definitions: int = 0
    # Of those, the ones whose letters leave no doubt.
    sound_definitions: int = 0
    occurrences: int = 0
    is_term: bool = False
    company: float = 0
    public: PublicMeaning | None = None
    listed: Decision | None = None

    @property
    def usual_form(self) -> str:
        return self.written.most_common(1)[0][0]

    @property
    def is_vouched_for(self) -> bool:
        """Whether anything but its initials speaks for it."""
        return bool(self.definitions or self.public or self.listed)


def propose(
    stream: WordStream,
    language: Language,
    public: Iterable[PublicMeaning],
    glossary: Iterable[Decision],
    progress: Progress,
) -> list[Proposal]:
    proposals: dict[tuple[str, str], Proposal] = {}

    def proposal(acronym: str, phrase: str) -> Proposal:
        pair = acronym, spelling_of(phrase)
        if pair not in proposals:
            proposals[pair] = Proposal(*pair)
        return proposals[pair]

    said = {(d.acronym, d.written, p.holder): d.is_sound for p in stream.pages for d in p.definitions}
    for (acronym, written, _), is_sound in said.items():
        defined = proposal(acronym, written)
        defined.definitions += 1
        defined.sound_definitions += is_sound and _is_telling(acronym, written)
        defined.written[written] += 1
    for pair, forms in phrases_by_initials(stream, language, progress).items():
        if forms.total() >= MIN_PAGES_WITH_BOTH and pair not in proposals:
            proposal(*pair).written = forms
    for acronym, name in guesses_by_initials(stream, language):
        named = proposal(acronym, name)
        named.is_term = True
        named.written[name] += 0
    for acronym, written, chance in companions(stream, language):
        companion = proposal(acronym, written)
        companion.company = -log10(chance)
        companion.written = companion.written or Counter({written: 1})
    for meaning in public:
        for phrase in (meaning.meaning, *meaning.variants):
            known = proposal(meaning.acronym, phrase)
            known.public = known.public or meaning
            known.written[phrase] += 0
    rejected = set()
    for entry in glossary:
        if entry.state == "approved":
            listed = proposal(entry.acronym, entry.meaning)
            listed.listed = listed.listed or entry
            listed.written[entry.meaning] += 0
        elif entry.state == "rejected":
            rejected.add((entry.acronym, meaning_key(entry.meaning)))
    return [
        kept
        for (acronym, spelling), kept in sorted(proposals.items())
        if spelling and not rejected & {(acronym, ""), (acronym, meaning_key(spelling))}
    ]


def _is_telling(acronym: str, written: str) -> bool:
    """Two or three letters can be picked from inside almost any words, so they must be initials."""
    letters = [letter for letter in acronym.lower() if letter.isalnum()]
    initials = iter("".join(_INITIAL.findall(written)).lower())
    return len(letters) > _FEW_LETTERS or all(letter in initials for letter in letters)
