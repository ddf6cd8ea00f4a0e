"""The glossary as people see it: what was learned, what is public, and what they decided."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from spellout.errors import InputError
from spellout.inference.annotator import Annotator
from spellout.model.decisions import Decision
from spellout.model.decisions.edits import matching, reworded
from spellout.records import Source
from spellout.text.spellings import meaning_key

State = Literal["learned", "guessed", "public", "proposed", "approved", "rejected", "draft"]
UNDECIDED_STATES = ("learned", "guessed", "public", "proposed")
_CONTEXT_WORDS = 10


@dataclass(slots=True)
class GlossaryEntry:
    """`share` estimates how many of the acronym's uses have this meaning, and `documents` counts those uses.

    `certainty` is how sure it is that the pair is real, whatever its share. `learned_as` is the model's own
    wording, which a decision may have corrected. The fields after it are those of that decision.
    """

    acronym: str
    meaning: str
    state: State
    source: Source
    share: float = 0.0
    documents: int = 0
    definitions: int = 0
    certainty: float = 1.0
    variants: list[str] = field(default_factory=list)
    context_words: list[str] = field(default_factory=list)
    learned_as: str = ""
    is_decided: bool = False
    description: str = ""
    url: str = ""
    always: bool = False
    section: str = ""
    # The language model that proposed it.
    proposed_by: str | None = None


class Glossary:
    """One annotator's entries, made only when they are asked for. The arrays have a value for each sense."""

    def __init__(self, annotator: Annotator) -> None:
        pipeline = annotator.pipeline
        self._model = pipeline.model
        self.lexicon, facts = pipeline.model.lexicon, pipeline.model.lexicon.facts
        priors = pipeline.inventory.features["prior"][: len(self.lexicon.senses)]
        self.shares = np.exp(priors.astype(float)).round(3)
        support = 2 * facts.definitions + 0.25 * np.maximum(0, facts.with_both - facts.with_both_by_chance)
        is_given = (facts.public_popularity > 0) | (facts.is_listed > 0)
        self.certainties = np.where(is_given, 1, support / (support + 1)).astype(float).round(3)
        self.is_attested = facts.is_attested
        decided = defaultdict(list)
        for decision in pipeline.decisions:
            decided[decision.forms[-1]].append(decision)
        self.decisions_on: dict[str, list[Decision]] = dict(decided)

    def entries(self, acronym: str) -> list[GlossaryEntry]:
        """By share. A draft, or a decision for one section, stands beside the entry that it concerns."""
        learned = {number: self._learned(number) for number in self.lexicon.senses_of.get(acronym, ())}
        decisions = self.decisions_on.get(acronym, ())
        if any(not decision.meaning and not decision.section for decision in decisions):
            for entry in learned.values():
                entry.state = "rejected"
        undecided, decided = dict(learned), []
        for decision in sorted(decisions, key=lambda decision: decision.state != "approved"):
            sense = self._sense(decision)
            documents = self.lexicon.usage.get(acronym, 0)
            entry = GlossaryEntry(acronym, "", decision.state, "glossary", documents=documents)
            if sense is not None and decision.state != "draft":
                # Two wordings of one meaning have its evidence once.
                entry = learned[sense] if decision.section else undecided.pop(sense, entry)
            decided.append(_under(decision, entry))
        return sorted([*undecided.values(), *decided], key=lambda entry: (-entry.share, entry.meaning))

    def approved_wording(self, new: Decision) -> str | None:
        """How an earlier approval writes the meaning of `new`, so that a near copy makes no second entry."""
        sense, key = self._sense(new), meaning_key(new.meaning)
        for old in self.decisions_on.get(new.forms[-1], ()):
            is_same = meaning_key(old.meaning) == key or (sense is not None and self._sense(old) == sense)
            if is_same and old.state == "approved" and old.section == new.section:
                return old.meaning
        return None

    def _sense(self, decision: Decision) -> int | None:
        wording = decision.replaces or decision.meaning
        return self.lexicon.sense_for(decision.forms[-1], wording) if wording else None

    def _learned(self, number: int) -> GlossaryEntry:
        sense, facts = self.lexicon.senses[number], self.lexicon.facts
        found: State = "learned" if self.is_attested[number] else "guessed"
        # A proposal's popularity is its language model's precision in the test.
        certainty = (
            facts.public_popularity[number] if sense.source == "proposed" else self.certainties[number]
        )
        return GlossaryEntry(
            sense.acronym,
            sense.meaning,
            sense.source if sense.source == "public" or sense.source == "proposed" else found,
            sense.source,
            float(self.shares[number]),
            int(facts.with_acronym[number]),
            int(facts.definitions[number]),
            round(float(certainty), 3),
            list(sense.common_variants),
            self.lexicon.context_words(number)[:_CONTEXT_WORDS],
            sense.meaning,
            proposed_by=self._model.proposer_of(sense.source),
        )


def glossary_entries(annotator: Annotator, acronym: str | None = None) -> list[GlossaryEntry]:
    """By acronym, then by share. With `acronym`, only its entries, in whatever case it is written.

    Guesses at acronyms that no document uses are listed only when asked for by name.
    """
    glossary = Glossary(annotator)
    forms = sorted({*glossary.lexicon.senses_of, *glossary.decisions_on}, key=lambda a: (a.casefold(), a))
    if acronym:
        return [e for form in forms if form.casefold() == acronym.casefold() for e in glossary.entries(form)]
    return [e for form in forms for e in glossary.entries(form) if e.documents or e.state != "guessed"]


def _under(decision: Decision, entry: GlossaryEntry) -> GlossaryEntry:
    return replace(
        entry,
        meaning=decision.meaning,
        state=decision.state,
        certainty=1.0 if decision.state == "approved" else entry.certainty,
        is_decided=True,
        description=decision.description,
        url=decision.url,
        always=decision.always,
        section=decision.section,
    )


def as_it_stands(
    decisions: Sequence[Decision], entries: Sequence[GlossaryEntry], acronym: str, meaning: str, section: str
) -> Decision:
    """The decision on a meaning, or the approval that editing an undecided one starts from."""
    undecided = (
        Decision(acronym, entry.meaning, "approved", section=section)
        for entry in entries
        if entry.meaning.casefold() == meaning.casefold()
    )
    found = next(iter(matching(decisions, acronym, meaning, section)), None) or next(undecided, None)
    if found is None:
        raise InputError(f"{acronym} has no meaning {meaning!r}; see `spellout glossary list {acronym}`.")
    return found


def corrected(
    decisions: Sequence[Decision], entries: Sequence[GlossaryEntry], old: Decision, new: Decision
) -> list[Decision]:
    """A new wording of a learned meaning inherits what was learned, unless it is a rival's wording."""
    learned = {entry.learned_as.casefold(): entry.learned_as for entry in entries if entry.learned_as}
    inherits = new.state == "approved" and new.tidied().meaning.casefold() not in learned
    replaces = (old.replaces or learned.get(old.meaning.casefold(), "")) if inherits else ""
    return reworded(decisions, old.meaning, replace(new, replaces=replaces))
