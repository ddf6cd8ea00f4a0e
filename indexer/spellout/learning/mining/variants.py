"""Merging the spellings of one meaning into a group with one name."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby

from spellout.learning.mining.candidates import Proposal
from spellout.learning.mining.wordings import Wordings
from spellout.model.decisions import Decision
from spellout.model.public import PublicMeaning
from spellout.text.language import Language
from spellout.text.spellings import (
    are_variants,
    both_numbers,
    meaning_key,
    name_words,
    spelling_of,
    word_overlap,
)

MAX_GROUPS_PER_ACRONYM = 60
_COMMON_VARIANT_SHARE = 0.1
_HOUSE_STYLE_DEFINITIONS = 3
_SLIP_RATIO = 5
_MISSPELLING = 0.9
_MISSPELLING_RATIO = 3
_SLIP_OVERLAP = 0.6
_SAME_CONTEXT = 0.1


@dataclass
class Group:
    """The variants of one meaning, its canonical spelling first."""

    acronym: str
    proposals: list[Proposal]

    @property
    def public(self) -> PublicMeaning | None:
        return next((proposal.public for proposal in self.proposals if proposal.public), None)

    @property
    def listed(self) -> Decision | None:
        return next((proposal.listed for proposal in self.proposals if proposal.listed), None)

    @property
    def spellings(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(form for p in self.proposals for form in both_numbers(p.spelling)))

    @property
    def support(self) -> int:
        return sum(proposal.definitions for proposal in self.proposals)

    def may_be_slip_for(self, other: "Group") -> bool:
        """The more documents agree on a wording, the rarer it must be beside its rival to be a slip."""
        if self.public or self.listed or max(_SLIP_RATIO, self.support) * self.support > other.support:
            return False
        return word_overlap(self.proposals[0].spelling, other.proposals[0].spelling) >= _SLIP_OVERLAP

    def name(self) -> str:
        """The user's own spelling, else the public one, unless the company has its own way to say it."""
        if self.listed:
            return self.listed.meaning
        # "Team Member Relations team (TMR)" is often said, but the shorter form is the name.
        fitting = (p for p in self.proposals if len(name_words(p.spelling)) == len(self.acronym))
        leader = next(
            (p for p in fitting if 4 * p.definitions >= self.proposals[0].definitions), self.proposals[0]
        )
        # A misspelt definition gets copied, but elsewhere people write the right words.
        alike = [p for p in self.proposals if _likeness(p.spelling, leader.spelling) >= _MISSPELLING]
        leader = max(alike, key=lambda p: p.definitions)
        enough = _MISSPELLING_RATIO * max(0, leader.occurrences - leader.definitions)
        better = (p for p in alike if p.occurrences - p.definitions > enough)
        leader = max(better, key=lambda p: p.occurrences, default=leader)
        key = meaning_key(leader.spelling)
        if self.public:
            is_rewording = len(name_words(leader.spelling)) == len(name_words(self.public.meaning))
            enough = _HOUSE_STYLE_DEFINITIONS if are_variants(leader.spelling, self.public.meaning) else 1
            is_house_style = is_rewording and leader.sound_definitions >= enough
            if key == meaning_key(self.public.meaning) or not is_house_style:
                return self.public.meaning
        forms: Counter[str] = Counter()
        for proposal in self.proposals:
            if meaning_key(proposal.spelling) == key:
                forms.update(proposal.written)
        return min(forms, key=lambda form: (form.isupper(), -forms[form], len(form), form))

    def common_variants(self) -> tuple[str, ...]:
        """Other spellings that someone may well search for."""
        enough = max(1, _COMMON_VARIANT_SHARE * sum(proposal.definitions for proposal in self.proposals))
        own = both_numbers(spelling_of(self.name()))
        common = (p for p in self.proposals if p.public or p.listed or p.definitions >= enough)
        return tuple(p.usual_form for p in common if p.spelling not in own)


def merge_variants(proposals: Iterable[Proposal], language: Language) -> list[Group]:
    """Groups in order of acronym. The spelling most often defined, then most often used, leads each."""

    def precedence(p: Proposal) -> tuple[str, bool, int, int, int]:
        return p.acronym, not p.is_vouched_for, -p.definitions, -p.occurrences, len(p.spelling)

    proposals = sorted(proposals, key=precedence)
    wordings = Wordings(proposals, language)
    groups: list[Group] = []
    for acronym, rivals in groupby(proposals, key=lambda proposal: proposal.acronym):
        own: list[Group] = []
        for proposal in rivals:
            if home := _home(proposal, own, wordings):
                home.proposals.append(proposal)
            elif len(own) < MAX_GROUPS_PER_ACRONYM or proposal.listed:
                own.append(Group(acronym, [proposal]))
        groups += own
    return groups


def merge_slips(groups: list[Group], likeness: Callable[[int, int], float]) -> list[Group]:
    """Folds a rare near miss into the meaning whose contexts it shares: "User Access Control" for UAC.

    `likeness` compares the contexts of two groups by their numbers. Left apart, the two would tie on
    every document, and neither would be given.
    """
    kept: dict[int, Group] = {}
    for _, numbers in groupby(range(len(groups)), key=lambda number: groups[number].acronym):
        rivals: list[int] = []
        for number in sorted(numbers, key=lambda number: -groups[number].support):
            slip = groups[number]
            homes = (
                n for n in rivals if slip.may_be_slip_for(groups[n]) and likeness(number, n) >= _SAME_CONTEXT
            )
            if (home := next(homes, None)) is None:
                rivals.append(number)
                kept[number] = Group(slip.acronym, list(slip.proposals))
            else:
                kept[home].proposals += slip.proposals
    return _merge_namesakes(kept.values())


def _likeness(first: str, second: str) -> float:
    return SequenceMatcher(None, first, second).ratio() if first != second else 1


def _merge_namesakes(groups: Iterable[Group]) -> list[Group]:
    """Spellings that look unlike each other can still lead to one name."""
    named: dict[tuple[str, str], Group] = {}
    for group in groups:
        if (first := named.setdefault((group.acronym, meaning_key(group.name())), group)) is not group:
            first.proposals += group.proposals
    return list(named.values())


def _home(proposal: Proposal, groups: list[Group], wordings: Wordings) -> Group | None:
    key = meaning_key(proposal.spelling)
    for group in groups:
        shares_entry = proposal.public and any(p.public is proposal.public for p in group.proposals)
        if shares_entry or any(key == meaning_key(p.spelling) for p in group.proposals):
            return group
    for group in groups:
        # Whoever wrote two entries in a glossary meant two things, however alike they look.
        kept_apart = (proposal.listed and group.listed) or (proposal.public and group.public)
        if not kept_apart and wordings.are_one_meaning(proposal, group.proposals[0]):
            return group
    return None
