"""Which acronyms and phrases stand for each other in an index. All that indexing asks of a model."""

import weakref
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from spellout.indexed.long_forms import long_forms
from spellout.indexed.phrase_places import PhrasePlaces
from spellout.inference.annotator import Annotator
from spellout.records import Mention
from spellout.text.acronyms import find_acronyms
from spellout.text.scan import Scan
from spellout.text.spellings import both_numbers

# Up to this length, the model counts an acronym as a word only on evidence.
_SHORT_WORD = 3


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
        for sense, spelling in long_forms(self._inventory):
            term = Term(self._senses[sense].acronym, self._senses[sense].meaning, sense)
            for form in both_numbers(spelling):
                terms_of.setdefault(form, {}).setdefault(term.acronym, (term, len(form) > len(spelling)))
        self._phrases = PhrasePlaces(list(terms_of))
        self._terms = [list(terms.values()) for terms in terms_of.values()]

    def names(self, term: Term) -> tuple[str, ...]:
        """The meaning, then the common variants that the glossary allows."""
        return (term.meaning, *(() if term.sense is None else self._senses[term.sense].common_variants))

    def is_a_word(self, term: Term) -> bool:
        """In lower case, as an analyser leaves it, WHO is "who". But a company's "soap" may all be SOAP."""
        facts = self._inventory.lexicon.facts
        is_outweighed = (
            term.sense is not None
            and len(term.acronym) > _SHORT_WORD
            and facts.with_acronym[term.sense] > 0
            and facts.word_likeness[term.sense] < 0.5
        )
        return self._inventory.is_word(term.acronym) and not is_outweighed

    def spelled_out(self, field: Scan, section: str | None) -> Iterator[Place]:
        """The other direction: the phrases of a field that have an acronym."""
        for number, start, end in self._phrases.find(field.text):
            for term, is_plural in self._terms[number]:
                if term.sense is not None and self._inventory.allows(term.sense, section):
                    yield Place(*field.readable.original(start, end), term, is_plural)
