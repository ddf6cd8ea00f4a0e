"""Setup, teardown, pause and resume. Each returns the changes that it made, or in a dry run would make.

All can be cut short and run again.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from spellout.engine.connection import Engine
from spellout.engine.errors import AccessError
from spellout.engine.field_kinds import describe_fields
from spellout.errors import EngineError, InputError
from spellout.progress import SILENT, Progress
from spellout.records import DEFAULT_FIELDS
from spellout.setup import pipelines, refusals
from spellout.setup.attaching import Planner
from spellout.setup.detaching import plan_emptying, plan_teardown
from spellout.setup.nodes import listed, served_model, survey_nodes
from spellout.setup.plan import Change, Plan
from spellout.setup.record import Record
from spellout.setup.search_template import plan_search_template
from spellout.setup.table_copy import await_copy
from spellout.setup.targets import Index, find_if_there, find_indices, recorded_fields
from spellout.setup.templates import expected_index, left_by_earlier_release


def set_up(
    engine: Engine,
    target: str,
    fields: Sequence[str] | None = None,
    *,
    plugin: bool = True,
    expand: bool | None = None,
    grouping: tuple[str | None, str | None] | None = None,
    learned_fields: Sequence[str] | None = None,
    check_roles: bool = True,
    dry_run: bool = False,
    progress: Progress = SILENT,
) -> list[Change]:
    """Creates the index if it is missing. If it fails, it takes back what it changed.

    `grouping` names the model's section and thread fields, and `learned_fields` its text fields, which a
    first setup takes; with the plugin, an annotator that answers knows better. What is None stays as it was.
    """
    _check_names(target, fields or ())
    if expand and not plugin:
        raise InputError("--expand needs the plugin, which widens queries; leave out one of the two options.")
    if plugin:
        otherwise = "use --no-plugin" + (" without --expand, which needs it" if expand else "")
        survey_nodes(engine).require_working_pipeline(otherwise)
        if (served := served_model(engine)).id:
            grouping = served.section_field, served.thread_field
            learned_fields = served.fields or learned_fields
        else:
            progress.note(
                f"No annotator answers yet ({served.fault}). Until `spellout run` starts one, "
                "writes succeed and are marked pending."
            )
    given = {"fields": tuple(fields) if fields else None, "plugin": plugin, "expand": plugin and expand}
    choices: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    choices |= zip(("section_field", "thread_field"), grouping or (), strict=False)
    indices = find_if_there(engine, target) or []
    usual = _usual_record(engine, target, indices) or Record(tuple(learned_fields or DEFAULT_FIELDS), plugin)
    wanted = replace(usual, **choices)
    skipped = _inspect(engine, target, indices, wanted, progress)
    checked = refusals.refuse_leak_to_roles(engine, target, indices, wanted.fields) if check_roles else None

    def make_plan() -> Plan:
        plan, found = plan_search_template(engine, target, wanted.fields), find_if_there(engine, target)
        has_pipelines = plugin or any(index.own_pipeline for index in found or ())
        planner = Planner(
            engine, target, usual, pipelines.own_pipelines(engine, required=has_pipelines), choices
        )
        if found is None:
            planner.create(_expected(engine, target, required=plugin))
        for index in found or ():
            if not (index.name in skipped or index.why_not_writable):
                refusals.require_supported(index)
                planner.attach(index)
        left = left_by_earlier_release(engine, target, found or ())
        planner.cover_new_indices(found or (), checked, must=bool(left))
        return sum((template.taken_back() for template in left), plan + planner.plan)

    changes = _carry_out(engine, make_plan, progress, dry_run=dry_run)
    if wanted.expand and not dry_run:
        await_copy(engine, find_if_there(engine, target) or (), progress)
    return changes


def tear_down(
    engine: Engine, target: str, *, dry_run: bool = False, progress: Progress = SILENT
) -> list[Change]:
    """Restores the settings and empties the pipelines. The mapping remains: no engine can unmap a field."""
    _check_names(target)

    def make_plan() -> Plan:
        plan = plan_teardown(engine, target, find_if_there(engine, target) or ())
        return plan + plan_search_template(engine, target, None)

    if not (changes := _carry_out(engine, make_plan, progress, dry_run=dry_run)):
        find_indices(engine, target)  # Raises for a mistyped name.
    return changes


def pause(engine: Engine, target: str, *, progress: Progress = SILENT) -> list[Change]:
    """Takes the processor out of the target's pipelines, also those that its new indices would get.

    A stored pipeline that is merely detached would still trouble a node that lacks the plugin.
    """
    stored = pipelines.own_pipelines(engine)
    used = _pipelines_of(engine, target, stored)
    changes = _rewrite(engine, used, paused=True)
    if others := [name for name in stored.keys() - used if pipelines.needs_plugin(stored[name])]:
        progress.note(f"Other pipelines still need the plugin ({listed(sorted(others))}); pause '*' for all.")
    return changes


def resume(engine: Engine, target: str) -> list[Change]:
    used = _pipelines_of(engine, target, pipelines.own_pipelines(engine))
    survey_nodes(engine).require_working_pipeline(otherwise="leave the index paused")
    return _rewrite(engine, used, paused=False)


def _carry_out(
    engine: Engine, make_plan: Callable[[], Plan], progress: Progress, *, dry_run: bool
) -> list[Change]:
    plan = make_plan().noted(progress)
    if dry_run:
        return plan.changes + plan_emptying(engine, plan, dry_run=True).noted(progress).changes
    made = plan.make_all_or_none(engine, progress)
    try:
        if made:
            # An index may have joined the target meanwhile, such as the first of a new data stream.
            late = make_plan()
            late.changes = [change for change in late.changes if change not in plan.changes]
            made += late.make(engine)
            plan += late
        made += plan_emptying(engine, plan, dry_run=False).noted(progress).make(engine)
    except EngineError as error:
        progress.note(f"The changes are made, but tidying up failed, so run this once more: {error}")
    return made


def _pipelines_of(engine: Engine, target: str, stored: pipelines.Stored) -> pipelines.Stored:
    if target == "*":
        return stored
    _check_names(target)
    indices = find_if_there(engine, target) or ()
    families = {pipelines.family(index.own_pipeline) for index in indices if index.own_pipeline}
    families |= {each.pipeline or "" for each in pipelines.recorded_targets(stored) if each.name == target}
    if not (used := {name: each for name, each in stored.items() if pipelines.family(name) in families}):
        raise InputError(f"{target} has no spellout pipeline; `spellout status` shows the indices that do.")
    return used


def _rewrite(engine: Engine, stored: pipelines.Stored, *, paused: bool) -> list[Change]:
    plan = Plan()
    for name, pipeline in sorted(stored.items()):
        if not (pipelines.needs_plugin(pipeline) if paused else pipelines.is_paused(pipeline)):
            continue
        if not (record := pipelines.record_of(pipeline)):
            raise EngineError(f"The pipeline {name} was edited by hand; run `spellout setup` to restore it.")
        summary = f"{'Pause' if paused else 'Resume'} the pipeline {name}"
        plan.add(pipelines.stored(summary, name, pipelines.definition(record, paused=paused), pipeline))
    return plan.make(engine)


def _usual_record(engine: Engine, target: str, indices: Sequence[Index]) -> Record | None:
    """What an index gets that is new among others: all their fields, and the newest one's options."""
    stored = pipelines.own_pipelines(engine, required=False)
    for recorded in pipelines.recorded_targets(stored):
        if recorded.name == target:
            return recorded.record
    records = [pipelines.effective_record(index, stored) for index in indices]
    records = (
        records if any(records) else [each.record for each in left_by_earlier_release(engine, target, ())]
    )
    newest = next(filter(None, reversed(records)), None)
    return newest and replace(newest, fields=recorded_fields(records))


