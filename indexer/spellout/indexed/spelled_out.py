"""The other direction: acronyms for the meanings that a document only spells out."""

from collections.abc import Iterable
from itertools import filterfalse

import numpy as np

from spellout.inference.resolver import Resolver
from spellout.text.phrase_finder import PhraseFinder
from spellout.text.spellings import both_numbers, spelling_of

# Whoever searches for an acronym wants its usual meanings, not each phrase that it ever stood for.
MIN_SHARE = 0.2
MIN_DEFINITIONS = 3
# A lone word counts only where people do shorten it, or every "please" would be indexed as PLS.
MIN_USES_PER_WORD = 0.05


class SpelledOut:
    def __init__(self, resolver: Resolver) -> None:
        lexicon, facts = resolver.lexicon, resolver.lexicon.facts
        share = np.exp(resolver.featurizer.settled["prior"])
        is_phrase = np.array([" " in spelling_of(sense.meaning) for sense in lexicon.senses], np.bool_)
        is_shortened = share * facts.with_acronym > MIN_USES_PER_WORD * facts.with_meaning
        usual = (
            ((share >= MIN_SHARE) & (is_phrase | is_shortened))
            | (facts.definitions >= MIN_DEFINITIONS)
            | (facts.is_listed > 0)
        )
        acronyms_of: dict[str, set[str]] = {}

        def add(acronym: str, phrases: Iterable[str]) -> None:
            for spelling in filter(None, map(spelling_of, phrases)):
                for form in both_numbers(spelling):
                    acronyms_of.setdefault(form, set()).add(acronym)

        for number in np.flatnonzero(usual).tolist():
            sense = lexicon.senses[number]
            ruling = resolver.rulings.get(sense.acronym)
            phrases = (sense.meaning, *sense.common_variants)
            if ruling is None:
                add(sense.acronym, phrases)
            elif not ruling.forbids(sense.meaning, number):
                add(sense.acronym, filterfalse(ruling.rejects_spelling, phrases))
        for acronym, ruling in resolver.rulings.items():
            add(acronym, (decision.meaning for decision, _ in ruling.approved))
        self._finder = PhraseFinder(list(acronyms_of))
        self._acronyms = list(acronyms_of.values())

    def acronyms(self, words: Iterable[str]) -> set[str]:
        return {acronym for number in self._finder.present(words) for acronym in self._acronyms[number]}
