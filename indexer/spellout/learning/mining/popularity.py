"""Counting meanings, and admitting those that the counts support.

Counts are kept by page, so that they can be taken again without some pages: a training example
must never see its own document.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from spellout.arrays import Floats, Ints, Mask, group_sums
from spellout.corpus.base import PairCount
from spellout.learning.mining import names
from spellout.learning.mining.forms import written_forms
from spellout.learning.mining.sample import Sample
from spellout.learning.mining.stream import Occurrences, WordStream
from spellout.learning.mining.variants import Group
from spellout.model.lexicon import Facts
from spellout.text.language import Language
from spellout.text.spellings import spelling_of

# What a phrase needs when only its initials speak for it.
MIN_AFFINITY = 0.25
MIN_FREE_SHARE = 0.3
MIN_NAME_SHARE = 0.6
MIN_PAGES_FOR_WEAK_FORMS = 5
MIN_COVERAGE = 0.1
MAX_PUBLIC_RIVALS = 0.8
MIN_COVERAGE_BESIDE_PUBLIC = 0.2
# What a name needs when it has never been seen with its acronym.
MAX_DEFINITIONS_BESIDE_GUESS = 2
MIN_GUESS_PAGES_PER_USE = 0.25
# What a doubtful definition needs of the documents that use its acronym.
MIN_COVERAGE_OF_DOUBTFUL = 0.25
MIN_LIFT_OF_DOUBTFUL = 2
MAX_DEFINITIONS_PER_DOUBTFUL = 4
MIN_USES_TO_CONTRADICT = 3


@dataclass
class Tally:
    """Matrices with a row for each group and a column for each page."""

    occurrences: sparse.csr_array
    capitalised: sparse.csr_array
    defined: sparse.csr_array
    with_meaning: sparse.csr_array
    with_both: sparse.csr_array
    # Rows of `uses` are acronyms; `acronym_of` gives each group's.
    uses: sparse.csr_array
    acronym_of: Ints


class Popularity:
    def __init__(
        self, groups: Sequence[Group], stream: WordStream, found: Occurrences, language: Language
    ) -> None:
        """`found.phrase` numbers the groups."""
        self._groups = groups
        is_name = _is_name(stream, found)
        self.tally = _tally(groups, stream, found, is_name)
        self._free_share = _free_share(len(groups), stream, found, is_name, language)
        self._public = np.array([group.public.popularity if group.public else 0.0 for group in groups])
        self._is_listed = np.array([group.listed is not None for group in groups], np.bool_)
        self._is_term = np.array([any(p.is_term for p in g.proposals) for g in groups], np.bool_)
        self._company = np.array([max(p.company for p in group.proposals) for group in groups])
        self._is_sound = np.array([any(p.sound_definitions for p in g.proposals) for g in groups], np.bool_)
        self._letters = np.array([len(group.acronym) for group in groups])
        self.forms = written_forms((group.acronym for group in groups), stream, language)
        self._word_likeness = _word_likeness(groups, stream, language.dictionary() - self.forms.keys())
        # Only a whole lexicon can tell these; see `undefined_uses.py`.
        self.uses: Floats = np.zeros(len(groups))
        self._unsampled = np.zeros((4, len(groups)))
        self._unsampled_documents = 0

    def add_unsampled(self, sample: Sample, documents: int, counts: Sequence[PairCount]) -> None:
        """Takes in whole-corpus counts. What they hold beyond the sample belongs to no example's page."""
        seen = self.facts()
        totals = np.array([(c.with_acronym, c.with_meaning, c.with_both) for c in counts]).reshape(-1, 3).T
        definitions = [
            sum(sample.definitions[g.acronym, p.spelling] for p in g.proposals) for g in self._groups
        ]
        beyond = np.maximum(
            0,
            np.vstack([totals, definitions])
            - np.vstack([seen.with_acronym, seen.with_meaning, seen.with_both, seen.definitions]),
        ).astype(float)
        self._unsampled_documents = max(0, documents - self.tally.uses.shape[1])
        beyond = np.minimum(beyond, self._unsampled_documents)
        # An analyser counts "set" as SET, so for such acronyms only the scan knows.
        beyond[[0, 2]] *= 1 - self._word_likeness
        self._unsampled = beyond

    def facts(self, pages: Mask | None = None) -> Facts:
        """The counts over `pages` (by default all), and over all that lies beyond the sample."""
        tally = self.tally
        chosen = np.ones(tally.uses.shape[1]) if pages is None else pages.astype(float)
        more_acronym, more_meaning, more_both, more_definitions = self._unsampled
        occurrences = tally.occurrences @ chosen
        with_acronym = (tally.uses @ chosen)[tally.acronym_of] + more_acronym
        with_meaning = tally.with_meaning @ chosen + more_meaning
        facts = Facts(
            definitions=tally.defined @ chosen + more_definitions,
            occurrences=occurrences + more_meaning,
            with_meaning=with_meaning,
            with_acronym=with_acronym,
            with_both=tally.with_both @ chosen + more_both,
            with_both_by_chance=with_meaning
            * with_acronym
            / max(1, chosen.sum() + self._unsampled_documents),
            capitalised_share=tally.capitalised @ chosen / np.maximum(occurrences, 1),
            public_popularity=self._public,
            is_listed=self._is_listed.astype(float),
            word_likeness=self._word_likeness,
            company=self._company,
            uses=self.uses,
        )
        return Facts(*(column.astype(np.float32) for column in facts))

    def without_doubtful(self, facts: Facts) -> Facts:
        """A loose definition that few give holds in its own document, as "IT" for "Italy" in a list.

        It counts beyond that only if its phrase goes with the acronym elsewhere too.
        """
        all_definitions = group_sums(facts.definitions, self.tally.acronym_of)
        is_rare = facts.definitions <= np.maximum(1, all_definitions / MAX_DEFINITIONS_PER_DOUBTFUL)
        # The documents that define it hold both, and prove nothing.
        others, both = facts.with_acronym - facts.definitions, facts.with_both - facts.definitions
        enough = np.maximum(
            MIN_COVERAGE_OF_DOUBTFUL * others, MIN_LIFT_OF_DOUBTFUL * facts.with_both_by_chance
        )
        is_contradicted = (others >= MIN_USES_TO_CONTRADICT) & (both < enough) & (facts.company == 0)
        is_doubtful = ~self._is_sound & is_rare & is_contradicted
        return facts._replace(definitions=facts.definitions * ~is_doubtful)

    def admitted(self, facts: Facts) -> Ints:
        """Matching initials is mostly chance ("ID: is disabled"), so such a phrase must earn its place."""
        is_name = facts.capitalised_share >= MIN_NAME_SHARE
        is_weak_form = (self._letters < 3) | (facts.word_likeness > 0.5)
        is_frequent = facts.with_both >= MIN_PAGES_FOR_WEAK_FORMS
        acronym = self.tally.acronym_of
        # Those who define an acronym that often would have defined it this way too.
        is_upstaged = (group_sums(facts.definitions, acronym) >= facts.with_both) | (
            group_sums(self._public, acronym) >= MAX_PUBLIC_RIVALS
        ) & (facts.with_both < MIN_COVERAGE_BESIDE_PUBLIC * facts.with_acronym)
        earned = ~is_upstaged & (
            facts.is_attested
            & (self._free_share >= MIN_FREE_SHARE)
            & (facts.with_both >= MIN_COVERAGE * facts.with_acronym)
            & ((facts.with_both >= MIN_AFFINITY * facts.with_meaning) | (is_name & (self._letters > 3)))
            & np.where(is_weak_form, is_name & is_frequent, is_name | is_frequent)
        )
        is_open = (group_sums(facts.definitions, acronym) <= MAX_DEFINITIONS_BESIDE_GUESS) & (
            group_sums(self._public + self._is_listed, acronym) < MAX_PUBLIC_RIVALS
        )
        # An acronym that is far commoner than the name, yet never defined, stands for something else.
        least = np.where(is_name & (self._letters >= names.MIN_LETTERS_OF_RARE_NAME), 1, names.MIN_PAGES)
        enough = np.maximum(least, MIN_GUESS_PAGES_PER_USE * facts.with_acronym)
        guessed = self._is_term & is_open & (facts.with_meaning >= enough)
        return np.flatnonzero(earned | guessed | (facts.company > 0) | ~facts.is_guess)