def _expected(engine: Engine, name: str, *, required: bool) -> Index | None:
    """With the plugin the templates must be known, or our final pipeline would silently replace theirs."""
    try:
        expected = expected_index(engine, name)
    except AccessError:
        if required:
            raise
        return None
    if expected:
        refusals.require_supported(expected)
    return expected


def _inspect(
    engine: Engine, target: str, indices: Sequence[Index], wanted: Record, progress: Progress
) -> set[str]:
    """Raises for an index that is refused, unless it has joined others that are set up. Names those."""
    skipped = {index.name: f"is {index.why_not_writable}" for index in indices if index.why_not_writable}
    for index in (each for each in indices if not each.why_not_writable):
        try:
            refusals.require_supported(index)
            refusals.refuse_unmapped_field(engine, index, progress)
        except refusals.RefusedError as error:
            if index.record or not any(each.record for each in indices):
                raise
            skipped[index.name] = error.reason
    notes = [f"Skipped {name}: it {reason}" for name, reason in skipped.items()]
    if indices and len(skipped) == len(indices):
        raise EngineError(f"{notes[-1]}, and {target} has no writable index; make one and run setup again.")
    for note in notes:
        progress.note(f"{note}.")
    if newest := next((index for index in reversed(indices) if index.name not in skipped), None):
        for missing in describe_fields(engine, newest.name, wanted.fields).missing:
            progress.note(f"{newest.name} has no field {missing!r} yet; if that is a slip, use --fields.")
        if (old := newest.record) and (set(old.fields), old.options) != (set(wanted.fields), wanted.options):
            progress.note("What is indexed changes, so `spellout run` updates the documents that are there.")
    return set(skipped)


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
