"""The senses that an acronym can have: those that were learned, under the user's decisions."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import compress, repeat

import numpy as np

from spellout.arrays import Ints, Mask
from spellout.inference.priors import sense_features
from spellout.inference.similarity import WordTables
from spellout.model.decisions import Decision
from spellout.model.extending import described, extended
from spellout.model.lexicon import Lexicon
from spellout.model.public import PublicMeaning
from spellout.model.starter import starter_measures
from spellout.text.scan import Known
from spellout.text.spellings import are_variants, meaning_key, name_words, singular

# A sense's state. One is absent where it was added for another section, or another holds always.
LEARNED, APPROVED, REJECTED, ABSENT = range(4)
NO_SENSE = -1
# The share of an acronym's uses that is expected of a meaning added by hand.
ADDED_SHARE = 0.1
# A meaning that the corpus puts after a number this often is one that a number can have.
MIN_SHARE_AFTER_NUMBER = 0.1


class Inventory:
    """Learned senses keep their numbers and their priors, so a decision shifts no rival's evidence."""

    def __init__(self, learned: Lexicon, decisions: Iterable[Decision] = ()) -> None:
        effective = [replace(d, acronym=form) for d in decisions if d.state != "draft" for form in d.forms]
        self._learned = learned
        self.lexicon, decided = _with_decided_meanings(learned, effective)
        self.decided = {decision.acronym for decision in effective}
        self.features = sense_features(self.lexicon)
        added = slice(len(learned.senses), None)
        self.features["prior"][added], self.features["is_guess"][added] = np.log(ADDED_SHARE), 0
        self.feature_table = np.array([*self.features.values()])

        by_section: dict[str, list[tuple[Decision, int]]] = defaultdict(list, {"": []})
        for decision, sense in decided:
            by_section[decision.section].append((decision, sense))
        self._scopes: dict[str | None, int] = {section: n for n, section in enumerate(by_section)}
        self._silenced = {(d.acronym, self._scopes[d.section]) for d in effective if not d.meaning}
        general: Ints = np.full(len(self.lexicon.senses), LEARNED, np.int8)
        general[added] = ABSENT
        general = self._after(general, by_section.pop(""))
        # A row for each scope: everywhere, then each section that has decisions of its own.
        self.states: Ints = np.array([general, *(self._after(general, own) for own in by_section.values())])

        # Senses by the number of their acronym. An unknown acronym has the number -1, and no senses.
        acronyms = self.lexicon.acronym_numbers
        self.sense_counts: Ints = np.append(np.bincount(acronyms), 0)
        self._sense_starts = np.cumsum(self.sense_counts) - self.sense_counts
        self._senses = np.argsort(acronyms, kind="stable")
        self._numbers = {acronym: number for number, acronym in enumerate(self.lexicon.senses_of)}
        facts, senses = self.lexicon.facts, self.lexicon.senses
        is_curated = (facts.is_listed > 0) | (self.states == APPROVED).any(axis=0)
        is_seldom_word = facts.is_in_use & (facts.word_likeness < 0.5)
        self.known = Known(
            acronyms=frozenset([*self._numbers, *self.decided]),
            own=frozenset(sense.acronym for sense in compress(senses, facts.is_in_use | is_curated)),
            curated=frozenset(sense.acronym for sense in compress(senses, is_curated)),
            words=learned.ordinary_words - {s.acronym.lower() for s in compress(senses, is_seldom_word)},
            lower_case=frozenset(learned.forms),
        )
        self.is_measure = _measures(self.lexicon)
        self.units = {*starter_measures(), *(sense.acronym for sense in compress(senses, self.is_measure))}
        self._by_capitals = {acronym.upper(): acronym for acronym in sorted(self.known.acronyms)}
        self.known_form = lru_cache(maxsize=50_000)(self._known_form)
        self.meaning_defined_as = lru_cache(maxsize=50_000)(self._meaning_defined_as)

    @cached_property
    def word_tables(self) -> WordTables:
        return WordTables(self.lexicon)

    def numbers(self, acronyms: Sequence[str]) -> Ints:
        return np.fromiter(map(self._numbers.get, acronyms, repeat(-1)), np.int64, len(acronyms))

    def scopes(self, sections: Sequence[str | None]) -> Ints:
        return np.fromiter(map(self._scopes.get, sections, repeat(0)), np.int64, len(sections))

    def senses(self, acronyms: Ints, nth: Ints) -> Ints:
        return self._senses[self._sense_starts[acronyms] + nth]

    def allows(self, senses: Ints, scopes: Ints) -> Mask:
        return self.states[scopes, senses] <= APPROVED

    def rejects(self, acronym: str, sense: int, scope: int) -> bool:
        """To reject all of an acronym's meanings covers those that have no sense, too."""
        if sense != NO_SENSE:
            return bool(self.states[scope, sense] == REJECTED)
        return (acronym, 0) in self._silenced or (acronym, scope) in self._silenced

    def _known_form(self, acronym: str) -> str | None:
        """SP2 is a use of SP, GUIDS of GUID and SAAS of SaaS, unless they are known in their own right."""
        if acronym in self.known.acronyms:
            return acronym
        if form := self.lexicon.forms.get(acronym.lower()):
            return form
        if len(stem := acronym.rstrip("0123456789")) > 1 and stem in self.known.acronyms:
            return stem
        if len(acronym) <= 3 or self.known.is_word(acronym):
            return None
        if len(acronym) > 4 and acronym.endswith("S") and acronym[:-1] in self.known.acronyms:
            return acronym[:-1]
        return self._by_capitals.get(acronym.upper())

    def _meaning_defined_as(self, acronym: str, written: str, is_plural: bool) -> tuple[str, int]:
        """Its name and sense. The name is the sense's, unless that would change the author's words."""
        words = written.split()
        meaning = " ".join([*words[:-1], singular(words[-1])] if is_plural else words)
        learned = self._learned.senses
        rivals = self._learned.senses_of.get(acronym, ())
        sense = self.lexicon.sense_for(acronym, meaning)
        if sense is None:
            sense = next((n for n in rivals if are_variants(meaning, learned[n].meaning)), None)
        if sense is None:
            return meaning, NO_SENSE
        name = self.lexicon.senses[sense].meaning
        # The company's authors agree on its own meanings' names, but never chose a public one's.
        if self.lexicon.senses[sense].source == "public" and not (self.states[:, sense] == APPROVED).any():
            return name if name.lower() in (meaning.lower(), singular(meaning.lower())) else meaning, sense
        is_same = are_variants(meaning, name) or (
            sense in rivals and are_variants(meaning, learned[sense].meaning)
        )
        return name if is_same else meaning, sense

    def _after(self, before: Ints, decided: Sequence[tuple[Decision, int]]) -> Ints:
        """Approvals outrank rejections, so to reject one spelling and approve another only renames."""
        states, senses_of = before.copy(), self.lexicon.senses_of
        for decision, sense in decided:
            if decision.state == "rejected":
                states[sense if decision.meaning else senses_of.get(decision.acronym, [])] = REJECTED
        approved = [(decision, sense) for decision, sense in decided if decision.state == "approved"]
        always = {decision.acronym for decision, _ in approved if decision.always}
        for acronym in {decision.acronym for decision, _ in approved}:
            for rival in senses_of[acronym]:
                if states[rival] <= APPROVED:
                    is_outranked = acronym in always or self.lexicon.senses[rival].source == "proposed"
                    states[rival] = ABSENT if is_outranked else LEARNED
        states[[sense for d, sense in approved if d.always or d.acronym not in always]] = APPROVED
        return states


