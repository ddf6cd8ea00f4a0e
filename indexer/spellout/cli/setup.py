"""Commands that attach spellout to an index, take it off, and report on it."""

import shlex
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from spellout.cli import options
from spellout.cli.console import ConsoleProgress

if TYPE_CHECKING:
    from spellout.setup.plan import Change
    from spellout.status import Counts, Status

app = typer.Typer()

DryRun = Annotated[bool, typer.Option("--dry-run", help="Print the requests, and change nothing.")]

MODES = {
    "pipeline": "annotated at ingest",
    "paused": "paused",
    "no plugin": "annotated by `spellout index` and `spellout reindex`",
}


@app.command()
def setup(
    index: options.Index,
    fields: options.Fields = None,
    no_plugin: Annotated[
        bool,
        typer.Option(
            "--no-plugin", help="Add only the mapping; `index` and `reindex --watch` then annotate."
        ),
    ] = False,
    dry_run: DryRun = False,
    url: options.Url = None,
) -> None:
    """Add spellout's fields and pipeline to an index, creating it if it is missing.

    Your own pipelines keep running, and indices that a rollover adds are covered. It is safe to run again,
    and without --fields keeps the fields of the last run. `spellout reindex` annotates existing documents.
    """
    from spellout.cli.connecting import engine_for
    from spellout.setup.commands import set_up

    names, progress = options.field_names(fields), ConsoleProgress()
    changes = set_up(engine_for(url), index, names, plugin=not no_plugin, dry_run=dry_run, progress=progress)
    _report(changes, f"{index} is already set up.", dry_run=dry_run)
    if changes and not dry_run:
        reindex = f"spellout reindex {shlex.quote(index)}"
        if no_plugin:
            progress.note(f"Keep `{reindex} --watch` running to annotate what others write.")
        else:
            progress.note(f"New documents are annotated from now on; `{reindex}` does any that are there.")


@app.command()
def teardown(index: options.Index, dry_run: DryRun = False, url: options.Url = None) -> None:
    """Restore the settings, templates and pipelines that `setup` changed.

    The mapped spellout fields and their values remain, since no engine can unmap a field.
    """
    from spellout.cli.connecting import engine_for
    from spellout.setup.commands import tear_down

    changes = tear_down(engine_for(url), index, dry_run=dry_run, progress=ConsoleProgress())
    _report(changes, f"{index} has nothing of spellout's to remove.", dry_run=dry_run)


@app.command()
def pause(index: options.Index, url: options.Url = None) -> None:
    """Take the processor out of an index's pipeline, before a server upgrade.

    Writes then need no plugin and are not annotated. Indices that were set up together pause together;
    '*' pauses the whole cluster.
    """
    from spellout.cli.connecting import engine_for
    from spellout.setup import commands

    _report(commands.pause(engine_for(url), index, progress=ConsoleProgress()), f"{index} is already paused.")


@app.command()
def resume(index: options.Index, url: options.Url = None) -> None:
    """Put the processor back after `pause`, once every node has the plugin."""
    from spellout.cli.connecting import engine_for
    from spellout.setup import commands

    changes = commands.resume(engine_for(url), index)
    _report(changes, f"{index} is not paused.")
    if changes:
        command = f"spellout reindex {shlex.quote(index)} --verify"
        ConsoleProgress().note(f"Run `{command}` to annotate what was written during the pause.")


@app.command()
def status(
    index: Annotated[
        str | None,
        typer.Argument(metavar="INDEX", help="An index, alias, pattern or data stream. Default: all set up."),
    ] = None,
    model: options.Model = None,
    url: options.Url = None,
) -> None:
    """Show the engine, plugin, annotator, model and document counts, and how to fix each problem."""
    from spellout.cli.connecting import engine_for
    from spellout.status import read_status

    engine = engine_for(url)
    local_model = None
    if folder := options.model_to_read(model):
        from spellout.inference.annotator import Annotator

        local_model = Annotator.load(folder).model_id
    found = read_status(engine, index, local_model=local_model)
    here = f"{local_model} in {folder}" if folder else "none here (--model names a folder)"
    for label, value in [("Engine", engine), *_cluster_rows(found), ("Model", here), *_index_rows(found)]:
        print(f"{label:<11}{value}")
    print()
    for problem in found.problems:
        print(f"Problem: {problem.what}.\n    Fix: {problem.fix}")
    if not found.problems:
        print("No problems.")


def _report(changes: Sequence["Change"], nothing_to_do: str, *, dry_run: bool = False) -> None:
    if not changes:
        print(f"# {nothing_to_do}" if dry_run else nothing_to_do)
    for change in changes:
        print(f"{change}\n" if dry_run else f"{change.summary}: done")


def _cluster_rows(found: "Status") -> Iterator[tuple[str, str]]:
    versions = [version for _, version in found.nodes.plugin_versions if version]
    installed = f"{', '.join(sorted(set(versions)))} on {len(versions)} of {found.nodes.total} nodes"
    yield "Plugin", installed if versions else "not installed"
    if found.nodes.without_plugin:
        yield "Annotator", "not asked, as that takes the plugin on every node"
    else:
        yield (
            "Annotator",
            f"up, with model {found.annotator_model}" if found.annotator_model else "unreachable",
        )


def _index_rows(found: "Status") -> Iterator[tuple[str, str]]:
    if not found.targets:
        yield "Index", "none is set up; `spellout setup INDEX` does that"
    for target in found.targets:
        state = f"{', '.join(target.fields)}; {MODES[target.mode]}" if target.fields else target.mode
        yield "Index", f"{target.name}: {state}"
        if target.counts:
            yield from _count_rows(target.counts)


def _count_rows(counts: "Counts") -> Iterator[tuple[str, str]]:
    yield (
        "",
        f"{counts.total:,} documents: {counts.ok:,} ok, {counts.truncated:,} truncated, "
        f"{counts.pending:,} pending, {counts.unannotated:,} unannotated",
    )
    if counts.models:
        yield "", "last written by model " + ", ".join(f"{id} ({n:,})" for id, n in counts.models.items())
