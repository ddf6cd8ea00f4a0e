"""How spellout stands in a cluster, and the command that mends each thing that is wrong. It only reads."""

import shlex
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from spellout.engine import scan
from spellout.engine.connection import Engine, Json
from spellout.engine.errors import AccessError, NotFoundError
from spellout.engine.field_kinds import describe_fields
from spellout.indexed.bookkeeping import STATUS_OK, STATUS_PENDING, STATUS_TRUNCATED, marked, unmarked
from spellout.inference.annotator import Annotator
from spellout.keeper.state import read_state
from spellout.model.refreshes import read_refreshes
from spellout.reindex import backlog
from spellout.reindex.freshness import Staleness, sample_staleness
from spellout.setup import pipelines
from spellout.setup.covering import setup_problems, target_names
from spellout.setup.nodes import Nodes, ServedModel, listed, served_model, survey_nodes
from spellout.setup.record import Record
from spellout.setup.table_copy import TableCopy, copy_left_behind, table_copy
from spellout.setup.targets import COPY_MARK, Index, find_indices, recorded_fields

MODELS_LISTED = 5
# A keeper writes its state several times a minute, but may wait out two minutes of 429s.
KEEPER_SILENT_SECONDS = 300
# Nodes ask for the search table every two seconds.
_TABLE_SECONDS = 5
_SOURCES_LOOKED_AT = 200

Mode = Literal["pipeline", "paused", "no plugin", "not set up"]


@dataclass(frozen=True, slots=True)
class Problem:
    """`fix` is a command to run."""

    what: str
    fix: str


@dataclass(frozen=True, slots=True)
class Counts:
    """`unannotated` have text but no spellout fields. `models` gives the documents that each last wrote."""

    total: int
    ok: int
    truncated: int
    pending: int
    unannotated: int
    models: dict[str, int]
    staleness: Staleness


@dataclass(frozen=True, slots=True)
class TargetStatus:
    name: str
    mode: Mode
    fields: tuple[str, ...]
    counts: Counts | None
    problems: list[Problem]


@dataclass(frozen=True, slots=True)
class Status:
    """`served` is None unless every node has this release's plugin, and `table` also without `--expand`."""

    nodes: Nodes
    served: ServedModel | None
    table: TableCopy | None
    targets: list[TargetStatus]
    problems: list[Problem]


def read_status(
    engine: Engine,
    target: str | None = None,
    *,
    annotator: Annotator | None = None,
    folder: Path | None = None,
) -> Status:
    """Without a target, of all that is set up. `annotator`, from `folder`, is the one to be served."""
    nodes = survey_nodes(engine)
    served = None if nodes.without_plugin or nodes.release_mismatch else served_model(engine)
    behind = {target: find_indices(engine, target)} if target else _set_up_targets(engine)
    in_use = any(index.own_pipeline for indices in behind.values() for index in indices)
    stored = pipelines.own_pipelines(engine) if in_use else {}
    local_model = annotator.model_id if annotator else None
    # Documents that the served model wrote are not stale for differing from another.
    judge = None if in_use and served and served.id not in (None, local_model) else annotator
    targets = [_target_status(engine, name, indices, stored, judge) for name, indices in behind.items()]
    problems = [problem for each in targets for problem in each.problems]
    if any(each.mode in ("pipeline", "paused") for each in targets):
        problems[:0] = _cluster_problems(nodes, served, local_model)
    records = (pipelines.effective_record(index, stored) for indices in behind.values() for index in indices)
    table = None
    if served and any(record and record.expand for record in records):
        late = copy_left_behind(engine, seconds=_TABLE_SECONDS)
        table = late or table_copy(engine)
        problems += [Problem(late.complaint, "spellout run INDEX")] if late else []
    problems += _folder_problems(folder, behind) if folder else ()
    return Status(nodes, served, table, targets, problems)


def _set_up_targets(engine: Engine) -> dict[str, list[Index]]:
    """Each target as `setup` was given it, and then any index that is set up and behind none of them."""
    targets = {}
    for name in target_names(engine):
        # One of its indices may have been deleted, or belong to somebody else.
        with suppress(NotFoundError, AccessError):
            if found := find_indices(engine, name):
                targets[name] = found
    behind = {index.name for indices in targets.values() for index in indices}
    for index in find_indices(engine, "*"):
        if (index.record or index.own_pipeline) and index.name not in behind:
            targets.setdefault(index.data_stream or index.name, []).append(index)
    return dict(sorted(targets.items()))


def _cluster_problems(nodes: Nodes, served: ServedModel | None, local_model: str | None) -> Iterator[Problem]:
    build = "spellout plugin build --engine-home DIR"
    if lacking := nodes.without_plugin:
        what = f"The plugin is missing on {listed(lacking)}, where writes to an index that is not paused fail"
        yield Problem(what, build)
    if mismatch := nodes.release_mismatch:
        yield Problem(mismatch, build)
    if served and not served.id:
        yield Problem(served.complaint, "spellout run INDEX")
    elif served and local_model not in (None, served.id):
        what = "The annotator serves another model than the one here, or with another --min-confidence"
        yield Problem(what, "spellout run INDEX --model DIR")


