"""Brings the `spellout` object of stored documents up to date, and touches nothing else.

There is no checkpoint: each document says which model annotated which text. So a run can be killed at
any moment, and the next one writes only what is left.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial

from spellout.engine.connection import Json
from spellout.indexed.bookkeeping import with_lists
from spellout.overlap import overlapped
from spellout.progress import Progress
from spellout.reindex import backlog, freshness
from spellout.reindex.job import Job
from spellout.reindex.rewriting import Rewrite, Rewriter
from spellout.reindex.sources import Source, each_index, refresh, writable_sources
from spellout.reindex.tally import Tally
from spellout.setup.covering import Covering
from spellout.setup.mapping import mapped_object
from spellout.setup.targets import Index

NO_MEANING = "(none)"
EVERYTHING: Json = {"match_all": {}}


def reindex(job: Job, target: str, *, dry_run: bool = False) -> Tally:
    """Reads every document, annotates those that may be stale, and writes those that are."""
    if not dry_run:
        Covering(job.engine, target, job.progress).cover()
    sources = {source.name: source for source in writable_sources(job.engine, target, job.progress)}
    job.prepare(list(sources.values()), to_write=not dry_run)

    def annotate(index: Index) -> Tally:
        refresh(job.engine, index.name)
        source = sources[index.name]
        tally = Pass(job, source, dry_run).run(EVERYTHING, job.progress)
        if refresh(job.engine, index.name) and not (dry_run or tally.failed):
            incomplete = backlog.unindexed_subfields(mapped_object(index.mappings))
            if job.count(source, incomplete):
                tally.add(Pass(job, source, writes_all=True).run(incomplete, job.progress))
                refresh(job.engine, index.name)
        return tally

    return each_index(job.engine, (source.index for source in sources.values()), annotate, job.progress)


@dataclass(frozen=True, slots=True)
class Pass:
    """One reading of one index."""

    job: Job
    source: Source
    dry_run: bool = False
    writes_all: bool = False

    def run(self, query: Json, bar: Progress, shard: int | None = None) -> Tally:
        job, source, tally = self.job, self.source, Tally()
        rewriter = Rewriter(job.engine, source.index, source.record, job.progress)

        def handle(hits: Sequence[Json]) -> Tally:
            done = self._preview(hits) if self.dry_run else rewriter.rewrite(hits, self._rewrites)
            for hit in hits:
                if freshness.is_in_the_way(hit, source.record):
                    done.fail(source.name, hit["_id"], freshness.FOREIGN_FIELD, job.progress)
            return done

        skip = partial(tally.fail, progress=job.progress)
        batches = job.batches(source, source.limit(query), shard, to_write=not self.dry_run, skip=skip)
        total = job.count(source, query, shard)
        # The engine cannot count a slice, but deals the documents out evenly.
        with closing(batches), bar.step(f"Annotating {source.name}", -(-total // job.part.count)) as advance:
            for done in overlapped(handle, batches):
                tally.add(done)
                advance(done.read)
        return tally

    def _outdated(self, hits: Sequence[Json]) -> Iterator[tuple[Json, Json]]:
        if self.writes_all:
            return freshness.annotated(self.job.annotator, self.source.record, hits)
        return freshness.outdated(self.job.annotator, self.source.record, hits, verify=self.job.verify)

    def _rewrites(self, hits: Sequence[Json]) -> Iterator[Rewrite]:
        return ((hit, hit["_source"].with_member("spellout", fresh)) for hit, fresh in self._outdated(hits))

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


def _meanings(annotation: Json) -> dict[str, str]:
    by_acronym = defaultdict(list)
    for pair in sorted(map(str, with_lists(annotation)["pairs"])):
        acronym, _, meaning = pair.partition(": ")
        by_acronym[acronym].append(meaning)
    return {acronym: "; ".join(meanings) for acronym, meanings in by_acronym.items()}
