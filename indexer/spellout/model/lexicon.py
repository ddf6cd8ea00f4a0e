"""What mining yields: every acronym's meanings, with their counts and contexts."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, compress
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from spellout.arrays import Floats, Ints, Mask
from spellout.model.vocabulary import Vocabulary
from spellout.records import Source
from spellout.text.spellings import meaning_key, spelling_of

if TYPE_CHECKING:
    from scipy import sparse

MIN_PAGES_WITH_BOTH = 2
MIN_LIFT = 5
# Word probabilities. Above the first a form is a word, and below the second an acronym even in small letters.
UNDECIDED, ACRONYM_BELOW = 0.5, 0.4


class Sense(NamedTuple):
    """One meaning of one acronym. `spellings` is its table of variants, as they are looked for in text."""

    acronym: str
    meaning: str
    source: Source
    common_variants: tuple[str, ...]
    spellings: tuple[str, ...]


class Facts(NamedTuple):
    """One array for each fact, with a value for each sense. Counts are of documents, but `occurrences`."""

    definitions: Floats
    occurrences: Floats
    with_meaning: Floats
    with_acronym: Floats
    with_both: Floats
    with_both_by_chance: Floats
    capitalised_share: Floats
    public_popularity: Floats
    is_listed: Floats
    # How much of the time the acronym's letters are an ordinary word of this corpus, from 0 to 1.
    word_likeness: Floats
    # If it is the phrase whose context is most like its acronym's, -log10 of the chance that this is luck.
    similarity: Floats
    # Of a sample of its acronym's undefined uses, how many have this meaning; 0 unless it beats rivals there.
    uses: Floats

    @property
    def is_guess(self) -> Mask:
        """Nothing but its initials speaks for it."""
        return np.asarray(self.definitions + self.public_popularity + self.is_listed == 0)

    @property
    def is_in_use(self) -> Mask:
        """It is defined or listed, or it goes with its acronym far above chance."""
        enough = np.maximum(MIN_PAGES_WITH_BOTH, MIN_LIFT * self.with_both_by_chance)
        return np.asarray(
            (self.definitions + self.is_listed + self.similarity > 0) | (self.with_both >= enough)
        )

    @property
    def is_attested(self) -> Mask:
        return self.is_in_use | ~self.is_guess

    def select(self, senses: Ints) -> "Facts":
        return Facts(*(column[senses] for column in self))


class TermTable(NamedTuple):
    """A row of weighted terms for each sense, padded with weight 0."""

    terms: Ints
    weights: Floats

    @classmethod
    def heaviest(cls, matrix: "sparse.csr_array", width: int) -> "TermTable":
        """The `width` greatest cells of each row."""
        lengths = np.diff(matrix.indptr)
        kept = np.ones(matrix.nnz, np.bool_)
        for row in np.flatnonzero(lengths > width):
            start, end = matrix.indptr[row : row + 2]
            kept[start + np.argpartition(matrix.data[start:end], -width)[:-width]] = False
        filled = np.arange(width) < lengths[:, None]
        table = cls(np.zeros(filled.shape, np.int32), np.zeros(filled.shape, np.float32))
        table.terms[filled], table.weights[filled] = matrix.indices[kept], matrix.data[kept]
        return table


class Contexts(NamedTuple):
    window: TermTable
    topic: TermTable
    left: TermTable
    right: TermTable
    name: TermTable


class Sections(NamedTuple):
    """Each section's evidence for each sense. `keys` are `sense * len(numbers) + section`, in order."""

    numbers: Mapping[str, int]
    keys: Ints
    evidence: Floats

    def evidence_for(self, senses: Ints, sections: Sequence[str | None], owners: Ints) -> Floats:
        """For each sense, that of its owner's section; 0 if the section is unknown."""
        if not len(self.keys):
            return np.zeros(len(senses))
        section = np.array([self.numbers.get(name or "", -1) for name in sections])[owners]
        keys = senses * len(self.numbers) + section
        found = np.minimum(self.keys.searchsorted(keys), len(self.keys) - 1)
        return np.asarray(self.evidence[found] * ((self.keys[found] == keys) & (section >= 0)))


NO_SECTIONS = Sections({}, np.zeros(0, np.int64), np.zeros(0, np.float32))


@dataclass
class Lexicon:
    """`usage` counts the documents of every acronym seen, known or not.

    `word_probability` says of a form in small letters how likely it is to be an ordinary word.
    """

    senses: list[Sense]
    facts: Facts
    contexts: Contexts
    vocabulary: Vocabulary
    usage: Mapping[str, int]
    word_probability: Mapping[str, float]
    sections: Sections = NO_SECTIONS

    @cached_property
    def ordinary_words(self) -> frozenset[str]:
        """The forms that are words, even when typed in capitals."""
        return frozenset(
            form for form, probability in self.word_probability.items() if probability > UNDECIDED
        )

    @cached_property
    def forms(self) -> dict[str, str]:
        """The forms that are acronyms, even in small letters: "mr" and "mrs" for MR."""
        attested = {sense.acronym for sense in compress(self.senses, self.facts.is_attested)}
        # Where two differ only in case, the commoner comes last and wins.
        acronyms = sorted(attested, key=lambda acronym: (self.usage.get(acronym, 0), acronym))
        singular = {a.lower(): a for a in acronyms if self.word_probability.get(a.lower(), 1) < ACRONYM_BELOW}
        plural = {form + "s": acronym for form, acronym in singular.items()}
        return {f: a for f, a in plural.items() if self.word_probability.get(f, 1) < ACRONYM_BELOW} | singular

    @cached_property
    def senses_of(self) -> dict[str, list[int]]:
        senses: dict[str, list[int]] = {}
        for number, sense in enumerate(self.senses):
            senses.setdefault(sense.acronym, []).append(number)
        return senses

    @cached_property
    def acronym_numbers(self) -> Ints:
        """For each sense, its acronym's place in `senses_of`."""
        numbers = {acronym: number for number, acronym in enumerate(self.senses_of)}
        return np.array([numbers[sense.acronym] for sense in self.senses], np.int64)

    def sense_for(self, acronym: str, phrase: str) -> int | None:
        """The sense that has `phrase` among its spellings, but for case, spacing and plurals."""
        spelling, key = spelling_of(phrase), meaning_key(phrase)
        senses = self.senses_of.get(acronym, ())
        exact = (n for n in senses if spelling in self.senses[n].spellings)
        loose = (n for n in senses if key in map(meaning_key, self.senses[n].spellings))
        return next(chain(exact, loose), None)

    def context_words(self, sense: int, among: Container[int] | None = None) -> list[str]:
        """The words found around a meaning, heaviest first; only those `among` some terms if given."""
        terms, weights = (column[sense] for column in self.contexts.window)
        best_first = terms[np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)]].tolist()
        return [self.vocabulary.terms[term] for term in best_first if among is None or term in among]
