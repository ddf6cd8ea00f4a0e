"""`spellout index`."""

import shlex
from typing import Annotated

import typer

from spellout.cli import options
from spellout.cli.annotate import MinConfidence
from spellout.cli.console import ConsoleProgress
from spellout.cli.search import harmless
from spellout.errors import EngineError

app = typer.Typer()


@app.command("index")
def index_files(
    index: Annotated[
        str, typer.Argument(metavar="INDEX", help="An index, alias or data stream that is set up.")
    ],
    docs: options.Docs,
    keep_last: Annotated[
        bool, typer.Option("--keep-last", help="Where documents share an id, keep the last; do not refuse.")
    ] = False,
    model: options.Model = None,
    min_confidence: MinConfidence = None,
    url: options.Url = None,
) -> None:
    """Load documents into an index. One with the id of a stored one replaces it.

    The pipeline annotates them. On an index set up with --no-plugin this command does, with --model.
    """
    from spellout.cli.connecting import engine_for
    from spellout.cli.reading import Unreadable
    from spellout.reindex.indexing import index_documents

    progress, unreadable = ConsoleProgress(), Unreadable()
    loaded = index_documents(
        engine_for(url),
        index,
        docs,
        model=options.model_to_read(model),
        min_confidence=min_confidence,
        keep_last=keep_last,
        on_unreadable=unreadable,
        on_failure=lambda id, reason: progress.note(harmless(f"Failed {id}: {reason}")),
        progress=progress,
    )
    print(f"Indexed {loaded.indexed:,} document{'' if loaded.indexed == 1 else 's'} into {index}.")
    if loaded.pending:
        progress.note(
            f"Warning: {loaded.pending:,} in {index} are pending, because the annotator did not answer; "
            f"start `spellout run {shlex.quote(index)}`, which also annotates those."
        )
    if loaded.failed:
        raise EngineError(
            f"{loaded.failed:,} of the documents could not be written; "
            "mend those named above and run the command again."
        )
    unreadable.exit_if_any()
