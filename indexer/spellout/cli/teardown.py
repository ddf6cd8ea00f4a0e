"""`spellout teardown`."""

import typer

from spellout.cli import options
from spellout.cli.console import ConsoleProgress
from spellout.cli.setup import DryRun, report

app = typer.Typer()


@app.command()
def teardown(index: options.Index, dry_run: DryRun = False, url: options.Url = None) -> None:
    """Restore the settings, templates and pipelines that `setup` changed.

    The mapped spellout fields and their values remain, since no engine can unmap a field.
    """
    from spellout.cli.connecting import engine_for
    from spellout.setup.commands import tear_down

    changes = tear_down(engine_for(url), index, dry_run=dry_run, progress=ConsoleProgress())
    report(changes, f"{index} has nothing of spellout's to remove.", dry_run=dry_run)
