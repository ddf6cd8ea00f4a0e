"""From all the claims about one acronym to its meanings."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from spellout.learning.public.wikipedia.evidence import NO_SUBJECT, VOUCHED, Claim
from spellout.learning.public.wikipedia.weights import MAX_MEANINGS_PER_ACRONYM, popularities
from spellout.text.spellings import meaning_key


class Sense(NamedTuple):
    acronym: str
    meaning: str
    variants: list[str]
    popularity: float
    title: str
    passage: str


@dataclass(slots=True)
class _Name:
    """Claims that differ only in case, spacing or number."""

    spellings: Counter[str] = field(default_factory=Counter)
    titles: Counter[str] = field(default_factory=Counter)
    passage: str = ""

    @property
    def spelling(self) -> str:
        return self.spellings.most_common(1)[0][0]

    @property
    def title(self) -> str:
        return self.titles.most_common(1)[0][0] if self.titles else NO_SUBJECT


def choose_senses(acronym: str, claims: Iterable[Claim], anchors: Mapping[str, int]) -> list[Sense]:
    """Most popular first. `anchors` counts the acronym's links by title; all titles are past redirects.

    Names of one page are one meaning. Links to a page that does not spell the acronym out count against
    every meaning.
    """
    by_subject: dict[str, list[_Name]] = defaultdict(list)
    for name in _vouched_names(claims):
        by_subject[name.title or name.spelling].append(name)
    subjects = list(by_subject.values())

    unclaimed = {title: count for title, count in anchors.items() if title != NO_SUBJECT}
    all_uses = sum(unclaimed.values())
    uses = [sum(unclaimed.pop(title, 0) for name in names for title in name.titles) for names in subjects]

    senses = []
    for (best, *others), popularity in zip(subjects, popularities(uses, all_uses), strict=True):
        # A name with one claim, beside a better one, is often a misspelling.
        variants = [other.spelling for other in others if other.spellings.total() > VOUCHED]
        senses.append(Sense(acronym, best.spelling, variants, popularity, best.title, best.passage))
    return sorted(senses, key=lambda sense: -sense.popularity)[:MAX_MEANINGS_PER_ACRONYM]


def _vouched_names(claims: Iterable[Claim]) -> list[_Name]:
    """Best supported first."""
    names: dict[str, _Name] = defaultdict(_Name)
    for claim in claims:
        name = names[meaning_key(claim.meaning)]
        name.spellings[claim.meaning] += claim.weight
        name.passage = name.passage or claim.passage
        if claim.title != NO_SUBJECT:
            name.titles[claim.title] += claim.weight
    vouched = [name for name in names.values() if name.spellings.total() >= VOUCHED]
    return sorted(vouched, key=lambda name: -name.spellings.total())
