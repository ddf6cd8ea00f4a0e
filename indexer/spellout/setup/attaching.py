"""Works out what `setup` has to change. It only reads; on a target that is set up the plan is empty."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from spellout.engine.connection import Engine, Json, path
from spellout.records import DEFAULT_FIELDS
from spellout.setup import pipelines
from spellout.setup.blueprints import is_ours, own_name
from spellout.setup.mapping import completed, is_complete
from spellout.setup.plan import Change, Plan
from spellout.setup.record import Record
from spellout.setup.support import require_supported
from spellout.setup.targets import Index, covers, future_names, overlaps, recorded_fields
from spellout.setup.templates import Template, Templates, read_templates, same_effect

# New values for some fields of a Record. The others stay as they were set up.
Choices = Mapping[str, Any]


def plan_setup(engine: Engine, target: str, indices: Sequence[Index], choices: Choices | None = None) -> Plan:
    planner = _planner(engine, target, indices, choices or {})
    for index in indices:
        if reason := index.why_not_writable:
            planner.plan.notes.append(f"Skipped {index.name}: it is {reason}.")
        else:
            planner.attach_to_index(index)
    # Pipelines first: they are the likeliest to be refused, and until they are attached they change nothing.
    planner.plan.changes.sort(key=lambda change: not change.path.startswith("/_ingest/"))
    # Attaching last: what is written from then on is annotated, which no undoing takes back.
    planner.plan.add(*planner.attachments)
    return planner.plan


def plan_creation(engine: Engine, templates: Templates, name: str, choices: Choices) -> Plan:
    """The index comes last and whole: once it may hold a document, it cannot be taken back."""
    expected = templates.made_by(templates.stand_in(name), name)
    require_supported(expected)
    planner = _planner(engine, name, [expected], choices)
    if expected.data_stream:
        planner.plan.add(Change(f"Create the data stream {name}", "PUT", path("_data_stream", name)))
    else:
        planner.create(expected, has_template=any(template.covers(name) for template in templates.all))
    return planner.plan


def usual_record(records: Sequence[Record | None]) -> Record:
    """What an index gets that is new among others: all their fields, and the newest one's options."""
    known = [record for record in records if record] or [Record(DEFAULT_FIELDS, False)]
    return replace(known[-1], fields=recorded_fields(known), plugin=any(each.plugin for each in known))


def _planner(engine: Engine, target: str, indices: Sequence[Index], choices: Choices) -> "_Planner":
    """One that has seen to the templates."""
    # Without the plugin there may be no right to read pipelines, and there is no need to.
    has_pipelines = choices.get("plugin") or any(index.own_pipeline for index in indices)
    existing = pipelines.own_pipelines(engine) if has_pipelines else {}
    usual = usual_record([pipelines.effective_record(index, existing) for index in indices])
    planner = _Planner(engine, target, choices, usual, existing)
    if names := future_names(target, indices):
        planner.prepare_templates(read_templates(engine), names)
    return planner


@dataclass(slots=True)
class _Planner:
    engine: Engine
    target: str
    choices: Choices
    usual: Record
    pipelines: dict[str, Json]
    plan: Plan = field(default_factory=Plan)
    attachments: list[Change] = field(default_factory=list)

    def attach_to_index(self, index: Index) -> None:
        require_supported(index)
        old = pipelines.effective_record(index, self.pipelines)
        previous = index.final_pipeline
        if index.own_pipeline:
            previous = old.previous_pipeline if old else None
        record = self._wanted(old, previous)
        pipeline = self._pipeline_for(index.name, record, index.own_pipeline, old)
        # Attaching comes after the mapping, which a strict index needs. Detaching comes before it,
        # because the mapping's record may be all that remembers the previous pipeline.
        if not pipeline and index.own_pipeline:
            self.plan.add(index.with_final_pipeline(f"Detach the pipeline from {index.name}", previous))
        if record != index.record or not is_complete(index.mappings):
            whole = self.engine.request("GET", path(index.name, "_mapping"))[index.name]["mappings"]
            summary = f"Map the spellout fields in {index.name}"
            self.plan.add(index.with_record(summary, record, completed(whole, record.fields)))
        if pipeline and pipeline != index.final_pipeline:
            attachment = index.with_final_pipeline(f"Attach the pipeline to {index.name}", pipeline)
            remedy = "reindex" if old else "teardown"
            leftover = (
                f"Documents written to {index.name} meanwhile may have been annotated by this setup; "
                f"unless you run it again, clean them with `spellout {remedy} {index.name}`."
            )
            self.attachments.append(replace(attachment, after_undo=leftover))

    def create(self, expected: Index, *, has_template: bool) -> None:
        record = self._wanted(None, expected.final_pipeline)
        # As the engine maps strings by itself, except that a first title such as "2024-05-01" makes no date.
        text = {"type": "text", "fields": {"keyword": {"type": "keyword", "ignore_above": 256}}}
        properties = dict.fromkeys(() if has_template else record.fields, text)
        properties["spellout"] = completed(expected.mappings, record.fields)
        meta = expected.mappings.get("_meta", {}) | {"spellout": record.to_json()}
        body: Json = {"mappings": {"_meta": meta, "properties": properties}}
        if pipeline := self._pipeline_for(expected.name, record, None, None):
            body["settings"] = {"index.final_pipeline": pipeline}
        self.plan.add(Change(f"Create the index {expected.name}", "PUT", path(expected.name), body))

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
                    self.plan.add(*current.deleted())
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
        inherited = templates.made_by(base, name)
        require_supported(inherited)
        record = self._wanted(old, inherited.final_pipeline)
        pipeline = self._pipeline_for(base.name, record, current.own_pipeline if current else None, old)
        template = base.with_spellout(record, pipeline, inherited)
        # First, since Elasticsearch refuses a legacy template that a composable one overlaps.
        if current and current.path != template.path:
            self.plan.add(*current.deleted())
            current = None
        if not (current and same_effect(current, template)):
            self.plan.add(template.stored(summary, current))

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
        record = replace(old or self.usual, **self.choices)
        if record.plugin:
            return replace(record, previous_pipeline=previous_pipeline)
        return replace(record, previous_pipeline=None, expand=False)

    def _pipeline_for(self, user: str, record: Record, current: str | None, old: Record | None) -> str | None:
        """Plans to store the pipeline that an index or template needs, and gives its name."""
        name = None
        if record.plugin:
            name = current if current and record == old else own_name(self.target, record.to_json())
            stored = self.pipelines.get(name)
            if stored == pipelines.definition(record, paused=True):
                self.plan.notes.append(f"{self.target} stays paused until you run `spellout resume`.")
            elif stored != (wanted := pipelines.definition(record)):
                self.plan.add(pipelines.stored(f"Store the pipeline {name}", name, wanted, replacing=stored))
        if current and current != name:
            self.plan.released[user] = current
        return name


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
