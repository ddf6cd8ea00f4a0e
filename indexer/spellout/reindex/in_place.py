"""Brings the `spellout` object of stored documents up to date, and touches nothing else.

There is no checkpoint: each document says which model annotated it, and a write is conditional on the
document being the one that was read. So a run can be killed at any moment, and overwrites nobody's edit.

Our update does advance the document's _seq_no, so a write that is conditional on an earlier read of it
(if_seq_no, _update_by_query, _delete_by_query) gets a conflict.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from spellout.engine.backoff import PATIENT, Backoff
from spellout.engine.bulk import Action, Outcome, stream_bulk
from spellout.engine.connection import Json, path
from spellout.engine.errors import AccessError, describe
from spellout.engine.field_kinds import describe_fields
from spellout.engine.overlap import overlapped
from spellout.engine.scan import count
from spellout.errors import EngineError
from spellout.indexed.fields import same_annotation
from spellout.reindex import backlog
from spellout.reindex.job import Job, Tally
from spellout.reindex.ledger import Key
from spellout.reindex.sources import Source, writable_sources

CONFLICT = 409
AFTER_CONFLICTS = Backoff(retries=12, first_seconds=0.01, longest_seconds=1)
NO_MEANING = "(none)"


def reindex(job: Job, index: str, *, verify: bool = False, dry_run: bool = False) -> Tally:
    """Reads the documents that this model has not annotated (with `verify`, all), and writes what differs."""
    sources = writable_sources(job.engine, index, job.progress)
    if not dry_run:
        job.prepare(sources)
    tally = Tally()
    for source in sources:
        _refresh(job, source)
        query = source.limit({"match_all": {}} if verify else {"bool": {"must_not": job.annotated}})
        tally.add(Pass(job, source, dry_run).run(query))
        _refresh(job, source)
    return tally


def annotate_new(job: Job, source: Source) -> Tally:
    """Only the documents that have no annotation, or a pending one."""
    kinds = describe_fields(job.engine, source.name, source.fields)
    # Spares reading, at every poll, the documents that have no text and so never get a status.
    # Where a field is not indexed, the engine cannot tell which those are.
    telling = source.fields if len(kinds.analysed) == len(source.fields) else ()
    query = source.limit(backlog.pending_or(backlog.unannotated(telling, kinds.nested_in)))
    if not count(job.engine, source.name, query):
        return Tally()
    job.check_model([source])
    return Pass(job, source).run(query)


@dataclass(frozen=True, slots=True)
class Pass:
    """One reading of one index."""

    job: Job
    source: Source
    dry_run: bool = False

    def run(self, query: Json) -> Tally:
        job, tally = self.job, Tally()
        # The engine cannot count a slice, but deals the documents out evenly.
        total = -(-count(job.engine, self.source.name, query) // job.part.count)
        # A dry run writes nothing, so it may try a model that the pipeline does not have yet.
        source = replace(self.source, has_pipeline=False) if self.dry_run else self.source
        pages = job.pages(source, query, {"_source": self._wanted_fields, "seq_no_primary_term": True})
        with job.progress.step(f"Annotating {self.source.name}", total) as advance:
            for done in overlapped(self._preview if self.dry_run else self._update, pages):
                tally.add(done)
                advance(done.read)
        return tally

    @property
    def _wanted_fields(self) -> list[str]:
        return [*self.source.fields, "spellout"]

    def _outdated(self, hits: Sequence[Json]) -> Iterator[tuple[Json, Json]]:
        for hit, fresh in zip(hits, self.job.annotations(self.source, hits), strict=True):
            if fresh is not None and not same_annotation(hit["_source"].get("spellout"), fresh):
                yield hit, fresh

    def _preview(self, hits: Sequence[Json]) -> Tally:
        tally = Tally(read=len(hits))
        for hit, fresh in self._outdated(hits):
            tally.written += 1
            old, new = _meanings(hit["_source"].get("spellout") or {}), _meanings(fresh)
            tally.changes.update(
                (acronym, old.get(acronym, NO_MEANING), new.get(acronym, NO_MEANING))
                for acronym in old | new
                if old.get(acronym) != new.get(acronym)
            )
        return tally

    def _update(self, hits: Sequence[Json]) -> Tally:
        tally = Tally(read=len(hits))
        overtaken: list[Outcome] = []
        for is_last in AFTER_CONFLICTS.attempts():
            if overtaken:
                hits, overtaken = self._read_again(overtaken), []
            updates = (self._conditional_update(hit, fresh) for hit, fresh in self._outdated(hits))
            for outcome in stream_bulk(self.job.engine, updates):
                if outcome.error is None:
                    tally.written += 1
                elif outcome.status == CONFLICT and not is_last:
                    overtaken.append(outcome)
                elif outcome.error_type != "document_missing_exception":
                    self.job.report_failure(outcome, tally)
            if not overtaken:
                break
        return tally

    def _conditional_update(self, hit: Json, fresh: Json) -> Action:
        condition = {"if_seq_no": hit["_seq_no"], "if_primary_term": hit["_primary_term"]}
        # A bulk update runs no pipeline, and without an upsert it cannot bring a deleted document back.
        return Action(
            "update", Key.of(hit).metadata(self.source.name) | condition, {"doc": {"spellout": fresh}}
        )

    def _read_again(self, outcomes: Sequence[Outcome]) -> list[Json]:
        """The documents as they are now, refreshed or not, less those that are gone."""
        wanted = [
            {key: value for key, value in outcome.action.metadata.items() if key in ("_id", "routing")}
            | {"_source": self._wanted_fields}
            for outcome in outcomes
        ]
        where = path(self.source.name, "_mget")
        found = PATIENT.call(partial(self.job.engine.request, "POST", where, body={"docs": wanted}))["docs"]
        if error := next((hit["error"] for hit in found if "error" in hit), None):
            raise EngineError(
                f"{self.source.name} could not be read ({describe(error)}); run the command again."
            )
        return [hit for hit in found if hit["found"]]


def _meanings(annotation: Json) -> dict[str, str]:
    by_acronym = defaultdict(list)
    for pair in sorted(annotation.get("pairs") or ()):
        acronym, _, meaning = pair.partition(": ")
        by_acronym[acronym].append(meaning)
    return {acronym: "; ".join(meanings) for acronym, meanings in by_acronym.items()}


def _refresh(job: Job, source: Source) -> None:
    # A courtesy that takes a privilege of its own; without it, the latest writes wait for the next run.
    with suppress(AccessError):
        job.engine.request("POST", path(source.name, "_refresh"))