def _tally(groups: Sequence[Group], stream: WordStream, found: Occurrences, is_name: Mask) -> Tally:
    def matrix(rows: Ints, pages: Ints, height: int = len(groups)) -> sparse.csr_array:
        return sparse.csr_array((np.ones(len(rows), np.float32), (rows, pages)), (height, len(stream.pages)))

    def columns(pairs: list[tuple[int, int]]) -> tuple[Ints, Ints]:
        rows, pages = np.array(pairs, np.int64).reshape(-1, 2).T
        return rows, pages

    acronyms = {acronym: n for n, acronym in enumerate(dict.fromkeys(group.acronym for group in groups))}
    group_of = {(g.acronym, p.spelling): n for n, g in enumerate(groups) for p in g.proposals}
    used = []
    # A thread that quotes one definition over and over has still given only one.
    defined: dict[tuple[int, int], tuple[int, int]] = {}
    for number, page in enumerate(stream.pages):
        used += [(acronyms[acronym], number) for acronym in page.mentions if acronym in acronyms]
        pairs = ((d.acronym, spelling_of(d.written)) for d in page.definitions)
        defined |= {(group_of[p], page.holder): (group_of[p], number) for p in pairs if p in group_of}
    uses = matrix(*columns(used), len(acronyms))
    acronym_of = np.array([acronyms[group.acronym] for group in groups], np.int64)
    occurrences = matrix(found.phrase, found.page)
    with_meaning = occurrences.sign()
    return Tally(
        occurrences=occurrences,
        capitalised=matrix(found.phrase[is_name], found.page[is_name]),
        defined=matrix(*columns(list(defined.values()))),
        with_meaning=with_meaning,
        with_both=sparse.csr_array(with_meaning.multiply(uses[acronym_of])),
        uses=uses,
        acronym_of=acronym_of,
    )


def _is_name(stream: WordStream, found: Occurrences) -> Mask:
    capitalised = stream.is_capitalised
    return capitalised[stream.numbers[found.start]] & capitalised[stream.numbers[found.end - 1]]


def _free_share(
    size: int, stream: WordStream, found: Occurrences, is_name: Mask, language: Language
) -> Floats:
    """How often a phrase stands free on its less free side. Part of a longer name seldom does."""
    is_stop = stream.is_among(language.stop_words)
    free = [
        np.bincount(found.phrase, is_stop[beside] | (is_name & ~stream.is_capitalised[beside]), size)
        for beside in (stream.numbers[found.start - 1], stream.numbers[found.end])
    ]
    return np.minimum(free[0], free[1]) / np.maximum(np.bincount(found.phrase, minlength=size), 1)


def _word_likeness(groups: Sequence[Group], stream: WordStream, dictionary: set[str]) -> Floats:
    times = stream.times_written

    def likeness(acronym: str) -> float:
        if acronym.lower() not in dictionary:
            return 0
        as_word = times[acronym.lower()] + times[acronym.capitalize()]
        return as_word / (as_word + times[acronym] + 1)

    return np.array([likeness(group.acronym) for group in groups])
