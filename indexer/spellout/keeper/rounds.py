"""The keeper's round: learn if that is due, cover new indices, annotate what waits, and say how it went."""

import logging
import os
import signal
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from multiprocessing.process import BaseProcess
from pathlib import Path

from filelock import FileLock, Timeout

from spellout.engine.connection import Engine
from spellout.errors import EngineError, SpelloutError
from spellout.keeper import processes
from spellout.keeper.lease import Lease
from spellout.keeper.state import State, read_state, state_path
from spellout.model import folder as model_folder
from spellout.model.refreshes import Refresh, RefusedError, read_refreshes, record
from spellout.progress import Progress
from spellout.reindex import watch
from spellout.reindex.job import Job
from spellout.setup.table_copy import table_copy

# At the keeper's rate, a round reads for about this long. So old work holds up a decision no longer.
ROUND_SECONDS = 5
SECONDS_BETWEEN_COUNTS = 15
# Before it tries again what has failed: learning, or writing a document. Learning that cannot wait is tried
# again soon, or after so many times as long as it took.
RETRY_SECONDS = 1800
SOON_SECONDS, PAUSE_PER_FAILURE = 30, 5

log = logging.getLogger(__name__)


@dataclass(kw_only=True)
class Orders:
    """`learn` learns from the target into the folder.

    It is told `readable` for as long as the folder has what was `found` there when the orders were given.
    """

    target: str
    folder: Path
    connect: Callable[[], Engine]
    learn: Callable[[model_folder.Readable | None], None]
    rate: int
    min_confidence: float | None = None
    learn_every: float | None = None
    readable: model_folder.Readable | None = None
    found: model_folder.Readable | None = field(init=False)

    def __post_init__(self) -> None:
        self.found = model_folder.read_readable(self.folder)