def _folder_problems(folder: Path, targets: Iterable[str]) -> Iterator[Problem]:
    if (refreshes := read_refreshes(folder)) and refreshes[0].reason:
        what = f"The last refresh of the model did not go through: {refreshes[0].reason.rstrip('.')}"
        yield Problem(what, "spellout learn --index INDEX")
    for state in filter(None, (read_state(folder, target) for target in targets)):
        run = f"spellout run {shlex.quote(state.target)}"
        if state.problem:
            yield Problem(f"The keeper of {state.target} is held up: {state.problem.rstrip('.')}", run)
        elif time.time() - state.checked > KEEPER_SILENT_SECONDS:
            yield Problem(f"The keeper of {state.target} has stopped, or is waiting for the engine", run)


def _target_status(
    engine: Engine, name: str, indices: Sequence[Index], stored: dict[str, Json], annotator: Annotator | None
) -> TargetStatus:
    quoted = shlex.quote(name)
    records = [pipelines.effective_record(index, stored) for index in indices]
    unfinished = [Problem(*each) for each in setup_problems(engine, name, indices)]
    if not (fields := recorded_fields(records)):
        problem = Problem(f"{name} is not set up", f"spellout setup {quoted}")
        return TargetStatus(name, "not set up", (), None, unfinished or [problem])
    attached = [stored[index.own_pipeline] for index in indices if index.own_pipeline in stored]
    mode: Mode = "pipeline" if any(record.plugin for record in records if record) else "no plugin"
    problems = list(_blocks_of_ours(engine, indices))
    problems += unfinished
    if any(map(pipelines.is_paused, attached)):
        mode = "paused"
        problems.append(Problem(f"{name} is paused", f"spellout resume {quoted}"))
    writable = {
        index.name: record
        for index, record in zip(indices, records, strict=True)
        if record and not index.why_not_writable
    }
    closed = all(index.closed for index in indices)
    counts, behind = (None, 0) if closed else _count(engine, name, fields, writable, annotator)
    catch_up = f"spellout run {quoted}"
    if behind:
        problems.append(
            Problem(f"{name} has documents that are pending or unannotated ({behind:,})", catch_up)
        )
    if counts and counts.staleness.stale:
        problems.append(Problem(f"{name} has documents whose annotations are stale", catch_up))
    if counts and counts.total:
        for field in _fields_that_no_document_has(engine, name, fields):
            fix = f"spellout setup {quoted}{' --no-plugin' if mode == 'no plugin' else ''} --fields NAMES"
            problems.append(Problem(f"No document of {name} has the field {field!r}, which setup names", fix))
    return TargetStatus(name, mode, fields, counts, problems)


def _fields_that_no_document_has(engine: Engine, name: str, fields: Sequence[str]) -> Iterator[str]:
    nested_in, params = describe_fields(engine, name, fields).nested_in, {"ignore_unavailable": True}
    for field in fields:
        # The engine cannot tell which documents have a field that is not indexed, so some others come too.
        query = {"bool": {"should": [backlog.having(field, nested_in), {"match_all": {}}]}}
        request = {"query": query, "size": _SOURCES_LOOKED_AT, "_source": [field]}
        if not any(hit.get("_source") for hit in scan.search(engine, name, request, params)["hits"]["hits"]):
            yield field


def _blocks_of_ours(engine: Engine, indices: Sequence[Index]) -> Iterator[Problem]:
    """What `reindex --to` leaves if it is killed while writes are paused: the copy's mark says so."""
    blocked = {
        index.settings["uuid"]: index for index in indices if "write" in index.blocks and index.aliases
    }
    for copy in find_indices(engine, "*") if blocked else ():
        mark = copy.mappings.get("_meta", {}).get(COPY_MARK, {})
        if mark.get("pausing") and (source := blocked.get(mark.get("source_uuid"))):
            yield Problem(
                f"{source.name} refuses writes, because a copy to {copy.name} is ending or was cut off",
                shlex.join(["spellout", "reindex", source.name, "--to", copy.name, "--pause-writes"]),
            )


def _count(
    engine: Engine,
    name: str,
    fields: Sequence[str],
    writable: Mapping[str, Record],
    annotator: Annotator | None,
) -> tuple[Counts, int]:
    """Also gives the number of documents that wait for an annotation."""
    unannotated = backlog.unannotated(fields, describe_fields(engine, name, fields).nested_in)
    mendable = [backlog.pending_or(unannotated), {"terms": {"_index": list(writable)}}]
    aggregations = {
        "statuses": {"terms": {"field": "spellout.status"}},
        "models": {"terms": {"field": "spellout.model", "size": MODELS_LISTED}},
        "unannotated": {"filter": unannotated},
        "mendable": {"filter": {"bool": {"filter": mendable}}},
    }
    request = {"size": 0, "track_total_hits": True, "aggs": aggregations}
    answer = scan.search(engine, name, request, {"ignore_unavailable": True})
    found = answer["aggregations"]
    statuses: Counter[str] = Counter()
    models: Counter[str] = Counter()
    # Values of format 1 have no mark.
    for bucket in found["statuses"]["buckets"]:
        statuses[marked(unmarked(bucket["key"]))] += bucket["doc_count"]
    for bucket in found["models"]["buckets"]:
        models[unmarked(bucket["key"])] += bucket["doc_count"]
    counts = Counts(
        total=answer["hits"]["total"]["value"],
        ok=statuses[STATUS_OK],
        truncated=statuses[STATUS_TRUNCATED],
        pending=statuses[STATUS_PENDING],
        unannotated=found["unannotated"]["doc_count"],
        models=models,
        staleness=sample_staleness(engine, name, writable, annotator),
    )
    return counts, found["mendable"]["doc_count"]
