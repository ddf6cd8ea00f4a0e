"""The glossary page's files, and the calls that it makes. Those calls are its own, not a public API."""

import asyncio
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from spellout.errors import SpelloutError
from spellout.glossary.entries import glossary_entries, unresolved_acronyms
from spellout.inference.annotator import Annotator
from spellout.model.decisions import Decision, record_decisions
from spellout.service.access import Access
from spellout.service.live_model import LiveModel
from spellout.service.review import Review
from spellout.service.wire import MEBIBYTE, Json, parse_object, read_body
from spellout.text.acronyms import dictionary_form

MAX_TEXT_CHARACTERS = 50_000
MATCHES_SHOWN = 8

_STATIC = Path(__file__).with_name("static")
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}

Message = dict[str, Any]


class Page:
    def __init__(self, live: LiveModel, access: Access) -> None:
        self._live = live
        self._access = access

    def routes(self) -> list[Route]:
        reader, editor = self._access.require_reader, self._access.require_curator
        return [
            *(_file_route(path) for path in _STATIC.iterdir() if path.suffix in _MEDIA_TYPES),
            self._call_route("status", reader, self._status),
            self._call_route("search", reader, self._search),
            self._call_route("queue", reader, self._queue),
            self._call_route("explain", reader, self._explain),
            self._call_route("decide", editor, self._decide),
        ]

    def _call_route(
        self, name: str, require: Callable[[Request], None], call: Callable[[Message], Message]
    ) -> Route:
        def answer(message: Message) -> Message:
            # Another worker or replica may have recorded a decision since the last poll.
            self._live.refresh()
            return call(message)

        async def respond(request: Request) -> Response:
            require(request)
            message = parse_object(await read_body(request, MEBIBYTE))
            return Json(await asyncio.to_thread(answer, message), headers=_HEADERS)

        return Route(f"/page/{name}", respond, methods=["POST"])

    def _status(self, message: Message) -> Message:
        return {
            "model": self._live.annotator.model_id,
            "problem": self._live.problem,
            "has_token": self._access.curator_token is not None,
        }

    def _search(self, message: Message) -> Message:
        found = _review(self._live.annotator).search(_field(message, "query", str).strip())
        return {"articles": found[:MATCHES_SHOWN]}

    def _queue(self, message: Message) -> Message:
        queue = _review(self._live.annotator).queue
        return {"total": len(queue), "questions": queue[: _field(message, "size", int)]}

    def _explain(self, message: Message) -> Message:
        text = _field(message, "text", str)
        if len(text) > MAX_TEXT_CHARACTERS:
            raise HTTPException(
                413, f"The text is over {MAX_TEXT_CHARACTERS:,} characters; paste a part of it."
            )
        return {"explanations": self._live.annotator.explain(text)}

    def _decide(self, message: Message) -> Message:
        acronym, meaning, state = (_field(message, name, str) for name in ("acronym", "meaning", "state"))
        decision = Decision(dictionary_form(acronym.strip()), meaning, state)
        try:
            record_decisions(self._live.folder, [decision])
        except SpelloutError as error:
            raise HTTPException(400, str(error)) from error
        except OSError as error:
            raise HTTPException(
                500,
                f"The glossary cannot be saved ({error.strerror}); make the model folder writable.",
            ) from error
        return {"acronym": decision.acronym}


@lru_cache(maxsize=1)
def _review(annotator: Annotator) -> Review:
    return Review(glossary_entries(annotator), unresolved_acronyms(annotator), annotator.pipeline.decisions)


def _field(message: Message, name: str, kind: type) -> Any:
    if not isinstance(message.get(name), kind):
        raise HTTPException(400, f'The request has no usable "{name}"; reload the page.')
    return message[name]


def _file_route(path: Path) -> Route:
    """The files hold nothing of the glossary, so they need no token: the page has to load to ask for one."""
    content = path.read_bytes()

    async def respond(request: Request) -> Response:
        return Response(content, headers=_HEADERS, media_type=_MEDIA_TYPES[path.suffix])

    return Route("/" if path.name == "index.html" else f"/page/{path.name}", respond)
