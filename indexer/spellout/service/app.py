"""The service's routes."""

import asyncio
import signal
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from prometheus_client import CONTENT_TYPE_LATEST
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from spellout.keeper.processes import end_with_parent
from spellout.service.access import Access
from spellout.service.annotating import PROTOCOL, Annotating
from spellout.service.live_model import LiveModel
from spellout.service.metrics import CALLER_LEFT, Metrics
from spellout.service.page import GlossaryPage
from spellout.service.questions import Questions
from spellout.service.table import ServedTable
from spellout.service.wire import Json

# A question gives up the interpreter's lock dozens of times, and while threads annotate a bulk load it waits
# this long to get it back each time. Python's own 5 ms would be most of its latency.
SWITCH_SECONDS = 0.0002


def create_app(live: LiveModel, access: Access) -> Starlette:
    metrics = Metrics(live)
    questions = Questions(live, access)
    release = version("spellout")

    async def health(request: Request) -> Response:
        return Json(
            {
                "status": "ok",
                "model": live.annotator.model_id,
                "protocol": PROTOCOL,
                "version": release,
                "reload_failed": live.problem is not None,
            }
        )

    async def scrape(request: Request) -> Response:
        access.require_caller(request)
        return Response(metrics.exposition(), media_type=CONTENT_TYPE_LATEST)

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        # Workers that outlived a killed supervisor would hold the port against its restart.
        end_with_parent(signal.SIGTERM)
        sys.setswitchinterval(SWITCH_SECONDS)
        following = [asyncio.create_task(each.follow()) for each in (live, questions)]
        yield
        for task in following:
            task.cancel()

    return Starlette(
        routes=[
            Route("/v1/annotate", Annotating(live, access, metrics).respond, methods=["POST"]),
            Route("/v1/table", ServedTable(live, access).respond),
            *questions.routes(),
            Route("/health", health),
            Route("/metrics", scrape),
            *GlossaryPage(live, access).routes(),
        ],
        exception_handlers={HTTPException: _explain, ClientDisconnect: _explain, Exception: _explain},
        lifespan=lifespan,
    )


async def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return Json({"error": error.detail}, error.status_code, error.headers)
    if isinstance(error, ClientDisconnect):
        return Response(status_code=CALLER_LEFT)
    return Json({"error": "The annotator failed on this request; its log has the cause."}, 500)
