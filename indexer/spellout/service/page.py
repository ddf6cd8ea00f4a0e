"""The glossary page's files, and the calls that it makes. Those calls are its own, not a public API."""

import asyncio
import threading
from collections.abc import Callable
from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from spellout.errors import InputError, SpelloutError
from spellout.model.decisions.store import ConflictError
from spellout.service import browsing
from spellout.service.access import Access
from spellout.service.articles import Articles, Learned
from spellout.service.curating import Curating
from spellout.service.live_model import LiveModel
from spellout.service.wire import MEBIBYTE, Json, Message, parse_object, read_body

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

Call = Callable[[Articles, Message], Message]


class GlossaryPage:
    def __init__(self, live: LiveModel, access: Access) -> None:
        self._live = live
        self._access = access
        self._lock = threading.Lock()
        self._learned: Learned | None = None
        self._by_role: dict[bool, Articles] = {}

    def routes(self) -> list[Route]:
        curating = Curating(self._live.folder)
        for_readers: list[Call] = [
            status,
            browsing.search,
            browsing.explain,
            browsing.queue,
            curating.history,
        ]
        for_curators: list[Call] = [curating.preview, curating.decide, curating.undo]
        return [
            *(_file_route(path) for path in _STATIC.iterdir() if path.suffix in _MEDIA_TYPES),
            *(self._call_route(call, self._access.require_reader) for call in for_readers),
            *(self._call_route(call, self._access.require_curator) for call in for_curators),
        ]

    def _status(self, articles: Articles) -> Message:
        problem = self._live.problem
        if problem and not articles.for_curator:
            # The cause may quote a line of glossary.csv.
            problem = "The latest changes could not be loaded. Sign in, or see the annotator's log, for why."
        return {
            "model": articles.annotator.model_id,
            "problem": problem,
            "has_curators": self._access.curator_token is not None,
            "is_curator": articles.for_curator,
            "section_field": articles.annotator.section_field,
            "why_no_sentences": articles.learned.why_no_sentences if articles.for_curator else None,
        }

    def _call_route(self, call: Call, require: Callable[[Request], None]) -> Route:
        def answer(message: Message, is_curator: bool) -> Message:
            try:
                articles = self._articles(is_curator)
                return call(articles, message) | {"status": self._status(articles)}
            except SpelloutError as error:
                code = (
                    409 if isinstance(error, ConflictError) else 400 if isinstance(error, InputError) else 500
                )
                raise HTTPException(code, str(error)) from error

        async def respond(request: Request) -> Response:
            require(request)
            message = parse_object(await read_body(request, MEBIBYTE))
            answered = await asyncio.to_thread(answer, message, self._access.is_curator(request))
            return Json(answered, headers=_HEADERS)

        return Route(f"/page/{call.__name__}", respond, methods=["POST"])

    def _articles(self, for_curator: bool) -> Articles:
        # Another worker or replica may have recorded a decision since the last poll.
        self._live.refresh()
        with self._lock:
            annotator, articles = self._live.annotator, self._by_role.get(for_curator)
            if self._learned is None or self._learned.model is not annotator.pipeline.model:
                self._learned = Learned(annotator, self._live.folder)
                self._by_role.clear()
            if articles is None or articles.annotator is not annotator:
                articles = Articles(annotator, self._learned, for_curator=for_curator)
                self._by_role[for_curator] = articles
            return articles


def status(articles: Articles, message: Message) -> Message:
    """Nothing but the status that every answer carries."""
    return {}


def _file_route(path: Path) -> Route:
    """The files hold nothing of the glossary, so they need no token: the page has to load to ask for one."""
    content = path.read_bytes()

    async def respond(request: Request) -> Response:
        return Response(content, headers=_HEADERS, media_type=_MEDIA_TYPES[path.suffix])

    return Route("/" if path.name == "index.html" else f"/page/{path.name}", respond)
