"""The `spellout glossary` commands that change a decision, or take one back. None of them prompts."""

import dataclasses
import getpass
import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from spellout.cli import options
from spellout.cli.console import note
from spellout.errors import InputError

if TYPE_CHECKING:
    from spellout.glossary.entries import GlossaryEntry
    from spellout.model.decisions import Decision
    from spellout.model.decisions.history import Change
    from spellout.model.decisions.store import Curator

app = typer.Typer()

Acronym = Annotated[str, typer.Argument(metavar="ACRONYM", help="Such as SP.")]
Always = Annotated[
    bool, typer.Option("--always", help="Whatever the context: only a definition in the document beats it.")
]
_SECTION = typer.Option(
    metavar="NAME", help="Only in documents with this value in `learn`'s --section-field."
)
_DESCRIPTION = typer.Option(metavar="TEXT", help="Its words help to tell this meaning from its rivals.")
_LINK = typer.Option(metavar="URL", help="Where to read more.")
DryRun = Annotated[bool, typer.Option("--dry-run", help="Say what would change, and change nothing.")]

_LINES_SHOWN = 10


@app.command()
def approve(
    acronym: Acronym,
    meaning: Annotated[
        str | None, typer.Argument(metavar="MEANING", help="May be left out if only one is known.")
    ] = None,
    always: Always = False,
    section: Annotated[str, _SECTION] = "",
    dry_run: DryRun = False,
    model: options.Model = None,
) -> None:
    """Confirm a meaning. It is the answer where the context points to no rival."""
    from spellout.model.decisions import Decision

    acronym, known = _known(model, acronym)
    if meaning is None:
        standing = [entry.meaning for entry in known if entry.state != "rejected"]
        if len(standing) != 1:
            choices = f"the meanings {', '.join(map(repr, standing))}" if standing else "no known meaning"
            raise InputError(f"{acronym} has {choices}; put the one to approve after the acronym, in quotes.")
        meaning = standing[0]
    _decide(curator(model, dry_run), Decision(acronym, meaning, "approved", "", "", always, section), known)


@app.command()
def reject(
    acronym: Acronym,
    meaning: Annotated[
        str, typer.Argument(metavar="MEANING", help="Leave it out to give the acronym no meaning at all.")
    ] = "",
    section: Annotated[str, _SECTION] = "",
    dry_run: DryRun = False,
    model: options.Model = None,
) -> None:
    """Never give this meaning, even where a document defines it."""
    from spellout.model.decisions import Decision

    acronym, known = _known(model, acronym)
    _decide(curator(model, dry_run), Decision(acronym, meaning, "rejected", section=section), known)


@app.command()
def add(
    acronym: Acronym,
    meaning: Annotated[str, typer.Argument(metavar="MEANING", help="What it stands for, in quotes.")],
    description: Annotated[str, _DESCRIPTION] = "",
    link: Annotated[str, _LINK] = "",
    draft: Annotated[bool, typer.Option("--draft", help="Record it for review, with no effect yet.")] = False,
    always: Always = False,
    section: Annotated[str, _SECTION] = "",
    dry_run: DryRun = False,
    model: options.Model = None,
) -> None:
    """Add a meaning of your own, as approved."""
    from spellout.model.decisions import Decision
    from spellout.text.acronyms import dictionary_form

    if draft and always:
        raise InputError("A draft has no effect, so it cannot hold --always; give one of the two.")
    state: Literal["draft", "approved"] = "draft" if draft else "approved"
    decision = Decision(dictionary_form(acronym.strip()), meaning, state, description, link, always, section)
    _decide(curator(model, dry_run), decision)


@app.command()
def edit(
    acronym: Acronym,
    meaning: Annotated[str, typer.Argument(metavar="MEANING", help="As it is written now.")],
    to: Annotated[str | None, typer.Option(metavar="MEANING", help="As it should be written.")] = None,
    description: Annotated[str | None, _DESCRIPTION] = None,
    link: Annotated[str | None, _LINK] = None,
    section: Annotated[str, _SECTION] = "",
    dry_run: DryRun = False,
    model: options.Model = None,
) -> None:
    """Correct a meaning's wording, description or link. This approves one that was only learned."""
    from spellout.glossary.entries import as_it_stands, corrected

    if to is None and description is None and link is None:
        raise InputError("There is nothing to change; give --to, --description or --link.")
    acronym, known = _known(model, acronym)

    def correct(decisions: "Sequence[Decision]") -> "list[Decision]":
        old = as_it_stands(decisions, known, acronym, meaning, section)
        new = dataclasses.replace(
            old,
            meaning=old.meaning if to is None else to,
            description=old.description if description is None else description,
            url=old.url if link is None else link,
        )
        return corrected(decisions, known, old, new)

    editor = curator(model, dry_run)
    _report(editor, editor.change(correct))


