"""The commands that keep running: `serve`, `run`, which adds the keeper to it, and `mcp`."""

import json
import re
from dataclasses import asdict, dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from spellout.cli import options
from spellout.cli.console import note
from spellout.cli.learn import learn_again, readable_for
from spellout.errors import InputError, InstallError
from spellout.extras import install_command

if TYPE_CHECKING:
    from spellout.keeper.rounds import Orders
    from spellout.model.folder import Readable

app = typer.Typer()

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}


@dataclass(frozen=True)
class Serving:
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="The port; 0 takes any free one.")
    ] = 8750
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where to listen. Any but loopback needs a token and TLS.")
    ] = "127.0.0.1"
    workers: Annotated[int, typer.Option(min=1, metavar="N", help="Processes; each can use one core.")] = 1
    min_confidence: options.MinConfidence = None
    open_reading: Annotated[
        bool, typer.Option("--open-reading", help="Let anyone who reaches the page read the glossary.")
    ] = False
    tls_cert: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Serve HTTPS with this PEM certificate chain.")
    ] = None
    tls_key: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The certificate's PEM key, without a passphrase.")
    ] = None
    allow_http: Annotated[
        bool, typer.Option("--allow-http", help="Serve beyond loopback without TLS, on a network you trust.")
    ] = False


@app.command()
@options.grouped
def serve(serving: Serving, model: options.Model = None) -> None:
    """Run the annotator that the ingest pipeline calls, and the glossary page.

    It follows the model folder: a new model, a rollback or a glossary edit takes effect without a restart.
    SPELLOUT_TOKEN is the secret with which nodes annotate. SPELLOUT_CURATOR_TOKEN is another, with which
    people change the glossary on the page. SPELLOUT_READ_TOKEN is a third, with which applications ask.
    """
    from spellout.service import server

    is_required = options.model_to_read(model) is not None
    server.serve(model or options.DEFAULT_MODEL, model_required=is_required, **asdict(serving))


@app.command()
@options.grouped
def run(
    index: options.Index,
    learn_every: Annotated[
        str | None, typer.Option(metavar="TIME", help="Learn again this often, such as 24h or 7d.")
    ] = None,
    query: Annotated[
        str | None, typer.Option(metavar="JSON", help="Learn from these documents, which everyone may read.")
    ] = None,
    all_readable: Annotated[
        bool, typer.Option("--all-readable", help="Everyone may read every document. Never widens a --query.")
    ] = False,
    rate: Annotated[
        int, typer.Option(metavar="N", min=1, help="Check at most N stored documents a second.")
    ] = 1000,
    url: options.Url = None,
    model: options.Model = None,
    *,
    serving: Serving,
) -> None:
    """Serve, and keep an index's documents and the model current.

    It is `serve` with a keeper, which annotates what is pending, covers new indices, and applies decisions
    and new models to stored documents. With no model yet, it learns the first. To learn it needs --query or
    --all-readable, once, and it repeats the other options of the last `learn`.
    """
    from spellout.keeper.processes import kept_running
    from spellout.keeper.rounds import Orders
    from spellout.model.folder import check_writable, has_model
    from spellout.service import server

    folder, every = model or options.DEFAULT_MODEL, _seconds(learn_every) if learn_every else None
    check_writable(folder)
    learns = every or query is not None or all_readable or not has_model(folder)
    orders = Orders(
        target=index,
        folder=folder,
        connect=partial(options.engine_for, url),
        learn=partial(learn_again, index, folder, url),
        learn_every=every,
        readable=_readable(folder, index, query, all_readable) if learns else None,
        rate=rate,
        min_confidence=serving.min_confidence,
    )
    keeper = kept_running(partial(_keep, orders))
    server.serve(folder, model_required=False, target=index, beside=keeper, **asdict(serving))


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
    from spellout.service.agents import create_server
    from spellout.service.live_model import LiveModel

    folder = options.model_to_read(model)
    if folder is None:
        note("Note: only the starter glossary is known; give --model the full path of yours.")
    live = LiveModel(model or options.DEFAULT_MODEL, required=folder is not None)
    create_server(live, index, lambda: options.engine_for(url)).run()


def _keep(orders: "Orders") -> None:
    from logging.config import dictConfig

    from spellout.keeper.rounds import keep
    from spellout.service.server import LOGGING

    dictConfig(LOGGING)
    keep(orders)


def _readable(folder: Path, index: str, query: str | None, all_readable: bool) -> "Readable":
    """A flag that was left in a unit file must not undo a `learn --query` that closed a leak."""
    from spellout.model.folder import read_readable

    earlier = read_readable(folder)
    if all_readable and query is None and earlier and earlier.query:
        query, all_readable = json.dumps(earlier.query), False
        note(f"Note: keeping --query '{query}'; only `spellout learn --all-readable` widens that.")
    return readable_for(folder, index, query, all_readable)


def _seconds(text: str) -> float:
    if not (match := re.fullmatch(r"([1-9][0-9]{0,8})([smhd])", text)):
        raise InputError(f"--learn-every cannot be {text!r}; write it like 30m, 24h or 7d.")
    return int(match[1]) * _SECONDS[match[2]]
