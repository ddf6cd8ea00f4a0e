"""`index` and `reindex`."""

import shlex
import signal
from typing import TYPE_CHECKING, Annotated

import typer

from spellout.cli import options
from spellout.cli.console import ConsoleProgress, Unreadable, harmless
from spellout.errors import EngineError, InputError

if TYPE_CHECKING:
    from spellout.reindex.move import Move
    from spellout.reindex.tally import Tally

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
    min_confidence: options.MinConfidence = None,
    url: options.Url = None,
) -> None:
    """Load documents into an index. One with the id of a stored one replaces it.

    The pipeline annotates them. On an index set up with --no-plugin this command does, with --model.
    """
    from spellout.reindex.indexing import index_documents

    progress, unreadable = ConsoleProgress(), Unreadable()
    loaded = index_documents(
        options.engine_for(url),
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


@app.command()
def reindex(
    index: options.Index,
    to: Annotated[
        str | None, typer.Option("--to", metavar="NEW", help="Copy into this new index, not in place.")
    ] = None,
    pause_writes: Annotated[
        bool,
        typer.Option(
            "--pause-writes", help="With --to: refuse writes for a moment at the end, and move the aliases."
        ),
    ] = False,
    watch: Annotated[
        bool, typer.Option("--watch", help="Keep running, and annotate each document that changes.")
    ] = False,
    verify: Annotated[
        bool, typer.Option("--verify", help="Annotate every document again, even if it looks up to date.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show which meanings would change, and write nothing.")
    ] = False,
    part: Annotated[
        str, typer.Option("--slice", metavar="I/N", help="Do part I of N (1/4 to 4/4), one for each machine.")
    ] = "1/1",
    rate: Annotated[
        int | None, typer.Option("--rate", metavar="N", min=1, help="Read at most N documents a second.")
    ] = None,
    batch_size: Annotated[
        int,
        typer.Option("--batch-size", metavar="N", min=1, max=10_000, help="The most documents in one batch."),
    ] = 500,
    model: options.Model = None,
    min_confidence: options.MinConfidence = None,
    url: options.Url = None,
) -> None:
    """Annotate the documents that an index already holds.

    Writes only what is stale, keeps each document's version, loses no concurrent edit, and can be stopped
    and run again at any moment.
    """
    from spellout.engine.scan import WHOLE, Slice
    from spellout.reindex import in_place
    from spellout.reindex.job import Job
    from spellout.reindex.move import move
    from spellout.reindex.watch import keep_annotated

    own_part = Slice.parse(part)
    if watch and (to is not None or dry_run):
        raise InputError("--watch writes in place; leave out --to and --dry-run, or --watch.")
    if pause_writes and (to is None or own_part != WHOLE):
        raise InputError("--pause-writes ends a whole copy; give it with --to and without --slice.")
    # As Ctrl-C does, so that a write block is lifted on the way out. Under nohup, SIGHUP stays ignored.
    for stop in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop) == signal.SIG_DFL:
            signal.signal(stop, signal.default_int_handler)
    folder, progress = options.model_to_read(model), ConsoleProgress()
    job = Job(options.engine_for(url), folder, progress, own_part, batch_size, rate, min_confidence, verify)
    if dry_run:
        _print_preview(in_place.reindex(job, index, dry_run=True))
    elif to is not None:
        _print_move(move(job, index, to, pause_writes=pause_writes), index, to, own_part == WHOLE)
    elif watch:
        for number, tally in enumerate(keep_annotated(job, index)):
            if number == 0 or tally.written:
                _print_tally(tally)
    else:
        tally = in_place.reindex(job, index)
        _print_tally(tally)
        raise_if_failed(tally)


def _print_tally(tally: "Tally") -> None:
    counts = {"wrote": tally.written, "deleted": tally.deleted, "failed": tally.failed}
    rest = ", ".join(f"{verb} {count:,}" for verb, count in counts.items() if count or verb == "wrote")
    print(f"Read {tally.read:,} documents, {rest}.", flush=True)


def _print_preview(tally: "Tally") -> None:
    for (acronym, old, new), documents in sorted(tally.changes.items(), key=lambda item: (-item[1], item[0])):
        print(harmless(f"{documents:>9,}  {acronym}: {old} -> {new}"))
    print(f"Read {tally.read:,} documents, would write {tally.written:,}.")


def _print_move(move: "Move | None", index: str, new: str, is_whole: bool) -> None:
    if move is None:
        print(f"{index} already leads to {new}.")
        return
    _print_tally(move.tally)
    raise_if_failed(move.tally)
    if move.aliases:
        print(
            f"Moved {', '.join(move.aliases)} to {new}; writes were paused for {move.paused_seconds:.1f} s. "
            f"{move.source} stays read-only until you delete it."
        )
    elif is_whole:
        print(f"{new} is ready, and no alias has moved; to switch to it, run again with --pause-writes.")
    else:
        print("When every slice is done, run again without --slice to catch up.")


def raise_if_failed(tally: "Tally") -> None:
    if tally.failed:
        raise EngineError(
            f"{tally.failed:,} of the documents, named above, could not be written; "
            "mend the cause and run the command again."
        )
