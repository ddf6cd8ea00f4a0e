"""Our ingest pipelines. Each is a final pipeline: it sees the text as it is stored, whatever a writer asks.

Our processor stands at the top level, after a call to the final pipeline that the index had before.
Called through another pipeline it would get one document at a time. None is ever deleted, since an index
in a snapshot may name it. A target is recorded as a pipeline too, which is empty and never attached.
"""

import hashlib
import json
from contextlib import suppress
from dataclasses import replace

from spellout.engine.connection import Engine, Json, path
from spellout.engine.errors import CANNOT_LOOK, NOT_THERE
from spellout.setup.mapping import blueprint
from spellout.setup.plan import Change
from spellout.setup.record import PREFIX, Record, own_name
from spellout.setup.targets import Index, Target

PROCESSOR = "spellout"
NO_PIPELINE = "_none"
_DESCRIPTION = "Managed by `spellout setup`; do not edit. "
_TARGET = "Tells which new indices `spellout setup` covers; do not edit. "
_EMPTIED = "No longer used by spellout. It stays for any index in a snapshot that names it."

# Our pipelines, by name.
Stored = dict[str, Json]


def own_pipelines(engine: Engine, *, required: bool = True) -> Stored:
    """Without the plugin there may be no right to read them, and they are not `required`."""
    found = engine.find(pipeline_path(f"{PREFIX}*"), absent=NOT_THERE if required else CANNOT_LOOK)
    # Newer servers add dates, which they refuse to be sent.
    return {
        name: {"description": each.get("description", ""), "processors": each.get("processors", [])}
        for name, each in found.items()
    }


def pipeline_path(name: str) -> str:
    return path("_ingest", "pipeline", name)


def name_for(target: str, record: Record) -> str:
    """The plugin names one that calls another pipeline in the same way, in NewIndices.java."""
    name = own_name(target, replace(record, previous_pipeline=None).to_json())
    called = record.previous_pipeline
    return f"{name}@{hashlib.sha256(called.encode()).hexdigest()[:8]}" if called else name


def family(name: str) -> str:
    """The name that is shared by pipelines which differ only in the user's pipeline that they call."""
    return PREFIX + name.removeprefix(PREFIX).partition("@")[0]


def definition(record: Record, *, paused: bool = False) -> Json:
    pipeline: Json = blueprint("pipeline") | {"description": _DESCRIPTION + json.dumps(record.to_json())}
    pipeline["processors"][0][PROCESSOR] |= {"fields": list(record.fields), **record.options}
    if paused:
        pipeline["processors"].clear()
    if record.previous_pipeline not in (None, NO_PIPELINE):
        pipeline["processors"].insert(0, {"pipeline": {"name": record.previous_pipeline}})
    return pipeline


def emptied(pipeline: Json) -> Json:
    return {
        "description": _EMPTIED,
        "processors": [each for each in pipeline["processors"] if "pipeline" in each],
    }


def is_emptied(pipeline: Json) -> bool:
    return bool(pipeline == emptied(pipeline))


def needs_plugin(pipeline: Json) -> bool:
    return any(PROCESSOR in each for each in pipeline["processors"])


def is_paused(pipeline: Json) -> bool:
    return pipeline["description"].startswith(_DESCRIPTION) and not needs_plugin(pipeline)


def stored(summary: str, name: str, pipeline: Json, replacing: Json | None) -> Change:
    undo = Change(summary, "PUT", pipeline_path(name), replacing or emptied(pipeline))
    return Change(summary, "PUT", pipeline_path(name), pipeline, [undo])


def record_of(pipeline: Json | None) -> Record | None:
    described = _described(pipeline, _DESCRIPTION)
    return None if described is None else Record.from_json(described)


def effective_record(index: Index, pipelines: Stored) -> Record | None:
    """The attached pipeline tells what is in force, also when an application has replaced the _meta."""
    return record_of(pipelines.get(index.own_pipeline or "")) or index.record


def users_pipeline(index: Index, pipelines: Stored) -> str | None:
    """The final pipeline that the index would have without us."""
    if not index.own_pipeline:
        return index.final_pipeline
    if record := effective_record(index, pipelines):
        return record.previous_pipeline
    calls = emptied(pipelines[index.own_pipeline])["processors"] if index.own_pipeline in pipelines else ()
    return next((each["pipeline"]["name"] for each in calls), None)


def recorded_targets(pipelines: Stored) -> list[Target]:
    """Where several reach one index, the first counts: the longer name is likely the more particular."""
    found = (_described(pipeline, _TARGET) for pipeline in pipelines.values())
    targets = (Target.from_json(each) for each in found if each)
    return sorted(targets, key=lambda target: (-len(target.name), target.name))


def with_target(target: Target, pipelines: Stored) -> list[Change]:
    """What records it; or that it has ended."""
    name = own_name(target.name, "target").replace(PREFIX, f"{PREFIX}target@")
    summary = f"Cover new indices of {target.name}"
    wanted = {"description": _TARGET + json.dumps(target.to_json()), "processors": []}
    if target.has_ended:
        summary, wanted = f"Stop covering new indices of {target.name}", emptied(wanted)
    return [] if wanted == pipelines.get(name) else [stored(summary, name, wanted, pipelines.get(name))]


def _described(pipeline: Json | None, beginning: str) -> Json | None:
    if pipeline and pipeline["description"].startswith(beginning):
        with suppress(json.JSONDecodeError):
            described: Json = json.loads(pipeline["description"].removeprefix(beginning))
            return described
    return None
