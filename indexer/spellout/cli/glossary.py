"""`spellout glossary`: see what acronyms are taken to mean, and correct it."""

import dataclasses
import json
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from spellout.cli import options
from spellout.errors import InputError

if TYPE_CHECKING:
    from spellout.glossary.entries import GlossaryEntry
    from spellout.model.decisions import Decision

app = typer.Typer(help="See what acronyms are taken to mean, and correct it.", no_args_is_help=True)

Acronym = Annotated[str, typer.Argument(metavar="ACRONYM", help="Such as SP.")]
Always = Annotated[
    bool,
    typer.Option("--always", help="Whatever the context: only a definition in the document beats it."),
]
Section = Annotated[
    str, typer.Option(metavar="NAME", help="Only in documents with this value in `learn`'s --section-field.")
]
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
        print(
            f"No meaning of {acronym or 'any acronym'} is known; see `spellout glossary add`.",
            file=sys.stderr,
        )
    elif as_json:
        for entry in entries:
            print(json.dumps(dataclasses.asdict(entry), ensure_ascii=False))
    else:
        width = min(20, max(len("ACRONYM"), *(len(entry.acronym) for entry in entries)))
        print(f"{'ACRONYM':<{width}}  STATE     SHARE  DOCUMENTS  MEANING")
        for entry in entries:
            share = f"{entry.share:.0%}" if entry.share and entry.state != "rejected" else "-"
            meaning = entry.meaning or "(every meaning)"
            print(f"{entry.acronym:<{width}}  {entry.state:<8}  {share:>5}  {entry.documents:>9,}  {meaning}")


@app.command()
def approve(
    acronym: Acronym,
    meaning: Annotated[
        str | None, typer.Argument(metavar="MEANING", help="May be left out if only one is known.")
    ] = None,
    always: Always = False,
    section: Section = "",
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
    _decide(model, Decision(acronym, meaning, "approved", always=always, section=section), known)


@app.command()
def reject(
    acronym: Acronym,
    meaning: Annotated[
        str, typer.Argument(metavar="MEANING", help="Leave it out to give the acronym no meaning at all.")
    ] = "",
    section: Section = "",
    model: options.Model = None,
) -> None:
    """Never give this meaning, even where a document defines it."""
    from spellout.model.decisions import Decision

    acronym, known = _known(model, acronym)
    _decide(model, Decision(acronym, meaning, "rejected", section=section), known)


@app.command()
def add(
    acronym: Acronym,
    meaning: Annotated[str, typer.Argument(metavar="MEANING", help="What it stands for, in quotes.")],
    description: Annotated[
        str, typer.Option(metavar="TEXT", help="Its words help to choose among approved meanings.")
    ] = "",
    link: Annotated[str, typer.Option(metavar="URL", help="Where to read more.")] = "",
    draft: Annotated[bool, typer.Option("--draft", help="Record it for review, with no effect yet.")] = False,
    always: Always = False,
    section: Section = "",
    model: options.Model = None,
) -> None:
    """Add a meaning of your own, as approved."""
    from spellout.model.decisions import Decision
    from spellout.text.acronyms import dictionary_form

    state: Literal["draft", "approved"] = "draft" if draft else "approved"
    _decide(
        model, Decision(dictionary_form(acronym.strip()), meaning, state, description, link, always, section)
    )


@app.command("import")
def import_file(
    file: Annotated[
        Path,
        typer.Argument(metavar="FILE", help="CSV, TSV, XLSX or JSON, or a table in Markdown, HTML or DOCX."),
    ],
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Let the file undo your rejections and approvals.")
    ] = False,
    model: options.Model = None,
) -> None:
    """Add the entries of a glossary file. A row with no state is approved. Skipped rows are reported."""
    from spellout.corpus.tables import listing
    from spellout.glossary.files import read_glossary, revivals
    from spellout.model.decisions import DECISIONS_FILE, read_decisions, record_decisions

    def skipped(sentence: str) -> None:
        print(f"Skipped {sentence}", file=sys.stderr)

    folder = model or options.DEFAULT_MODEL
    decisions = read_glossary(file, skipped)
    held = set() if overwrite else revivals(read_decisions(folder), decisions)
    for decision in (decision for decision in decisions if decision in held):
        skipped(f"{decision.acronym}: {decision.meaning}: you decided otherwise; --overwrite replaces that.")
    decisions = [decision for decision in decisions if decision not in held]
    record_decisions(folder, decisions)
    states = Counter(decision.state for decision in decisions)
    counts = ", ".join(f"{count:,} {state}" for state, count in sorted(states.items())) or "nothing"
    print(f"Imported into {folder / DECISIONS_FILE}: {counts}.")
    if drafts := dict.fromkeys(decision.acronym for decision in decisions if decision.state == "draft"):
        print(
            f"Note: the drafts for {listing(drafts)} have no effect until you approve them. A row is a "
            "draft if it says so, or if it describes its acronym without spelling it out.",
            file=sys.stderr,
        )
    _note_next_steps(decisions)


