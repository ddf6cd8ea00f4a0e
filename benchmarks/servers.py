"""A throwaway local node and annotator, on free ports of this machine.

with annotator(model) as served, node(served) as local:
    local.create_index("docs")
    local.spellout("setup", "docs")
    local.spellout("index", "docs", documents)
    local.require_annotated("docs")
"""

import json
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx
import psutil

from benchmarks.commands import SPELLOUT, BenchmarkError, Cost, environment, spellout
from spellout.demo.ports import HOST, free_port
from spellout.engine.connection import Engine, connect
from spellout.engine.scan import count
from spellout.records import DEFAULT_FIELDS

START_SECONDS = 120


@dataclass(frozen=True)
class Server:
    port: int
    process: psutil.Process

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.port}"

    def cpu_seconds(self) -> float:
        times = self.process.cpu_times()
        return times.user + times.system


@dataclass(frozen=True)
class Node(Server):
    engine: Engine

    def spellout(self, *arguments: object, output: Path | None = None) -> Cost:
        return spellout(*arguments, "--url", self.url, output=output)

    def create_index(self, index: str) -> None:
        """Anew, with one shard and plain text fields, and not yet set up."""
        self.engine.request("DELETE", f"/{index}", params={"ignore_unavailable": True})
        mappings = {"dynamic": False, "properties": {name: {"type": "text"} for name in DEFAULT_FIELDS}}
        settings = {"number_of_shards": 1, "number_of_replicas": 0}
        self.engine.request("PUT", f"/{index}", body={"settings": settings, "mappings": mappings})

    def require_annotated(self, index: str) -> None:
        """A pipeline that gives up on its annotator is very fast."""
        self.engine.request("POST", f"/{index}/_refresh")
        total = count(self.engine, index, None)
        done = count(self.engine, index, {"term": {"spellout.status": "~spellout_ok"}})
        if not 0 < done == total:
            raise BenchmarkError(f"Only {done:,} of the {total:,} documents in {index} are spellout_ok.")


@contextmanager
def annotator(model: Path, *arguments: str) -> Iterator[Server]:
    """`spellout serve`, or the command that `arguments` give, with one worker, once it answers."""
    port = free_port()
    command = [SPELLOUT, *(arguments or ["serve"]), "--model", str(model), "--port", str(port)]
    with subprocess.Popen(command, env=environment(), stdin=subprocess.DEVNULL) as process:
        try:
            server = Server(port, psutil.Process(process.pid))
            deadline = time.monotonic() + START_SECONDS
            while not _is_healthy(server):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise BenchmarkError("`spellout serve` did not start; its own message is above.")
                time.sleep(0.1)
            yield server
        finally:
            process.terminate()


@contextmanager
def node(served: Server | None = None) -> Iterator[Node]:
    """`spellout local start` in a new home, which is deleted afterwards. Its pipeline calls `served`."""
    with tempfile.TemporaryDirectory(prefix="spellout-bench-") as home:
        # Under root, the engine runs as another account.
        Path(home).chmod(0o755)
        port, calls = free_port(), ["--annotator", served.url] if served else []
        try:
            spellout("local", "start", "--port", port, *calls, SPELLOUT_HOME=home)
            pid = json.loads(Path(home, "node.json").read_bytes())["pid"]
            yield Node(port, psutil.Process(pid), connect(f"http://{HOST}:{port}"))
        finally:
            spellout("local", "stop", SPELLOUT_HOME=home)


def _is_healthy(server: Server) -> bool:
    with suppress(httpx.TransportError):
        return httpx.get(f"{server.url}/health", trust_env=False).is_success
    return False
