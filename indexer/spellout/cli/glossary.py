"""`spellout glossary`: see what acronyms are taken to mean, and correct it."""

import dataclasses
import json
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from spellout.cli import deciding, options
from spellout.cli.console import note
from spellout.errors import InputError

if TYPE_CHECKING:
    from spellout.glossary.entries import GlossaryEntry
    from spellout.model.decisions import Decision

app = typer.Typer(help="See what acronyms are taken to mean, and correct it.", no_args_is_help=True)

Everything = Annotated[
    bool, typer.Option("--all", help="Include guesses, and public meanings of acronyms that you never use.")
]


@app.command("list")
def list_entries(
    acronym: Annotated[str | None, typer.Argument(metavar="ACRONYM", help="Only this acronym.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a line.")] = False,
    everything: Everything = False,
    model: options.Model = None,
) -> None:
    """List meanings, each with its state, its share of the acronym's uses, and the acronym's documents."""
    entries = _entries(options.model_to_read(model), acronym, everything)
    if not entries:
        note(f"No meaning of {acronym or 'any acronym'} is known; see `spellout glossary add`.")
    elif as_json:
        for entry in entries:
            print(json.dumps(dataclasses.asdict(entry), ensure_ascii=False))
    else:
        width = min(20, max(len("ACRONYM"), *(len(entry.acronym) for entry in entries)))
        print(f"{'ACRONYM':<{width}}  STATE     SHARE  DOCUMENTS  MEANING")
        for entry in entries:
            share = f"{entry.share:.0%}" if entry.share and entry.state != "rejected" else "-"
            meaning = entry.meaning or "(every meaning)"
            meaning += f" (proposed by {entry.proposed_by})" if entry.state == "proposed" else ""
            print(f"{entry.acronym:<{width}}  {entry.state:<8}  {share:>5}  {entry.documents:>9,}  {meaning}")


app.add_typer(deciding.app)


@app.command("import")
def import_file(
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE",
            help="CSV, TSV, XLSX, JSON, a Solr synonym file, or a table in Markdown, HTML or DOCX.",
        ),
    ],
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Let the file undo your rejections and approvals.")
    ] = False,
    dry_run: deciding.DryRun = False,
    model: options.Model = None,
) -> None:
    """Add the entries of a glossary file. A row with no state is approved. Skipped rows are reported."""
    from spellout.corpus.tables import listing
    from spellout.glossary.files import read_glossary, revivals
    from spellout.model.decisions import DECISIONS_FILE, read_decisions
    from spellout.model.decisions.edits import recorded

    def skipped(sentence: str) -> None:
        note(f"Skipped {sentence}")

    folder = model or options.DEFAULT_MODEL
    decisions = read_glossary(file, skipped)
    held = set() if overwrite else revivals(read_decisions(folder), decisions)
    for decision in (decision for decision in decisions if decision in held):
        skipped(f"{decision.acronym}: {decision.meaning}: you decided otherwise; --overwrite replaces that.")
    decisions = [decision for decision in decisions if decision not in held]
    editor = deciding.curator(model, dry_run)
    change = editor.change(lambda earlier: recorded(earlier, decisions))
    states = Counter(decision.state for decision in decisions)
    counts = ", ".join(f"{count:,} {state}" for state, count in sorted(states.items())) or "nothing"
    print(f"{'Would import' if dry_run else 'Imported'} into {folder / DECISIONS_FILE}: {counts}.")
    if drafts := dict.fromkeys(decision.acronym for decision in decisions if decision.state == "draft"):
        note(
            f"Note: the drafts for {listing(drafts)} have no effect until you approve them. A row is a "
            "draft if it says so, or if it describes its acronym without spelling it out."
        )
    deciding.note_next_steps(editor, change)


@app.command()
def export(
    format: Annotated[
        Literal["csv", "json", "synonyms"],
        typer.Option(help="synonyms: rules for a synonym_graph filter, one meaning to an acronym."),
    ] = "csv",
    min_share: Annotated[
        float | None,
        typer.Option(metavar="P", help="With synonyms: the leading meaning's least share. Default: 0.9."),
    ] = None,
    everything: Everything = False,
    model: options.Model = None,
) -> None:
    """Write the glossary to standard output. `import` reads the CSV and the JSON back."""
    from spellout.glossary.export import CSV_COLUMNS, MIN_SHARE, with_decisions
    from spellout.model.decisions import read_decisions
    from spellout.model.decisions.file import write_csv

    if min_share is not None and (format != "synonyms" or not 0 <= min_share <= 1):
        raise InputError("--min-share takes a number from 0 to 1, and goes with --format synonyms.")
    folder = options.model_to_read(model)
    entries, decisions = _entries(folder, None, everything), read_decisions(folder) if folder else []
    if format == "synonyms":
        _print_synonyms(entries, decisions, MIN_SHARE if min_share is None else min_share)
        return
    rows = with_decisions(map(dataclasses.asdict, entries), decisions)
    if format == "json":
        print(json.dumps(rows, ensure_ascii=False, indent=2))
    else:
        write_csv(sys.stdout, CSV_COLUMNS, ([row.get(column, "") for column in CSV_COLUMNS] for row in rows))


def _print_synonyms(entries: "list[GlossaryEntry]", decisions: "list[Decision]", min_share: float) -> None:
    from spellout.glossary.export import synonyms

    found = synonyms(entries, decisions, min_share)
    for rule in found.rules:
        print(rule)
    for each in found.left_out:
        note(f"Left out {each.acronym} (documents: {each.documents:,}): {each.reason}.")
    note(f"Rules: {len(found.rules):,}. Left out: {len(found.left_out):,}, with --min-share {min_share:g}.")


def _entries(folder: Path | None, acronym: str | None, everything: bool) -> "list[GlossaryEntry]":
    from spellout.glossary.entries import glossary_entries
    from spellout.inference.annotator import Annotator
    from spellout.text.acronyms import dictionary_form

    annotator = Annotator.load(folder)
    if acronym:
        return glossary_entries(annotator, acronym) or glossary_entries(annotator, dictionary_form(acronym))
    entries = glossary_entries(annotator)
    if everything or folder is None:
        return entries
    entries = [entry for entry in entries if entry.state != "guessed"]
    in_use = {entry.acronym for entry in entries if entry.documents or entry.state != "public"}
    return [entry for entry in entries if entry.acronym in in_use]
