"""GET /v1/table: the search table, of which each node keeps a copy."""

import asyncio
import hashlib

import orjson
from starlette.requests import Request
from starlette.responses import Response

from spellout.inference.annotator import Annotator
from spellout.service.access import Access
from spellout.service.live_model import LiveModel


class ServedTable:
    """Nodes ask every few seconds, so it is written out once for each model."""

    def __init__(self, live: LiveModel, access: Access) -> None:
        self._live, self._access = live, access
        self._turn = asyncio.Lock()
        self._model, self._body, self._etag = "", b"", ""

    async def respond(self, request: Request) -> Response:
        self._access.require_caller(request)
        async with self._turn:
            if (annotator := self._live.annotator).model_id != self._model:
                self._body = await asyncio.to_thread(_written, annotator)
                self._model, self._etag = (
                    annotator.model_id,
                    f'"{hashlib.sha256(self._body).hexdigest()[:16]}"',
                )
        headers = {"ETag": self._etag, "Cache-Control": "private, no-cache"}
        # A proxy that compresses the answer marks its tag as weak.
        if request.headers.get("if-none-match", "").removeprefix("W/") == self._etag:
            return Response(status_code=304, headers=headers)
        return Response(self._body, media_type="application/json", headers=headers)


def _written(annotator: Annotator) -> bytes:
    return orjson.dumps(annotator.search_table.to_json())
