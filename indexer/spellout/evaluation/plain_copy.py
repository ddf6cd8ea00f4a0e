"""A temporary copy of an index as it would be without spellout."""

import hashlib
import os
import socket
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import psutil

from spellout.engine import scan
from spellout.engine.bulk import Action, stream_bulk
from spellout.engine.connection import Engine, Json, path
from spellout.engine.errors import RequestError
from spellout.errors import EngineError
from spellout.progress import Progress
from spellout.setup.pipelines import NO_PIPELINE

PREFIX = "spellout-plain-"
# In a copy's _meta: who made it and when, so that a later run can tell that it was abandoned.
MARK = "spellout_plain_copy"
ABANDONED_AFTER_SECONDS = 7 * 24 * 3600

# The settings that decide what matches, and how it scores.
_COPIED = (
    "index.analysis.",
    "index.similarity.",
    "index.mapping.",
    "index.query",
    "index.max_",
    "index.knn",
    "index.number_of_shards",
    "index.routing_partition_size",
)
# Hidden, so that no application's wildcard finds it and no template for all indices changes it.
_OWN = {
    "index.hidden": True,
    "index.number_of_replicas": 0,
    "index.default_pipeline": NO_PIPELINE,
    "index.final_pipeline": NO_PIPELINE,
}


@contextmanager
def plain_copies(engine: Engine, target: str, progress: Progress) -> Iterator[dict[str, str]]:
    """Yields the name of each original by the name of its copy, and deletes the copies however it ends.

    They hold the documents that `target` shows to these credentials.
    """
    _delete_abandoned(engine, progress)
    originals = engine.request("GET", path(target), params={"flat_settings": True})
    copies = {name: PREFIX + uuid.uuid4().hex[:12] for name in originals}
    with ExitStack() as cleanup:
        for name, copy in copies.items():
            # First, since a request that is interrupted may have made the index all the same.
            cleanup.callback(_delete, engine, copy, progress)
            engine.request("PUT", path(copy), body=_definition(originals[name]))
        hits = progress.track(scan.scan(engine, target), "Making a plain copy", scan.count(engine, target))
        for outcome in stream_bulk(engine, (_write(hit, copies) for hit in hits if hit["_index"] in copies)):
            if outcome.error:
                raise EngineError(
                    f"The plain copy refused the document {outcome.action.metadata['_id']!r} "
                    f"({outcome.error}); mend that and run the command again."
                )
        engine.request("POST", path(",".join(copies.values()), "_refresh"))
        yield {copy: name for name, copy in copies.items()}


def _definition(original: Json) -> Json:
    settings = {name: value for name, value in original["settings"].items() if name.startswith(_COPIED)}
    mappings = _without(original["mappings"], "_data_stream_timestamp")
    mappings["properties"] = _without(mappings.get("properties", {}), "spellout")
    mappings["_meta"] = {MARK: {"machine": _machine(), "process": os.getpid(), "made": int(time.time())}}
    return {"settings": settings | _OWN, "mappings": mappings}


def _write(hit: Json, copies: dict[str, str]) -> Action:
    routing = {"routing": hit["_routing"]} if "_routing" in hit else {}
    metadata = {"_index": copies[hit["_index"]], "_id": hit["_id"], **routing}
    return Action("index", metadata, _without(hit["_source"], "spellout"))


def _without(found: Json, unwanted: str) -> Json:
    return {key: value for key, value in found.items() if key != unwanted}


def _delete(engine: Engine, copy: str, progress: Progress) -> None:
    try:
        engine.request("DELETE", path(copy), params={"ignore_unavailable": True})
    except RequestError as error:
        progress.note(f"Warning: delete the temporary index {copy}, if it is still there. {error}")


def _delete_abandoned(engine: Engine, progress: Progress) -> None:
    """The copies of runs that were killed outright."""
    params = {"expand_wildcards": "all", "filter_path": f"*.mappings._meta.{MARK}"}
    for name, about in engine.find(path(f"{PREFIX}*", "_mapping"), params=params).items():
        mark = about["mappings"]["_meta"][MARK]
        has_died = mark["machine"] == _machine() and not psutil.pid_exists(mark["process"])
        if has_died or time.time() - mark["made"] > ABANDONED_AFTER_SECONDS:
            progress.note(f"Deleting {name}, which an earlier run left behind.")
            _delete(engine, name, progress)


def _machine() -> str:
    return hashlib.sha256(socket.gethostname().encode()).hexdigest()[:12]
