"""Lets one `setup` or `teardown` at a time change a cluster, whichever machine it runs on.

The lock is an empty component template: both engines create one only if it is absent, and it affects no
index. Its holder keeps rewriting it, so a waiter tells a killed holder without comparing clocks.
"""

import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from spellout.engine.connection import Engine, Json, path
from spellout.engine.errors import AccessError, RequestError
from spellout.errors import EngineError
from spellout.progress import Progress
from spellout.setup.blueprints import PREFIX

ABANDONED_SECONDS = 45.0
_RENEWAL_SECONDS = 10
_POLL_SECONDS = 0.5
_RELEASE_ATTEMPTS = 3
_PATH = path("_component_template", f"{PREFIX}lock")
_ALREADY_THERE = 400


@contextmanager
def locked(engine: Engine, progress: Progress) -> Iterator[None]:
    """Credentials that may not manage templates go without the lock."""
    token = uuid.uuid4().hex
    try:
        _acquire(engine, token, progress)
        is_held = True
    except AccessError:
        is_held = False
    if not is_held:
        yield
        return
    done = threading.Event()

    def renew() -> None:
        while not done.wait(_RENEWAL_SECONDS):
            with suppress(EngineError):
                _write(engine, token, create=False)

    renewing = threading.Thread(target=renew, daemon=True)
    renewing.start()
    try:
        yield
    finally:
        done.set()
        renewing.join()
        _release(engine, token)


def _acquire(engine: Engine, token: str, progress: Progress) -> None:
    seen: Json | None = None
    since = time.monotonic()
    while True:
        try:
            return _write(engine, token, create=True)
        except RequestError as error:
            if error.status != _ALREADY_THERE or "already exists" not in str(error):
                _release(engine, token)
                raise
        if seen is None:
            progress.note("Waiting for another `spellout setup` or `teardown` on this cluster.")
        if (held := _read(engine)) != seen:
            seen, since = held, time.monotonic()
        elif time.monotonic() - since > ABANDONED_SECONDS:
            _release(engine, held.get("holder"))
        time.sleep(_POLL_SECONDS)


def _write(engine: Engine, token: str, *, create: bool) -> None:
    body = {"template": {}, "_meta": {"holder": token, "renewed": time.time()}}
    engine.request("PUT", _PATH, params={"create": create}, body=body)


def _read(engine: Engine) -> Json:
    found = engine.find(_PATH).get("component_templates")
    return dict(found[0]["component_template"].get("_meta", {})) if found else {}


def _release(engine: Engine, token: str | None) -> None:
    """Never fails: a lock that stays only makes the next run wait."""
    for _ in range(_RELEASE_ATTEMPTS):
        with suppress(EngineError):
            if _read(engine).get("holder") == token:
                engine.request("DELETE", _PATH)
            return
