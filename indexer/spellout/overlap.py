"""Several pieces of work under way at once, with their results in order and few of them in memory."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

THREADS = 3
_thread = threading.local()


def in_order(pool: Executor, work: Callable[[T], R], items: Iterable[T], at_once: int) -> Iterator[R]:
    """Like `Executor.map`, which would read all the items into its queue."""
    running: deque[Future[R]] = deque()
    for item in items:
        running.append(pool.submit(work, item))
        while running and (len(running) == at_once or running[0].done()):
            yield running.popleft().result()
    while running:
        yield running.popleft().result()


def overlapped(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """In threads, so that neither this process nor the engine waits for the other. It leaves none running."""
    ended = threading.Event()
    with ThreadPoolExecutor(THREADS, initializer=setattr, initargs=(_thread, "ended", ended)) as pool:
        try:
            yield from in_order(pool, work, items, THREADS)
        finally:
            ended.set()


def sleep(seconds: float) -> None:
    """For work that may wait long: it ends once its result is no longer wanted, as after Ctrl-C."""
    if getattr(_thread, "ended", threading.Event()).wait(seconds):
        raise CancelledError