@app.command()
def export(
    format: Annotated[
        Literal["csv", "json", "synonyms"],
        typer.Option(help="synonyms: rules for a synonym_graph filter, for acronyms with one meaning."),
    ] = "csv",
    everything: Everything = False,
    model: options.Model = None,
) -> None:
    """Write the glossary to standard output. `import` reads the CSV and the JSON back."""
    from spellout.glossary.export import CSV_COLUMNS, synonym_rules, with_decisions
    from spellout.model.decisions import read_decisions, write_csv
    from spellout.text.language import load_language

    folder = options.model_to_read(model)
    entries = [dataclasses.asdict(entry) for entry in _entries(folder, None, everything)]
    if format == "synonyms":
        for rule in synonym_rules(entries, load_language("en").stop_words):
            print(rule)
        return
    rows = with_decisions(entries, read_decisions(folder) if folder else [])
    if format == "json":
        print(json.dumps(rows, ensure_ascii=False, indent=2))
    else:
        write_csv(sys.stdout, CSV_COLUMNS, ([row.get(column, "") for column in CSV_COLUMNS] for row in rows))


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


def _known(model: Path | None, acronym: str) -> "tuple[str, list[GlossaryEntry]]":
    """The acronym as the model writes it, and its entries. The folder need not exist yet."""
    from spellout.text.acronyms import dictionary_form

    folder = model or options.DEFAULT_MODEL
    acronym = dictionary_form(acronym.strip())
    entries = _entries(folder if any(folder.glob("[!.]*")) else None, acronym, everything=True)
    forms = {entry.acronym for entry in entries}
    if acronym.islower() and len(forms) == 1:
        [acronym] = forms
    return acronym, [entry for entry in entries if entry.acronym == acronym]


def _decide(model: Path | None, decision: "Decision", known: "list[GlossaryEntry] | None" = None) -> None:
    from spellout.model.decisions import DECISIONS_FILE, record_decisions
    from spellout.text.spellings import meaning_key

    folder = model or options.DEFAULT_MODEL
    decision = decision.tidied()
    for entry in known or ():
        if entry.meaning.casefold() == decision.meaning.casefold():
            decision = dataclasses.replace(decision, meaning=entry.meaning)
    record_decisions(folder, [decision])
    meaning = decision.meaning or "every meaning"
    print(f"{decision.acronym}: {meaning} is {decision.state} in {folder / DECISIONS_FILE}.")
    spellings = {
        meaning_key(spelling) for entry in known or () for spelling in (entry.meaning, *entry.variants)
    }
    if known is not None and decision.meaning and meaning_key(decision.meaning) not in spellings:
        print(f"Note: that is a new meaning of {decision.acronym}; check its spelling.", file=sys.stderr)
    _note_next_steps([decision])


def _note_next_steps(decisions: "list[Decision]") -> None:
    from spellout.corpus.tables import listing
    from spellout.text.acronyms import find_acronyms

    effective = dict.fromkeys(decision.acronym for decision in decisions if decision.state != "draft")
    unseen = [
        term for term in effective if [span.acronym for span in find_acronyms(f"see {term} here")] != [term]
    ]
    if unseen:
        print(
            f"Note: text is never annotated for terms that do not look like one acronym ({listing(unseen)}); "
            "they can still be looked up.",
            file=sys.stderr,
        )
    if len(effective) > len(unseen):
        print("New documents follow at once; `spellout reindex INDEX` updates the others.", file=sys.stderr)
