"""Which acronyms and phrases stand for each other in an index. All that indexing asks of a model."""

import weakref
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import filterfalse
from typing import NamedTuple

import numpy as np

from spellout.indexed.phrase_places import PhrasePlaces
from spellout.inference.annotator import Annotator
from spellout.model.arrays import Floats, Mask
from spellout.model.lexicon import Lexicon
from spellout.records import Mention
from spellout.text.acronyms import find_acronyms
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
        resolver = annotator._resolver
        # Weakly, as a thesaurus is kept for as long as its annotator lives.
        reader = weakref.proxy(annotator)
        self.mentions_in: Callable[[str], list[Mention]] = lru_cache(maxsize=50_000)(
            lambda meaning: reader.annotate(meaning).mentions if find_acronyms(meaning) else []
        )
        self._lexicon, self._rulings = resolver.lexicon, resolver.rulings
        terms_of: dict[str, dict[str, tuple[Term, bool]]] = {}
        for term in self._two_way_terms(np.exp(resolver.featurizer.settled["prior"])):
            for spelling in filter(None, map(spelling_of, self.names(term))):
                for form in both_numbers(spelling):
                    terms_of.setdefault(form, {}).setdefault(term.acronym, (term, len(form) > len(spelling)))
        self._phrases = PhrasePlaces(list(terms_of))
        self._terms = [list(terms.values()) for terms in terms_of.values()]

    def names(self, term: Term) -> tuple[str, ...]:
        """The meaning, then the common variants that the glossary allows."""
        if term.sense is None:
            return (term.meaning,)
        sense, ruling = self._lexicon.senses[term.sense], self._rulings.get(term.acronym)
        variants = (sense.meaning, *sense.common_variants)
        return (term.meaning, *(filterfalse(ruling.rejects_spelling, variants) if ruling else variants))

    def is_a_word(self, acronym: str) -> bool:
        """In lower case, as an analyser leaves it, WHO is "who"."""
        return acronym.lower() in self._lexicon.ordinary_words

    def spelled_out(self, text: str) -> Iterator[Place]:
        """The other direction: the phrases of a text that have an acronym."""
        for number, start, end in self._phrases.find(text):
            for term, is_plural in self._terms[number]:
                yield Place(start, end, term, is_plural)

    def _two_way_terms(self, shares: Floats) -> Iterable[Term]:
        for acronym, own in self._rulings.items():
            yield from (Term(acronym, decision.meaning, sense) for decision, sense in own.approved)
        for number in np.flatnonzero(_is_two_way(self._lexicon, shares)).tolist():
            sense = self._lexicon.senses[number]
            ruling = self._rulings.get(sense.acronym)
            if not ruling or not (
                ruling.forbids(sense.meaning, number) or ruling.approval(sense.meaning, number)
            ):
                yield Term(sense.acronym, sense.meaning, number)


def _is_two_way(lexicon: Lexicon, shares: Floats) -> Mask:
    facts = lexicon.facts
    is_phrase = np.array([" " in spelling_of(sense.meaning) for sense in lexicon.senses], np.bool_)
    is_shortened = shares * facts.with_acronym > MIN_USES_PER_WORD * facts.with_meaning
    usual = (shares >= MIN_SHARE) & (is_phrase | is_shortened)
    return np.asarray(usual | (facts.definitions >= MIN_DEFINITIONS) | (facts.is_listed > 0))
