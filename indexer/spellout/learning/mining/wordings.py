"""Wordings of one meaning that differ by more than spelling, as "U.S." and "United States" do."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

from spellout.learning.mining.candidates import Proposal
from spellout.text.acronyms import dictionary_form
from spellout.text.language import Language
from spellout.text.spellings import name_words

# Two words say too little: "product manager" is no "product marketing manager".
_MIN_WORDS = 3
_SHARED_STEM = 5
_NEARLY_THE_WORD = 0.75
_MOST_MEANINGS = 5
_INNER_ACRONYM = re.compile(r"\b(?:[A-Z]\.){2,}|\b[A-Z][a-z]?[A-Z]+\b")


class Wordings:
    def __init__(self, proposals: Iterable[Proposal], language: Language) -> None:
        self._language = language
        self._meanings: dict[str, list[str]] = defaultdict(list)
        for proposal in sorted(proposals, key=lambda proposal: -proposal.definitions):
            if proposal.is_vouched_for:
                self._meanings[proposal.acronym.upper()].append(proposal.spelling)

    def are_one_meaning(self, first: Proposal, second: Proposal) -> bool:
        """Of one acronym. A word in place of another makes another meaning: "program" is not "project"."""
        return any(
            self._agree(one, other) for one in self._readings(first) for other in self._readings(second)
        )

    def _readings(self, proposal: Proposal) -> Iterator[str]:
        """As written, and with an acronym inside it spelled out in each known way."""
        written = proposal.usual_form
        yield written
        for inner in _INNER_ACRONYM.finditer(written):
            for meaning in self._meanings.get(dictionary_form(inner[0]).upper(), ())[:_MOST_MEANINGS]:
                yield written[: inner.start()] + meaning + written[inner.end() :]

    def _agree(self, first: str, second: str) -> bool:
        if self._language.are_variants(first, second):
            return True
        shorter, longer = sorted(map(self._terms, (first, second)), key=len)
        if len(shorter) < _MIN_WORDS:
            return False
        if len(shorter) == len(longer):
            differing = [pair for pair in zip(shorter, longer, strict=True) if pair[0] != pair[1]]
            return len(differing) <= 1 and all(_are_akin(*pair) for pair in differing)
        if all(map(_are_akin, shorter, longer[-len(shorter) :])):
            return True
        # A qualifier within: "block access list" and "block-level access list".
        rest = iter(longer[1:-1])
        ends = (shorter[0], longer[0]), (shorter[-1], longer[-1])
        return all(_are_akin(*pair) for pair in ends) and all(word in rest for word in shorter[1:-1])

    def _terms(self, phrase: str) -> list[str]:
        words = name_words(phrase)
        return [self._language.lemma(w) for w in words if len(w) > 2 or w not in self._language.stop_words]


def _are_akin(first: str, second: str) -> bool:
    if first[:_SHARED_STEM] == second[:_SHARED_STEM]:
        return True
    return first[:2] == second[:2] and SequenceMatcher(None, first, second).ratio() >= _NEARLY_THE_WORD
