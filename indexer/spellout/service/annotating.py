"""POST /v1/annotate: the protocol between the ingest processor and the annotator."""

import asyncio
import time
from collections.abc import Sequence
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from spellout.indexed.fields import index_fields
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


class Annotating:
    def __init__(self, live: LiveModel, access: Access, metrics: Metrics) -> None:
        self._live = live
        self._access = access
        self._metrics = metrics
        self._threads = asyncio.Semaphore(THREADS)
        self._backlog_bytes = 0

    async def respond(self, request: Request) -> Response:
        started = time.perf_counter()
        try:
            self._access.require_caller(request)
            body = await read_body(request, MAX_REQUEST_BYTES)
            small = len(body) <= INLINE_BYTES
            response = self._answer(body) if small else await self._answer_in_turn(request, body)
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
            async with self._threads:
                # Under overload, work for callers that gave up would make every later one late too.
                if await request.is_disconnected():
                    raise ClientDisconnect
                return await asyncio.to_thread(self._answer, body)
        finally:
            self._backlog_bytes -= len(body)

    def _answer(self, body: bytes) -> Response:
        annotator = self._live.annotator
        results = index_fields(annotator, _documents(parse_object(body)))
        self._metrics.annotated(results)
        return Json({"protocol": PROTOCOL, "model": annotator.model_id, "results": results})


def _documents(message: dict[str, Any]) -> Sequence[Document]:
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
    for place, fields in enumerate(documents):
        if not isinstance(fields, dict) or not all(isinstance(text, str) for text in fields.values()):
            raise HTTPException(
                400, f"documents[{place}] is not an object of strings; send each field as text."
            )
    return [Document(str(place), fields) for place, fields in enumerate(documents)]
