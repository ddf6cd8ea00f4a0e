"""Which acronyms and phrases stand for each other in an index. All that indexing asks of a model."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from spellout.arrays import Ints, ranges
from spellout.inference.annotator import annotations
from spellout.inference.mentions import Mentions
from spellout.inference.pipeline import Pipeline
from spellout.inference.wordings import long_forms, wordings
from spellout.records import Document, Mention
from spellout.text.hashed_words import PhraseTable
from spellout.text.spellings import both_numbers

_MAY_HOLD_ACRONYM = re.compile(r"[^\s-][A-Z0-9]")
_REMEMBERED = 50_000


class Term(NamedTuple):
    """An acronym with its meaning, or "" if it has none. `sense` is its number in the lexicon, if any."""

    acronym: str
    meaning: str
    sense: int | None


class Thesaurus:
    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline, self._inventory = pipeline, pipeline.inventory
        self._senses = self._inventory.lexicon.senses
        self._acronyms = np.array([sense.acronym for sense in self._senses], object)
        forms = [(n, form) for n, spelling in long_forms(self._inventory) for form in both_numbers(spelling)]
        self._phrases = PhraseTable([form for _, form in forms])
        # A phrase may have several acronyms, and has the first of its senses for each.
        first: dict[tuple[int, str], tuple[int, int]] = {}
        for phrase, (n, _) in zip(self._phrases.numbers.tolist(), forms, strict=True):
            first.setdefault((phrase, self._senses[n].acronym), (phrase, n))
        phrases, self._sense = np.array(sorted(first.values()), np.int64).reshape(-1, 2).T
        self._first_row = phrases.searchsorted(np.arange(len(forms) + 1))
        self._inner: dict[str, list[Mention]] = {}
        self.meanings = lru_cache(_REMEMBERED)(self._meanings)

    def spelled_out(self, mentions: Mentions) -> tuple[list[str], Ints]:
        """The other direction: the acronym of each phrase that has one, and its document, in order."""
        words, texts = mentions.scans.words, mentions.scans.texts
        found = self._phrases.find(words.hashes)
        order = np.argsort(found.start, kind="stable")
        first, limit = (self._first_row[found.phrase[order] + n] for n in (0, 1))
        match, row = np.repeat(order, limit - first), ranges(first, limit)
        document = mentions.fields.document[texts.owners(words.start[found.start[match]])]
        scope = self._inventory.scopes([each.section for each in mentions.documents])[document]
        is_allowed = self._inventory.allows(self._sense[row], scope)
        return self._acronyms[self._sense[row][is_allowed]].tolist(), document[is_allowed]

    def inner_acronyms(self, meanings: Iterable[str]) -> dict[str, list[Mention]]:
        """The mentions in those meanings that have any, as "WMS Upgrade Board" has."""
        # Other threads use it too, so when it is full it is replaced, and never emptied.
        known = self._inner = self._inner if len(self._inner) < _REMEMBERED else {}
        wanted = set(meanings)
        unread = [meaning for meaning in wanted if meaning not in known]
        plain = {meaning for meaning in unread if not _MAY_HOLD_ACRONYM.search(meaning)}
        known.update((meaning, []) for meaning in plain)
        documents = (Document(meaning, {"body": meaning}) for meaning in unread if meaning not in plain)
        for annotation in chain.from_iterable(map(annotations, self._pipeline.stream(documents))):
            known[annotation.id] = annotation.mentions
        return {meaning: known[meaning] for meaning in wanted if known[meaning]}

    def _meanings(self, term: Term, unfolded: str) -> tuple[str, ...]:
        """The meaning, the common variants that the glossary allows, and their other spellings."""
        variants = () if term.sense is None else self._senses[term.sense].common_variants
        known = wordings(term.acronym, (term.meaning, *variants))
        return known if unfolded == term.meaning or unfolded in known else (*known, unfolded)


def unfolded(term: Term, inner: Iterable[Mention], in_document: Mapping[str, str]) -> str:
    """The meaning with its own acronyms spelled out: as the document means them, if it has them too."""
    meaning = term.meaning
    for mention in sorted(inner, key=lambda mention: -mention.start):
        spelled = in_document.get(mention.acronym) or mention.meaning
        if spelled and mention.acronym != term.acronym:
            meaning = meaning[: mention.start] + spelled + meaning[mention.end :]
    return meaning
