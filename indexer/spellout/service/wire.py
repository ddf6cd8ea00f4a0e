"""JSON in and out of HTTP, within limits."""

import json
from typing import Any

import orjson
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse

from spellout.records import well_formed

MEBIBYTE = 1024 * 1024

Message = dict[str, Any]
_REQUIRED: Any = object()


class Json(JSONResponse):
    def render(self, content: Any) -> bytes:
        return orjson.dumps(content)


async def read_body(request: Request, limit: int) -> bytes:
    """Refuses a body that declares itself too long before reading any of it."""

    def check(size: int) -> None:
        if size > limit:
            raise HTTPException(
                413, f"The request is over the limit of {limit // MEBIBYTE} MiB; send less at once."
            )

    check(int(request.headers.get("content-length", 0)))
    chunks, received = [], 0
    async for chunk in request.stream():
        received += len(chunk)
        check(received)
        chunks.append(chunk)
    return b"".join(chunks)


def parse_object(body: bytes) -> dict[str, Any]:
    try:
        # Not orjson, which rejects a whole batch for one lone surrogate; engines accept those.
        parsed = json.loads(body)
    except (ValueError, RecursionError):
        parsed = None
    if not isinstance(parsed, dict):
        raise HTTPException(400, "The body is not a JSON object; send one, in UTF-8.")
    return parsed


def field(message: Message, name: str, kind: type, default: Any = _REQUIRED) -> Any:
    """A value of one of the page's calls."""
    value = message.get(name)
    if value is None and default is not _REQUIRED:
        return default
    if not isinstance(value, kind):
        raise HTTPException(400, f'The request has no usable "{name}"; reload the page.')
    return well_formed(value) if isinstance(value, str) else value