def keep(orders: Orders) -> None:
    """Until SIGTERM. Of the keepers that share a folder, one works and the others wait for it to end."""
    model_folder.create_closed(orders.folder)
    lock = FileLock(state_path(orders.folder, orders.target).with_suffix(".lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        log.info("Another keeper has %s; this one takes over if that one ends.", orders.target)
        lock.acquire(poll_interval=1)
    log.info("Keeping %s.", orders.target)
    # The round is finished first: without the plugin, it may be about to put a writer's edit back.
    keeper, stops = Keeper(orders), list[int]()
    signal.signal(signal.SIGTERM, lambda number, _: stops.append(number))
    while not stops:
        if not keeper.do_round():
            time.sleep(watch.POLL_SECONDS)


class Keeper:
    def __init__(self, orders: Orders) -> None:
        self.orders, self.folder = orders, orders.folder
        self.state = read_state(orders.folder, orders.target) or State(orders.target)
        self._engine: Engine | None = None
        self._watcher: watch.Watcher | None = None
        self._learner: BaseProcess | None = None
        self._learning_under: tuple[model_folder.Readable | None, ...] = ()
        self._learning_began = self._counts_due = self._save_due = self._retry_due = 0.0
        self._unreported = 0

    def do_round(self) -> bool:
        """Whether more work is waiting. What the engine or the folder gets wrong is tried again next time."""
        state, has_read = self.state, False
        try:
            has_read = self._work()
            problem, state.checked = None, time.time()
        except (SpelloutError, OSError) as error:
            problem = str(error)
        if problem != state.problem:
            log.warning(
                f"The keeper will try again: {problem}" if problem else "The keeper is working again."
            )
        is_news, state.problem = has_read or problem != state.problem, problem
        self._save(at_once=is_news)
        return has_read and self._watcher is not None and self._watcher.is_busy

    def _save(self, *, at_once: bool = False) -> None:
        if at_once or time.monotonic() >= self._save_due:
            self._save_due = time.monotonic() + SECONDS_BETWEEN_COUNTS
            try:
                self.state.save(self.folder)
            except OSError as error:
                log.warning("The keeper goes on, but cannot note its progress in %s: %s", self.folder, error)

    def _show_life(self, lease: Lease) -> None:
        """Within a round, which is a whole pass where the shards' checkpoints cannot be read."""
        if lease.is_held and not lease.hold():
            raise EngineError(f"Another keeper has taken {self.orders.target} over; this one waits its turn.")
        if not self.state.problem:
            self.state.checked = time.time()
            self._save()

    def _work(self) -> bool:
        """Whether it has read any document."""
        orders, state = self.orders, self.state
        if not self._engine:
            self._engine = orders.connect()
        self._see_to_learning()
        if not model_folder.has_model(self.folder):
            return False  # Whatever the starter glossary wrote, the first model would write again.
        watcher = self._watcher = self._watcher or self._new_watcher(self._engine)
        tally = watcher.poll()
        if state.version != (version := watcher.job.annotator.model_id.partition("+")[0]):
            state.version, state.written = version, 0
        state.written += tally.written
        self._unreported += tally.written
        if not watcher.is_busy:
            self._close_account()
        if time.monotonic() >= self._counts_due:
            self._take_stock(self._engine, watcher)
        return tally.read > 0

    def _take_stock(self, engine: Engine, watcher: watch.Watcher) -> None:
        state, self._counts_due = self.state, time.monotonic() + SECONDS_BETWEEN_COUNTS
        state.pending, state.stale = watcher.count_waiting()
        self._save_due = 0
        state.table_confirmed = self._table_confirmed(engine) if watcher.expands else None
        if self._unreported or state.stale:
            log.info(f"Documents rewritten: {self._unreported:,}; still to check: {state.stale:,}.")
        self._unreported = 0
        if state.pending and not watcher.is_busy and time.monotonic() >= self._retry_due:
            watcher.try_again()
            self._retry_due = time.monotonic() + RETRY_SECONDS

    def _new_watcher(self, engine: Engine) -> watch.Watcher:
        orders = self.orders
        self.state.ledger = ledger = watch.Ledger.from_json(self.state.ledger)
        # A copy of the folder has the same state, and must not pass for the same keeper.
        lease = Lease(engine, orders.target, f"{self.state.holder}-{self.folder.stat().st_ino}")
        job = Job(engine, self.folder, _Log(), rate=orders.rate, min_confidence=orders.min_confidence)
        job.before_batch = partial(self._show_life, lease)
        most = orders.rate * ROUND_SECONDS
        return watch.Watcher(job, orders.target, ledger, most=most, has_turn=lease.hold)

    def _table_confirmed(self, engine: Engine) -> float:
        """A table that is missing ages from when that was first seen."""
        age = table_copy(engine).age_seconds
        return (self.state.table_confirmed or time.time()) if age is None else time.time() - age

    def _close_account(self) -> None:
        applied = next((each for each in read_refreshes(self.folder) if each.outcome == "applied"), None)
        if applied and applied.documents is None and applied.model == self.state.version:
            record(self.folder, applied := replace(applied, documents=self.state.written))
            log.info("Applied: %s", applied.summary)

    def _see_to_learning(self) -> None:
        readable = model_folder.read_readable(self.folder)
        if self._learner and self._learner.is_alive():
            if readable in self._learning_under:
                return
            # Somebody has learned with another --query meanwhile, and this model would undo that.
            self._learner.kill()
            self._learner.join()
            self._learner = None
        last = next(iter(read_refreshes(self.folder)), None)
        if self._learner:
            status, self._learner = self._learner.exitcode, None
            if not last or last.time < self._learning_began:
                reason = f"Learning ended with status {status}; see the log, and check the machine's memory."
                record(self.folder, last := Refresh("failed", reason=reason))
            log.log(logging.WARNING if last.reason else logging.INFO, "Learning: %s", last.summary)
        ordered = self._ordered(readable)
        if self._is_learning_due(last, is_urgent=bool(ordered and ordered.query)):
            log.info("Learning from %s.", self.orders.target)
            self._learning_began, self._learning_under = time.time(), (readable, ordered or readable)
            self._learner = processes.start(partial(_learn, self.orders, ordered))

    def _ordered(self, present: model_folder.Readable | None) -> model_folder.Readable | None:
        """An order is followed once. Left in a unit file, it must not undo a later `learn --query`."""
        if not (ordered := self.orders.readable):
            return None
        if present == ordered or present != self.orders.found:
            self.state.told = asdict(ordered)
        return None if present and self.state.told == asdict(ordered) else ordered

    def _is_learning_due(self, last: Refresh | None, *, is_urgent: bool) -> bool:
        """By the folder's own records, so that a restart neither repeats a refresh nor puts it off.

        It `is_urgent` while the model may hold what not everybody may read.
        """
        every, learned = self.orders.learn_every, model_folder.learned_at(self.folder)
        if is_urgent or not learned:
            if not (last and self._learning_began):
                return True
            pause = max(SOON_SECONDS, PAUSE_PER_FAILURE * (last.time - self._learning_began))
            return time.time() - last.time >= min(pause, RETRY_SECONDS)
        if every and last and last.outcome == "failed":
            every = min(every, RETRY_SECONDS)
        return every is not None and time.time() - max(learned, last.time if last else 0) >= every


def _learn(orders: Orders, readable: model_folder.Readable | None) -> None:
    os.nice(5)  # Writers wait for the annotator, and nobody waits for this.
    try:
        orders.learn(readable)
    except RefusedError:
        pass  # The gate has left its own account.
    except (SpelloutError, OSError) as error:
        record(orders.folder, Refresh("failed", reason=str(error)))


class _Log(Progress):
    def note(self, message: str) -> None:
        log.info("%s", message)
