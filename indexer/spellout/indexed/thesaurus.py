"""Which acronyms and phrases stand for each other in an index. All that indexing asks of a model."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from spellout.arrays import Ints, Mask, ranges
from spellout.indexed.long_forms import long_forms
from spellout.indexed.wordings import plural, wordings
from spellout.inference.annotator import annotations
from spellout.inference.mentions import Mentions
from spellout.inference.pipeline import Pipeline
from spellout.records import Document, Mention
from spellout.text.phrase_table import PhraseTable
from spellout.text.spellings import both_numbers

# Words up to this length are the commonest in queries, so only many documents can outweigh one.
_SHORT_WORD, _MANY_DOCUMENTS = 3, 50
_MAY_HOLD_ACRONYM = re.compile(r"[^\s-][A-Z0-9]")
_REMEMBERED = 50_000


class Term(NamedTuple):
    """An acronym with one of its meanings. `sense` is its number in the lexicon, if it is there."""

    acronym: str
    meaning: str
    sense: int | None


class SpelledOut(NamedTuple):
    """Columns with a value for each phrase that has an acronym, in order. Offsets are as a mention's."""

    start: Ints
    end: Ints
    document: Ints
    sense: Ints
    is_plural: Mask


class Thesaurus:
    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline, self._inventory = pipeline, pipeline.inventory
        self._senses = self._inventory.lexicon.senses
        self.terms = [Term(sense.acronym, sense.meaning, n) for n, sense in enumerate(self._senses)]
        self.acronyms = np.array([sense.acronym for sense in self._senses], object)
        forms = [(n, own, form) for n, own in long_forms(self._inventory) for form in both_numbers(own)]
        self._phrases = PhraseTable([form for _, _, form in forms])
        # A phrase may have several acronyms, and has the first of its senses for each.
        first: dict[tuple[int, str], tuple[int, int, bool]] = {}
        for phrase, (n, own, form) in zip(self._phrases.numbers.tolist(), forms, strict=True):
            first.setdefault((phrase, self._senses[n].acronym), (phrase, n, len(form) > len(own)))
        phrases, self._sense, self._is_plural = np.array(sorted(first.values()), np.int64).reshape(-1, 3).T
        self._first_row = phrases.searchsorted(np.arange(len(forms) + 1))
        self._inner: dict[str, list[Mention]] = {}
        self.meanings = lru_cache(_REMEMBERED)(self._meanings)
        self.forms = lru_cache(_REMEMBERED)(self._forms)

    def spelled_out(self, mentions: Mentions) -> SpelledOut:
        """The other direction: the phrases that have an acronym."""
        words, texts = mentions.scans.words, mentions.scans.texts
        found = self._phrases.find(words.hashes)
        order = np.argsort(found.start, kind="stable")
        first, limit = (self._first_row[found.phrase[order] + n] for n in (0, 1))
        match, row = np.repeat(order, limit - first), ranges(first, limit)
        start, end = words.start[found.start[match]], words.end[found.end[match] - 1]
        document = mentions.fields.document[texts.owners(start)]
        scope = self._inventory.scopes([each.section for each in mentions.documents])[document]
        is_allowed = self._inventory.allows(self._sense[row], scope)
        columns = start, end, document, self._sense[row], self._is_plural[row] > 0
        return SpelledOut._make(column[is_allowed] for column in columns)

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

    def _forms(self, term: Term, unfolded: str, is_plural: bool) -> tuple[str, ...]:
        """The same whichever of them the author wrote, so that none of them ranks above another."""
        long = [*self.meanings(term, unfolded), *([plural(term.meaning)] if is_plural else [])]
        short = [term.acronym, *([term.acronym + "s"] if is_plural else [])]
        return tuple(dict.fromkeys(long if self._is_a_word(term) else long + short))

    def _is_a_word(self, term: Term) -> bool:
        """In lower case, as an analyser leaves it, WHO is "who". But a company's "soap" may all be SOAP."""
        facts = self._inventory.lexicon.facts
        is_outweighed = (
            term.sense is not None
            and facts.with_acronym[term.sense] >= (1 if len(term.acronym) > _SHORT_WORD else _MANY_DOCUMENTS)
            and facts.word_likeness[term.sense] < 0.5
        )
        return self._inventory.is_word(term.acronym) and not is_outweighed


def unfolded(term: Term, inner: Iterable[Mention], in_document: Mapping[str, str]) -> str:
    """The meaning with its own acronyms spelled out: as the document means them, if it has them too."""
    meaning = term.meaning
    for mention in sorted(inner, key=lambda mention: -mention.start):
        spelled = in_document.get(mention.acronym, mention.meaning)
        if spelled and mention.acronym != term.acronym:
            meaning = meaning[: mention.start] + spelled + meaning[mention.end :]
    return meaning
