"""The keeper's round: learn if that is due, cover new indices, annotate what waits, and say how it went."""

import logging
import os
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import NoReturn

from filelock import FileLock, Timeout

from spellout.engine.connection import Engine
from spellout.errors import SpelloutError
from spellout.keeper import processes
from spellout.keeper.lease import Lease
from spellout.keeper.state import State, read_state, state_path
from spellout.model import folder as model_folder
from spellout.model.refreshes import Refresh, RefusedError, read_refreshes, record
from spellout.progress import Progress
from spellout.reindex import watch
from spellout.reindex.job import Job

# At the keeper's rate, a round reads for about this long. So old work holds up a decision no longer.
ROUND_SECONDS = 5
SECONDS_BETWEEN_COUNTS = 15
# After learning failed: while there is no model, and when there is one.
FIRST_RETRY_SECONDS, RETRY_SECONDS = 30, 1800

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Orders:
    """`learn` learns from the target into the folder. It is told `readable` until the folder has that."""

    target: str
    folder: Path
    connect: Callable[[], Engine]
    learn: Callable[[model_folder.Readable | None], None]
    rate: int
    min_confidence: float | None = None
    learn_every: float | None = None
    readable: model_folder.Readable | None = None


def keep(orders: Orders) -> NoReturn:
    """Of the keepers that share a folder, one works and the others wait for it to end."""
    model_folder.create_closed(orders.folder)
    lock = FileLock(state_path(orders.folder, orders.target).with_suffix(".lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        log.info("Another keeper has %s; this one takes over if that one ends.", orders.target)
        lock.acquire(poll_interval=1)
    log.info("Keeping %s.", orders.target)
    keeper = Keeper(orders)
    while True:
        if not keeper.do_round():
            time.sleep(watch.POLL_SECONDS)


class Keeper:
    def __init__(self, orders: Orders) -> None:
        self.orders, self.folder = orders, orders.folder
        self.state = read_state(orders.folder, orders.target) or State(orders.target)
        self._engine: Engine | None = None
        self._watcher: watch.Watcher | None = None
        self._learner: BaseProcess | None = None
        self._learning_began = self._counts_due = 0.0
        self._unreported, self._readable = 0, orders.readable

    def do_round(self) -> bool:
        """Whether more work is waiting. What the engine or the folder gets wrong is tried again next time."""
        state, had_news = self.state, False
        try:
            had_news = self._work()
            problem, state.checked = None, time.time()
        except (SpelloutError, OSError) as error:
            problem = str(error)
        if problem != state.problem:
            log.warning(
                f"The keeper will try again: {problem}" if problem else "The keeper is working again."
            )
        had_news, state.problem = had_news or problem != state.problem, problem
        if had_news:
            state.save(self.folder)
        return not problem and self._watcher is not None and self._watcher.is_busy and had_news

    def _work(self) -> bool:
        orders, state = self.orders, self.state
        if not self._engine:
            self._engine = orders.connect()
        self._see_to_learning()
        if not model_folder.has_model(self.folder):
            return True  # Whatever the starter glossary wrote, the first model would write again.
        watcher = self._watcher = self._watcher or self._new_watcher(self._engine)
        tally = watcher.poll()
        state.positions = watcher.positions
        if state.version != (version := watcher.job.annotator.model_id.partition("+")[0]):
            state.version, state.written = version, 0
        state.written += tally.written
        self._unreported += tally.written
        if not watcher.is_busy:
            self._close_account()
        if time.monotonic() < self._counts_due:
            return tally.read > 0
        self._counts_due = time.monotonic() + SECONDS_BETWEEN_COUNTS
        state.pending, state.stale = watcher.count_waiting()
        if self._unreported or state.stale:
            log.info(f"Documents rewritten: {self._unreported:,}; still to check: {state.stale:,}.")
        self._unreported = 0
        return True

    def _new_watcher(self, engine: Engine) -> watch.Watcher:
        orders = self.orders
        job = Job(engine, self.folder, _Log(), rate=orders.rate, min_confidence=orders.min_confidence)
        positions = {name: watch.Position.from_json(each) for name, each in self.state.positions.items()}
        lease = Lease(engine, orders.target, self.state.holder)
        most = orders.rate * ROUND_SECONDS
        return watch.Watcher(job, orders.target, positions, most=most, has_turn=lease.hold)

    def _close_account(self) -> None:
        applied = next((each for each in read_refreshes(self.folder) if each.outcome == "applied"), None)
        if applied and applied.documents is None and applied.model == self.state.version:
            record(self.folder, applied := replace(applied, documents=self.state.written))
            log.info("Applied: %s", applied.summary)

    def _see_to_learning(self) -> None:
        if self._learner and self._learner.is_alive():
            return
        last = next(iter(read_refreshes(self.folder)), None)
        if self._learner:
            status, self._learner = self._learner.exitcode, None
            if not last or last.time < self._learning_began:
                reason = f"Learning ended with status {status}; see the log, and check the machine's memory."
                record(self.folder, last := Refresh("failed", reason=reason))
            log.log(logging.WARNING if last.reason else logging.INFO, "Learning: %s", last.summary)
        if self._readable == model_folder.read_readable(self.folder):
            self._readable = None  # From now on, a `learn --query` by hand has the last word.
        if self._is_learning_due(last):
            log.info("Learning from %s.", self.orders.target)
            self._learning_began = time.time()
            self._learner = processes.start(partial(_learn, self.orders, self._readable))

    def _is_learning_due(self, last: Refresh | None) -> bool:
        """By the folder's own records, so that a restart neither repeats a refresh nor puts it off."""
        orders, learned = self.orders, model_folder.learned_at(self.folder)
        pause = orders.learn_every or float("inf")
        if not learned or (self._readable and self._readable.query):
            # It cannot wait: there is no model, or one that may hold what not everybody may read.
            return not (last and self._learning_began) or time.time() - last.time >= FIRST_RETRY_SECONDS
        if orders.learn_every and last and last.outcome == "failed":
            pause = min(pause, RETRY_SECONDS)
        return time.time() - max(learned, last.time if last else 0) >= pause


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
