"""`spellout serve`."""

from pathlib import Path
from typing import Annotated

import typer

from spellout.cli import options
from spellout.cli.annotate import MinConfidence
from spellout.errors import InputError

app = typer.Typer()


@app.command()
def serve(
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="The port; 0 takes any free one.")
    ] = 8750,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where to listen. Any but loopback needs a token and TLS.")
    ] = "127.0.0.1",
    model: options.Model = None,
    workers: Annotated[int, typer.Option(min=1, metavar="N", help="Processes; each can use one core.")] = 1,
    min_confidence: MinConfidence = None,
    open_reading: Annotated[
        bool, typer.Option("--open-reading", help="Let anyone who reaches the page read the glossary.")
    ] = False,
    tls_cert: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Serve HTTPS with this PEM certificate chain.")
    ] = None,
    tls_key: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The certificate's PEM key, without a passphrase.")
    ] = None,
    allow_http: Annotated[
        bool, typer.Option("--allow-http", help="Serve beyond loopback without TLS, on a network you trust.")
    ] = False,
) -> None:
    """Run the annotator that the ingest pipeline calls, and the glossary page.

    It follows the model folder: a new model, a rollback or a glossary edit takes effect without a restart.
    SPELLOUT_TOKEN is the secret with which nodes annotate. SPELLOUT_CURATOR_TOKEN is another, with which
    people change the glossary on the page. SPELLOUT_READ_TOKEN is a third, with which applications ask.
    """
    from spellout.service import server

    if (tls_cert is None) != (tls_key is None):
        raise InputError("--tls-cert and --tls-key go together; give both or neither.")
    server.serve(
        model or options.DEFAULT_MODEL,
        model_required=options.model_to_read(model) is not None,
        host=host,
        port=port,
        workers=workers,
        min_confidence=min_confidence,
        open_reading=open_reading,
        allow_http=allow_http,
        tls=server.Tls(tls_cert, tls_key) if tls_cert and tls_key else None,
    )
