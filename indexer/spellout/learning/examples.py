"""Training examples that nobody labelled: pages that say what an acronym means, with that erased."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from spellout.inference.words import Words
from spellout.learning.mining.miner import Mined
from spellout.learning.mining.stream import Page
from spellout.model.arrays import group_sums
from spellout.text.spellings import spelling_of
from spellout.text.words import Place

Kind = Literal["defined", "beside", "replaced", "well_known", "word"]

# For each kind: the weight of one example, and the most that one meaning, and all together, may give.
WEIGHTS: dict[Kind, float] = {"defined": 1.0, "beside": 0.7, "replaced": 0.2, "well_known": 0.7, "word": 0.5}
MOST_PER_MEANING: dict[Kind, int] = {"defined": 40, "beside": 20, "replaced": 3, "well_known": 20, "word": 8}
MOST: dict[Kind, int] = {
    "defined": 15_000,
    "beside": 5000,
    "replaced": 4000,
    "well_known": 3000,
    "word": 1000,
}
# A public meaning this popular is taken as right where the company hardly ever defines another.
WELL_KNOWN_POPULARITY = 0.8
MAX_RIVAL_DEFINITIONS_PER_USE = 0.02
# Words kept on each side of an example's first mention, so that huge pages cost no more than long ones.
PAGE_REACH = 3000


@dataclass(slots=True)
class Example:
    """`meaning` is None where the right answer is to abstain."""

    kind: Kind
    page: int
    acronym: str
    meaning: str | None
    mentions: Sequence[Place]
    erased: Sequence[Place] = ()


def collect_examples(mined: Mined) -> list[Example]:
    """Examples of every kind, in order of page. Pages are in order of hash, so a first few are a fair few."""
    taken: dict[tuple[Kind, str, str | None], int] = defaultdict(int)
    totals: dict[Kind, int] = defaultdict(int)
    examples = []
    for example in _Labeller(mined).examples():
        kind, key = example.kind, (example.kind, example.acronym, example.meaning)
        if taken[key] < MOST_PER_MEANING[kind] and totals[kind] < MOST[kind]:
            taken[key] += 1
            totals[kind] += 1
            examples.append(example)
    return examples


def read_examples(examples: Sequence[Example], mined: Mined) -> Words:
    """Each example as a document of its own, with one question."""
    read = [_read(example, mined) for example in examples]
    places = [(number, *place) for number, (_, own) in enumerate(read) for place in own]
    return Words.of([words for words, _ in read], np.arange(len(read)), places)


def _read(example: Example, mined: Mined) -> tuple[list[str], list[Place]]:
    """The page with the acronym at each of the example's mentions, and nothing at its erased places."""
    page, first = mined.stream.pages[example.page], min(example.mentions)[0]
    position, limit = max(page.start, first - PAGE_REACH), min(page.end, first + PAGE_REACH)
    edits = [(start, -end, False) for start, end in example.mentions]
    edits += [(start, -end, True) for start, end in example.erased]
    words: list[str] = []
    places: list[Place] = []
    for start, negated_end, is_erased in sorted(edits):
        if start >= limit or (start < position and (is_erased or places)):
            continue
        words += mined.stream.words(position, start)
        if not is_erased:
            places.append((len(words), len(words) + 1))
            words.append(example.acronym.lower())
        position = max(position, -negated_end)
    return words + mined.stream.words(position, limit), places


