"""Setup, teardown, pause and resume. Each returns the changes that it made, or in a dry run would make.

All can be cut short and run again.
"""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from spellout.engine.connection import Engine, Json, path
from spellout.engine.errors import AccessError, NotFoundError
from spellout.engine.field_kinds import describe_fields
from spellout.errors import EngineError, InputError
from spellout.progress import SILENT, Progress
from spellout.records import DEFAULT_FIELDS
from spellout.setup import pipelines
from spellout.setup.attaching import plan_setup
from spellout.setup.detaching import plan_sweep, plan_teardown, touched_templates
from spellout.setup.nodes import listed, survey_nodes
from spellout.setup.plan import Change, Plan
from spellout.setup.search_template import delete_search_template, store_search_template
from spellout.setup.targets import Index, find_indices, is_single_name, recorded_fields
from spellout.setup.templates import NO_TEMPLATES, read_templates

# A write that has looked up its pipeline fails if the pipeline is gone when its turn comes.
SECONDS_FOR_WRITES_IN_FLIGHT = 3.0


def set_up(
    engine: Engine,
    target: str,
    fields: Sequence[str] | None = None,
    *,
    plugin: bool = True,
    dry_run: bool = False,
    progress: Progress = SILENT,
) -> list[Change]:
    """Creates the index if it is missing. Without `fields`, those of an earlier setup stay."""
    _check_names(target, fields or ())
    if plugin:
        survey_nodes(engine).require_working_pipeline(otherwise="use --no-plugin")
    created: list[Change] = []
    try:
        indices = find_indices(engine, target)
    except NotFoundError:
        if not is_single_name(target):
            raise
        creation, expected = _plan_creation(engine, target, fields or DEFAULT_FIELDS)
        created.append(creation)
        if not dry_run:
            creation.make(engine)
        indices = [expected] if dry_run else find_indices(engine, target)
    writable = [index for index in indices if not index.why_not_writable]
    if indices and not writable:
        raise EngineError(
            f"Skipped {indices[-1].name}: it is {indices[-1].why_not_writable}, and {target} has no writable "
            "index; make one writable and run setup again."
        )
    recorded = recorded_fields(index.record for index in indices)
    searched = fields or recorded or DEFAULT_FIELDS
    if recorded and set(searched) != set(recorded):
        progress.note("The fields change, so documents that are annotated need `spellout reindex --verify`.")
    if writable and not created:
        for missing in describe_fields(engine, writable[-1].name, searched).missing:
            progress.note(
                f"{writable[-1].name} has no field {missing!r} yet; if that is a slip, use --fields."
            )

    def plan() -> Plan:
        planned = plan_setup(
            engine, target, indices if dry_run else find_indices(engine, target), fields, plugin=plugin
        )
        store_search_template(engine, planned, target, searched)
        return planned

    return created + _carry_out(engine, target, plan, dry_run, progress)


def tear_down(
    engine: Engine, target: str, *, dry_run: bool = False, progress: Progress = SILENT
) -> list[Change]:
    """The mapped fields and their values remain: no engine can unmap a field."""
    _check_names(target)

    def plan() -> Plan:
        indices = find_indices(engine, target)
        planned = plan_teardown(engine, indices, touched_templates(engine, target, indices))
        delete_search_template(engine, planned, target)
        return planned

    return _carry_out(engine, target, plan, dry_run, progress, always_sweep=True)


def pause(engine: Engine, target: str, *, progress: Progress = SILENT) -> list[Change]:
    """Takes the processor out of the target's pipelines, which covers the indices of later rollovers too.

    A stored pipeline that is merely detached would still trouble a node that lacks the plugin.
    """
    existing = pipelines.own_pipelines(engine)
    used = _pipelines_of(engine, target, existing)
    changes = _rewrite(engine, used, paused=True)
    if others := [name for name in existing.keys() - used if not pipelines.is_paused(existing[name])]:
        progress.note(f"Other pipelines still need the plugin ({listed(sorted(others))}); pause '*' for all.")
    return changes


