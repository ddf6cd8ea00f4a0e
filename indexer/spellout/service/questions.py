"""POST /v1/resolve and /v1/rewrite: the calls for applications. openapi.json describes them."""

import asyncio
import json
from functools import partial
from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from spellout.corpus.source import label
from spellout.inference.annotator import Annotator
from spellout.service.access import Access
from spellout.service.annotating import INLINE_BYTES
from spellout.service.live_model import POLL_SECONDS, LiveModel
from spellout.service.wire import MEBIBYTE, Json, Message, parse_object, read_body

MAX_TEXT_CHARACTERS = 4096
OPENAPI = Path(__file__).with_name("openapi.json")


class Questions:
    """Answers on the event loop. The work is a few milliseconds, and must not queue behind a bulk load."""

    def __init__(self, live: LiveModel, access: Access) -> None:
        self._live = live
        self._access = access
        self._ready: Annotator | None = None
        self._preparing = asyncio.Lock()

    def routes(self) -> list[Route]:
        return [
            Route("/v1/resolve", self._resolve, methods=["POST"]),
            Route("/v1/rewrite", self._rewrite, methods=["POST"]),
            Route("/v1/openapi.json", lambda request: FileResponse(OPENAPI)),
        ]

    async def _resolve(self, request: Request) -> Response:
        message = _message(await self._body(request), "text", "section")
        text, section = message.get("text"), message.get("section")
        if not isinstance(text, str) or type(section) not in (str, int, type(None)):
            raise HTTPException(
                400, 'Give the question as a string in "text", and any "section" as a string.'
            )
        if len(text) > MAX_TEXT_CHARACTERS:
            raise HTTPException(
                413, f"The text is over {MAX_TEXT_CHARACTERS:,} characters; send a part of it."
            )
        resolve, section = (await self._annotator()).resolve, label([section])
        if self._access.is_curator(request):
            # Only curators may see quotations, and the first one reads them from the disk.
            return Json(await asyncio.to_thread(resolve, text, section=section, cite=True))
        return Json(resolve(text, section=section))

    async def _rewrite(self, request: Request) -> Response:
        message = _message(body := await self._body(request), "query", "fields")
        query, fields = message.get("query"), message.get("fields")
        if not isinstance(query, dict):
            raise HTTPException(400, 'Give the query as an object in "query", as you would to the engine.')
        if fields is not None and not (isinstance(fields, list) and all(isinstance(f, str) for f in fields)):
            raise HTTPException(400, 'Give "fields" as a list of names, such as ["title", "body"].')
        work = partial(_rewritten, await self._annotator(), query, fields)
        # A query of hundreds of clauses would hold up the nodes' writes.
        return work() if len(body) <= INLINE_BYTES else await asyncio.to_thread(work)

    async def _body(self, request: Request) -> bytes:
        self._access.require_reader(request)
        return await read_body(request, MEBIBYTE)

    async def follow(self) -> None:
        """Once questions come, prepares each new model for them while the one before it still answers."""
        while True:
            await asyncio.sleep(POLL_SECONDS)
            if self._ready not in (None, self._live.annotator):
                try:
                    await self._prepare()
                except Exception:
                    # The next question tries again, and so the failure is logged and no stale model answers.
                    self._ready = None

    async def _annotator(self) -> Annotator:
        return self._ready or await self._prepare()

    async def _prepare(self) -> Annotator:
        """A model's tables take up to seconds to build, which must not stop the loop."""
        async with self._preparing:
            annotator = self._live.annotator
            await asyncio.to_thread(annotator.resolve, "")
            self._ready = annotator
        return annotator


def _message(body: bytes, *names: str) -> Message:
    message = parse_object(body)
    # Dropping a misspelled section, or the rest of a search request, would give a wrong result quietly.
    if unknown := message.keys() - set(names):
        raise HTTPException(400, f"This call takes only {' and '.join(names)}; leave out {min(unknown)!a}.")
    return message


def _rewritten(annotator: Annotator, query: Message, fields: list[str] | None) -> Response:
    try:
        # Not orjson, which refuses some of what engines accept: long numbers and lone surrogates.
        body = json.dumps({"query": annotator.rewrite(query, fields=fields)})
    except RecursionError:
        raise HTTPException(400, "The query is nested too deeply; flatten it.") from None
    return Response(body, media_type=Json.media_type)
