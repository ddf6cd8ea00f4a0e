"""Stage 4, statistics: how often each meaning is written, defined, and seen with its acronym.

Counts are kept by page, so that they can be taken again without some pages: a training example must never
see its own document.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse

from spellout.arrays import Floats, Ints, Mask, cells, paired, ranges
from spellout.corpus.base import PairCount
from spellout.learning.mining.clustering import Group
from spellout.learning.mining.sample import Sample
from spellout.learning.mining.tokens import Occurrences, Tokens
from spellout.model.lexicon import NO_SECTIONS, UNDECIDED, Facts, Sections
from spellout.text.spellings import spelling_of

# Within a section, in definitions: a page that has a meaning with its acronym, and one that has it at all.
TOGETHER_WEIGHT = 0.3
SPELLED_OUT_WEIGHT = 0.1


class Statistics:
    """The matrices have a row for each group and a column for each page."""

    def __init__(
        self, groups: Sequence[Group], tokens: Tokens, word_probability: Mapping[str, float]
    ) -> None:
        self.groups, self._tokens, size = groups, tokens, len(groups)
        self.found = found = _find(groups, tokens)
        self.acronym_of: Ints = np.unique([group.acronym for group in groups], return_inverse=True)[1]
        self.used_as = np.array([tokens.acronyms.get(g.acronym, len(tokens.acronyms)) for g in groups], int)
        self.group_of = {
            (group.acronym, wording): number
            for number, group in enumerate(groups)
            for candidate in group.candidates
            for wording in (candidate.wordings if candidate.definitions else ())
        }
        # A thread that quotes one definition over and over has still given only one.
        defined = {
            (group, page.thread_key): (group, number)
            for number, page in enumerate(tokens.pages)
            for d in page.definitions
            if (group := self.group_of.get((d.acronym, d.wording))) is not None
        }
        group, page = np.array([*defined.values()], int).reshape(-1, 2).T
        self.defined = tokens.by_page(group, page, size)
        self.occurrences = tokens.by_page(found.phrase, found.page, size)
        self.with_meaning = self.occurrences.sign()
        group, page = self.with_meaning.nonzero()
        is_used = cells(tokens.uses, self.used_as[group], page) > 0
        self.with_both = tokens.by_page(group[is_used], page[is_used], size)

        capital = tokens.is_capitalised
        is_name = capital[tokens.numbers[found.start]] & capital[tokens.numbers[found.end - 1]]
        self._capitalised = tokens.by_page(found.phrase[is_name], found.page[is_name], size)
        sides = tokens.numbers[found.start - 1], tokens.numbers[found.end]
        free = [np.bincount(found.phrase, tokens.is_stop[s] | is_name & ~capital[s], size) for s in sides]
        # How often a phrase stands free on its less free side. A piece of a longer one seldom does.
        self.free_share: Floats = np.minimum(*free) / np.maximum(np.bincount(found.phrase, minlength=size), 1)

        def word_likeness(acronym: str) -> float:
            times, small = tokens.times_written, acronym.lower()
            is_word = word_probability.get(small, 0) >= UNDECIDED and small in tokens.language.dictionary
            as_word = is_word * (times[small] + times[small.capitalize()])
            return as_word / (as_word + times[acronym] + 1)

        self._word_likeness = np.array([word_likeness(group.acronym) for group in groups])
        self._public = np.array([group.public.popularity if group.public else 0.0 for group in groups])
        self._is_listed = np.array([group.listed is not None for group in groups], float)
        self.similarity = np.array([max(c.similarity for c in group.candidates) for group in groups], float)
        self.is_sound = np.array([any(c.sound_definitions for c in g.candidates) for g in groups], np.bool_)
        self.is_guess = np.array([any(c.is_guess for c in g.candidates) for g in groups], np.bool_)
        self.letters = np.array([len(group.acronym) for group in groups])
        # Only a whole lexicon can tell these; see `undefined_uses.py`.
        self.uses: Floats = np.zeros(size)
        self._unsampled, self._unsampled_documents = np.zeros((4, size)), 0

    def add_unsampled(self, sample: Sample, documents: int, counts: Sequence[PairCount]) -> None:
        """Takes in whole-corpus counts. What they hold beyond the sample belongs to no example's page."""
        totals = np.array([(c.with_acronym, c.with_meaning, c.with_both) for c in counts]).reshape(-1, 3).T
        defined = {(acronym, spelling_of(wording)): n for (acronym, wording), n in self.group_of.items()}
        definitions = np.bincount([*defined.values()], [sample.definitions[p] for p in defined], len(counts))
        seen = self.facts()
        sampled = np.vstack([seen.with_acronym, seen.with_meaning, seen.with_both, seen.definitions])
        self._unsampled_documents = max(0, documents - len(sample.pages))
        self._unsampled = np.clip(np.vstack([totals, definitions]) - sampled, 0.0, self._unsampled_documents)
        # An analyser counts "set" as SET, so for such acronyms only the scan knows.
        self._unsampled[[0, 2]] *= 1 - self._word_likeness

    def facts(self, pages: Mask | None = None) -> Facts:
        """The counts over `pages` (by default all), and over all that lies beyond the sample."""
        chosen = np.ones(len(self._tokens.pages)) if pages is None else pages.astype(float)
        more_acronym, more_meaning, more_both, more_definitions = self._unsampled
        occurrences, documents = self.occurrences @ chosen, chosen.sum() + self._unsampled_documents
        with_acronym = (self._tokens.uses @ chosen)[self.used_as] + more_acronym
        with_meaning = self.with_meaning @ chosen + more_meaning
        facts = Facts(
            definitions=self.defined @ chosen + more_definitions,
            occurrences=occurrences + more_meaning,
            with_meaning=with_meaning,
            with_acronym=with_acronym,
            with_both=self.with_both @ chosen + more_both,
            with_both_by_chance=with_meaning * with_acronym / max(1, documents),
            capitalised_share=self._capitalised @ chosen / np.maximum(occurrences, 1),
            public_popularity=self._public,
            is_listed=self._is_listed,
            word_likeness=self._word_likeness,
            similarity=self.similarity,
            uses=self.uses,
        )
        return Facts(*(column.astype(np.float32) for column in facts))

    def sections(self, groups: Ints, is_in_use: Mask, pages: Mask) -> Sections:
        """How much each section speaks for each of the `groups`, from only `pages`."""
        sections = [page.section for page in self._tokens.pages]
        numbers = {name: n for n, name in enumerate(sorted({s for s in sections if s is not None}))}
        if not numbers:
            return NO_SECTIONS
        section = np.array([numbers.get(name or "", -1) for name in sections])
        page = np.flatnonzero(pages & (section >= 0))
        weights = self.defined + TOGETHER_WEIGHT * self.with_both + SPELLED_OUT_WEIGHT * self.with_meaning
        sums = sparse.coo_array(weights[groups] @ self._tokens.by_page(section[page], page, len(numbers)).T)
        # A phrase that is never shortened says nothing about its acronym.
        kept = is_in_use[sums.row]
        keys = sums.row[kept].astype(np.int64) * len(numbers) + sums.col[kept]
        return Sections(numbers, np.sort(keys), sums.data[kept][np.argsort(keys)].astype(np.float32))


def _find(groups: Sequence[Group], tokens: Tokens) -> Occurrences:
    """Every place where a group is spelled out. Where its spellings overlap, the longest counts."""
    numbers: dict[str, int] = {}
    pairs = [(n, numbers.setdefault(s, len(numbers))) for n, g in enumerate(groups) for s in g.spellings]
    group, spelling = np.array(pairs, np.int32).reshape(-1, 2).T
    found = tokens.find(list(numbers))
    low, high = (found.phrase.searchsorted(spelling, side) for side in ("left", "right"))
    found = found.at(ranges(low, high))._replace(phrase=np.repeat(group, high - low))
    found = found.at(np.lexsort((-found.end, paired(found.phrase, found.start))))
    is_first = np.ones(len(found.phrase), np.bool_)
    is_first[1:] = (found.phrase[1:] != found.phrase[:-1]) | (found.start[1:] >= found.end[:-1])
    return found.at(is_first)
