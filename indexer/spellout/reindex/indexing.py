"""Loads documents into an index that is set up. They get the same fields with or without the plugin."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from spellout.corpus.files import OnUnreadable, read_sources
from spellout.engine import scan
from spellout.engine.bulk import Action, stream_bulk
from spellout.engine.connection import Engine, Json
from spellout.engine.errors import AccessError, DiskFullError
from spellout.errors import EngineError, InputError
from spellout.inference.annotator import Annotator
from spellout.progress import SILENT, Progress
from spellout.reindex import backlog, freshness
from spellout.reindex.reading import in_batches
from spellout.reindex.scratch import Spool, scratch_database
from spellout.reindex.sources import refresh
from spellout.setup.covering import Covering
from spellout.setup.nodes import require_same_model
from spellout.setup.record import Record
from spellout.setup.refusals import require_supported
from spellout.setup.targets import Index, find_indices, is_single_name, write_index


@dataclass(frozen=True, slots=True)
class Loaded:
    """`pending` counts the whole index's documents that wait for an annotator."""

    indexed: int
    failed: int
    pending: int


def index_documents(
    engine: Engine,
    index: str,
    paths: Sequence[Path],
    *,
    model: Path | None = None,
    min_confidence: float | None = None,
    keep_last: bool = False,
    on_unreadable: OnUnreadable | None = None,
    on_failure: Callable[[str, str], None] = lambda id, reason: None,
    progress: Progress = SILENT,
) -> Loaded:
    """Reads all the files, then writes them and makes them searchable. A stored document with the id goes.

    Different documents with one id are refused before any write, unless `keep_last`.
    `model` annotates only for an index that was set up without the plugin.
    """
    destination, record = _destination(engine, index, progress)
    sources = read_sources(paths, record.fields, on_unreadable=on_unreadable)
    annotator = None
    if not destination.own_pipeline:
        if model is None:
            progress.note(
                "No model: only what documents define and the starter glossary are used; see --model."
            )
        annotator = Annotator.load(model, min_confidence=min_confidence)
        freshness.require_same_fields(index, record, annotator)
    elif min_confidence is not None:
        # The pipeline's annotator decides, so the option can hold only if that has it too.
        require_same_model(engine, Annotator.load(model, min_confidence=min_confidence).model_id)
    operation: Literal["create", "index"] = "create" if destination.data_stream else "index"
    indexed = 0
    with scratch_database() as database:
        spool = Spool(database)
        spool.fill(progress.track(sources, "Reading"), progress, keep_last=keep_last)
        hits = _without_foreign_fields(spool.hits(), record, on_failure)
        if annotator:
            hits = _annotated(hits, record, annotator)
        actions = (Action(operation, {"_index": index, "_id": hit["_id"]}, hit["_source"]) for hit in hits)
        for outcome in progress.track(stream_bulk(engine, actions), "Indexing", len(spool)):
            if outcome.error is None:
                indexed += 1
            else:
                on_failure(outcome.action.metadata["_id"], outcome.error)
        return Loaded(indexed, len(spool) - indexed, _count_pending(engine, index))


def _destination(engine: Engine, index: str, progress: Progress) -> tuple[Index, Record]:
    if not is_single_name(index):
        raise InputError(f"Documents cannot be written to {index}; name one index, alias or data stream.")
    Covering(engine, index, progress).cover()
    behind = find_indices(engine, index)
    destination = write_index(index, behind) if behind else None
    if not destination or not (record := destination.record):
        raise InputError(f"{index} is not set up for spellout; run `spellout setup {index}` first.")
    if destination.disk_is_full:
        raise DiskFullError(destination.name)
    require_supported(destination)
    return destination, record


def _without_foreign_fields(
    hits: Iterable[Json], record: Record, on_failure: Callable[[str, str], None]
) -> Iterator[Json]:
    for hit in hits:
        if freshness.is_in_the_way(hit, record):
            on_failure(hit["_id"], freshness.FOREIGN_FIELD)
        else:
            yield hit


def _annotated(hits: Iterable[Json], record: Record, annotator: Annotator) -> Iterator[Json]:
    for batch in in_batches(hits):
        for hit, fresh in freshness.annotated(annotator, record, batch):
            hit["_source"] = hit["_source"].with_member("spellout", fresh)
        yield from batch


def _count_pending(engine: Engine, index: str) -> int:
    # The documents are written, whatever a key that may only write or a failing shard makes of this.
    with suppress(EngineError):
        refresh(engine, index)
    with suppress(AccessError):
        return scan.count(engine, index, backlog.PENDING)
    return 0
