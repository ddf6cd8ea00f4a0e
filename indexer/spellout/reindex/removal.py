"""`teardown`: detaches spellout, and then takes its object out of the documents.

In that order, so that no new object arrives meanwhile. The documents are found by our mapping, which stays
for ever, and not by the record; so a run that was cut short at any point is finished by the next.
"""

from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial

from spellout.engine.connection import Engine, Json
from spellout.engine.errors import DiskFullError, UnreachableError
from spellout.engine.scan import count, scan, up_to_date
from spellout.errors import EngineError
from spellout.indexed.bookkeeping import STATUS_OK, STATUS_PENDING, STATUS_TRUNCATED, is_own_object, unmarked
from spellout.overlap import overlapped
from spellout.progress import SILENT, Progress
from spellout.reindex.reading import IDS_ONLY, fetch, in_batches
from spellout.reindex.rewriting import Rewrite, Rewriter
from spellout.reindex.sources import each_index, refresh
from spellout.reindex.tally import Tally
from spellout.setup import commands, pipelines
from spellout.setup.mapping import mapped_object
from spellout.setup.plan import Change
from spellout.setup.targets import Index, find_if_there

# By `match`, since the engine may have mapped a copy of our object as text. Format 1 has no mark.
_STATUSES = (STATUS_OK, STATUS_TRUNCATED, STATUS_PENDING)
ANNOTATED = {
    "bool": {
        "should": [{"match": {"spellout.status": each}} for each in (*_STATUSES, *map(unmarked, _STATUSES))]
    }
}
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
    """Also cleans an index that was never set up, and into which documents with our object were copied."""
    found = [] if keep_fields else list(filter(_has_our_mapping, find_if_there(engine, target) or ()))
    for index in found:
        if index.disk_is_full:
            raise DiskFullError(index.name)
        if reason := index.why_not_writable:
            progress.note(f"The documents of {index.name} stay as they are: it is {reason}.")
    writable = {index.name: index for index in found if not index.why_not_writable}
    expected = each_index(engine, writable.values(), partial(_preview, engine, progress), progress)
    changes = commands.tear_down(engine, target, dry_run=dry_run, progress=progress)
    if dry_run:
        return changes, expected
    detached = [index for index in find_if_there(engine, target) or () if index.name in writable]
    return changes, each_index(engine, detached, partial(_clean, engine, progress), progress)


def _preview(engine: Engine, progress: Progress, index: Index) -> Tally:
    """Raises what would stop the cleaning, while nothing has changed."""
    try:
        if waiting := _count(engine, index):
            stored = pipelines.own_pipelines(engine) if index.own_pipeline else {}
            Rewriter(engine, index, pipelines.effective_record(index, stored), progress).check()
    except (DiskFullError, UnreachableError):
        raise
    except EngineError as error:
        raise EngineError(
            f"{str(error).rstrip('.')}; or give --keep-fields, which leaves the documents as they are."
        ) from error
    return Tally(written=waiting)


def _clean(engine: Engine, progress: Progress, index: Index) -> Tally:
    tally, rewrite = Tally(), partial(Rewriter(engine, index, None, progress).rewrite, edit=_without_object)
    for _ in range(MAX_ROUNDS):
        if tally.failed or not (total := _count(engine, index)):
            break
        ids = scan(engine, index.name, ANNOTATED, options=IDS_ONLY, preference=up_to_date(engine))
        with closing(ids), progress.step(f"Cleaning {index.name}", total) as advance:
            for done in overlapped(
                rewrite, in_batches(fetch(engine, ids, partial(tally.fail, progress=progress)))
            ):
                tally.add(done)
                advance(done.read)
    return tally


def _count(engine: Engine, index: Index) -> int:
    refresh(engine, index.name)
    return count(engine, index.name, ANNOTATED, preference=up_to_date(engine))


def _without_object(hits: Sequence[Json]) -> Iterator[Rewrite]:
    ours = (hit for hit in hits if is_own_object(hit["_source"].get("spellout")))
    return ((hit, hit["_source"].without("spellout")) for hit in ours)


def _has_our_mapping(index: Index) -> bool:
    return {"status", "digest"}.issubset(mapped_object(index.mappings).get("properties", ()))
