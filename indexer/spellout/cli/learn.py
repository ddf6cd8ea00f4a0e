"""`learn` and `rollback`."""

import json
import shlex
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from spellout.atomic import replacing
from spellout.cli import options
from spellout.cli.console import ConsoleProgress, Unreadable, note
from spellout.cli.learning import Learning, parsed_query
from spellout.errors import InputError, ModelError, SpelloutError

if TYPE_CHECKING:
    from spellout.corpus.index_corpus import IndexCorpus
    from spellout.model.folder import Readable

app = typer.Typer()

# The options that a refresh repeats, apart from those that the model itself remembers.
_REPEATED = ("no_public", "language", "context", "variant", "encoder", "sample_mb", "scan_limit")
_REPEATED_FILES = ("glossary", "public")
_OPTIONS_FILE, _OPTIONS_FORMAT = "learn-options.json", 1


@app.command()
@options.grouped
def learn(
    command: typer.Context,
    how: Learning,
    model: options.Model = None,
    all_readable: Annotated[
        bool, typer.Option("--all-readable", help="With --index: everyone may read every document.")
    ] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Use the new model even if it lacks much of the present one.")
    ] = False,
    ask: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            help="Send sentences to this OpenAI-compatible endpoint, for meanings that no document gives. "
            "Its key goes in SPELLOUT_ASK_KEY.",
        ),
    ] = None,
    ask_model: Annotated[
        str | None, typer.Option(metavar="NAME", help="With --ask: the language model's name there.")
    ] = None,
    ask_limit: Annotated[
        int, typer.Option(metavar="N", min=0, help="With --ask: most acronyms to ask about, after the test.")
    ] = 500,
    allow_http: Annotated[
        bool, typer.Option("--allow-http", help="With --ask: allow plain HTTP beyond this machine.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="With --ask: print the questions, and send and save nothing.")
    ] = False,
) -> None:
    """Learn what the acronyms in documents mean, with no labels.

    The model in the folder is replaced only on success, and kept for `spellout rollback`. A new model that
    lacks much of what it resolves is kept aside. The first `learn --index` needs --query or --all-readable.
    The folder remembers those, --fields, --section-field and --thread-field until they are given again.
    """
    from spellout.learning.asking.endpoint import Endpoint
    from spellout.learning.asking.interview import Ask
    from spellout.learning.learn import learn, plan_interview

    asking = None
    if ask and ask_model:
        asking = Ask(Endpoint(ask, ask_model, allow_http=allow_http), ask_limit)
    elif ask or ask_model or allow_http or dry_run:
        raise InputError("Asking a language model takes two options; give --ask URL and --ask-model NAME.")
    progress, unreadable = ConsoleProgress(), Unreadable()
    folder = model or options.DEFAULT_MODEL
    readable = readable_for(folder, how.index, how.query, all_readable) if how.index else None
    how = _completed(how, folder, readable)
    corpus = how.corpus(unreadable, progress)
    if readable and readable.query:
        cast("IndexCorpus", corpus).require_no_hidden_field()
    settings = how.settings(progress)
    if asking and dry_run:
        interview = plan_interview(corpus, folder, settings, asking, progress)
        for question in (*interview.test, *interview.questions):
            print(question.text)
        unreadable.exit_if_any()
        return
    summary = learn(corpus, folder, settings, readable=readable, force=force, ask=asking, progress=progress)
    _remember_options(command, folder)
    print(
        f"Learned {summary.meanings:,} meanings of {summary.acronyms:,} acronyms from {summary.documents:,} "
        f"documents. Model {summary.model_id} is in {folder}."
    )
    unreadable.exit_if_any()


def learn_again(index: str, folder: Path, url: str | None, readable: "Readable | None") -> None:
    """`learn --index` with the options of the last `learn`, for `run`."""
    arguments = _remembered_options(folder / _OPTIONS_FILE)
    arguments += [f"--index={index}", f"--model={folder}", *([f"--url={url}"] if url else [])]
    if readable:
        arguments.append(f"--query={json.dumps(readable.query)}" if readable.query else "--all-readable")
    typer.main.get_group(app).main(["learn", *arguments], standalone_mode=False)


def _remembered_options(file: Path) -> list[str]:
    if not file.exists():
        return []
    with suppress(ValueError, TypeError, KeyError):
        if (stored := json.loads(file.read_bytes()))["format"] == _OPTIONS_FORMAT:
            return list(stored["options"])
    raise ModelError(
        f"{file} is damaged or from a newer release; upgrade spellout, or run `spellout learn` once yourself."
    )


def _remember_options(command: typer.Context, folder: Path) -> None:
    given = []
    for option in command.command.params:
        flag, value = option.opts[0], command.params.get(option.name or "")
        if option.name in _REPEATED and value != option.default:
            given.append(flag if value is True else f"{flag}={value}")
        elif option.name in _REPEATED_FILES and value:
            given += (f"{flag}={Path(each).absolute()}" for each in (value if option.multiple else [value]))
    with replacing(folder / _OPTIONS_FILE) as draft:
        draft.write_text(json.dumps({"format": _OPTIONS_FORMAT, "options": given}))


def readable_for(folder: Path, index: str, query: str | None, all_readable: bool) -> "Readable":
    """What everyone may read, as the user says now or said before. Nothing else can tell."""
    from spellout.model.folder import Readable, read_readable

    if all_readable and query is not None:
        raise InputError("--all-readable takes every document and --query only some; give one of the two.")
    if all_readable or query is not None:
        return Readable(index, parsed_query(query))
    if (earlier := read_readable(folder)) and earlier.index == index:
        choice = f"--query {shlex.quote(json.dumps(earlier.query))}" if earlier.query else "--all-readable"
        note(f"Note: keeping {choice}, as last time.")
        return earlier
    risk = f"A meaning learned from one document of {index} is shown to the readers of all the others"
    if sys.stdin and sys.stdin.isatty() and sys.stderr.isatty():
        question = f"{risk}.\nMay everyone who searches {index} read every document in it?"
        if typer.confirm(question, err=True):
            return Readable(index, None)
    raise InputError(
        f"{risk}; give --all-readable if everyone may read every document, or else choose those that "
        """everyone may read, like --query '{"term": {"visibility": "public"}}'."""
    )


def _completed(how: Learning, folder: Path, readable: "Readable | None") -> Learning:
    """Fields that are not given are the current model's. An empty section or thread field means none."""
    from spellout.model.folder import has_model, load
    from spellout.setup import installed_fields

    text, section, thread = how.fields, how.section_field, how.thread_field
    if has_model(folder) and None in (text, section, thread):
        with suppress(SpelloutError):  # Learning again is the remedy for a damaged model.
            _, earlier = load(folder)
            text = ",".join(earlier.fields) if text is None and earlier.fields else text
            section = earlier.section_field if section is None else section
            thread = earlier.thread_field if thread is None else thread
    if how.index and text is None:
        text = ",".join(installed_fields(options.engine_for(how.url), how.index) or ()) or None
    query = json.dumps(readable.query) if readable and readable.query else how.query
    return replace(how, fields=text, section_field=section or None, thread_field=thread or None, query=query)


@app.command()
def rollback(model: options.Model = None) -> None:
    """Go back to the model that the last `learn` replaced. Run it again to undo that.

    Running annotators switch by themselves, and `run` then updates the documents.
    """
    from spellout.model.folder import roll_back

    folder = model or options.DEFAULT_MODEL
    print(f"Model {roll_back(folder)} is now current in {folder}.")
