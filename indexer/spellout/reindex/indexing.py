"""Loads documents into an index that is set up. They get the same fields with or without the plugin."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Literal

from spellout.corpus.files import OnUnreadable, noting_repeats, read_sources
from spellout.corpus.source import Source, document_from_source
from spellout.engine import scan
from spellout.engine.bulk import Action, stream_bulk
from spellout.engine.connection import Engine, path
from spellout.engine.errors import AccessError
from spellout.errors import InputError
from spellout.progress import SILENT, Progress
from spellout.reindex import backlog
from spellout.setup.targets import find_indices, is_single_name, write_index

ANNOTATED_TOGETHER = 250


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
    on_unreadable: OnUnreadable | None = None,
    on_failure: Callable[[str, str], None] = lambda id, reason: None,
    progress: Progress = SILENT,
) -> Loaded:
    """Streams the files in, and makes them searchable. A document replaces an earlier one with its id.

    `model` is read only for an index that was set up without the plugin.
    """
    if not is_single_name(index):
        raise InputError(f"Documents cannot be written to {index}; name one index, alias or data stream.")
    behind = find_indices(engine, index)
    destination = write_index(index, behind) if behind else None
    if not destination or not (record := destination.record):
        raise InputError(f"{index} is not set up for spellout; run `spellout setup {index}` first.")
    sources = noting_repeats(read_sources(paths, record.fields, on_unreadable=on_unreadable), progress.note)
    if not destination.own_pipeline:
        if model is None:
            progress.note(
                "No model: only what documents define and the starter glossary are used; see --model."
            )
        sources = _annotated(sources, record.fields, model)
    operation: Literal["create", "index"] = "create" if destination.data_stream else "index"
    actions = (Action(operation, {"_index": index, "_id": id}, row) for id, row in sources)
    indexed = failed = 0
    for outcome in progress.track(stream_bulk(engine, actions), "Indexing"):
        if outcome.error is None:
            indexed += 1
        else:
            failed += 1
            on_failure(outcome.action.metadata["_id"], outcome.error)
    return Loaded(indexed, failed, _count_pending(engine, index))


def _annotated(sources: Iterable[Source], fields: Sequence[str], model: Path | None) -> Iterator[Source]:
    # Imported here, since loading through the pipeline needs none of the model's libraries.
    from spellout.indexed.fields import index_fields
    from spellout.inference.annotator import Annotator

    annotator = Annotator.load(model)
    remaining = iter(sources)
    while batch := list(islice(remaining, ANNOTATED_TOGETHER)):
        documents = [document_from_source(id, row, fields) for id, row in batch]
        # Like the processor, this leaves a document alone that has none of the fields.
        results = iter(index_fields(annotator, [document for document in documents if document.fields]))
        for (id, row), document in zip(batch, documents, strict=True):
            yield id, row | {"spellout": next(results)} if document.fields else row


def _count_pending(engine: Engine, index: str) -> int:
    # A key that may only write has done its job without these.
    with suppress(AccessError):
        engine.request("POST", path(index, "_refresh"))
        return scan.count(engine, index, backlog.PENDING)
    return 0
