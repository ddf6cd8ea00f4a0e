"""One engine process, run from a folder of its own that links to a shared distribution."""

import json
import os
import shutil
import subprocess
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import httpx
import psutil

from spellout.errors import InstallError
from spellout.local.distribution import Distribution
from spellout.local.home import engine_identity, give_to_engine, readable_by_engine

START_SECONDS = 300
STOP_SECONDS = 60
CONSOLE_LOG = "console.log"
TOKEN_SETTING = "spellout.annotator.token"

LOOPBACK_SETTINGS = {
    "network.host": "127.0.0.1",
    "transport.port": 0,
    # On a nearly full laptop disk, the watermarks would make every index read-only.
    "cluster.routing.allocation.disk.threshold_enabled": False,
}


class Server:
    def __init__(self, distribution: Distribution, folder: Path) -> None:
        self.distribution = distribution
        self.folder = folder
        self.log = folder / CONSOLE_LOG

    def lay_out(
        self,
        settings: Mapping[str, object],
        *,
        plugin: Path | None,
        secrets: Mapping[str, str] = {},
        config_files: Mapping[str, bytes] = {},
    ) -> None:
        """Makes configuration and plugins anew, and keeps the data."""
        shared, config = self.distribution.home, self.folder / "config"
        with readable_by_engine():
            self.folder.mkdir(parents=True, exist_ok=True)
            for name in ("agent", "bin", "lib", "modules"):
                (self.folder / name).unlink(missing_ok=True)
                if (shared / name).exists():
                    (self.folder / name).symlink_to(shared / name)
            for name in ("config", "plugins", "tmp"):
                with suppress(FileNotFoundError):
                    shutil.rmtree(self.folder / name)
            for name in ("data", "logs", "tmp"):
                if not (self.folder / name).exists():
                    (self.folder / name).mkdir()
                    give_to_engine(self.folder / name)
            (self.folder / "plugins").mkdir()
            shutil.copytree(shared / "config", config)
            # JSON is YAML, and needs no thought about quoting.
            yaml = json.dumps({**LOOPBACK_SETTINGS, **settings}, indent=2)
            for name, content in {f"{self.distribution.kind}.yml": yaml.encode(), **config_files}.items():
                (config / name).parent.mkdir(exist_ok=True)
                (config / name).write_bytes(content)
            if plugin:
                self._run_tool("plugin", "install", "--batch", plugin.as_uri())
        give_to_engine(config)
        for name, secret in secrets.items():
            self.store_secret(name, secret)

    def store_secret(self, name: str, secret: str) -> None:
        self._run_tool("keystore", "add", "--stdin", "--force", name, stdin=secret, **engine_identity())

    def _run_tool(self, tool: str, *arguments: str, stdin: str = "", **identity: Any) -> None:
        program = self.folder / "bin" / f"{self.distribution.kind}-{tool}"
        result = subprocess.run(
            [program, *arguments],
            input=stdin,
            env=self._environment(),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            cwd=self.folder,
            **identity,
        )
        if result.returncode:
            raise InstallError(f"{program.name} failed ({_cause(result.stdout)}); mend that and try again.")

    def launch(self, java_options: str) -> psutil.Process:
        """Starts the engine in a session of its own, so that it outlives this process."""
        variable = self.distribution.variable
        # OpenSearch's start script splits options at spaces, and runs in this folder.
        tmp = "tmp" if self.distribution.kind == "opensearch" else str(self.folder / "tmp")
        with self.log.open("wb") as log:
            return psutil.Popen(
                [self.folder / "bin" / self.distribution.kind],
                env=self._environment() | {variable("JAVA_OPTS"): java_options, variable("TMPDIR"): tmp},
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **engine_identity(),
            )

    def _environment(self) -> dict[str, str]:
        """Without the user's variables: they may hold secrets, or point at another server's files."""
        return {
            "PATH": os.pathsep.join([os.defpath, os.environ.get("PATH", "")]),
            "LC_ALL": "C.UTF-8",
            self.distribution.variable("JAVA_HOME"): str(self.distribution.jdk),
        }


def wait_until_ready(process: psutil.Process, http: httpx.Client, log: Path) -> None:
    """Returns when every index can be read and written."""
    deadline = time.monotonic() + START_SECONDS
    while time.monotonic() < deadline:
        if not _is_alive(process):
            cause = _cause(log.read_text(errors="replace"))
            raise InstallError(f"The node stopped while it was starting ({cause}); see {log}.")
        with suppress(httpx.TransportError):
            health = http.get("/_cluster/health", params={"wait_for_status": "yellow", "timeout": "1s"})
            if health.is_success:
                return
        time.sleep(0.2)
    raise InstallError(f"The node was not ready after {START_SECONDS} seconds; see {log}.")


def find_process(pid: int, folder: Path) -> psutil.Process | None:
    """The engine that runs from this folder, or None if the pid is free or now someone else's."""
    with suppress(psutil.NoSuchProcess, psutil.AccessDenied):
        process = psutil.Process(pid)
        for argument in process.cmdline():
            # First it is the start script, which then becomes the JVM.
            if argument == f"{folder}/bin/opensearch" or argument.endswith(f".path.home={folder}"):
                return process
    return None


def stop_process(process: psutil.Process) -> None:
    with suppress(psutil.NoSuchProcess):
        family = [process, *process.children(recursive=True)]
        process.terminate()
        deadline = time.monotonic() + STOP_SECONDS
        while alive := [member for member in family if _is_alive(member)]:
            if time.monotonic() > deadline:
                alive[0].kill()
            time.sleep(0.1)
        with suppress(psutil.TimeoutExpired):
            process.wait(0)


def _is_alive(process: psutil.Process) -> bool:
    try:
        # A JVM's first thread can be a zombie while the others still hold its port and its files.
        return process.is_running() and (
            process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
        )
    except psutil.NoSuchProcess:
        return False


def _cause(output: str) -> str:
    """The innermost exception in a Java program's output, else its last line."""
    lines = [line.strip() for line in output.splitlines() if line.strip() and not line.startswith("\t")]
    exceptions = [line for line in lines if "Exception" in line or "Error" in line]
    return (exceptions or lines or ["it printed nothing"])[-1][:300]