class _Labeller:
    def __init__(self, mined: Mined) -> None:
        self._mined = mined
        self._facts = facts = mined.popularity.facts()
        self._group_of = {(g.acronym, p.spelling): n for n, g in enumerate(mined.groups) for p in g.proposals}
        rivals = group_sums(facts.definitions, mined.popularity.tally.acronym_of) - facts.definitions
        is_well_known = (facts.public_popularity >= WELL_KNOWN_POPULARITY) & (
            rivals <= MAX_RIVAL_DEFINITIONS_PER_USE * facts.with_acronym
        )
        self._well_known = {
            mined.groups[group].acronym: int(group) for group in np.flatnonzero(is_well_known)
        }
        self._is_vouched_for = ~facts.is_guess
        word_like = {mined.groups[group].acronym for group in np.flatnonzero(facts.word_likeness > 0.5)}
        self._as_words = {
            acronym.lower(): acronym for acronym in word_like - set(self._well_known) if mined.usage[acronym]
        }
        self._is_such_a_word = np.array([word in self._as_words for word in mined.stream.written])

    def examples(self) -> Iterator[Example]:
        found = self._mined.found
        order = np.argsort(found.page, kind="stable")
        bounds = found.page[order].searchsorted(np.arange(len(self._mined.stream.pages) + 1))
        for number, page in enumerate(self._mined.stream.pages):
            if page.is_excerpt:
                continue
            own = order[bounds[number] : bounds[number + 1]]
            spelled: dict[str, dict[int, list[Place]]] = defaultdict(lambda: defaultdict(list))
            for group, start, end in zip(
                *(c[own].tolist() for c in (found.phrase, found.start, found.end)), strict=True
            ):
                spelled[self._mined.groups[group].acronym][group].append((start, end))
            yield from self._from_mentions(number, page, spelled)
            yield from self._from_phrases(number, page, spelled)
            yield from self._from_words(number, page)

    def _from_mentions(
        self, number: int, page: Page, spelled: dict[str, dict[int, list[Place]]]
    ) -> Iterator[Example]:
        """Real mentions, which show the true skew of meanings."""
        definitions = defaultdict(list)
        for definition in page.definitions:
            definitions[definition.acronym].append(definition)
        for acronym, mentions in page.mentions.items():
            phrases = spelled.get(acronym, {})
            if defined := definitions.get(acronym):
                groups = {self._group_of.get((acronym, spelling_of(d.written))) for d in defined}
                if len(groups) == 1 and (group := groups.pop()) is not None:
                    constructs = [d.construct for d in defined]
                    # Most documents that use an acronym never spell it out. Rivals go too, or a
                    # spelled-out meaning would look like a wrong one.
                    erased = [] if page.key % 3 else [place for own in phrases.values() for place in own]
                    yield self._example("defined", number, group, [*constructs, *mentions], erased)
            elif len(phrases) == 1 and self._is_telling(only := next(iter(phrases))):
                erased = phrases[only][: 1 if page.key % 3 else None]
                yield self._example("beside", number, only, mentions, erased)
            elif acronym in self._well_known and not phrases:
                yield self._example("well_known", number, self._well_known[acronym], mentions)

    def _from_phrases(
        self, number: int, page: Page, spelled: dict[str, dict[int, list[Place]]]
    ) -> Iterator[Example]:
        """Li et al.'s distant supervision: a meaning, replaced with its acronym."""
        for acronym, phrases in spelled.items():
            if acronym not in page.mentions and self._mined.usage[acronym]:
                for group, places in phrases.items():
                    if self._is_vouched_for[group] and self._facts.with_both[group]:
                        yield self._example("replaced", number, group, places)

    def _from_words(self, number: int, page: Page) -> Iterator[Example]:
        """An ordinary word, as if it had been typed in capitals."""
        stream = self._mined.stream
        places = defaultdict(list)
        for at in page.start + np.flatnonzero(self._is_such_a_word[stream.numbers[page.start : page.end]]):
            places[self._as_words[stream.written[stream.numbers[at]]]].append((int(at), int(at) + 1))
        for acronym, mentions in places.items():
            if acronym not in page.mentions:
                yield Example("word", number, acronym, None, mentions)

    def _is_telling(self, group: int) -> bool:
        """Whether a page with both this phrase and its acronym is unlikely to hold them by chance."""
        facts = self._facts
        is_above_chance = facts.with_both[group] >= 2 * facts.with_both_by_chance[group]
        return bool(self._is_vouched_for[group] and is_above_chance and facts.word_likeness[group] < 0.5)

    def _example(
        self, kind: Kind, page: int, group: int, mentions: Sequence[Place], erased: Sequence[Place] = ()
    ) -> Example:
        sense = self._mined.senses[group]
        return Example(kind, page, sense.acronym, sense.meaning, mentions, erased)
