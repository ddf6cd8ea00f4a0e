"""Commands that attach spellout to an index, pause it there, and take it off."""

import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from spellout.cli import options
from spellout.cli.console import ConsoleProgress, note
from spellout.cli.reindex import raise_if_failed

if TYPE_CHECKING:
    from spellout.setup.plan import Change

app = typer.Typer()

DryRun = Annotated[bool, typer.Option("--dry-run", help="Print the requests, and change nothing.")]


@app.command()
def setup(
    index: options.Index,
    fields: options.Fields = None,
    expand: Annotated[
        bool | None,
        typer.Option(
            "--expand/--no-expand",
            help="Let unchanged queries find by meaning: the plugin gives each the other form too.",
            show_default=False,
        ),
    ] = None,
    no_plugin: Annotated[
        bool,
        typer.Option(
            "--no-plugin", help="Attach no pipeline; `index`, `run` and `reindex --watch` then annotate."
        ),
    ] = False,
    skip_role_check: Annotated[
        bool,
        typer.Option(
            "--skip-role-check", help="Do not check that roles which hide a text field hide spellout's too."
        ),
    ] = False,
    dry_run: DryRun = False,
    model: options.Model = None,
    url: options.Url = None,
) -> None:
    """Add spellout's fields and pipeline to an index, creating it if it is missing.

    It changes all or nothing. Your own pipelines keep running, and new indices of INDEX are covered too.
    Another run keeps the --fields and --expand of the last. `spellout run` annotates existing documents.
    """
    from spellout.inference.annotator import Annotator
    from spellout.setup.commands import set_up

    names, progress = options.field_names(fields), ConsoleProgress()
    learned = Annotator.load(folder) if (folder := options.model_if_any(model)) else None
    changes = set_up(
        options.engine_for(url),
        index,
        names,
        plugin=not no_plugin,
        expand=expand,
        grouping=(learned.section_field, learned.thread_field) if learned else None,
        learned_fields=learned.fields if learned else None,
        check_roles=not skip_role_check,
        dry_run=dry_run,
        progress=progress,
    )
    _report(changes, f"{index} is already set up.", dry_run=dry_run)
    if changes and not dry_run:
        keep_running = f"Keep `spellout run {shlex.quote(index)}` running to annotate"
        if no_plugin:
            progress.note(f"{keep_running} the documents; `spellout reindex --watch` does that part alone.")
        else:
            progress.note(f"New documents are annotated from now on. {keep_running} those that are there.")


@app.command()
def pause(index: options.Index, url: options.Url = None) -> None:
    """Take the processor out of an index's pipeline, before a server upgrade.

    Writes then need no plugin and are not annotated. Indices that were set up together pause together;
    '*' pauses the whole cluster.
    """
    from spellout.setup import commands

    _report(
        commands.pause(options.engine_for(url), index, progress=ConsoleProgress()),
        f"{index} is already paused.",
    )


@app.command()
def resume(index: options.Index, url: options.Url = None) -> None:
    """Put the processor back after `pause`, once every node has the plugin."""
    from spellout.setup import commands

    changes = commands.resume(options.engine_for(url), index)
    _report(changes, f"{index} is not paused.")
    if changes:
        note("`spellout run` annotates what was written during the pause.")


@app.command()
def teardown(
    index: options.Index,
    keep_fields: Annotated[
        bool, typer.Option("--keep-fields", help="Leave the spellout object in the documents.")
    ] = False,
    dry_run: DryRun = False,
    url: options.Url = None,
) -> None:
    """Restore what `setup` changed, and take the spellout object out of the documents.

    It can be stopped and run again at any moment. The mapping remains, since no engine can unmap a field.
    It also cleans an index that was never set up, and into which annotated documents were copied.
    """
    from spellout.reindex.removal import tear_down

    changes, tally = tear_down(
        options.engine_for(url), index, keep_fields=keep_fields, dry_run=dry_run, progress=ConsoleProgress()
    )
    if changes or not (tally.written or tally.failed):
        _report(changes, f"{index} has nothing of spellout's to remove.", dry_run=dry_run)
    if tally.written:
        print(
            f"{'# Would take' if dry_run else 'Took'} the spellout object out of {tally.written:,} documents."
        )
    raise_if_failed(tally)


def _report(changes: Sequence["Change"], nothing_to_do: str, *, dry_run: bool = False) -> None:
    if not changes:
        print(f"# {nothing_to_do}" if dry_run else nothing_to_do)
    for change in changes:
        print(f"{change}\n" if dry_run else f"{change.summary}: done")
