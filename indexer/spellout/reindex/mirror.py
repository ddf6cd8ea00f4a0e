"""Makes a copy hold exactly the documents of its source, annotated, with their routing and versions.

A source that is not set up has a record without fields, and its documents are copied without our object.
"""

from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field

from spellout.engine.bulk import Action
from spellout.engine.connection import Json
from spellout.engine.scan import WHOLE, count, scan, up_to_date
from spellout.errors import EngineError
from spellout.indexed.bookkeeping import is_own_object
from spellout.overlap import overlapped
from spellout.progress import Advance
from spellout.reindex import freshness
from spellout.reindex.claim import Claim
from spellout.reindex.job import Job
from spellout.reindex.ledger import Changes, Ledger, find_changes, pieces
from spellout.reindex.reading import IDS_ONLY, Key, fetch
from spellout.reindex.sources import Source, require_refresh
from spellout.reindex.tally import Tally

SEQ_NOS_PER_REQUEST = 10_000


@dataclass(slots=True)
class Mirror:
    job: Job
    source: Source
    claim: Claim
    ledger: Ledger
    tally: Tally = field(default_factory=Tally)

    @property
    def copy(self) -> str:
        return self.claim.index

    def fill(self) -> None:
        """Reads the whole source. Of what an earlier run copied, only what differs is written again."""
        require_refresh(self.job.engine, self.source.name, self.copy)
        resumed = self._count(self.copy) > 0
        total = -(-self._count(self.source.name) // self.job.part.count)
        with self.job.progress.step(f"Copying to {self.copy}", total) as advance:
            if self.job.part != WHOLE:
                self._copy(None, None, resumed, advance)
                return
            for shard in range(self.source.shards):
                self._copy(shard, None, resumed, advance)
        if resumed:
            # A document just written with another routing must not be seen, and deleted, under its old one.
            require_refresh(self.job.engine, self.copy)
            held = scan(self.job.engine, self.copy, options=IDS_ONLY, preference=up_to_date(self.job.engine))
            with closing(held):
                keys = map(Key.of, self.job.progress.track(held, "Looking for deletions"))
                self.tally.deleted += self._delete(key for key in keys if key not in self.ledger)

    def catch_up(self) -> int:
        """Applies what changed in the source since it was read, and says how much that was."""
        changes = self._changes()
        gone: list[Key] = []
        for shard in changes:
            # An edit is a deletion and an addition: its routing may differ, and its version may be lower.
            keys = [self.ledger.remove(shard.shard, seq_no) for seq_no in shard.vanished]
            # An earlier round may have seen only the addition, which this deletion would undo.
            shard.appeared += [each for key in keys for each in self.ledger.seq_nos_of(shard.shard, key.id)]
            gone += keys
        with self.job.progress.step("Catching up", sum(len(shard.appeared) for shard in changes)) as advance:
            self._delete(gone)
            for shard in changes:
                for seq_nos in pieces(shard.appeared, SEQ_NOS_PER_REQUEST):
                    self._copy(shard.shard, {"terms": {"_seq_no": seq_nos}}, False, advance)
        self.tally.deleted += sum(key not in self.ledger for key in gone)
        require_refresh(self.job.engine, self.copy)
        return sum(map(len, changes))

    def verify(self) -> None:
        """For a source that nobody can write to."""
        missed = sum(map(len, self._changes()))
        theirs, ours = (self._count(index) for index in (self.source.name, self.copy))
        if missed or self.tally.failed or theirs != ours:
            raise EngineError(
                f"{self.copy} ({ours:,} documents) does not match {self.source.name} ({theirs:,}), "
                "so no alias was moved; see that nothing else writes to the copy, and run the command again."
            )

    def _changes(self) -> list[Changes]:
        require_refresh(self.job.engine, self.source.name)
        engine, name = self.job.engine, self.source.name
        return [find_changes(engine, name, shard, self.ledger) for shard in range(self.source.shards)]

    def _copy(self, shard: int | None, query: Json | None, compare: bool, advance: Advance) -> None:
        with closing(self.job.batches(self.source, query, shard)) as batches:
            for hits, done in overlapped(lambda hits: (hits, self._write(hits, compare)), batches):
                if shard is not None:
                    self.ledger.add(shard, hits)
                self.tally.add(done)
                advance(done.read)

    def _write(self, hits: Sequence[Json], compare: bool) -> Tally:
        job, record = self.job, self.source.record
        if not record.fields:
            hits = [_without_object(hit) for hit in hits]
        copies = fetch(job.engine, (hit | {"_index": self.copy} for hit in hits if compare))
        held = {Key.of(hit): hit for hit in copies}
        objects = {Key.of(hit): fresh for hit, fresh in freshness.annotated(job.annotator, record, hits)}
        additions, outdated = [], []
        for hit in hits:
            key, source = Key.of(hit), hit["_source"]
            fresh = objects.get(key)
            if freshness.is_in_the_way(hit, record):
                job.progress.note(f"Copied {key.id!r} without annotating it: {freshness.FOREIGN_FIELD}.")
            if key in held:
                if _is_current(held[key], hit, fresh):
                    continue
                outdated.append(key)
            metadata = key.metadata(self.copy) | {"version": hit["_version"], "version_type": "external_gte"}
            additions.append(
                Action("index", metadata, source.with_member("spellout", fresh) if fresh else source)
            )
        self._delete(outdated)
        tally = Tally(read=len(hits))
        for outcome in self.claim.write(additions):
            tally.count_write(outcome, job.progress)
        return tally

    def _delete(self, keys: Iterable[Key]) -> int:
        deleted = 0
        for outcome in self.claim.write(Action("delete", key.metadata(self.copy)) for key in keys):
            if outcome.error:
                raise EngineError(
                    f"Deleting from {self.copy} failed ({outcome.error}); run the command again."
                )
            deleted += 1
        return deleted

    def _count(self, index: str) -> int:
        return count(self.job.engine, index, preference=up_to_date(self.job.engine))


def _without_object(hit: Json) -> Json:
    source = hit["_source"]
    return hit | {"_source": source.without("spellout")} if is_own_object(source.get("spellout")) else hit


def _is_current(held: Json, hit: Json, fresh: Json | None) -> bool:
    theirs, ours = (each["_source"].without("spellout") if fresh else each["_source"] for each in (hit, held))
    return (
        held["_version"] == hit["_version"]
        and theirs.line == ours.line
        and (fresh is None or freshness.says_the_same(held, fresh))
    )
