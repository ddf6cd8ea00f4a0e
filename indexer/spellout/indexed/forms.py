"""The terms of a batch, and the phrases under which each is indexed in its document."""

from functools import cached_property

import numpy as np

from spellout.indexed.thesaurus import Term, Thesaurus, unfolded
from spellout.inference.pipeline import Batch


class Forms:
    """`terms` has each question's term, or None where it has no answer."""

    def __init__(self, thesaurus: Thesaurus, batch: Batch, *, expand: bool) -> None:
        self.thesaurus, self.mentions, answers = thesaurus, batch.mentions, batch.answers
        self.spelled_out = thesaurus.spelled_out(self.mentions)
        answered = zip(self.mentions.questions.acronym, answers.meaning, answers.sense, strict=True)
        self.terms = [Term._make(row) if row[1] else None for row in answered]
        meanings = [*filter(None, answers.meaning)]
        if expand:
            meanings += (thesaurus.terms[n].meaning for n in np.unique(self.spelled_out.sense).tolist())
        self._inner = thesaurus.inner_acronyms(meanings)

    def meanings(self, term: Term, document: int) -> tuple[str, ...]:
        return self.thesaurus.meanings(term, self._unfolded(term, document))

    def of(self, term: Term, document: int, is_plural: bool) -> tuple[str, ...]:
        return self.thesaurus.forms(term, self._unfolded(term, document), is_plural)

    def _unfolded(self, term: Term, document: int) -> str:
        inner = self._inner.get(term.meaning)
        return unfolded(term, inner, self._meanings_by_document[document]) if inner else term.meaning

    @cached_property
    def _meanings_by_document(self) -> list[dict[str, str]]:
        meanings: list[dict[str, str]] = [{} for _ in self.mentions.documents]
        for term, document in zip(self.terms, self.mentions.questions.document.tolist(), strict=True):
            if term:
                meanings[document][term.acronym] = term.meaning
        return meanings
