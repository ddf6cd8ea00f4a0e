"""Our ingest pipelines. Each is a final pipeline: it sees the text as it is stored, whatever a writer asks.

Our processor stands at the top level, after a call to the final pipeline that the index had before.
Called through another pipeline it would get one document at a time.
"""

import json

from spellout.engine.connection import Engine, Json, path
from spellout.setup.blueprints import PREFIX, blueprint
from spellout.setup.plan import Change
from spellout.setup.record import Record
from spellout.setup.targets import Index

PROCESSOR = "spellout"
NO_PIPELINE = "_none"
_DESCRIPTION = "Managed by `spellout setup`; do not edit. "


def own_pipelines(engine: Engine) -> dict[str, Json]:
    found = engine.find(pipeline_path(f"{PREFIX}*"))
    # Newer servers add dates, which they refuse to be sent.
    return {
        name: {"description": each.get("description", ""), "processors": each.get("processors", [])}
        for name, each in found.items()
    }


def pipeline_path(name: str) -> str:
    return path("_ingest", "pipeline", name)


def definition(record: Record, *, paused: bool = False) -> Json:
    description = _DESCRIPTION + json.dumps(record.to_json())
    pipeline = blueprint("pipeline", description=description, fields=list(record.fields))
    pipeline["processors"][0][PROCESSOR] |= record.options
    if paused:
        pipeline["processors"].clear()
    if record.previous_pipeline not in (None, NO_PIPELINE):
        pipeline["processors"].insert(0, {"pipeline": {"name": record.previous_pipeline}})
    return pipeline


def stored(summary: str, name: str, pipeline: Json, replacing: Json | None) -> Change:
    """A new pipeline is not deleted by undoing this, but by the sweep, which looks whether it is in use."""
    undo = [stored(summary, name, replacing, None)] if replacing else []
    return Change(summary, "PUT", pipeline_path(name), pipeline, undo)


def record_of(pipeline: Json | None) -> Record | None:
    if pipeline is None or not pipeline["description"].startswith(_DESCRIPTION):
        return None
    try:
        return Record.from_json(json.loads(pipeline["description"].removeprefix(_DESCRIPTION)))
    except json.JSONDecodeError:
        return None


def effective_record(index: Index, pipelines: dict[str, Json]) -> Record | None:
    """The attached pipeline tells what is in force, also when an application has replaced the _meta."""
    return record_of(pipelines.get(index.own_pipeline or "")) or index.record


def is_paused(pipeline: Json) -> bool:
    return not any(PROCESSOR in processor for processor in pipeline["processors"])
