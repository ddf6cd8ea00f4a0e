"""What runs Java on this machine: `local` and `plugin build`."""

from pathlib import Path
from typing import Annotated

import typer

from spellout.cli.console import ConsoleProgress, note

app = typer.Typer(help="Run OpenSearch with the plugin on this machine.", no_args_is_help=True)
plugin_app = typer.Typer(
    help="Build the ingest plugin for Elasticsearch or OpenSearch.", no_args_is_help=True
)


@app.command()
def start(
    port: Annotated[
        int | None,
        typer.Option(min=1024, max=65535, metavar="N", help="The port, on 127.0.0.1. Default: 9200."),
    ] = None,
    annotator: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Where `spellout serve` listens. Default: http://127.0.0.1:8750."),
    ] = None,
) -> None:
    """Start the local node, and print its URL when it is ready.

    The first run downloads OpenSearch and a JDK (about 350 MB). The node keeps its data under
    SPELLOUT_HOME (default: ~/.local/share/spellout), and runs until `spellout local stop`.
    """
    from spellout.local import node

    print(node.start(port, annotator, ConsoleProgress()))


@app.command()
def stop() -> None:
    """Stop the local node. Its data stays."""
    from spellout.local import node

    note("The local node has stopped." if node.stop() else "The local node is not running.")


@plugin_app.command()
def build(
    engine_home: Annotated[
        Path,
        typer.Option(metavar="DIR", help="The server's folder, such as /usr/share/elasticsearch."),
    ],
    output: Annotated[
        Path,
        typer.Option(
            metavar="PATH",
            show_default=False,
            help="A .zip file to write, or a folder for it. Default: the current folder.",
        ),
    ] = Path(),
) -> None:
    """Compile the plugin zip for exactly one server version, and print its path.

    It uses the server's own jars and JDK, needs no network, and changes nothing in the server.
    """
    from spellout.local.distribution import Distribution
    from spellout.local.plugin import build_plugin, plugin_file_name

    server = Distribution.at(engine_home)
    target = (output if output.suffix == ".zip" else output / plugin_file_name(server)).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    progress = ConsoleProgress()
    with progress.step(f"Compiling for {server.kind} {server.version}"):
        build_plugin(server, target)
    print(target)
    progress.note(f"On every node, run this and restart: bin/{server.kind}-plugin install {target.as_uri()}")
