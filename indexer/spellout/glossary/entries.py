"""The glossary as people see it: what was learned, what is public, and what they decided."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from spellout.inference.annotator import Annotator
from spellout.inference.inventory import APPROVED, REJECTED
from spellout.inference.pipeline import Pipeline
from spellout.records import Source

State = Literal["learned", "guessed", "public", "approved", "rejected", "draft"]
_CONTEXT_WORDS = 10


@dataclass(slots=True)
class GlossaryEntry:
    """`share` estimates how many of the acronym's uses have this meaning, and `documents` counts those uses.

    `certainty` is how sure it is that the pair is real, whatever its share. `learned_as` is the model's own
    wording, which a decision may have corrected.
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


def glossary_entries(annotator: Annotator, acronym: str | None = None) -> list[GlossaryEntry]:
    """By acronym, then by share. With `acronym`, only its entries, in whatever case it is written.

    Guesses at acronyms that no document uses are listed only when asked for by name.
    """
    entries = _entries(annotator.pipeline, acronym and acronym.casefold())
    return sorted(
        entries, key=lambda entry: (entry.acronym.casefold(), entry.acronym, -entry.share, entry.meaning)
    )


def unresolved_acronyms(annotator: Annotator) -> list[tuple[str, int]]:
    """Acronyms of the corpus that have no meaning and no decision, with their documents, most used first."""
    inventory = annotator.pipeline.inventory
    unknown = [
        (acronym, documents)
        for acronym, documents in inventory.lexicon.usage.items()
        if not inventory.known_form(acronym) and not inventory.is_word(acronym)
    ]
    return sorted(unknown, key=lambda pair: (-pair[1], pair[0]))


def _entries(pipeline: Pipeline, wanted: str | None) -> Iterator[GlossaryEntry]:
    inventory, lexicon, facts = pipeline.inventory, pipeline.model.lexicon, pipeline.model.lexicon.facts
    shares = np.exp(inventory.features["prior"].astype(float)).round(3)
    support = 2 * facts.definitions + 0.25 * np.maximum(0, facts.with_both - facts.with_both_by_chance)
    is_given = (facts.public_popularity > 0) | (facts.is_listed > 0)
    certainties = np.where(is_given, 1, support / (support + 1)).astype(float).round(3)
    states = np.where(facts.is_attested, "learned", "guessed").tolist()
    is_in_reserve = facts.is_guess & (facts.with_acronym == 0)
    shown = set()
    for number, sense in enumerate(lexicon.senses):
        if sense.acronym.casefold() != wanted if wanted else is_in_reserve[number]:
            continue
        entry = GlossaryEntry(
            sense.acronym,
            sense.meaning,
            "public" if sense.source == "public" else states[number],
            sense.source,
            float(shares[number]),
            int(facts.with_acronym[number]),
            int(facts.definitions[number]),
            float(certainties[number]),
            list(sense.common_variants),
            lexicon.context_words(number)[:_CONTEXT_WORDS],
            sense.meaning,
        )
        if inventory.states[0, number] == APPROVED:
            entry.meaning, entry.state = inventory.lexicon.senses[number].meaning, "approved"
            entry.certainty = 1.0
        elif inventory.states[0, number] == REJECTED:
            entry.state = "rejected"
        shown.add((entry.acronym, entry.meaning.casefold()))
        yield entry
    for d in pipeline.decisions:
        if (not wanted or d.acronym.casefold() == wanted) and (d.acronym, d.meaning.casefold()) not in shown:
            yield GlossaryEntry(
                d.acronym, d.meaning, d.state, "glossary", documents=lexicon.usage.get(d.acronym, 0)
            )
