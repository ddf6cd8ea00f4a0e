"""What each kind of change does to a list of decisions. Nothing here touches a file."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from spellout.errors import InputError
from spellout.model.decisions.decision import Decision
from spellout.model.decisions.history import Change

Edit = Callable[[Sequence[Decision]], list[Decision]]


def recorded(decisions: Sequence[Decision], new: Iterable[Decision]) -> list[Decision]:
    """With `new` added, or put in the place of earlier ones, whose notes stay unless it has its own.

    Approving a meaning lifts a rejection of the whole acronym, and rejecting the whole acronym rejects its
    approved meanings too. Only one meaning can be the answer always, so the latest is.
    """
    new = [_checked(decision) for decision in new]
    silenced = {decision.scope for decision in new if not decision.meaning}
    merged = {decision.key: decision for decision in decisions}
    for decision in decisions:
        if decision.state == "approved" and decision.scope in silenced:
            merged[decision.key] = _overturned(decision)
    for decision in new:
        if decision.state == "approved":
            for form in decision.forms:
                merged.pop((form, "", decision.section), None)
    for decision in new:
        lower = merged.get((decision.acronym.lower(), *decision.key[1:]), decision)
        earlier = merged.pop(lower.key if decision.acronym in lower.forms else decision.key, decision)
        merged[decision.key] = decision.with_notes_of(earlier)
    always = {decision.scope: decision.key for decision in new if decision.always}
    return [
        decision if always.get(decision.scope, key) == key else replace(decision, always=False)
        for key, decision in merged.items()
    ]


def withdrawn(
    decisions: Sequence[Decision],
    acronym: str,
    meaning: str | None = None,
    section: str | None = None,
    history: Sequence[Change] = (),
) -> list[Decision]:
    """Without the decisions on a meaning in a section. None stands for any.

    With the rejection of every meaning, the approvals that it overturned come back from the `history`.
    """
    gone = set(matching(decisions, acronym, meaning, section))
    if not gone:
        subject = f"{acronym}: {meaning}" if meaning else acronym
        raise InputError(f"Nothing was decided about {subject}; see `spellout glossary list {acronym}`.")
    restored: dict[Decision, Decision] = {}
    for silence in (decision for decision in gone if not decision.meaning):
        overturned = next((change.before for change in reversed(history) if silence in change.after), [])
        restored |= {_overturned(d): d for d in overturned if d.scope == silence.scope}
    return [restored.get(decision, decision) for decision in decisions if decision not in gone]


def reworded(decisions: Sequence[Decision], meaning: str, new: Decision) -> list[Decision]:
    """With `new`, notes and all, in the place of whatever was decided about `meaning` in its section."""
    new = _checked(new)
    if not new.meaning:
        raise InputError(f"The meaning of {new.acronym} cannot be empty; withdraw or reject it instead.")
    gone = set(matching(decisions, new.acronym, meaning, new.section))
    others = [decision for decision in decisions if decision not in gone]
    if matching(others, new.acronym, new.meaning, new.section):
        raise InputError(f"There is a decision on {new.subject} already; withdraw one of the two instead.")
    return recorded(others, [new])


def matching(
    decisions: Iterable[Decision], acronym: str, meaning: str | None = None, section: str | None = None
) -> list[Decision]:
    folded = meaning and " ".join(meaning.split()).casefold()
    return [
        decision
        for decision in decisions
        if acronym in decision.forms
        and folded in (None, decision.meaning.casefold())
        and section in (None, decision.section)
    ]


def _overturned(approval: Decision) -> Decision:
    return replace(approval, state="rejected", always=False)


def _checked(decision: Decision) -> Decision:
    decision = decision.tidied()
    if fault := decision.fault():
        raise InputError(f"The glossary was not changed, because {fault}; mend that and try again.")
    return decision