@app.command()
def withdraw(
    acronym: Acronym,
    meaning: Annotated[
        str | None, typer.Argument(metavar="MEANING", help="Leave it out for all the acronym's decisions.")
    ] = None,
    section: Annotated[str | None, typer.Option(metavar="NAME", help="Only this section's.")] = None,
    dry_run: DryRun = False,
    model: options.Model = None,
) -> None:
    """Remove decisions, and go back to what was learned."""
    from spellout.model.decisions.edits import matching, withdrawn
    from spellout.model.decisions.history import read_history
    from spellout.text.acronyms import dictionary_form

    forms = (acronym, dictionary_form(acronym.strip()), acronym.upper())

    def withdraw(decisions: "Sequence[Decision]") -> "list[Decision]":
        form = next((form for form in forms if matching(decisions, form)), acronym)
        return withdrawn(decisions, form, meaning, section, read_history(editor.folder))

    editor = curator(model, dry_run)
    _report(editor, editor.change(withdraw))


@app.command()
def undo(
    number: Annotated[
        int | None,
        typer.Argument(metavar="NUMBER", min=1, help="From `history`. Default: the latest change."),
    ] = None,
    dry_run: DryRun = False,
    model: options.Model = None,
) -> None:
    """Take back a change. Run it again to go further back."""
    editor = curator(model, dry_run)
    _report(editor, editor.undo(number))


@app.command()
def history(
    acronym: Annotated[str | None, typer.Argument(metavar="ACRONYM", help="Only this acronym's.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a line, with every row.")] = False,
    model: options.Model = None,
) -> None:
    """List the changes made by commands and on the page, newest first: what, when and by whom."""
    from spellout.model.decisions.history import read_history, undone
    from spellout.text.acronyms import dictionary_form

    changes = read_history(model or options.DEFAULT_MODEL)
    gone = undone(changes)
    if acronym:
        changes = [c for c in changes if dictionary_form(acronym).casefold() in map(str.casefold, c.acronyms)]
    if not changes:
        note(f"No change{f' to {acronym}' if acronym else ''} is on record.")
    for change in reversed(changes):
        if as_json:
            print(
                json.dumps(dataclasses.asdict(change) | {"undone": change.number in gone}, ensure_ascii=False)
            )
            continue
        remarks = (
            change.by,
            change.undoes and f"undoes {change.undoes}",
            change.number in gone and "(undone)",
        )
        print(change.number, change.time, *filter(None, remarks), sep="  ")
        print(*(f"    {line}" for line in lines_of(change)), sep="\n")


def curator(model: Path | None, dry_run: bool) -> "Curator":
    from spellout.model.decisions.store import Curator

    try:
        name = getpass.getuser()
    except (KeyError, OSError):  # A container's user often has no name.
        name = None
    return Curator(model or options.DEFAULT_MODEL, name, dry_run)


def lines_of(change: "Change") -> list[str]:
    sentences = change.sentences()
    more = len(sentences) - _LINES_SHOWN
    return sentences[:_LINES_SHOWN] + [f"and {more:,} more"] * (more > 0)


def note_next_steps(editor: "Curator", change: "Change | None") -> None:
    from spellout.corpus.tables import listing
    from spellout.text.scan import scan_each

    if change is None:
        return
    terms = dict.fromkeys(decision.forms[-1] for decision in change.after if decision.state != "draft")
    scans = scan_each(terms, "see {} here".format)
    unseen = [term for term, seen in scans if [span.acronym for span in seen.acronyms] != [term]]
    if unseen:
        note(
            f"Note: text is never annotated for terms that do not look like one acronym ({listing(unseen)}); "
            "they work in searches, and can be looked up."
        )
    if editor.dry_run:
        note("This was a dry run, so nothing was changed.")
    elif len(terms) > len(unseen) or any(decision.state != "draft" for decision in change.before):
        note("Searches and new documents follow at once; `spellout run` updates the stored documents.")


def _known(model: Path | None, acronym: str) -> "tuple[str, list[GlossaryEntry]]":
    """The acronym as the model writes it, and its entries. The folder need not exist yet."""
    from spellout.glossary.entries import glossary_entries
    from spellout.inference.annotator import Annotator
    from spellout.text.acronyms import dictionary_form

    acronym = dictionary_form(acronym.strip())
    entries = glossary_entries(Annotator.load(options.model_if_any(model)), acronym)
    forms = {entry.acronym for entry in entries}
    if acronym.islower() and len(forms) == 1:
        [acronym] = forms
    return acronym, [entry for entry in entries if entry.acronym == acronym]


def _decide(editor: "Curator", decision: "Decision", known: "list[GlossaryEntry] | None" = None) -> None:
    from spellout.model.decisions.edits import recorded
    from spellout.text.spellings import meaning_key

    decision = decision.tidied()
    for entry in known or ():
        if entry.meaning.casefold() == decision.meaning.casefold():
            decision = dataclasses.replace(decision, meaning=entry.meaning)
    _report(editor, editor.change(lambda decisions: recorded(decisions, [decision])))
    spellings = {meaning_key(form) for entry in known or () for form in (entry.meaning, *entry.variants)}
    if known is not None and decision.meaning and meaning_key(decision.meaning) not in spellings:
        note(f"Note: that is a new meaning of {decision.acronym}; `spellout glossary undo` takes it back.")


def _report(editor: "Curator", change: "Change | None") -> None:
    for line in lines_of(change) if change else ["The glossary says that already"]:
        print(f"{line}.")
    note_next_steps(editor, change)
