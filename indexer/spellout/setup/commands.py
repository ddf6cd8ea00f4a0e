"""Setup, teardown, pause and resume. Each returns the changes that it made, or in a dry run would make.

All can be cut short and run again.
"""

from collections.abc import Sequence
from dataclasses import replace

from spellout.engine.connection import Engine, Json
from spellout.engine.errors import AccessError, NotFoundError
from spellout.engine.field_kinds import describe_fields
from spellout.errors import EngineError, InputError
from spellout.progress import SILENT, Progress
from spellout.setup import pipelines
from spellout.setup.applying import carry_out
from spellout.setup.attaching import Choices, plan_creation, plan_setup, usual_record
from spellout.setup.detaching import plan_teardown, touched_templates
from spellout.setup.hazards import refuse_leak_to_roles, refuse_unmapped_field
from spellout.setup.nodes import listed, survey_nodes
from spellout.setup.plan import Change, Plan
from spellout.setup.record import Record
from spellout.setup.search_template import delete_search_template, store_search_template
from spellout.setup.served_model import served_model
from spellout.setup.support import require_supported
from spellout.setup.targets import Index, find_indices, is_single_name
from spellout.setup.templates import NO_TEMPLATES, Templates, read_templates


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
        raise InputError("--expand needs the plugin, which adds the terms; leave out one of the two options.")
    if plugin:
        otherwise = "use --no-plugin" + (" without --expand, which needs it" if expand else "")
        survey_nodes(engine).require_working_pipeline(otherwise)
        if (served := served_model(engine)).id:
            grouping, learned_fields = (
                (served.section_field, served.thread_field),
                served.fields or learned_fields,
            )
        else:
            progress.note(f"{served.complaint} until this release's `spellout serve` answers it.")
    indices = _find_if_there(engine, target) or []
    if not any(index.record for index in indices):
        fields = fields or learned_fields
    given = {"fields": tuple(fields) if fields else None, "plugin": plugin, "expand": plugin and expand}
    choices: Choices = {name: value for name, value in given.items() if value is not None} | dict(
        zip(("section_field", "thread_field"), grouping or (), strict=False)
    )
    wanted = replace(usual_record([index.record for index in indices]), **choices)
    _inspect(engine, target, indices, wanted, progress)
    if check_roles:
        refuse_leak_to_roles(engine, target, indices, wanted.fields, expand=wanted.expand)

    def plan() -> Plan:
        planned = Plan()
        store_search_template(engine, planned, target, wanted.fields)
        if (found := _find_if_there(engine, target)) is None:
            rest = plan_creation(engine, _templates(engine, required=plugin), target, choices)
        else:
            rest = plan_setup(engine, target, found, choices)
        return Plan(planned.changes + rest.changes, planned.notes + rest.notes, rest.released)

    return carry_out(engine, target, plan, progress, dry_run=dry_run)


def tear_down(
    engine: Engine, target: str, *, dry_run: bool = False, progress: Progress = SILENT
) -> list[Change]:
    """Restores settings, templates and pipelines. The mapping remains: no engine can unmap a field."""
    _check_names(target)

    def plan() -> Plan:
        indices = find_indices(engine, target)
        planned = plan_teardown(engine, indices, touched_templates(engine, target, indices))
        delete_search_template(engine, planned, target)
        return planned

    return carry_out(engine, target, plan, progress, dry_run=dry_run)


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
        plan.add(pipelines.stored(summary, name, pipelines.definition(record, paused=paused), pipeline))
    for change in plan.changes:
        change.make(engine)
    return plan.changes


def _find_if_there(engine: Engine, target: str) -> list[Index] | None:
    try:
        return find_indices(engine, target)
    except NotFoundError:
        if not is_single_name(target):
            raise
        return None


def _templates(engine: Engine, *, required: bool) -> Templates:
    """With the plugin they must be known, or our final pipeline would silently replace a template's."""
    try:
        return read_templates(engine)
    except AccessError:
        if required:
            raise
        return NO_TEMPLATES


def _inspect(
    engine: Engine, target: str, indices: Sequence[Index], wanted: Record, progress: Progress
) -> None:
    writable = [index for index in indices if not index.why_not_writable]
    if indices and not writable:
        raise EngineError(
            f"Skipped {indices[-1].name}: it is {indices[-1].why_not_writable}, and {target} has no writable "
            "index; make one writable and run setup again."
        )
    for index in writable:
        require_supported(index)
        refuse_unmapped_field(engine, index, progress)
    if writable:
        newest = writable[-1]
        for missing in describe_fields(engine, newest.name, wanted.fields).missing:
            progress.note(f"{newest.name} has no field {missing!r} yet; if that is a slip, use --fields.")
        if (old := newest.record) and (set(old.fields), old.options) != (set(wanted.fields), wanted.options):
            progress.note("What is indexed changes, so the documents that are there need `spellout reindex`.")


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
