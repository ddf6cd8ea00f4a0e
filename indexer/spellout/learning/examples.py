"""Training examples that nobody labelled: pages that say what an acronym means, with that erased."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from spellout.arrays import group_sums
from spellout.inference.priors import sense_features
from spellout.inference.words import Words
from spellout.learning.mining.miner import Mined
from spellout.learning.mining.sample import Page
from spellout.text.words import Place

Kind = Literal["defined", "beside", "replaced", "usual", "word"]

# For each kind: the weight of one example, and the most that one meaning, and all together, may give.
WEIGHTS: dict[Kind, float] = {"defined": 1.0, "beside": 0.7, "replaced": 0.2, "usual": 0.7, "word": 0.5}
MOST_PER_MEANING: dict[Kind, int] = {"defined": 40, "beside": 20, "replaced": 3, "usual": 20, "word": 8}
MOST: dict[Kind, int] = {
    "defined": 15_000,
    "beside": 5000,
    "replaced": 4000,
    "usual": 3000,
    "word": 1000,
}
# A meaning with this share of its acronym's prior is taken as right wherever nothing says otherwise, if
# the acronym is in common use. Such uses, unlike definitions, show how little context is enough.
USUAL_SHARE = 0.75
USUAL_DOCUMENTS = 5
USES_PER_RIVAL = 20
# Words kept on each side of an example's first mention, so that huge pages cost no more than long ones.
PAGE_REACH = 3000
# Some examples come a second time as a query or a chat message would, with only so many words on each side.
SHORTENED_EVERY = 3
SHORT_REACHES = (2, 4, 8, 20)


@dataclass(slots=True)
class Example:
    """`meaning` is None where the right answer is to abstain."""

    kind: Kind
    page: int
    acronym: str
    meaning: str | None
    mentions: Sequence[Place]
    erased: Sequence[Place] = ()
    reach: int = PAGE_REACH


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
            if totals[kind] % SHORTENED_EVERY == 0:
                reach = SHORT_REACHES[totals[kind] // SHORTENED_EVERY % len(SHORT_REACHES)]
                examples.append(replace(example, reach=reach))
    return examples


def read_examples(examples: Sequence[Example], mined: Mined) -> Words:
    """Each example as a document of its own, with one question."""
    read = [_read(example, mined) for example in examples]
    places = [(number, *place) for number, (_, own) in enumerate(read) for place in own]
    return Words.of([words for words, _ in read], np.arange(len(read)), places)


def _read(example: Example, mined: Mined) -> tuple[list[str], list[Place]]:
    """The page with the acronym at each of the example's mentions, and nothing at its erased places."""
    page = mined.tokens.pages[example.page]
    # A short text is cut from the last mention, which is less often the erased definition than the first.
    start, end = min(example.mentions) if example.reach == PAGE_REACH else max(example.mentions)
    first, limit = max(page.start, start - example.reach), min(page.end, end + example.reach)
    edits = [(start, -end, False) for start, end in example.mentions]
    edits += [(start, -end, True) for start, end in example.erased]
    words: list[str] = []
    places: list[Place] = []
    position = first
    for start, negated_end, is_erased in sorted(edits):
        if start >= limit or -negated_end <= first or (start < position and (is_erased or places)):
            continue
        words += mined.tokens.words(position, start)
        if not is_erased:
            places.append((len(words), len(words) + 1))
            words.append(example.acronym.lower())
        position = max(position, -negated_end)
    return words + mined.tokens.words(position, limit), places


def _usual_meanings(mined: Mined) -> dict[str, int]:
    """By acronym, the group that has most of its prior; else a public one that the uses have borne out.

    People define the meaning that readers would not expect, so a few definitions do not unseat the latter.
    """
    lexicon = mined.lexicon()
    facts, groups = lexicon.facts, mined.groups_of(lexicon)
    is_used = facts.with_acronym >= USUAL_DOCUMENTS * (facts.definitions > 0)
    leads = (sense_features(lexicon)["prior"] >= np.log(USUAL_SHARE)) & facts.is_attested & is_used
    rivals = group_sums(facts.definitions, lexicon.acronym_numbers) - facts.definitions
    is_borne_out = (facts.public_popularity >= USUAL_SHARE) & (rivals * USES_PER_RIVAL <= facts.with_acronym)
    is_borne_out &= facts.uses >= USUAL_SHARE * group_sums(facts.uses, lexicon.acronym_numbers)
    return {mined.groups[group].acronym: int(group) for group in (*groups[is_borne_out], *groups[leads])}


class _Labeller:
    def __init__(self, mined: Mined) -> None:
        self._mined = mined
        self._facts = facts = mined.statistics.facts()
        self._usual = _usual_meanings(mined)
        self._is_vouched_for = ~facts.is_guess
        word_like = {mined.groups[group].acronym for group in np.flatnonzero(facts.word_likeness > 0.5)}
        self._as_words = {
            acronym.lower(): acronym for acronym in word_like - set(self._usual) if mined.usage[acronym]
        }
        self._is_such_a_word = np.array([word in self._as_words for word in mined.tokens.written])

    def examples(self) -> Iterator[Example]:
        found = self._mined.statistics.found
        order = np.argsort(found.page, kind="stable")
        bounds = found.page[order].searchsorted(np.arange(len(self._mined.tokens.pages) + 1))
        for number, page in enumerate(self._mined.tokens.pages):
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
                groups = {self._mined.statistics.group_of.get((acronym, d.wording)) for d in defined}
                if len(groups) == 1 and (group := groups.pop()) is not None:
                    constructs = [d.construct for d in defined]
                    # Most documents that use an acronym never spell it out. Rivals go too, or a
                    # spelled-out meaning would look like a wrong one.
                    erased = [] if page.key % 3 else [place for own in phrases.values() for place in own]
                    yield self._example("defined", number, group, [*constructs, *mentions], erased)
            elif len(phrases) == 1 and self._is_telling(only := next(iter(phrases))):
                erased = phrases[only][: 1 if page.key % 3 else None]
                yield self._example("beside", number, only, mentions, erased)
            elif acronym in self._usual and not phrases:
                yield self._example("usual", number, self._usual[acronym], mentions)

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
        tokens = self._mined.tokens
        places = defaultdict(list)
        for at in page.start + np.flatnonzero(self._is_such_a_word[tokens.numbers[page.start : page.end]]):
            places[self._as_words[tokens.written[tokens.numbers[at]]]].append((int(at), int(at) + 1))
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
