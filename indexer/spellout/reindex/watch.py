"""Keeps an index annotated by polling, where no plugin can do it at ingest.

Every write to a shard takes the next sequence number. All up to the shard's global checkpoint are finished,
so after a refresh, the range since the last checkpoint holds every document that has changed.
"""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from spellout.engine.errors import AccessError
from spellout.engine.field_kinds import describe_fields
from spellout.engine.scan import count
from spellout.errors import EngineError, InputError, ModelError
from spellout.model.folder import fingerprint
from spellout.progress import SILENT, Progress
from spellout.reindex import backlog
from spellout.reindex.agreement import OtherModelError
from spellout.reindex.checkpoints import read_seq_nos
from spellout.reindex.in_place import EVERYTHING, Pass, Selection
from spellout.reindex.job import Job
from spellout.reindex.sources import Source, each_index, refresh, writable_sources
from spellout.reindex.tally import Tally

POLL_SECONDS = 2
# Without checkpoints, the pause between two passes over an index: at least this, and so many times a pass.
SECONDS_BETWEEN_PASSES = 10
PAUSE_PER_PASS = 5


def keep_annotated(job: Job, target: str) -> Iterator[Tally]:
    """Never ends. Yields the tally of a whole reindex, then of each poll; a new model starts that over.

    Once it has begun, it outlasts an engine that goes away and a model folder that breaks.
    """
    seen = job.model and fingerprint(job.model)
    watcher, last_problem = Watcher(job, target), None
    yield watcher.poll(job.progress)
    while True:
        time.sleep(POLL_SECONDS)
        try:
            if job.model and seen != (current := fingerprint(job.model)):
                seen = current
                reloaded = replace(job)
                job.progress.note(f"The model is now {reloaded.annotator.model_id}.")
                watcher = Watcher(reloaded, target)
            yield watcher.poll()
            last_problem = None
        except (AccessError, OtherModelError):
            raise
        except (EngineError, InputError, ModelError) as error:
            if str(error) != last_problem:
                job.progress.note(f"Still watching: {error}")
            last_problem = str(error)


@dataclass(frozen=True, slots=True)
class Position:
    """An index is done up to `checkpoints`. Where it has none, its next pass is due at `next_pass`."""

    source: Source
    checkpoints: dict[int, int] | None
    next_pass: float = 0


@dataclass(slots=True)
class Watcher:
    """A position moves only when all before it is done, so a poll that fails is simply made again."""

    job: Job
    target: str
    positions: dict[str, Position] = field(default_factory=dict)

    def poll(self, skipped: Progress = SILENT) -> Tally:
        job = self.job
        # Resolved anew each time, to follow a rollover or a new setup.
        sources = {source.name: source for source in writable_sources(job.engine, self.target, skipped)}
        self.positions = {
            name: position
            for name, position in self.positions.items()
            if name in sources and sources[name].is_like(position.source)
        }
        indices = [source.index for source in sources.values()]
        return each_index(job.engine, indices, lambda index: self._advance(sources[index.name]), job.progress)

    def _advance(self, source: Source) -> Tally:
        job, last = self.job, self.positions.get(source.name)
        if last is None:
            job.prepare([source])
        elif time.monotonic() < last.next_pass:
            return self._annotate_backlog(source)
        done = (last and last.checkpoints) or {}
        checkpoints = read_seq_nos(job.engine, source.name, "global_checkpoint")
        if checkpoints == done:
            return Tally()
        if last:
            job.check_model([source])
        bar = SILENT if last else job.progress
        if refresh(job.engine, source.name) and checkpoints:
            tally = Pass(job, source).run(_written_between(done, checkpoints), bar)
            self.positions[source.name] = Position(source, checkpoints)
            return tally
        if last is None or last.checkpoints:
            job.progress.note(
                f"The shard checkpoints of {source.name} cannot be used (that takes _stats and _refresh), "
                "so edits are found by reading it again from time to time."
            )
        started = time.monotonic()
        tally = Pass(job, source).run(EVERYTHING, bar)
        pause = max(SECONDS_BETWEEN_PASSES, PAUSE_PER_PASS * (time.monotonic() - started))
        self.positions[source.name] = Position(source, None, time.monotonic() + pause)
        return tally

    def _annotate_backlog(self, source: Source) -> Tally:
        """Only the documents that have no annotation, or a pending one."""
        job, fields = self.job, source.record.fields
        kinds = describe_fields(job.engine, source.name, fields)
        # Spares reading, at every poll, the documents that have no text and so never get a status.
        # Where a field is not indexed, the engine cannot tell which those are.
        telling = fields if len(kinds.analysed) == len(fields) else ()
        query = backlog.pending_or(backlog.unannotated(telling, kinds.nested_in))
        if not count(job.engine, source.name, source.limit(query)):
            return Tally()
        job.check_model([source])
        return Pass(job, source).run({None: query}, SILENT)


def _written_between(done: dict[int, int], now: dict[int, int]) -> Selection:
    """Always shard by shard, so that the slices of several watchers never change hands."""

    def first(shard: int) -> int:
        # A checkpoint goes back when a snapshot is restored.
        return done[shard] + 1 if done.get(shard, now[shard]) < now[shard] else 0

    return {
        shard: {"range": {"_seq_no": {"gte": first(shard), "lte": last}}}
        for shard, last in now.items()
        if last != done.get(shard)
    }
