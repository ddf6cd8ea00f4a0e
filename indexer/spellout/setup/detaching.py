"""Works out what `teardown` has to change. It only reads."""

import json
from collections.abc import Collection, Mapping, Sequence

from spellout.engine.connection import Engine
from spellout.engine.errors import RequestError
from spellout.setup import pipelines
from spellout.setup.blueprints import is_ours, own_name
from spellout.setup.plan import Change, Plan
from spellout.setup.targets import Index, future_names
from spellout.setup.templates import Template, read_templates

# Not allowed, or not offered by a hosted service.
CANNOT_LOOK = (400, 401, 403, 404, 405, 410)


def plan_teardown(engine: Engine, indices: Sequence[Index], templates: Sequence[Template]) -> Plan:
    plan = Plan()
    for template in templates:
        if template.own_pipeline:
            plan.released[template.name] = template.own_pipeline
        if is_ours(template.name):
            plan.add(*template.deleted())
        else:
            plan.add(template.without_spellout().stored(f"Restore the template {template.name}", template))
    existing = pipelines.own_pipelines(engine) if any(index.own_pipeline for index in indices) else {}
    for index in indices:
        if not (index.own_pipeline or index.record):
            continue
        # A block on writes alone, as a lifecycle policy sets, leaves settings and mapping open to change.
        if index.blocks - {"write"}:
            plan.notes.append(f"Skipped {index.name}: it is {index.why_not_writable}.")
            continue
        if index.own_pipeline:
            record = pipelines.effective_record(index, existing)
            previous = record.previous_pipeline if record else None
            plan.add(index.with_final_pipeline(f"Detach the pipeline from {index.name}", previous))
            plan.released[index.name] = index.own_pipeline
        if index.record:
            plan.add(index.with_record(f"Remove spellout's record from {index.name}", None))
    return plan


def touched_templates(engine: Engine, target: str, indices: Sequence[Index]) -> list[Template]:
    """The templates that setup stored or edited for the target."""
    if not (wanted := future_names(target, indices)):
        return []
    templates = read_templates(engine)
    touched = []
    for name in templates.reach(wanted):
        governing = templates.governing(name)
        if own := templates.own(name):
            touched += own
        elif governing and governing.record and not is_ours(governing.name):
            touched.append(governing)
    return list({template.path: template for template in touched}.values())


def plan_sweep(
    engine: Engine, target: str, released: Mapping[str, str], ignoring: Collection[str] = ()
) -> Plan:
    """Deletes the target's pipelines that nothing names, other than the indices and templates ignored."""
    plan = Plan()
    try:
        spare = [
            name
            for name in pipelines.own_pipelines(engine)
            if name in released.values() or name.rpartition("-")[0] == own_name(target)
        ]
        users = _pipeline_users(engine, ignoring) if spare else ""
    except RequestError as error:
        if error.status not in CANNOT_LOOK:
            raise
        for name in sorted(set(released.values())):
            plan.notes.append(f"Kept the pipeline {name}: these credentials cannot see what else uses it.")
        return plan
    for name in spare:
        if name not in users:
            plan.add(Change(f"Delete the pipeline {name}", "DELETE", pipelines.pipeline_path(name)))
    return plan


def _pipeline_users(engine: Engine, ignoring: Collection[str]) -> str:
    """Everything that can name a pipeline, as one text. Our names end in a hash, so none occurs by chance."""
    templates = read_templates(engine)
    # Not /_all/_settings, which silently leaves out the indices that these credentials may not see.
    wanted = {"filter_path": "metadata.indices.*.settings.index.*_pipeline"}
    state = engine.request("GET", "/_cluster/state/metadata", params=wanted)
    settings = state.get("metadata", {}).get("indices", {})
    return json.dumps(
        [
            [each for name, each in settings.items() if name not in ignoring],
            [each.body for each in templates.all if each.name not in ignoring],
            templates.components,
            list(engine.find("/_ingest/pipeline").values()),
        ]
    )