def _measures(lexicon: Lexicon) -> Mask:
    """Which senses can follow a number: those that do in the corpus, and the starter glossary's units."""
    terms, shares = lexicon.contexts.left
    is_number = np.fromiter(map(str.isdigit, lexicon.vocabulary.terms), np.bool_)
    is_measure: Mask = (is_number[terms] * shares).sum(axis=1) >= MIN_SHARE_AFTER_NUMBER
    is_measure &= lexicon.facts.is_in_use
    listed = (lexicon.sense_for(a, m.meaning) for a, meanings in starter_measures().items() for m in meanings)
    is_measure[[sense for sense in listed if sense is not None]] = True
    return is_measure


def _with_decided_meanings(
    learned: Lexicon, decisions: Sequence[Decision]
) -> tuple[Lexicon, list[tuple[Decision, int]]]:
    """A lexicon that has each decision's meaning, as it was approved, and each decision's sense there."""
    new: dict[tuple[str, str], tuple[int, PublicMeaning]] = {}
    decided, approved = [], dict[int, Decision]()
    for d in sorted(decisions, key=lambda d: (d.state != "approved", d.section)):
        sense = learned.sense_for(d.acronym, d.replaces or d.meaning) if d.meaning else NO_SENSE
        if sense is None:
            meaning = PublicMeaning(d.acronym, d.meaning, 0, dict.fromkeys(name_words(d.description), 1.0))
            key = d.acronym, meaning_key(d.meaning)
            sense, _ = new.setdefault(key, (len(learned.senses) + len(new), meaning))
        elif d.state == "approved":
            approved.setdefault(sense, d)
        decided.append((d, sense))
    rejected = {
        (d.acronym, meaning_key(d.meaning)) for d in decisions if d.state == "rejected" and not d.section
    }
    senses = list(learned.senses)
    for number, d in approved.items():
        old = senses[number]
        names = old.common_variants if d.replaces else (old.meaning, *old.common_variants)
        variants = tuple(n for n in names if n != d.meaning and (d.acronym, meaning_key(n)) not in rejected)
        senses[number] = old._replace(meaning=d.meaning, common_variants=variants)
    descriptions = {sense: name_words(d.description) for sense, d in approved.items() if d.description}
    lexicon = described(replace(learned, senses=senses), descriptions) if approved else learned
    return extended(lexicon, [meaning for _, meaning in new.values()], "glossary"), decided
