"""POST /v1/annotate: the protocol between the ingest processor and the annotator."""

import asyncio
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from spellout.corpus.source import document_from_values, label
from spellout.indexed.fields import index_fields
from spellout.inference.annotator import Annotator
from spellout.records import Document
from spellout.service.access import Access
from spellout.service.live_model import LiveModel
from spellout.service.metrics import Metrics
from spellout.service.wire import MEBIBYTE, Json, parse_object, read_body

PROTOCOL = 1
MAX_REQUEST_BYTES = 32 * MEBIBYTE
MAX_DOCUMENTS = 1_000
MAX_BACKLOG_BYTES = 8 * MAX_REQUEST_BYTES
# Up to here the work takes a few milliseconds, and a hop to a thread would be much of that.
INLINE_BYTES = 16 * 1024
# A second thread lets a short batch pass a long one. More would only contend for the interpreter.
THREADS = 2
# Time grows with the text, so only a long document can be slow. The plugin sends each one alone.
LONG_BYTES = 50_000
LONG_THREADS = 4

_LABEL = (str, int, float, type(None))
# Others are ignored, since a node and its annotator are not upgraded at the same moment.
_OPTIONS = {"section": _LABEL, "thread": _LABEL, "describe": (bool,)}


class _Question(NamedTuple):
    document: Document
    describe: bool


class _Lane:
    """Threads that work is taken to in turn."""

    def __init__(self, threads: int) -> None:
        self._turn = asyncio.Semaphore(threads)
        self._threads = ThreadPoolExecutor(threads)

    async def run(self, request: Request, work: Callable[[], Response]) -> Response:
        async with self._turn:
            # Under overload, work for callers that gave up would make every later one late too.
            if await request.is_disconnected():
                raise ClientDisconnect
            return await asyncio.wrap_future(self._threads.submit(work))


class Annotating:
    def __init__(self, live: LiveModel, access: Access, metrics: Metrics) -> None:
        self._live = live
        self._access = access
        self._metrics = metrics
        self._batches = _Lane(THREADS)
        self._long_documents = _Lane(LONG_THREADS)
        self._backlog_bytes = 0

    async def respond(self, request: Request) -> Response:
        started = time.perf_counter()
        try:
            self._access.require_caller(request)
            body = await read_body(request, MAX_REQUEST_BYTES)
            if len(body) <= INLINE_BYTES:
                response = self._answer(parse_object(body))
            else:
                response = await self._answer_in_turn(request, body)
        except Exception as error:
            self._metrics.failed(error)
            raise
        self._metrics.answered(len(body), time.perf_counter() - started)
        return response

    async def _answer_in_turn(self, request: Request, body: bytes) -> Response:
        if self._backlog_bytes + len(body) > MAX_BACKLOG_BYTES:
            raise HTTPException(
                503, "The annotator has too much work waiting; add workers or replicas.", {"Retry-After": "1"}
            )
        self._backlog_bytes += len(body)
        try:
            message = parse_object(body)
            documents = message.get("documents")
            is_long = isinstance(documents, list) and len(documents) == 1 and len(body) > LONG_BYTES
            lane = self._long_documents if is_long else self._batches
            return await lane.run(request, lambda: self._answer(message))
        finally:
            self._backlog_bytes -= len(body)

    def _answer(self, message: dict[str, Any]) -> Response:
        annotator = self._live.annotator
        results = _results(annotator, _questions(message))
        self._metrics.annotated(results)
        return Json({"protocol": PROTOCOL, "model": annotator.model_id, "results": results})


def _questions(message: dict[str, Any]) -> list[_Question]:
    if message.get("protocol") != PROTOCOL:
        raise HTTPException(
            400,
            f"This annotator speaks protocol {PROTOCOL} only; use the plugin of the same release.",
        )
    documents = message.get("documents")
    if not isinstance(documents, list):
        raise HTTPException(400, 'The request has no list of "documents"; add one.')
    if len(documents) > MAX_DOCUMENTS:
        raise HTTPException(413, f"The request has over {MAX_DOCUMENTS:,} documents; send fewer at once.")
    options = message.get("options", [{}] * len(documents))
    if not isinstance(options, list) or len(options) != len(documents):
        raise HTTPException(400, '"options" is not a list as long as "documents"; give one object for each.')
    return [_question(place, *pair) for place, pair in enumerate(zip(documents, options, strict=True))]


def _question(place: int, fields: object, options: object) -> _Question:
    if not isinstance(fields, dict) or not all(map(_is_text, fields.values())):
        raise HTTPException(
            400,
            f"documents[{place}] is not an object of strings; send each field as text or a list of texts.",
        )
    if not isinstance(options, dict) or any(
        type(options[k]) not in _OPTIONS[k] for k in options.keys() & _OPTIONS
    ):
        raise HTTPException(
            400,
            f"options[{place}] is malformed; give section and thread as strings or numbers, "
            "and describe as true or false.",
        )
    values = {name: [text] if isinstance(text, str) else text for name, text in fields.items()}
    section, thread = (label([options.get(name)]) for name in ("section", "thread"))
    document = document_from_values(str(place), values, section, thread)
    return _Question(document, options.get("describe", False))


def _is_text(value: object) -> bool:
    return isinstance(value, str) or (isinstance(value, list) and all(isinstance(v, str) for v in value))


def _results(annotator: Annotator, questions: Sequence[_Question]) -> list[dict[str, Any]]:
    answers = index_fields(annotator, [question.document for question in questions])
    description = {
        "learned_with": {
            "fields": annotator.fields,
            "section": annotator.section_field,
            "thread": annotator.thread_field,
        }
    }
    return [each | description if q.describe else each for each, q in zip(answers, questions, strict=True)]
