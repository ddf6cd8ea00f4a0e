"""Stage 5, clustering: the wordings of one meaning become a group with one name.

One distance says how far apart two wordings are. The further, the more their contexts must agree.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, islice

from scipy import sparse

from spellout.learning.mining.candidates import Candidate
from spellout.model.decisions import Decision
from spellout.model.public import PublicMeaning
from spellout.text.language import Language
from spellout.text.spellings import OTHER_WORD, WHOLE_WORD, both_numbers, name_words, spelling_of
from spellout.text.words import fold

MAX_GROUPS_PER_ACRONYM = 60
# Contexts agree from this similarity on. Below half of it they differ, if both wordings have enough places.
MIN_SIMILARITY = 0.1
MIN_PLACES = 3
# A wording with another word is a mistake only beside a rival that is defined this many times as often.
MISTAKE_RATIO = 5
# A wording that gives the acronym one more initial leads one that is defined up to this many times as often.
LETTER_WEIGHT = 3
_COMMON_VARIANT_SHARE = 0.1
# So many definitions, or times as many occurrences, put a variant in place of the name.
_RENAMING = 3


@dataclass
class Group:
    """The candidates that are one meaning, the best attested first."""

    acronym: str
    candidates: list[Candidate]

    @property
    def public(self) -> PublicMeaning | None:
        return next((candidate.public for candidate in self.candidates if candidate.public), None)

    @property
    def listed(self) -> Decision | None:
        return next((candidate.listed for candidate in self.candidates if candidate.listed), None)

    @property
    def definitions(self) -> int:
        return sum(candidate.definitions for candidate in self.candidates)

    @cached_property
    def spellings(self) -> tuple[str, ...]:
        """A mistake adds to the definitions, but its words elsewhere are not this meaning."""
        return tuple(dict.fromkeys(s for c in self.candidates if not c.is_mistake for s in c.spellings))

    def holds(self, other: Candidate, language: Language) -> bool:
        """Whether it has the same words, or another wording of the same public meaning."""
        key, public = language.key(other.wording), other.public
        return any((public and c.public is public) or language.key(c.wording) == key for c in self.candidates)

    def name(self, language: Language) -> str:
        """The user's own wording, else the public one, unless the documents have their own way to say it."""
        if self.listed:
            return self.listed.meaning
        own = [candidate for candidate in self.candidates if not candidate.is_mistake]
        # "Human Resources team (HR)" may be said more often, but the wording that just fits is the name.
        fitting = (c for c in own if len(name_words(c.wording)) == len(self.acronym))
        leader = next((c for c in fitting if 4 * c.definitions >= own[0].definitions), own[0])
        # A misspelt definition gets copied, but elsewhere people write the right words.
        enough = _RENAMING * max(0, leader.occurrences - leader.definitions)
        alike = (c for c in own if language.distance(c.wording, leader.wording) < WHOLE_WORD)
        better = (c for c in alike if c.occurrences - c.definitions > enough)
        leader = max(better, key=lambda candidate: candidate.occurrences, default=leader)
        if not self.public:
            return leader.wording
        distance = language.distance(leader.wording, self.public.meaning)
        is_rewording = distance and len(name_words(leader.wording)) == len(name_words(self.public.meaning))
        is_house_style = leader.sound_definitions >= (_RENAMING if distance < WHOLE_WORD else 1)
        return leader.wording if is_rewording and is_house_style else self.public.meaning

    def common_variants(self, name: str) -> tuple[str, ...]:
        """Other wordings that someone may well search for."""
        enough, own = max(1, _COMMON_VARIANT_SHARE * self.definitions), both_numbers(spelling_of(name))
        common = (c for c in self.candidates if c.public or c.listed or c.definitions >= enough)
        # The name with a further word is something narrower: "Human Resources team".
        others = (c for c in common if not any(f" {o} " in f" {s} " for s in c.spellings for o in own))
        return tuple(c.wording for c in others if not c.is_mistake)


def cluster(candidates: Sequence[Candidate], profiles: sparse.csr_array, language: Language) -> list[Group]:
    """Groups in order of acronym. `profiles` has the context of each candidate."""

    def precedence(number: int) -> tuple[str, bool, float, int, int]:
        c = candidates[number]
        support = c.support * LETTER_WEIGHT ** _initials_used(c)
        return c.acronym, not c.is_given, -support, -c.occurrences, len(c.wording)

    def joins(number: int, leader: int, group: Group) -> bool:
        ours, theirs = candidates[number], candidates[leader]
        # Whoever wrote two entries in a glossary meant two things, however alike they look.
        if (ours.listed and group.listed) or (ours.public and group.public):
            return False
        distance = language.distance(ours.wording, theirs.wording)
        if distance >= WHOLE_WORD:
            words = len(name_words(ours.wording) + name_words(theirs.wording))
            # A further word that gives the acronym a letter is no mere qualifier.
            gain = _initials_used(ours) - _initials_used(theirs)
            if distance >= OTHER_WORD + WHOLE_WORD or words - int(distance) < 4 or gain > 0:
                return False
            if distance >= OTHER_WORD or gain < 0:
                is_suspect = distance < OTHER_WORD or _is_stray(ours, group)
                is_alike = is_suspect and similarity(number, leader) >= MIN_SIMILARITY
                ours.is_mistake = is_alike and not (ours.public or ours.listed)
                return ours.is_mistake
        is_known = min(ours.occurrences, theirs.occurrences) >= MIN_PLACES
        return not is_known or similarity(number, leader) >= MIN_SIMILARITY / 2

    def similarity(first: int, second: int) -> float:
        return float(profiles[[first]].multiply(profiles[[second]]).sum())

    groups: list[Group] = []
    in_order = sorted(range(len(candidates)), key=precedence)
    for acronym, numbers in groupby(in_order, key=lambda number: candidates[number].acronym):
        led_by: dict[int, Group] = {}
        for number in numbers:
            candidate = candidates[number]
            homes = [n for n, group in led_by.items() if group.holds(candidate, language)]
            homes = homes or [*islice((n for n, group in led_by.items() if joins(number, n, group)), 1)]
            if homes:
                joined = [c for n in homes[1:] for c in led_by.pop(n).candidates]
                led_by[homes[0]].candidates += [candidate, *joined]
            elif len(led_by) < MAX_GROUPS_PER_ACRONYM or candidate.listed:
                led_by[number] = Group(acronym, [candidate])
        groups += led_by.values()
    return groups


def _is_stray(candidate: Candidate, group: Group) -> bool:
    """Whether few define it beside the group, and it is no term in its own right."""
    times = candidate.definitions
    is_rare = max(MISTAKE_RATIO, times) * times <= group.definitions > 0
    return is_rare and not 0 < MISTAKE_RATIO * times < candidate.occurrences


def _initials_used(candidate: Candidate) -> int:
    """How many of the acronym's letters its words begin with."""
    initials = Counter(fold(word[0]) for word in spelling_of(candidate.wording).split())
    return (initials & Counter(fold(candidate.acronym))).total()
