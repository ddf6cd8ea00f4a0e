"""Works out what `teardown` has to change, and which pipelines are left over afterwards. It only reads."""

import json
from collections.abc import Collection, Sequence
from dataclasses import replace

from spellout.engine.connection import Engine
from spellout.engine.errors import CANNOT_LOOK, RequestError
from spellout.setup import pipelines
from spellout.setup.plan import Plan
from spellout.setup.record import own_name
from spellout.setup.targets import Index
from spellout.setup.templates import left_by_earlier_release, read_templates


def plan_teardown(engine: Engine, target: str, indices: Sequence[Index]) -> Plan:
    """Covering ends first, so that nothing attaches again what this detaches."""
    stored = pipelines.own_pipelines(engine, required=any(index.own_pipeline for index in indices))
    plan = Plan()
    for old in pipelines.recorded_targets(stored):
        new = old.without(target, indices)
        if reached := [index.name for index in indices if new.reaches(index)]:
            new = replace(new, names=(*new.names, *(f"-{name}" for name in reached)))
        if new != old:
            plan.add(*pipelines.with_target(new, stored))
            if not new.has_ended:
                plan.notes.append(f"Other indices of {old.name} stay covered, new ones too.")
            elif old.pipeline:
                plan.released[f"target {old.name}"] = old.pipeline
    for template in left_by_earlier_release(engine, target, indices):
        plan += template.taken_back()
    for index in (each for each in indices if each.own_pipeline or each.record):
        # A block on writes alone, as a lifecycle policy sets, leaves settings and mapping open to change.
        if index.blocks - {"write"}:
            plan.notes.append(f"Skipped {index.name}: it is {index.why_not_writable}.")
            continue
        if index.own_pipeline:
            previous = pipelines.users_pipeline(index, stored)
            plan.add(index.with_final_pipeline(f"Detach the pipeline from {index.name}", previous))
            plan.released[index.name] = index.own_pipeline
        if index.record:
            plan.add(index.with_record(f"Remove spellout's record from {index.name}", None))
    # Also any that a run which was cut short has stored or detached.
    plan.released |= {name: name for name in stored if name.rpartition("-")[0] == own_name(target)}
    return plan


def plan_emptying(engine: Engine, done: Plan, *, dry_run: bool) -> Plan:
    """Takes our processor out of the released pipelines that nothing names, so that they need no plugin."""
    plan, families = Plan(), set(map(pipelines.family, done.released.values()))
    if not families:
        return plan
    ignored = done.released if dry_run else {}
    try:
        stored = pipelines.own_pipelines(engine)
        families -= {
            target.pipeline
            for target in pipelines.recorded_targets(stored)
            if f"target {target.name}" not in ignored
        }
        spare = [name for name in stored if pipelines.family(name) in families]
        spare = [name for name in spare if not pipelines.is_emptied(stored[name])]
        users = _pipeline_users(engine, ignored) if spare else ""
    except RequestError as error:
        if error.status not in CANNOT_LOOK:
            raise
        for name in sorted(set(done.released.values())):
            plan.notes.append(f"Kept the pipeline {name}: these credentials cannot see what else uses it.")
        return plan
    for name in spare:
        if json.dumps(name) not in users:
            plan.add(
                pipelines.stored(f"Empty the pipeline {name}", name, pipelines.emptied(stored[name]), None)
            )
    return plan


def _pipeline_users(engine: Engine, ignored: Collection[str]) -> str:
    """Everything that can name a pipeline, as one text. Our names hold a hash, so none occurs by chance."""
    # Not /_all/_settings, which silently leaves out the indices that these credentials may not see.
    wanted = {"filter_path": "metadata.indices.*.settings.index.*_pipeline"}
    state = engine.request("GET", "/_cluster/state/metadata", params=wanted)
    return json.dumps(
        [
            [
                each
                for name, each in state.get("metadata", {}).get("indices", {}).items()
                if name not in ignored
            ],
            [each.body for each in read_templates(engine) if each.name not in ignored],
            engine.find("/_component_template"),
            [each.get("processors") for each in engine.find("/_ingest/pipeline").values()],
        ]
    )
