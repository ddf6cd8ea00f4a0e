"""`reindex --to`: copy, catch up and, with consent, pause writes and move the aliases."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

from spellout.engine.backoff import Backoff
from spellout.engine.connection import Engine, path
from spellout.engine.errors import DiskFullError, RequestError
from spellout.engine.scan import WHOLE
from spellout.errors import EngineError, InputError
from spellout.reindex.claim import Claim
from spellout.reindex.copy_index import CopyIndex, Mark, describe_index, require_copyable
from spellout.reindex.job import Job
from spellout.reindex.ledger import Ledger
from spellout.reindex.mirror import Mirror
from spellout.reindex.scratch import scratch_database
from spellout.reindex.sources import Source, describe_sources
from spellout.reindex.tally import Tally
from spellout.setup.record import Record
from spellout.setup.refusals import holds_copies
from spellout.setup.targets import Index, find_indices, is_single_name

WRITE_BLOCK = "index.blocks.write"
# Catching up ends when a round had this little to do, or the writers have outrun it for this many rounds.
FEW_CHANGES = 500
MAX_ROUNDS = 10
UNTIL_BLOCKED = Backoff(retries=4)


@dataclass(frozen=True, slots=True)
class Move:
    """`aliases` are those that were moved from `source`; `paused_seconds` is how long writes were refused."""

    source: str
    tally: Tally
    aliases: tuple[str, ...] = ()
    paused_seconds: float = 0


def move(job: Job, target: str, new: str, *, pause_writes: bool = False) -> Move | None:
    """None if `target` already leads to `new`. Aliases move only with `pause_writes`, and no failures.

    After a move the old index stays read-only, so that a write which still goes there fails and is not lost.
    """
    if not is_single_name(new) or new.startswith(("_", "<")) or new == target:
        raise InputError(f"{new!r} cannot be the copy; give --to the plain name of a new index.")
    copy = CopyIndex(job.engine, new, Claim.on(job.engine, new, as_slice=job.part != WHOLE))
    _end_earlier_pause(job, copy)
    index = _only_index(job.engine, target)
    if index.name == new:
        if copy.read_mark():
            copy.write_mark(None)
        return None
    if pause_writes and not index.aliases:
        raise InputError(
            f"{index.name} has no alias to move; add one and point your application at it, "
            "or leave out --pause-writes."
        )
    if index.disk_is_full:
        raise DiskFullError(index.name)
    if holds_copies(index.mappings):
        source = Source(index, Record(fields=(), plugin=False))
        job.progress.note(f"{new} will be a plain index, without the copies of spellout's object.")
    elif found := describe_sources(job.engine, index.name, [index]):
        job.prepare([source := found[index.name]])
    else:
        raise InputError(f"{index.name} is not open and set up; run `spellout setup` on it first.")
    require_copyable(job.engine, source.name)
    mark = copy.open(source.name)
    try:
        copy.claim.take()
        # The run that has just lost its claim may have paused writes since the first look.
        _end_earlier_pause(job, copy)
        copy.begin(mark)
        return _fill(job, source, copy, mark, pause_writes)
    finally:
        # The other slices still need theirs. A claim that is left behind goes with the next run.
        if job.part == WHOLE:
            with suppress(EngineError):
                copy.claim.release()


def _fill(job: Job, source: Source, copy: CopyIndex, mark: Mark, pause_writes: bool) -> Move:
    with scratch_database() as database:
        mirror = Mirror(job, source, copy.claim, Ledger(database))
        mirror.fill()
        if job.part != WHOLE:
            return Move(source.name, mirror.tally)
        for _ in range(MAX_ROUNDS):
            copy.follow_mapping(mark)
            if mirror.catch_up() <= FEW_CHANGES:
                break
        if mirror.tally.failed:
            return Move(source.name, mirror.tally)
        if not pause_writes:
            copy.finish(mark, job.progress)
            return Move(source.name, mirror.tally)
        return _switch(mirror, copy, mark)


def _switch(mirror: Mirror, copy: CopyIndex, mark: Mark) -> Move:
    source = mirror.source
    mirror.job.check_model([source])
    mirror.job = mirror.job.at_full_speed()
    started = time.monotonic()
    with _writes_paused(copy, mark) as mark:
        copy.follow_mapping(mark)
        mirror.catch_up()
        copy.finish(mark, mirror.job.progress)
        mirror.verify()
        aliases = _move_aliases(source.name, copy)
    paused_seconds = time.monotonic() - started
    copy.write_mark(None)
    return Move(source.name, mirror.tally, aliases, paused_seconds)


def _only_index(engine: Engine, target: str) -> Index:
    indices = find_indices(engine, target)
    if len(indices) != 1 or indices[0].data_stream:
        raise InputError(
            f"--to copies one plain index, and {target} is a data stream or {len(indices)} indices; "
            "name one index, or reindex in place."
        )
    return indices[0]


@contextmanager
def _writes_paused(copy: CopyIndex, mark: Mark) -> Iterator[Mark]:
    """The block stays only if the body succeeds, or if it was there before."""
    copy.claim.require()
    if describe_index(copy.engine, mark.source)["settings"].get(WRITE_BLOCK) != "true":
        mark = replace(mark, pausing=True)
        # First, so that a run killed at any later moment leaves word that the block is ours.
        copy.write_mark(mark)
    try:
        if not _block_writes(copy.engine, mark.source):
            raise EngineError(f"Writes to {mark.source} could not be paused in time; run the command again.")
        yield mark
    except BaseException:
        try:
            # A run that has taken over ends the pause that is marked, which by now may be its own.
            if not (copy.claim.rivals() and (copy.read_mark() or mark).pausing):
                _end_pause(copy, mark)
        except EngineError as error:
            raise EngineError(
                f"{mark.source} may still refuse writes ({str(error).rstrip('.')}); "
                "run the command again, which lifts the block."
            ) from error
        raise


def _block_writes(engine: Engine, index: str) -> bool:
    """Whether every shard confirmed it. Unlike the setting, this waits for the writes that are under way."""
    answer = engine.request("PUT", path(index, "_block", "write"))
    return bool(answer["acknowledged"]) and all(each.get("blocked") for each in answer["indices"])


def _end_earlier_pause(job: Job, copy: CopyIndex) -> None:
    if (left := copy.read_mark()) and left.pausing:
        # If that run is still alive, it must not move the aliases once writers are back.
        copy.claim.evict_rivals()
        if _end_pause(copy, left):
            job.progress.note(f"Lifted the write block that an earlier run left on {left.source}.")


def _end_pause(copy: CopyIndex, mark: Mark) -> bool:
    """Lifts our block, unless the aliases have moved. The mark says `pausing` until that is sure."""
    if not mark.pausing:
        return False
    # A move of the aliases that was cut off unanswered may still be in the master's queue.
    with suppress(RequestError):
        copy.engine.request("GET", "/_cluster/health", params={"wait_for_events": "high"})
    source = describe_index(copy.engine, mark.source)
    if source.get("settings", {}).get("index.uuid") != mark.source_uuid:
        return False
    if not source["aliases"] and copy.claim.users_aliases():
        return False
    # Until every shard has confirmed a block it is a temporary one, which clearing the setting leaves on.
    if not any(_block_writes(copy.engine, mark.source) for _ in UNTIL_BLOCKED.attempts()):
        raise EngineError(
            f"The write block on {mark.source} cannot be lifted until every shard confirms it; "
            "check the cluster's health and run the command again."
        )
    copy.engine.request("PUT", path(mark.source, "_settings"), body={WRITE_BLOCK: None})
    if (stored := copy.read_mark()) and stored.pausing:
        copy.write_mark(replace(stored, pausing=False))
    return True


def _move_aliases(old: str, copy: CopyIndex) -> tuple[str, ...]:
    """All of them, in one step, each with its filter, routing and is_write_index."""
    about = describe_index(copy.engine, old)
    copy.claim.require()
    if about["settings"].get(WRITE_BLOCK) != "true" or not about["aliases"]:
        raise EngineError(
            f"Something else lifted the block on {old} or took its aliases; run the command again."
        )
    actions = [copy.claim.last_action]
    for alias, options in about["aliases"].items():
        actions += [
            {"remove": {"index": old, "alias": alias}},
            {"add": {"index": copy.name, "alias": alias, **options}},
        ]
    copy.engine.request("POST", "/_aliases", body={"actions": actions})
    return tuple(about["aliases"])
