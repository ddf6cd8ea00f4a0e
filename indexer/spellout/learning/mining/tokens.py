"""Stage 2, tokens: the sample as one array of word numbers, so that mining is array work."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from spellout.arrays import Ints, Mask, paired, rank_in_run
from spellout.learning.mining.sample import Defined, Page
from spellout.model.vocabulary import Vocabulary
from spellout.progress import Progress
from spellout.text.definitions import DefinitionSpan
from spellout.text.hashed_words import PhraseTable, word_hashes
from spellout.text.language import Language
from spellout.text.texts import AcronymSpan
from spellout.text.words import BREAK, REACH, Place, append_words

_WORDS_PER_SEARCH = 500_000


class Occurrences(NamedTuple):
    """Places of some numbered phrases, in parallel arrays, in order of phrase and then of place."""

    phrase: Ints
    page: Ints
    start: Ints
    end: Ints

    def at(self, rows: Ints | Mask | slice) -> "Occurrences":
        return Occurrences(*(column[rows] for column in self))

    def rank_on_page(self) -> Ints:
        return rank_in_run(paired(self.phrase, self.page))


class Tokens:
    """All pages end to end, with enough breaks between them that no window spans two.

    `numbers` has a value for each place, and `threads` for each page. The other arrays have one for each
    word number. A term is what all forms of a word share.
    """

    def __init__(self, pages: Sequence[Page], language: Language, progress: Progress) -> None:
        self.pages, self.language = pages, language
        numbers: dict[str, int] = defaultdict(count().__next__)
        gap = np.full(REACH, numbers[BREAK], np.int32)
        pieces, length = [gap], REACH
        for page in progress.track(pages, "Splitting words", len(pages)):
            words = _split(page, length)
            pieces += (np.fromiter(map(numbers.__getitem__, words), np.int32, len(words)), gap)
            length = page.end + REACH
        self.numbers: Ints = np.concatenate(pieces)
        self.threads: Ints = np.unique([page.thread_key for page in pages], return_inverse=True)[1]
        self._page_starts = np.array([page.start for page in pages], np.int64)
        self.written = np.array(list(numbers), dtype=object)
        self.lower = np.array([word.lower() for word in numbers], dtype=object)
        self.times: Ints = np.bincount(self.numbers)
        self.is_capitalised: Mask = np.array([word[0].isupper() for word in numbers])
        self.is_stop: Mask = np.array([word in language.stop_words or word == BREAK for word in self.lower])
        self.term_numbers: dict[str, int] = {}
        terms, lemmas = self.term_numbers, map(language.lemma, self.lower)
        self.terms: Ints = np.array([terms.setdefault(lemma, len(terms)) for lemma in lemmas], np.int32)
        # For each acronym, the pages that use it.
        self.usage = Counter(acronym for page in pages for acronym in page.mentions)
        self.acronyms = {acronym: number for number, acronym in enumerate(sorted(self.usage))}
        rows = [
            (self.acronyms[acronym], number, *place)
            for number, page in enumerate(pages)
            for acronym, places in page.mentions.items()
            for place in places
        ]
        mentions = Occurrences(*np.array(rows, np.int32).reshape(-1, 4).T)
        self.mentions = mentions.at(np.lexsort((mentions.start, mentions.phrase)))
        # A row for each acronym, and a last one for all that no page uses.
        self.uses = self.by_page(*self.mentions[:2], len(self.acronyms) + 1).sign()

    @cached_property
    def times_written(self) -> Counter[str]:
        return Counter(dict(zip(self.written, self.times.tolist(), strict=True)))

    @cached_property
    def in_definition(self) -> Mask:
        """For each place."""
        is_inside = np.zeros(len(self.numbers), np.bool_)
        for definition in (definition for page in self.pages for definition in page.definitions):
            is_inside[slice(*definition.construct)] = True
        return is_inside

    def vocabulary(self, required: set[str]) -> Vocabulary:
        pages_with = np.zeros(len(self.term_numbers), np.int64)
        for page in self.pages:
            pages_with[self.terms[self.numbers[page.start : page.end]]] += 1
        frequency = Counter(dict(zip(self.term_numbers, pages_with.tolist(), strict=True)))
        return Vocabulary.of(frequency, len(self.pages), self.lower, required, self.language)

    def term(self, word: str) -> int:
        """That of the break, 0, if the sample lacks the word."""
        return self.term_numbers.get(self.language.lemma(word), 0)

    def words(self, start: int, end: int) -> list[str]:
        words: list[str] = self.lower[self.numbers[start:end]].tolist()
        return words

    def find(self, spellings: Sequence[str]) -> Occurrences:
        table, hashes, found = PhraseTable(spellings), word_hashes(self.lower.tolist()), []
        _, firsts = np.unique(self._page_starts // _WORDS_PER_SEARCH, return_index=True)
        for start, end in pairwise([*self._page_starts[firsts].tolist(), len(self.numbers)]):
            phrase, first, last = table.find(hashes[self.numbers[start:end]])
            found.append(np.array([phrase, start + first, start + last], np.int32))
        return self.occurrences(*np.hstack(found))

    def occurrences(self, phrase: Ints, start: Ints, end: Ints) -> Occurrences:
        order = np.argsort(paired(phrase, start), kind="stable")
        return Occurrences(phrase, self.pages_at(start), start, end).at(order)

    def pages_at(self, places: Ints) -> Ints:
        return self._page_starts.searchsorted(places, "right").astype(np.int32) - 1

    def by_page(self, rows: Ints, pages: Ints, height: int) -> sparse.csr_array:
        """Counts, with a column for each page."""
        return sparse.csr_array((np.ones(len(rows), np.float32), (rows, pages)), (height, len(self.pages)))

    def count_threads(self, phrase: Ints, page: Ints, size: int) -> Ints:
        return np.asarray(np.diff(self.by_page(phrase, self.threads[page], size).indptr))


def _split(page: Page, start: int) -> list[str]:
    """The page's words. Gives the page its places among all words, from `start` on."""
    definitions = [part for whole in page.definition_spans for part in whole.parts or (whole,)]
    spans: list[AcronymSpan | DefinitionSpan] = [*page.spans, *definitions]
    offsets = {offset for each in spans for offset in (each.start, each.end)}
    words: list[str] = []
    places = append_words(words, page.text, offsets, lower=False)

    def place(of: AcronymSpan | DefinitionSpan) -> Place:
        return start + places[of.start], start + places[of.end]

    page.start, page.end = start, start + len(words)
    for span in page.spans:
        page.mentions.setdefault(span.acronym, []).append(place(span))
    # Short forms that only a definition reveals, such as "ms", are never looked up.
    used = (d for d in definitions if d.acronym in page.mentions)
    page.definitions = [Defined(d.acronym, page.wording(d), place(d), d) for d in used]
    return words