def resume(engine: Engine, target: str) -> list[Change]:
    used = _pipelines_of(engine, target, pipelines.own_pipelines(engine))
    survey_nodes(engine).require_working_pipeline(otherwise="leave the index paused")
    return _rewrite(engine, used, paused=False)


def _pipelines_of(engine: Engine, target: str, existing: dict[str, Json]) -> dict[str, Json]:
    if target == "*":
        return existing
    _check_names(target)
    indices = find_indices(engine, target)
    names = {index.own_pipeline for index in indices}
    names |= {template.own_pipeline for template in touched_templates(engine, target, indices)}
    if not (used := {name: stored for name, stored in existing.items() if name in names}):
        raise InputError(f"{target} has no spellout pipeline; `spellout status` shows the indices that do.")
    return used


def _rewrite(engine: Engine, stored: dict[str, Json], *, paused: bool) -> list[Change]:
    plan = Plan()
    for name, pipeline in sorted(stored.items()):
        if pipelines.is_paused(pipeline) == paused:
            continue
        if not (record := pipelines.record_of(pipeline)):
            raise EngineError(f"The pipeline {name} was edited by hand; run `spellout setup` to restore it.")
        summary = f"{'Pause' if paused else 'Resume'} the pipeline {name}"
        plan.add(summary, "PUT", pipelines.pipeline_path(name), pipelines.definition(record, paused=paused))
    for change in plan.changes:
        change.make(engine)
    return plan.changes


def _carry_out(
    engine: Engine,
    target: str,
    make_plan: Callable[[], Plan],
    dry_run: bool,
    progress: Progress,
    *,
    always_sweep: bool = False,
) -> list[Change]:
    plan = make_plan()
    for note in dict.fromkeys(plan.notes):
        progress.note(note)
    if plan.changes and not dry_run:
        for change in progress.track(plan.changes, "Changing the cluster", len(plan.changes)):
            change.make(engine)
        # A rollover in the meantime has made an index from the template as it was.
        late = make_plan()
        plan.released |= late.released
        for change in late.changes:
            if change not in plan.changes:
                change.make(engine)
                plan.changes.append(change)
    if not (plan.released or always_sweep):
        return plan.changes
    if plan.released and not dry_run:
        time.sleep(SECONDS_FOR_WRITES_IN_FLIGHT)
    sweep = plan_sweep(engine, target, plan.released, ignoring=plan.released if dry_run else ())
    for note in sweep.notes:
        progress.note(note)
    if not dry_run:
        for change in sweep.changes:
            change.make(engine)
    return plan.changes + sweep.changes


def _plan_creation(engine: Engine, name: str, fields: Sequence[str]) -> tuple[Change, Index]:
    """The request, and the index as it is expected to come out."""
    templates = NO_TEMPLATES
    with suppress(AccessError):
        templates = read_templates(engine)
    made_by = templates.stand_in(name)
    pipeline = templates.inherited_pipeline(made_by, name)
    settings = {"final_pipeline": pipeline} if pipeline else {}
    if "data_stream" in made_by.body:
        first = Index(f".ds-{name}-*", settings, data_stream=name)
        return Change(f"Create the data stream {name}", "PUT", path("_data_stream", name)), first
    body = None
    if not any(template.covers(name) for template in templates.all):
        # As the engine maps strings by itself, except that a first title such as "2024-05-01" makes no date.
        text = {"type": "text", "fields": {"keyword": {"type": "keyword", "ignore_above": 256}}}
        body = {"mappings": {"properties": dict.fromkeys(fields, text)}}
    return Change(f"Create the index {name}", "PUT", path(name), body), Index(name, settings)


def _check_names(target: str, fields: Sequence[str] = ()) -> None:
    if any(part.startswith(("_", "<")) for part in target.split(",")):
        raise InputError(
            f"{target!r} is not a plain index, alias, pattern or data stream; name one of those."
        )
    for name in fields:
        if "*" in name or "" in name.split(".") or name.split(".")[0] == "spellout":
            raise InputError(
                f"{name!r} cannot be a text field; name your own, like --fields title,page.body."
            )
