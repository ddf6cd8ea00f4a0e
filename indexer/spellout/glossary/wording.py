"""Correcting how a meaning is written, or its notes, whether it was learned or added."""

from collections.abc import Sequence
from dataclasses import replace

from spellout.errors import InputError
from spellout.glossary.entries import GlossaryEntry
from spellout.model.decisions import Decision
from spellout.model.decisions.edits import matching, reworded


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
