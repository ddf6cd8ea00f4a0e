"""The phrases under which one document's terms are indexed."""

from collections.abc import Iterable

from spellout.indexed.thesaurus import Place, Term, Thesaurus
from spellout.indexed.wordings import plural, wordings


class Forms:
    def __init__(self, thesaurus: Thesaurus, resolved: Iterable[Term]) -> None:
        self._thesaurus = thesaurus
        self._meaning_of = {term.acronym: term.meaning for term in resolved}
        self._forms: dict[tuple[Term, bool], tuple[str, ...]] = {}

    def meanings(self, term: Term) -> tuple[str, ...]:
        known = wordings(term.acronym, self._thesaurus.names(term))
        unfolded = self._unfolded(term)
        return known if unfolded == term.meaning or unfolded in known else (*known, unfolded)

    def at(self, place: Place) -> tuple[str, ...]:
        """The same whichever of them the author wrote, so that none of them ranks above another."""
        key = term, is_plural = place.term, place.is_plural
        if key not in self._forms:
            long = [*self.meanings(term), *([plural(term.meaning)] if is_plural else [])]
            short = [term.acronym, *([term.acronym + "s"] if is_plural else [])]
            self._forms[key] = tuple(dict.fromkeys(long if self._thesaurus.is_a_word(term) else long + short))
        return self._forms[key]

    def _unfolded(self, term: Term) -> str:
        """The meaning with its own acronyms spelled out, as in "WMS Upgrade Board"."""
        meaning = term.meaning
        for inner in reversed(self._thesaurus.mentions_in(term.meaning)):
            spelled = self._meaning_of.get(inner.acronym, inner.meaning)
            if spelled and inner.acronym != term.acronym:
                meaning = meaning[: inner.start] + spelled + meaning[inner.end :]
        return meaning
