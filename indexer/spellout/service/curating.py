"""The page's calls for curators: trying a decision, saving it, and taking it back."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from starlette.exceptions import HTTPException

from spellout.glossary.entries import as_it_stands, corrected
from spellout.glossary.queue import mentions_in
from spellout.model.decisions import Decision, read_decisions
from spellout.model.decisions.edits import matching, recorded, withdrawn
from spellout.model.decisions.history import Change, read_history, undone
from spellout.model.decisions.store import Curator
from spellout.model.refreshes import read_refreshes
from spellout.service.articles import Articles, revision
from spellout.service.wire import Message, field
from spellout.text.acronyms import dictionary_form

CHANGES_SHOWN = 10
SENTENCES_PER_CHANGE = 6
MAX_NAME_CHARACTERS = 80


@dataclass(frozen=True, slots=True)
class Proposal:
    """What a curator wants. `was` is the wording that an edit corrects, and `seen` the revision they saw.

    `cleared` has the notes that they emptied. Any other empty note leaves the earlier one as it is.
    """

    action: str
    decision: Decision
    was: str
    seen: str | None
    cleared: dict[str, Any]

    @classmethod
    def of(cls, message: Message, articles: Articles) -> "Proposal":
        names = ("action", "acronym", "meaning", "description", "url", "section", "was")
        action, acronym, meaning, description, url, section, was = (field(message, n, str, "") for n in names)
        # An acronym that the glossary has stays as it is, even if it looks like a plural.
        acronym = acronym if articles.glossary.entries(acronym) else dictionary_form(acronym.strip())
        always = field(message, "always", bool, False)
        decision = Decision(acronym, meaning, "approved", description, url, always, section).tidied()
        cleared = {name: "" for name in ("description", "url") if name in field(message, "cleared", list, [])}
        return cls(action, decision, was, field(message, "seen", str, None), cleared)


class _OvertakenError(Exception):
    """The acronym's decisions are no longer those that the curator saw."""


class Curating:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def preview(self, articles: Articles, message: Message) -> Message:
        """Each stored use of the acronym, judged on its own, with its meaning before and after."""
        proposal = Proposal.of(message, articles)
        acronym = proposal.decision.forms[-1]
        try:
            change = self._change(Curator(self._folder, dry_run=True), proposal, articles)
        except _OvertakenError:
            return self._conflict(acronym, articles)
        before = articles.glossary.decisions_on.get(acronym, [])
        after = [*(d for d in before if d not in change.before), *change.after] if change else before
        uses = [sentence for sentence in articles.article(acronym).sentences if sentence.meaning is None]
        annotators = (articles.annotator, articles.annotator.with_decisions(after))
        answers = ([m and m.meaning for m in mentions_in(uses, annotator)] for annotator in annotators)
        return {
            "change": change and _described(change),
            "revision": revision(before),
            "examples": [
                {"sentence": sentence, "before": was, "after": becomes}
                for sentence, was, becomes in zip(uses, *answers, strict=True)
            ],
        }

    def decide(self, articles: Articles, message: Message) -> Message:
        proposal = Proposal.of(message, articles)
        try:
            change = self._change(self._curator(message), proposal, articles)
        except _OvertakenError:
            return self._conflict(proposal.decision.forms[-1], articles)
        return {"change": change and _described(change)}

    def undo(self, articles: Articles, message: Message) -> Message:
        change = self._curator(message).undo(field(message, "number", int))
        return {"change": change and _described(change)}

    def history(self, articles: Articles, message: Message) -> Message:
        """Readers get no changes, which name curators and drafts."""
        changes = read_history(self._folder) if articles.for_curator else []
        before = field(message, "before", int, None)
        gone = undone(changes)
        earlier = [change for change in reversed(changes) if before is None or change.number < before]
        return {
            "changes": [_described(c) | {"is_undone": c.number in gone} for c in earlier[:CHANGES_SHOWN]],
            "has_older": len(earlier) > CHANGES_SHOWN,
            "refreshes": articles.accounts(read_refreshes(self._folder)),
        }

    def _curator(self, message: Message) -> Curator:
        name = "".join(filter(str.isprintable, field(message, "by", str, "")[:MAX_NAME_CHARACTERS]))
        return Curator(self._folder, name.strip() or None)

    def _change(self, curator: Curator, proposal: Proposal, articles: Articles) -> Change | None:
        def edit(decisions: Sequence[Decision]) -> list[Decision]:
            own = (decision for decision in decisions if decision.forms[-1] == proposal.decision.forms[-1])
            if proposal.seen not in (None, revision(own)):
                raise _OvertakenError
            return _edited(decisions, proposal, articles, self._folder)

        return curator.change(edit)

    def _conflict(self, acronym: str, articles: Articles) -> Message:
        """With the entry as it is now, so that the form can take in the other's work."""
        latest = next((c for c in reversed(read_history(self._folder)) if acronym in c.acronyms), None)
        by = f" by {latest.by}" if latest and latest.by else ""
        what = f" Its last change on record{by}: {latest.sentences()[0]}." if latest else ""
        now = articles.annotator.with_decisions(read_decisions(self._folder))
        return {
            "conflict": f"Not saved yet, because {acronym} was changed after this page showed it.{what}",
            "article": Articles(now, articles.learned, for_curator=True).article(acronym),
        }


def _edited(
    decisions: Sequence[Decision], proposal: Proposal, articles: Articles, folder: Path
) -> list[Decision]:
    new = proposal.decision
    match proposal.action:
        case "add" | "approve":
            new = replace(new, meaning=articles.glossary.approved_wording(new) or new.meaning)
            earlier = matching(decisions, new.acronym, new.meaning, new.section)
            return recorded([replace(d, **proposal.cleared) if d in earlier else d for d in decisions], [new])
        case "reject" if new.meaning:
            return recorded(decisions, [replace(new, state="rejected")])
        case "silence":
            return recorded(decisions, [Decision(new.acronym, "", "rejected", section=new.section)])
        case "withdraw":
            return withdrawn(decisions, new.acronym, new.meaning, new.section, read_history(folder))
        case "edit":
            entries = articles.glossary.entries(new.acronym)
            old = as_it_stands(decisions, entries, new.acronym, proposal.was, new.section)
            return corrected(decisions, entries, old, replace(new, acronym=old.acronym, state=old.state))
    raise HTTPException(400, 'The request has no usable "action"; reload the page.')


def _described(change: Change) -> Message:
    sentences = change.sentences()
    return {
        "number": change.number,
        "time": change.time,
        "by": change.by,
        "undoes": change.undoes,
        "acronym": min(change.acronyms),
        "sentences": sentences[:SENTENCES_PER_CHANGE],
        "more": max(0, len(sentences) - SENTENCES_PER_CHANGE),
    }
