"""Annotations as JSON Lines, from one process or several."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from dataclasses import asdict
from functools import partial

import orjson

from spellout.errors import InputError, SpelloutError
from spellout.inference.annotator import Annotator
from spellout.inference.pipeline import batches
from spellout.inference.spelling_out import spelled_out
from spellout.overlap import in_order
from spellout.records import Document

_BATCHES_AHEAD_PER_WORKER = 4
_annotator: Annotator


class Workers:
    """A context manager. Enter it before any thread starts: it forks, so that workers share the model."""

    def __init__(self, annotator: Annotator, count: int, *, spell_out: bool = False) -> None:
        self._annotator, self._count, self._spell_out = annotator, count, spell_out
        self._pool: ProcessPoolExecutor | None = None

    def __enter__(self) -> "Workers":
        # A collection would walk the whole model, and so copy its pages into every worker.
        gc.freeze()
        if self._count > 1:
            # Workers inherit the blocked signal, so Ctrl-C reaches only this process, which ends them.
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            try:
                fork = multiprocessing.get_context("fork")
                self._pool = ProcessPoolExecutor(self._count, fork, _start_worker, (self._annotator,))
                self._pool.submit(_work, [], False)  # The first task forks them all.
            finally:
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
        gc.unfreeze()

    def json_lines(self, documents: Iterable[Document]) -> Iterator[bytes]:
        """The lines of a batch at a time, in order. Reads only a few batches ahead.

        An InputError from `documents` comes after the lines of all documents before it.
        """
        faults: list[InputError] = []

        def readable() -> Iterator[Document]:
            try:
                yield from documents
            except InputError as fault:
                faults.append(fault)

        if self._pool:
            yield from self._from_pool(self._pool, batches(readable()))
        else:
            yield from (_lines(self._annotator, batch, self._spell_out) for batch in batches(readable()))
        if faults:
            raise faults[0]

    def _from_pool(self, pool: ProcessPoolExecutor, work: Iterable[list[Document]]) -> Iterator[bytes]:
        try:
            at_once = _BATCHES_AHEAD_PER_WORKER * self._count + 1
            yield from in_order(pool, partial(_work, spell_out=self._spell_out), work, at_once)
        except BrokenExecutor as error:
            raise SpelloutError(
                "A worker was killed, perhaps for lack of memory; run the command again with fewer --workers."
            ) from error


def _start_worker(annotator: Annotator) -> None:
    global _annotator
    _annotator = annotator
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """The workers of a killed parent would wait for ever, and hold its output open."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work(batch: list[Document], spell_out: bool) -> bytes:
    return _lines(_annotator, batch, spell_out)


def _lines(annotator: Annotator, batch: list[Document], spell_out: bool) -> bytes:
    rows = (
        asdict(annotation) | {"text": spelled_out(document, annotation)} if spell_out else annotation
        for document, annotation in zip(batch, annotator.annotate_documents(batch), strict=True)
    )
    return b"".join(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in rows)
