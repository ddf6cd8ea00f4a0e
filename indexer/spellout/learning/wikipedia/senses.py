"""From all the claims about one acronym to its meanings, and from counts to their weights."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import sqrt
from typing import NamedTuple

from spellout.learning.wikipedia.claims import NO_SUBJECT, VOUCHED, Claim
from spellout.text.spellings import meaning_key
from spellout.text.words import split_words

MAX_MEANINGS_PER_ACRONYM = 50
CONTEXT_WORDS = 60
_SHORTEST_WORD = 3
_USES_GRANTED = 0.5
_USES_OF_UNKNOWN_MEANINGS = 1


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


def context_weights(text: str, stop_words: frozenset[str]) -> dict[str, float]:
    """The most frequent words. The root keeps a page's own subject from drowning the rest."""
    counts = Counter(
        word
        for word in split_words(text.lower())
        if len(word) >= _SHORTEST_WORD and word[0].isalpha() and word not in stop_words
    ).most_common(CONTEXT_WORDS)
    return {word: round(sqrt(count / counts[0][1]), 2) for word, count in counts}


def popularities(uses: Sequence[int], all_uses: int) -> list[float]:
    """Each meaning's share of an acronym's uses, smoothed so that one or two uses prove little."""
    total = all_uses + _USES_GRANTED * len(uses) + _USES_OF_UNKNOWN_MEANINGS
    return [(count + _USES_GRANTED) / total for count in uses]
