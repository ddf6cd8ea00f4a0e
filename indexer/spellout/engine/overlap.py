"""Several requests in flight at once, so that neither this process nor the engine waits for the other."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

THREADS = 3
_thread = threading.local()


def overlapped(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Like `map`, in threads. Holds no more items than there are threads, and leaves none running."""
    running: deque[Future[R]] = deque()
    ended = threading.Event()
    with ThreadPoolExecutor(THREADS, initializer=setattr, initargs=(_thread, "ended", ended)) as pool:
        try:
            for item in items:
                running.append(pool.submit(work, item))
                while running and (len(running) == THREADS or running[0].done()):
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            ended.set()


def sleep(seconds: float) -> None:
    """For work that may wait long: it ends once its result is no longer wanted, as after Ctrl-C."""
    if getattr(_thread, "ended", threading.Event()).wait(seconds):
        raise CancelledError
