"""Work in a process of its own, so that no fault, pause or appetite of it can stop the annotator."""

import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing.process import BaseProcess

RESTART_SECONDS = 5
STOP_SECONDS = 15

log = logging.getLogger(__name__)


def start(work: Callable[[], None]) -> BaseProcess:
    """The process ends when this one does, even by `kill -9`. So `work` must bear being cut off."""
    process = multiprocessing.get_context("spawn").Process(target=_run, args=(work,))
    process.start()
    return process


@contextmanager
def kept_running(work: Callable[[], None]) -> Iterator[None]:
    done, running = threading.Event(), [start(work)]

    def supervise() -> None:
        while not done.wait(RESTART_SECONDS):
            if (status := running[0].exitcode) is not None:
                log.warning("The keeper ended with status %d; starting another.", status)
                running[0] = start(work)

    supervisor = threading.Thread(target=supervise, daemon=True)
    supervisor.start()
    try:
        yield
    finally:
        done.set()
        supervisor.join()
        running[0].terminate()
        running[0].join(STOP_SECONDS)
        running[0].kill()
        running[0].join()


def end_with_parent(by: signal.Signals) -> None:
    """Has this process sent that signal once the one that spawned it is gone, if one did."""
    if parent := multiprocessing.parent_process():

        def wait() -> None:
            parent.join()
            os.kill(os.getpid(), by)

        threading.Thread(target=wait, daemon=True).start()


def _run(work: Callable[[], None]) -> None:
    # Ctrl-C reaches every process, and is the parent's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    end_with_parent(signal.SIGKILL)
    work()
    for child in multiprocessing.active_children():
        child.kill()
