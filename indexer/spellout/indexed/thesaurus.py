"""Which acronyms and phrases stand for each other in an index. All that indexing asks of a model."""

import weakref
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from spellout.indexed.phrase_places import PhrasePlaces
from spellout.inference.annotator import Annotator
from spellout.inference.inventory import APPROVED, Inventory
from spellout.records import Mention
from spellout.text.acronyms import find_acronyms
from spellout.text.scan import Scan
from spellout.text.spellings import both_numbers, spelling_of

# Whoever searches for an acronym wants its usual meanings, not each phrase that it ever stood for.
MIN_SHARE = 0.2
MIN_DEFINITIONS = 3
# A lone word counts only where people do shorten it, or every "please" would be indexed as PLS.
MIN_USES_PER_WORD = 0.05


class Term(NamedTuple):
    """An acronym with one of its meanings. `sense` is its number in the lexicon, if it is there."""

    acronym: str
    meaning: str
    sense: int | None


class Place(NamedTuple):
    """Where a text has a term, in either form."""

    start: int
    end: int
    term: Term
    is_plural: bool


class Thesaurus:
    def __init__(self, annotator: Annotator) -> None:
        self._inventory = annotator.pipeline.inventory
        # Weakly, as a thesaurus is kept for as long as its annotator lives.
        reader = weakref.proxy(annotator)
        self.mentions_in: Callable[[str], list[Mention]] = lru_cache(maxsize=50_000)(
            lambda meaning: reader.annotate(meaning).mentions if find_acronyms(meaning) else []
        )
        self._senses = self._inventory.lexicon.senses
        terms_of: dict[str, dict[str, tuple[Term, bool]]] = {}
        for sense in _two_way_senses(self._inventory):
            term = Term(self._senses[sense].acronym, self._senses[sense].meaning, sense)
            for spelling in filter(None, map(spelling_of, self.names(term))):
                for form in both_numbers(spelling):
                    terms_of.setdefault(form, {}).setdefault(term.acronym, (term, len(form) > len(spelling)))
        self._phrases = PhrasePlaces(list(terms_of))
        self._terms = [list(terms.values()) for terms in terms_of.values()]

    def names(self, term: Term) -> tuple[str, ...]:
        """The meaning, then the common variants that the glossary allows."""
        return (term.meaning, *(() if term.sense is None else self._senses[term.sense].common_variants))

    def is_a_word(self, acronym: str) -> bool:
        """In lower case, as an analyser leaves it, WHO is "who"."""
        return self._inventory.is_word(acronym)

    def spelled_out(self, field: Scan, section: str | None) -> Iterator[Place]:
        """The other direction: the phrases of a field that have an acronym."""
        for number, start, end in self._phrases.find(field.text):
            for term, is_plural in self._terms[number]:
                if term.sense is not None and self._inventory.allows(term.sense, section):
                    yield Place(*field.readable.original(start, end), term, is_plural)


def _two_way_senses(inventory: Inventory) -> list[int]:
    """The approved come first."""
    lexicon, facts, shares = inventory.lexicon, inventory.lexicon.facts, np.exp(inventory.features["prior"])
    is_phrase = np.array([" " in spelling_of(sense.meaning) for sense in lexicon.senses], np.bool_)
    is_shortened = shares * facts.with_acronym > MIN_USES_PER_WORD * facts.with_meaning
    usual = (shares >= MIN_SHARE) & (is_phrase | is_shortened)
    usual |= (facts.definitions >= MIN_DEFINITIONS) | (facts.is_listed > 0)
    is_approved = (inventory.states == APPROVED).any(axis=0)
    return [*np.flatnonzero(is_approved).tolist(), *np.flatnonzero(usual & ~is_approved).tolist()]
