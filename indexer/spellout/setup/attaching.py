"""Works out what `setup` has to change. It only reads; on a target that is set up the plan is empty."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from spellout.engine.connection import Engine, Json, path
from spellout.setup import pipelines
from spellout.setup.mapping import blueprint, completed, is_complete
from spellout.setup.plan import Change, Plan
from spellout.setup.record import Record
from spellout.setup.targets import Index, Target


@dataclass(slots=True)
class Planner:
    """An index keeps its own record, or else gets the `usual` one; then `choices` replace parts of that."""

    engine: Engine
    target: str
    usual: Record
    stored: pipelines.Stored
    choices: Mapping[str, Any] = field(default_factory=dict)
    _first: Plan = field(default_factory=Plan)
    _middle: list[Change] = field(default_factory=list)
    _last: list[Change] = field(default_factory=list)

    @property
    def plan(self) -> Plan:
        """Pipelines are stored first: they are the likeliest to be refused, and change nothing by themselves.

        They are attached last: what is written from then on is annotated, which no undoing takes back.
        """
        return self._first + Plan(self._middle + self._last)

    def attach(self, index: Index) -> None:
        old = pipelines.effective_record(index, self.stored)
        previous = pipelines.users_pipeline(index, self.stored)
        record = self._wanted(old, previous)
        is_in_force = record == pipelines.record_of(self.stored.get(index.own_pipeline or ""))
        pipeline = self._store(record, index.own_pipeline if is_in_force else None)
        if index.own_pipeline not in (None, pipeline):
            self._first.released[index.name] = str(index.own_pipeline)
        # Attaching comes after the mapping, which a strict index needs. Detaching comes before it,
        # because the mapping's record may be all that remembers the previous pipeline.
        if not pipeline and index.own_pipeline:
            self._middle.append(index.with_final_pipeline(f"Detach the pipeline from {index.name}", previous))
        if record != index.record or not is_complete(index.mappings):
            whole = self.engine.request("GET", path(index.name, "_mapping"))[index.name]["mappings"]
            summary = f"Map the spellout fields in {index.name}"
            self._middle.append(index.with_record(summary, record, completed(whole, record.fields)))
        if pipeline and pipeline != index.final_pipeline:
            attachment = index.with_final_pipeline(f"Attach the pipeline to {index.name}", pipeline)
            remedy = "reindex" if old else "teardown"
            leftover = (
                f"Documents written to {index.name} meanwhile may have been annotated by this setup; "
                f"unless you run it again, clean them with `spellout {remedy} {index.name}`."
            )
            self._last.append(replace(attachment, after_undo=leftover))

    def create(self, expected: Index | None) -> None:
        """The index comes last and whole: once it may hold a document, it cannot be taken back."""
        name = self.target
        if expected and expected.data_stream:
            self._last.append(Change(f"Create the data stream {name}", "PUT", path("_data_stream", name)))
            return
        mappings = expected.mappings if expected else {}
        record = self._wanted(None, pipelines.users_pipeline(expected, self.stored) if expected else None)
        # As the engine maps strings by itself, except that a first title such as "2024-05-01" makes no date.
        text = {"type": "text", "fields": {"keyword": {"type": "keyword", "ignore_above": 256}}}
        properties = dict.fromkeys(() if expected else record.fields, text)
        properties["spellout"] = completed(mappings, record.fields)
        meta = mappings.get("_meta", {}) | {"spellout": record.to_json()}
        body: Json = {"mappings": {"_meta": meta, "properties": properties}}
        if pipeline := self._store(record):
            body["settings"] = {"index.final_pipeline": pipeline}
        self._last.append(Change(f"Create the index {name}", "PUT", path(name), body))

    def cover_new_indices(
        self, indices: Sequence[Index], checked: tuple[str, ...] | None, must: bool
    ) -> None:
        """Records the target, in the place of what earlier ones said differently about the same names."""
        record, parts = self._wanted(None, None), tuple(self.target.split(","))
        ours = Target(self.target, parts, record, self._store(record), blueprint("mapping"), checked)
        # An alias of data streams is not among the aliases of their indices.
        streams = {index.data_stream for index in indices if index.data_stream and not ours.reaches(index)}
        ours = replace(ours, names=(*sorted(streams), *parts))
        for other in pipelines.recorded_targets(self.stored):
            rest = other.without(self.target, indices)
            if other.record != record and rest.has_ended and other.pipeline:
                self._first.released[f"target {other.name}"] = other.pipeline
            if other.record != record and other.name != self.target:
                self._middle += pipelines.with_target(rest, self.stored)
        note = None if must else f"New indices of {self.target} will not be covered"
        self._middle += (replace(each, if_denied=note) for each in pipelines.with_target(ours, self.stored))

    def _wanted(self, old: Record | None, previous_pipeline: str | None) -> Record:
        record = replace(old or self.usual, **self.choices)
        if record.plugin:
            return replace(record, previous_pipeline=previous_pipeline)
        return replace(record, previous_pipeline=None, expand=False)

    def _store(self, record: Record, name: str | None = None) -> str | None:
        """Plans to store the pipeline that the record needs, and gives its name."""
        if not record.plugin:
            return None
        name = name or pipelines.name_for(self.target, record)
        stored = self.stored.get(name)
        like = stored if pipelines.record_of(stored) else self.stored.get(pipelines.family(name))
        if paused := bool(like and pipelines.is_paused(like)):
            self._first.notes.append(f"{self.target} stays paused until you run `spellout resume`.")
        wanted = pipelines.definition(record, paused=paused)
        # Not by the description's text, which the plugin spells in another way.
        if not stored or (pipelines.record_of(stored), stored["processors"]) != (
            record,
            wanted["processors"],
        ):
            self._first.add(pipelines.stored(f"Store the pipeline {name}", name, wanted, stored))
        return name
