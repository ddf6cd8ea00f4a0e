"""The annotator under more work than it can do. Its annotating is held at a gate, so nothing is timed."""

import asyncio
import json
import threading

import pytest
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request

from spellout.service import annotating
from spellout.service.access import Access
from spellout.service.live_model import LiveModel
from spellout.service.metrics import Metrics

LARGE = json.dumps({"protocol": 1, "documents": [{"body": "a" * annotating.INLINE_BYTES}]}).encode()


def request(body, *, caller_leaves=False):
    messages = [{"type": "http.request", "body": body}, *[{"type": "http.disconnect"}] * caller_leaves]

    async def receive():
        return messages.pop(0) if messages else await asyncio.Future()

    return Request({"type": "http", "headers": [(b"host", b"localhost")]}, receive)


@pytest.fixture
def respond(tmp_path):
    live = LiveModel(tmp_path / "absent", required=False)
    return annotating.Annotating(live, Access(None, loopback=True), Metrics(live)).respond


def test_a_full_backlog_is_refused_and_then_recovers(respond, monkeypatch):
    gate = threading.Event()
    index_fields = annotating.index_fields
    monkeypatch.setattr(annotating, "index_fields", lambda *a, **k: gate.wait(60) and index_fields(*a, **k))
    monkeypatch.setattr(annotating, "MAX_BACKLOG_BYTES", 3 * len(LARGE))

    async def overload():
        admitted = [asyncio.create_task(respond(request(LARGE))) for _ in range(3)]
        await asyncio.sleep(0)
        try:
            with pytest.raises(HTTPException, match="503"):
                await respond(request(LARGE))
        finally:
            gate.set()
        return [*await asyncio.gather(*admitted), await respond(request(LARGE))]

    assert [response.status_code for response in asyncio.run(overload())] == [200] * 4


def test_slow_documents_hold_up_neither_a_batch_nor_another_long_document(respond, monkeypatch):
    gate = threading.Event()
    index_fields = annotating.index_fields

    def slow_on_brackets(annotator, documents, **options):
        assert "(" not in documents[0].fields["body"] or gate.wait(60)
        return index_fields(annotator, documents, **options)

    def asking(*texts):
        message = {"protocol": 1, "documents": [{"body": text} for text in texts]}
        return asyncio.create_task(respond(request(json.dumps(message).encode())))

    async def pass_them():
        slow = [asking("(" + " " * 60_000) for _ in range(2)]
        try:
            passing = await asyncio.gather(asking(*["a" * 1000] * 100), asking(" " * 60_000))
            assert not any(task.done() for task in slow)
        finally:
            gate.set()
        return [*passing, *await asyncio.gather(*slow)]

    monkeypatch.setattr(annotating, "index_fields", slow_on_brackets)
    assert [response.status_code for response in asyncio.run(pass_them())] == [200] * 4


def test_no_work_is_done_for_a_caller_that_has_left(respond):
    with pytest.raises(ClientDisconnect):
        asyncio.run(respond(request(LARGE, caller_leaves=True)))
