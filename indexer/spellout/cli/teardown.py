"""`spellout teardown`."""

from typing import Annotated

import typer

from spellout.cli import options
from spellout.cli.console import ConsoleProgress
from spellout.cli.reindex import raise_if_failed
from spellout.cli.setup import DryRun, report

app = typer.Typer()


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
    from spellout.cli.connecting import engine_for
    from spellout.reindex.removal import tear_down

    changes, tally = tear_down(
        engine_for(url), index, keep_fields=keep_fields, dry_run=dry_run, progress=ConsoleProgress()
    )
    if changes or not (tally.written or tally.failed):
        report(changes, f"{index} has nothing of spellout's to remove.", dry_run=dry_run)
    if tally.written:
        print(
            f"{'# Would take' if dry_run else 'Took'} the spellout object out of {tally.written:,} documents."
        )
    raise_if_failed(tally)
