"""Covers the indices that have joined a target since `setup`: rolled over, made anew, or restored.

The plugin does the same by itself, in NewIndices.java. This serves clusters without it, and what it missed.
"""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field

from spellout.engine.connection import Engine
from spellout.engine.errors import NotFoundError, RequestError, UnreachableError
from spellout.progress import SILENT, Progress
from spellout.setup import pipelines
from spellout.setup.attaching import Planner
from spellout.setup.nodes import listed
from spellout.setup.plan import Plan
from spellout.setup.refusals import RefusedError, refuse_unmapped_field, require_supported
from spellout.setup.targets import Index, Target, find_if_there
from spellout.setup.templates import left_by_earlier_release


@dataclass(slots=True)
class Covering:
    """Remembers what it has refused, so that it neither says so nor reads the documents at every poll."""

    engine: Engine
    target: str
    progress: Progress = SILENT
    _refused: dict[str, tuple[Index, Target]] = field(default_factory=dict)
    _noted: set[str] = field(default_factory=set)

    def cover(self) -> list[str]:
        """Gives the names of the indices that it has covered. Their documents are left to `reindex`."""
        # In this order: `teardown` ends the target before it detaches an index.
        indices = find_if_there(self.engine, self.target) or []
        stored = pipelines.own_pipelines(self.engine, required=False)
        covered = []
        for index, target in _uncovered(self.target, indices, stored):
            if self._refused.get(index.name) == (index, target):
                continue
            try:
                for change in _plan(self.engine, index, target, stored).changes:
                    change.make(self.engine)
            except (NotFoundError, UnreachableError):
                raise
            except (RefusedError, RequestError) as error:
                if isinstance(error, RefusedError):
                    self._refused[index.name] = index, target
                if (note := f"{index.name} is not covered: {error}") not in self._noted:
                    self._noted.add(note)
                    self.progress.note(note)
            else:
                self.progress.note(f"Covered {index.name}, a new index of {target.name}.")
                covered.append(index.name)
        return covered


def target_names(engine: Engine) -> list[str]:
    stored = pipelines.own_pipelines(engine, required=False)
    return sorted(target.name for target in pipelines.recorded_targets(stored))


def setup_problems(engine: Engine, name: str, indices: Sequence[Index]) -> list[tuple[str, str]]:
    """What is wrong with the setup of these indices, each with its remedy. It only reads."""
    stored = pipelines.own_pipelines(engine, required=any(index.own_pipeline for index in indices))
    uncovered = {index.name: target for index, target in _uncovered(name, indices, stored)}
    problems, to_do = [], dict[str, Plan]()
    for index in indices:
        target, record = uncovered.get(index.name), pipelines.effective_record(index, stored)
        record = target.record if target else record
        if not record or index.why_not_writable:
            continue
        fix = f"spellout setup {shlex.quote(target.name if target else name)}"
        fix += "" if record.plugin else " --no-plugin"
        try:
            if target:
                plan = _plan(engine, index, target, stored)
            else:
                require_supported(index)
                planner = Planner(engine, name, record, stored)
                planner.attach(index)
                plan = planner.plan
            to_do[fix] = to_do.get(fix, Plan()) + plan
        except RefusedError as error:
            if index.own_pipeline:
                remedy = f"spellout teardown {shlex.quote(index.name)} --keep-fields"
                problems.append((f"{index.name} must not have our pipeline: it {error.reason}", remedy))
            else:
                what = f"{index.name} cannot be covered, and works as a plain index: it {error.reason}"
                problems.append((what, error.remedy))
    for template in left_by_earlier_release(engine, name, indices):
        with_plugin = template.record is None or template.record.plugin
        fix = f"spellout setup {shlex.quote(name)}{'' if with_plugin else ' --no-plugin'}"
        to_do[fix] = to_do.get(fix, Plan()) + template.taken_back()
    for fix, plan in to_do.items():
        if summaries := [change.summary for change in plan.changes]:
            problems.append((f"The setup of {name} is incomplete (to do: {listed(summaries)})", fix))
    return problems


def _uncovered(
    name: str, indices: Sequence[Index], stored: pipelines.Stored
) -> Iterator[tuple[Index, Target]]:
    targets = sorted(pipelines.recorded_targets(stored), key=lambda target: target.name != name)
    for index in indices:
        record = index.record
        is_covered = pipelines.record_of(stored.get(index.own_pipeline or "")) or (
            record and not record.plugin
        )
        target = next((each for each in targets if each.reaches(index)), None)
        if target and not (is_covered or index.why_not_writable):
            yield index, target


def _plan(engine: Engine, index: Index, target: Target, stored: pipelines.Stored) -> Plan:
    require_supported(index)
    if not target.has_checked(index):
        reason = "has a name or alias under which some role might read hidden text in spellout's fields"
        raise RefusedError(
            index, reason, f"run `spellout setup {shlex.quote(target.name)}` to check the roles"
        )
    refuse_unmapped_field(engine, index, SILENT)
    planner = Planner(engine, target.name, target.record, stored, asdict(target.record))
    planner.attach(index)
    return planner.plan
