"""`teardown`: detaches spellout, and then takes its object out of the documents.

In that order, so that no new object arrives meanwhile. The documents are found by our mapping, which stays
for ever, and not by the record; so a run that was cut short at any point is finished by the next.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

from spellout.engine.connection import Engine, Json
from spellout.engine.errors import AccessError, DiskFullError, UnreachableError
from spellout.engine.overlap import overlapped
from spellout.engine.scan import count, scan_pages, up_to_date
from spellout.errors import EngineError
from spellout.indexed.bookkeeping import STATUS_OK, STATUS_PENDING, STATUS_TRUNCATED, is_own_object
from spellout.progress import SILENT, Progress
from spellout.reindex import backlog
from spellout.reindex.reading import IDS_ONLY, fetch, in_batches
from spellout.reindex.rewriting import Rewrite, Rewriter
from spellout.reindex.sources import each_index, refresh
from spellout.reindex.tally import Tally
from spellout.setup import commands, pipelines
from spellout.setup.mapping import mapped_object
from spellout.setup.plan import Change
from spellout.setup.record import Record
from spellout.setup.targets import Index, find_indices

ANNOTATED = backlog.with_status(STATUS_OK, STATUS_TRUNCATED, STATUS_PENDING)
EXPANDED: Json = {"term": {"spellout.implied": "~expanded"}}
# A writer may put back an object that it read before we took it out.
MAX_ROUNDS = 3


def tear_down(
    engine: Engine,
    target: str,
    *,
    keep_fields: bool = False,
    dry_run: bool = False,
    progress: Progress = SILENT,
) -> tuple[list[Change], Tally]:
    """With `keep_fields`, only the expansions go, since they change what the user's own queries match."""
    found = [index for index in find_indices(engine, target) if _has_our_mapping(index)]
    stored = pipelines.own_pipelines(engine) if any(index.own_pipeline for index in found) else {}
    removals = {}
    for index in found:
        if index.disk_is_full:
            raise DiskFullError(index.name)
        if reason := index.why_not_writable:
            progress.note(f"The documents of {index.name} stay as they are: it is {reason}.")
        else:
            record = pipelines.effective_record(index, stored)
            removals[index.name] = Removal(engine, record, keep_fields, progress)
    writable = [index for index in found if index.name in removals]
    expected = each_index(engine, writable, lambda index: removals[index.name].preview(index), progress)
    changes = commands.tear_down(engine, target, dry_run=dry_run, progress=progress)
    if dry_run:
        return changes, expected
    detached = [index for index in find_indices(engine, target) if index.name in removals]
    return changes, each_index(engine, detached, lambda index: removals[index.name].run(index), progress)


@dataclass(frozen=True, slots=True)
class Removal:
    """For one index. `record` is the one that it had when the command began."""

    engine: Engine
    record: Record | None
    keep_fields: bool
    progress: Progress

    def preview(self, index: Index) -> Tally:
        """Raises what would stop `run`, while nothing has changed. Nothing may stop a mere detaching."""
        try:
            if (waiting := self._count(index)) and not self.keep_fields:
                self._rewriter(index).check()
        except (DiskFullError, UnreachableError):
            raise
        except EngineError as error:
            raise EngineError(
                f"{str(error).rstrip('.')}; or give --keep-fields, which leaves the documents as they are."
            ) from error
        return Tally(written=waiting)

    def run(self, index: Index) -> Tally:
        engine, tally = self.engine, Tally()
        rewrite = partial(self._rewriter(index).rewrite, edit=self._rewrites)
        for _ in range(MAX_ROUNDS):
            if tally.failed or not (total := self._count(index)):
                break
            pages = scan_pages(
                engine, index.name, self._query, options=IDS_ONLY, preference=up_to_date(engine)
            )
            with self.progress.step(f"Cleaning {index.name}", total) as advance:
                hits = fetch(engine, chain.from_iterable(pages), partial(tally.fail, progress=self.progress))
                for done in overlapped(rewrite, in_batches(hits)):
                    tally.add(done)
                    advance(done.read)
        return tally

    @property
    def _query(self) -> Json:
        return EXPANDED if self.keep_fields and not (self.record and self.record.expand) else ANNOTATED

    def _count(self, index: Index) -> int:
        refresh(self.engine, index.name)
        try:
            return count(self.engine, index.name, self._query, preference=up_to_date(self.engine))
        except AccessError:
            # Detaching from an index that is not expanded takes no right to read it.
            if self._query is EXPANDED:
                return 0
            raise

    def _rewriter(self, index: Index) -> Rewriter:
        return Rewriter(self.engine, index, self.record, self.progress)

    def _rewrites(self, hits: Sequence[Json]) -> Iterator[Rewrite]:
        for hit in hits:
            source = hit["_source"]
            if not is_own_object(source.get("spellout")):
                continue
            if not self.keep_fields:
                yield hit, source.without("spellout")
            elif "expansions" in source["spellout"]:
                yield hit, source.with_member("spellout", source.inner("spellout").without("expansions"))


def _has_our_mapping(index: Index) -> bool:
    return {"status", "digest", "pairs"}.issubset(mapped_object(index.mappings).get("properties", ()))
