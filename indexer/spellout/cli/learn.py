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
from spellout.cli import learning, options
from spellout.cli.console import ConsoleProgress, Unreadable
from spellout.errors import InputError, SpelloutError
from spellout.learning.context_choice import ContextChoice
from spellout.progress import Progress
from spellout.records import DEFAULT_FIELDS

if TYPE_CHECKING:
    from spellout.corpus.index_corpus import IndexCorpus
    from spellout.model.folder import Readable

app = typer.Typer()

# The options that a refresh repeats, apart from those that the model itself remembers.
_REPEATED = ("no_public", "language", "context", "variant", "encoder", "sample_mb", "scan_limit")
_REPEATED_FILES = ("glossary", "public")
_OPTIONS_FILE = "learn-options.json"


@app.command()
def learn(
    command: typer.Context,
    docs: learning.Docs = None,
    index: learning.Index = None,
    model: options.Model = None,
    url: options.Url = None,
    fields: options.Fields = None,
    query: learning.Query = None,
    all_readable: learning.AllReadable = False,
    section_field: learning.SectionField = None,
    thread_field: learning.ThreadField = None,
    glossary: learning.Glossary = None,
    public: learning.Public = None,
    no_public: learning.NoPublic = False,
    language: learning.Language = None,
    context: learning.Context = ContextChoice.kind,
    variant: learning.Variant = ContextChoice.variant,
    encoder: learning.Encoder = ContextChoice.encoder,
    sample_mb: learning.SampleMb = learning.DEFAULT_SAMPLE_MB,
    scan_limit: learning.ScanLimit = learning.DEFAULT_SCAN_LIMIT,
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
    readable = readable_for(folder, index, query, all_readable, progress) if index else None
    fields, section_field, thread_field = _fields(folder, fields, section_field, thread_field)
    if index and fields is None:
        from spellout.setup import installed_fields

        fields = ",".join(installed_fields(options.engine_for(url), index) or DEFAULT_FIELDS)
    corpus = learning.corpus_for(
        docs=docs,
        index=index,
        url=url,
        fields=fields,
        query=json.dumps(readable.query) if readable and readable.query else query,
        section_field=section_field,
        thread_field=thread_field,
        scan_limit=scan_limit,
        unreadable=unreadable,
        progress=progress,
    )
    if readable and readable.query:
        cast("IndexCorpus", corpus).require_no_hidden_field()
    settings = learning.settings_for(
        glossary=glossary,
        public=public,
        no_public=no_public,
        language=language,
        sample_mb=sample_mb,
        context=ContextChoice(context, variant, encoder),
        progress=progress,
    )
    settings = replace(
        settings,
        fields=options.field_names(fields) or DEFAULT_FIELDS,
        section_field=section_field,
        thread_field=thread_field,
    )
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
    stored = folder / _OPTIONS_FILE
    arguments = json.loads(stored.read_bytes())["options"] if stored.exists() else []
    arguments += [f"--index={index}", f"--model={folder}", *([f"--url={url}"] if url else [])]
    if readable:
        arguments.append(f"--query={json.dumps(readable.query)}" if readable.query else "--all-readable")
    typer.main.get_group(app).main(["learn", *arguments], standalone_mode=False)


def _remember_options(command: typer.Context, folder: Path) -> None:
    given = []
    for option in command.command.params:
        flag, value = option.opts[0], command.params.get(option.name or "")
        if option.name in _REPEATED and value != option.default:
            given.append(flag if value is True else f"{flag}={value}")
        elif option.name in _REPEATED_FILES and value:
            given += (f"{flag}={Path(each).absolute()}" for each in (value if option.multiple else [value]))
    with replacing(folder / _OPTIONS_FILE) as draft:
        draft.write_text(json.dumps({"format": 1, "options": given}))


def readable_for(
    folder: Path, index: str, query: str | None, all_readable: bool, progress: Progress
) -> "Readable":
    """What everyone may read, as the user says now or said before. Nothing else can tell."""
    from spellout.model.folder import Readable, read_readable

    if all_readable and query is not None:
        raise InputError("--all-readable takes every document and --query only some; give one of the two.")
    if all_readable or query is not None:
        return Readable(index, learning.parsed_query(query))
    if (earlier := read_readable(folder)) and earlier.index == index:
        choice = f"--query {shlex.quote(json.dumps(earlier.query))}" if earlier.query else "--all-readable"
        progress.note(f"Note: keeping {choice}, as last time.")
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


def _fields(
    folder: Path, text: str | None, section: str | None, thread: str | None
) -> tuple[str | None, str | None, str | None]:
    """Those given, or else the current model's. An empty section or thread field means none."""
    from spellout.model.folder import has_model, load

    if has_model(folder) and None in (text, section, thread):
        with suppress(SpelloutError):  # Learning again is the remedy for a damaged model.
            _, earlier = load(folder)
            text = ",".join(earlier.fields) if text is None and earlier.fields else text
            section = earlier.section_field if section is None else section
            thread = earlier.thread_field if thread is None else thread
    return text, section or None, thread or None


@app.command()
def rollback(model: options.Model = None) -> None:
    """Go back to the model that the last `learn` replaced. Run it again to undo that.

    Running annotators switch by themselves, and `run` then updates the documents.
    """
    from spellout.model.folder import roll_back

    folder = model or options.DEFAULT_MODEL
    print(f"Model {roll_back(folder)} is now current in {folder}.")
