"""`spellout mcp`."""

from importlib.util import find_spec
from typing import Annotated

import typer

from spellout.cli import options
from spellout.errors import InstallError
from spellout.extras import install_command

app = typer.Typer()


@app.command()
def mcp(
    index: Annotated[
        str | None, typer.Option(metavar="NAME", help="Let agents search this index, with your credentials.")
    ] = None,
    model: options.Model = None,
    url: options.Url = None,
) -> None:
    """Serve agents over the Model Context Protocol, on standard input and output.

    The tools are resolve, look_up and, with --index, search. All of them only read.
    """
    if not find_spec("mcp"):
        raise InstallError(f"Serving agents needs the MCP SDK; run `{install_command('mcp')}`.")
    from spellout.cli.connecting import engine_for
    from spellout.cli.console import ConsoleProgress
    from spellout.service.agents import create_server
    from spellout.service.live_model import LiveModel

    folder = options.model_to_read(model)
    if folder is None:
        ConsoleProgress().note(
            "Note: only the starter glossary is known; give --model the full path of yours."
        )
    live = LiveModel(folder or options.DEFAULT_MODEL, required=folder is not None)
    create_server(live, index, lambda: engine_for(url)).run()
