"""Works out what `setup` has to change. It only reads; on a target that is set up the plan is empty."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from spellout.engine.connection import Engine, Json, path
from spellout.errors import EngineError
from spellout.records import DEFAULT_FIELDS
from spellout.setup import pipelines
from spellout.setup.blueprints import blueprint, is_ours, own_name
from spellout.setup.detaching import delete_template
from spellout.setup.plan import Plan
from spellout.setup.record import Record
from spellout.setup.targets import Index, covers, future_names, overlaps, recorded_fields
from spellout.setup.templates import Template, Templates, read_templates, same_effect


def plan_setup(
    engine: Engine,
    target: str,
    indices: Sequence[Index],
    fields: Sequence[str] | None = None,
    *,
    plugin: bool | None = None,
) -> Plan:
    """`fields` and `plugin`, where they are None, stay as they were set up."""
    # Without the plugin there may be no right to read pipelines, and there is no need to.
    has_pipelines = plugin or any(index.own_pipeline for index in indices)
    existing = pipelines.own_pipelines(engine) if has_pipelines else {}
    records = [pipelines.effective_record(index, existing) for index in indices]
    usual = Record(recorded_fields(records) or DEFAULT_FIELDS, any(each.plugin for each in records if each))
    planner = _Planner(engine, target, tuple(fields or ()), plugin, usual, existing)
    if names := future_names(target, indices):
        planner.prepare_templates(read_templates(engine), names)
    for index, record in zip(indices, records, strict=True):
        if reason := index.why_not_writable:
            planner.plan.notes.append(f"Skipped {index.name}: it is {reason}.")
        else:
            planner.attach_to_index(index, record)
    # Pipelines first: they are the likeliest to be refused, and until they are attached they change nothing.
    planner.plan.changes.sort(key=lambda change: not change.path.startswith("/_ingest/"))
    return planner.plan


@dataclass(slots=True)
class _Planner:
    engine: Engine
    target: str
    fields: tuple[str, ...]
    plugin: bool | None
    usual: Record
    pipelines: dict[str, Json]
    plan: Plan = field(default_factory=Plan)

    def attach_to_index(self, index: Index, old: Record | None) -> None:
        _refuse_foreign_field(index)
        previous = index.final_pipeline
        if index.own_pipeline:
            previous = old.previous_pipeline if old else None
        record = self._wanted(old, previous)
        pipeline = self._pipeline_for(index.name, record, index.own_pipeline, old)
        # Attaching comes after the mapping, which a strict index needs. Detaching comes before it,
        # because the mapping's record may be all that remembers the previous pipeline.
        if not pipeline and index.own_pipeline:
            self._set_final_pipeline(f"Detach the pipeline from {index.name}", index, previous)
        if record != index.record or "spellout" not in index.mappings.get("properties", {}):
            meta = index.mappings.get("_meta", {}) | {"spellout": record.to_json()}
            mapping = {"_meta": meta, "properties": {"spellout": blueprint("mapping")}}
            self.plan.add(
                f"Map the spellout fields in {index.name}", "PUT", path(index.name, "_mapping"), mapping
            )
        if pipeline and pipeline != index.final_pipeline:
            self._set_final_pipeline(f"Attach the pipeline to {index.name}", index, pipeline)

    def prepare_templates(self, templates: Templates, wanted: Sequence[str]) -> None:
        names = templates.reach(wanted)
        for name in names:
            governing = templates.governing(name)
            wider = (other for other in names if other != name and covers(other, name))
            if not any(_same_origin(governing, templates.governing(other), other) for other in wider):
                self._prepare_template(templates, name, governing)

    def _prepare_template(self, templates: Templates, name: str, governing: Template | None) -> None:
        current = next(iter(templates.own(name)), None)
        if governing and not current and self._may_edit(governing, name):
            base = current = governing
            summary = f"Add spellout to the template {base.name}"
        else:
            base = templates.stand_in(name)
            summary = f"Store the template {base.name}, for new indices of {name}"
            if obstacle := self._legacy_obstacle(templates, base, name):
                self.plan.notes.append(f"New indices of {name} are not covered, since {obstacle}.")
                if current:
                    delete_template(self.plan, current)
                return
            if rival := _rival(templates, base, name):
                self.plan.notes.append(
                    f"New indices of {name} are not covered, since a template for them would clash with "
                    f"{rival.name}; raise that template's priority by 2 and run setup again."
                )
                return
            if governing and not current:
                self.plan.notes.append(
                    f"The template {governing.name} is managed or shared, so {name} gets a copy of it; "
                    "run setup again whenever the original changes."
                )
        old = current.record if current else None
        record = self._wanted(old, templates.inherited_pipeline(base, name))
        pipeline = self._pipeline_for(base.name, record, current.own_pipeline if current else None, old)
        template = base.with_spellout(record, pipeline)
        # First, since Elasticsearch refuses a legacy template that a composable one overlaps.
        if current and current.path != template.path:
            delete_template(self.plan, current)
        if not (current and same_effect(current, template)):
            self.plan.add(summary, "PUT", template.path, template.request_body)

    def _legacy_obstacle(self, templates: Templates, stand_in: Template, name: str) -> str | None:
        """Why a legacy template of ours cannot be stored, and the remedy."""
        if overruled := templates.overruled(stand_in, name):
            return (
                "a template for them would replace the final pipeline of the legacy template "
                f"{overruled.name}; raise that template's order above {stand_in.priority} "
                "and run setup again"
            )
        is_new = not any(each.legacy for each in templates.own(name))
        if stand_in.legacy and is_new and self.engine.kind == "elasticsearch":
            for other in templates.all:
                composable = not other.legacy and other.name != stand_in.name
                if composable and any(overlaps(pattern, name) for pattern in other.patterns):
                    return (
                        f"they need a legacy template, which Elasticsearch refuses beside {other.name}; "
                        "set up narrower patterns, or make your legacy templates composable"
                    )
        return None

    def _may_edit(self, template: Template, name: str) -> bool:
        """Only a template that is the user's own, and makes nothing but the target."""
        if (old := template.record) and old == self._wanted(old, old.previous_pipeline):
            return True
        stem = name.partition("*")[0].removesuffix("-0").rstrip("-_.")
        if template.managed or is_ours(template.name):
            return False
        return all(pattern.startswith(stem) for pattern in template.patterns) and (
            self._indices_of(",".join(template.patterns)) <= self._indices_of(self.target)
        )

    def _indices_of(self, expression: str) -> set[str]:
        params = {"expand_wildcards": "open,closed", "ignore_unavailable": True}
        return set(self.engine.find(path(expression, "_settings", "index.uuid"), params=params))

    def _wanted(self, old: Record | None, previous_pipeline: str | None) -> Record:
        old = old or self.usual
        plugin = old.plugin if self.plugin is None else self.plugin
        return Record(self.fields or old.fields, plugin, previous_pipeline if plugin else None)

    def _pipeline_for(self, user: str, record: Record, current: str | None, old: Record | None) -> str | None:
        """Plans to store the pipeline that an index or template needs, and gives its name."""
        name = None
        if record.plugin:
            name = current if current and record == old else own_name(self.target, record.to_json())
            stored = self.pipelines.get(name)
            if stored == pipelines.definition(record, paused=True):
                self.plan.notes.append(f"{self.target} stays paused until you run `spellout resume`.")
            elif stored != (wanted := pipelines.definition(record)):
                self.plan.add(f"Store the pipeline {name}", "PUT", pipelines.pipeline_path(name), wanted)
        if current and current != name:
            self.plan.released[user] = current
        return name

    def _set_final_pipeline(self, summary: str, index: Index, pipeline: str | None) -> None:
        self.plan.add(summary, "PUT", path(index.name, "_settings"), {"index.final_pipeline": pipeline})


def _same_origin(narrow: Template | None, wide: Template | None, wide_name: str) -> bool:
    """Whether what is done for the wider name serves the narrower one too."""
    return narrow == wide or (narrow is not None and is_ours(narrow.name) and narrow.patterns == [wide_name])


def _rival(templates: Templates, stand_in: Template, name: str) -> Template | None:
    """A template for part of the name that has the priority which ours needs. Engines refuse such a tie."""
    for other in templates.all:
        tied = other.priority == stand_in.priority and not (other.legacy or stand_in.legacy)
        if tied and other.name != stand_in.name and any(covers(name, each) for each in other.patterns):
            return other
    return None


def _refuse_foreign_field(index: Index) -> None:
    theirs = index.mappings.get("properties", {}).get("spellout", {})
    ours = blueprint("mapping")["properties"]
    if theirs.get("type", "object") != "object" or any(
        name not in ours or about.get("type", "object") != ours[name]["type"]
        for name, about in theirs.get("properties", {}).items()
    ):
        raise EngineError(
            f"{index.name} already has a different field named spellout; "
            "copy the documents to an index without that field, and set that one up."
        )
