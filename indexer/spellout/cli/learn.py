"""`learn` and `rollback`."""

import json
import shlex
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from spellout.cli import learning, options
from spellout.cli.console import ConsoleProgress
from spellout.cli.reading import Unreadable
from spellout.errors import InputError, SpelloutError
from spellout.learning.context_choice import ContextChoice
from spellout.progress import Progress
from spellout.records import DEFAULT_FIELDS

if TYPE_CHECKING:
    from spellout.model.folder import Readable

app = typer.Typer()


@app.command()
def learn(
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
    language: learning.Language = learning.DEFAULT_LANGUAGE,
    context: learning.Context = ContextChoice.kind,
    variant: learning.Variant = ContextChoice.variant,
    encoder: learning.Encoder = ContextChoice.encoder,
    sample_mb: learning.SampleMb = learning.DEFAULT_SAMPLE_MB,
    scan_limit: learning.ScanLimit = learning.DEFAULT_SCAN_LIMIT,
) -> None:
    """Learn what the acronyms in documents mean, with no labels.

    The model in the folder is replaced only on success, and kept for `spellout rollback`. The folder
    remembers --query, --all-readable, --section-field and --thread-field until they are given again.
    """
    from spellout.learning.learn import learn

    progress, unreadable = ConsoleProgress(), Unreadable()
    folder = model or options.DEFAULT_MODEL
    readable = _readable(folder, index, query, all_readable, progress) if index else None
    section_field, thread_field = _grouping_fields(folder, section_field, thread_field)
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
    if index and (not readable or readable.query):
        from spellout.cli.connecting import engine_for
        from spellout.corpus.restrictions import require_no_hidden_field, require_unrestricted

        require = require_no_hidden_field if readable else require_unrestricted
        require(engine_for(url), index, options.field_names(fields) or DEFAULT_FIELDS)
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
        readable_by_all=bool(readable or not index),
        section_field=section_field,
        thread_field=thread_field,
    )
    summary = learn(corpus, folder, settings, readable=readable, progress=progress)
    print(
        f"Learned {summary.meanings:,} meanings of {summary.acronyms:,} acronyms from {summary.documents:,} "
        f"documents. Model {summary.model_id} is in {folder}."
    )
    unreadable.exit_if_any()


def _readable(
    folder: Path, index: str, query: str | None, all_readable: bool, progress: Progress
) -> "Readable | None":
    """What everyone may read, as the user says now or said before. None if nobody has said."""
    from spellout.model.folder import Readable, read_readable

    if all_readable and query is not None:
        raise InputError("--all-readable takes every document and --query only some; give one of the two.")
    if all_readable or query is not None:
        return Readable(index, learning.parsed_query(query))
    if (earlier := read_readable(folder)) is None:
        return None
    choice = f"--query {shlex.quote(json.dumps(earlier.query))}" if earlier.query else "--all-readable"
    if earlier.index == index:
        progress.note(f"Note: keeping {choice}, as last time.")
        return earlier
    if earlier.query:
        raise InputError(
            f"{folder} last learned from {earlier.index} with {choice}; "
            f"give --query or --all-readable for {index} too."
        )
    return None


def _grouping_fields(folder: Path, section: str | None, thread: str | None) -> tuple[str | None, str | None]:
    """Those given, or else the current model's. An empty name means none."""
    from spellout.model.folder import has_model, load

    if has_model(folder) and None in (section, thread):
        with suppress(SpelloutError):  # Learning again is the remedy for a damaged model.
            _, earlier = load(folder)
            section = earlier.section_field if section is None else section
            thread = earlier.thread_field if thread is None else thread
    return section or None, thread or None


@app.command()
def rollback(model: options.Model = None) -> None:
    """Go back to the model that the last `learn` replaced. Run it again to undo that.

    Running annotators switch by themselves; `reindex` then updates the documents.
    """
    from spellout.model.folder import roll_back

    folder = model or options.DEFAULT_MODEL
    print(f"Model {roll_back(folder)} is now current in {folder}.")
