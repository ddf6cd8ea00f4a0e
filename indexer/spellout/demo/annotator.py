"""The annotator that the local node's pipeline calls while the demo loads its documents."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from spellout.demo.ports import HOST
from spellout.engine.connection import Engine
from spellout.errors import InstallError
from spellout.progress import Progress
from spellout.setup.nodes import served_model

START_SECONDS = 120
# Time enough for a running annotator to notice a new model in its folder.
RELOAD_SECONDS = 10


def annotator_port(engine: Engine) -> int | None:
    """The port that the node calls, or None if a plain `spellout serve` could not answer there."""
    (node,) = engine.request("GET", "/_nodes/settings", params={"flat_settings": True})["nodes"].values()
    url = urlsplit(node["settings"]["spellout.annotator.url"])
    return url.port if url.scheme == "http" and url.hostname in (HOST, "localhost") and not url.path else None


def is_served(engine: Engine, model_id: str, seconds: float = RELOAD_SECONDS) -> bool:
    """Whether the node comes to reach an annotator with this model."""
    deadline = time.monotonic() + seconds
    while served_model(engine).id != model_id:
        if time.monotonic() >= deadline:
            return False
        time.sleep(0.5)
    return True


@contextmanager
def serving(engine: Engine, model: Path, model_id: str, port: int, progress: Progress) -> Iterator[None]:
    """Runs `spellout serve` for the length of the block, which begins once the node reaches it."""
    command = [sys.executable, "-P", "-m", "spellout", "serve", "--model", str(model), "--port", str(port)]
    environment = {name: value for name, value in os.environ.items() if name != "SPELLOUT_TOKEN"}
    with (
        tempfile.TemporaryFile("w+", errors="replace") as log,
        subprocess.Popen(
            command, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        ) as process,
    ):
        try:
            with progress.step("Starting the annotator"):
                deadline = time.monotonic() + START_SECONDS
                while not is_served(engine, model_id, seconds=1):
                    if process.poll() is not None or time.monotonic() > deadline:
                        log.seek(0)
                        cause = log.read().strip().rpartition("\n")[2] or "it printed nothing"
                        raise InstallError(
                            f"The node cannot reach the demo's annotator ({cause}); "
                            "run `spellout local stop`, and then the demo again."
                        )
            yield
        finally:
            process.terminate()
