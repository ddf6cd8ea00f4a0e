"""The local node: one OpenSearch with the plugin, on loopback, for each SPELLOUT_HOME."""

import ipaddress
import json
import os
import socket
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path

import httpx
import psutil
from filelock import FileLock

from spellout.atomic import replacing
from spellout.errors import InputError, InstallError
from spellout.local.distribution import Distribution, install_from_conda
from spellout.local.home import (
    ACCOUNT,
    ROOT_NODES,
    engine_can_enter,
    is_root,
    readable_by_engine,
    spellout_home,
)
from spellout.local.plugin import build_plugin
from spellout.local.server import (
    CONSOLE_LOG,
    TOKEN_SETTING,
    Server,
    find_process,
    stop_process,
    wait_until_ready,
)
from spellout.progress import SILENT, Progress

DEFAULT_PORT = 9200
DEFAULT_ANNOTATOR_URL = "http://127.0.0.1:8750"
OPENSEARCH_VERSION = "3.5"
JAVA_OPTIONS = "-Xms1g -Xmx1g"
STATE_FORMAT = 1


@dataclass(frozen=True)
class _State:
    pid: int
    folder: str
    port: int
    annotator_url: str
    format: int = STATE_FORMAT

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"


def start(port: int | None = None, annotator_url: str | None = None, progress: Progress = SILENT) -> str:
    """Returns the node's URL once it is ready. A running node is kept, unless it contradicts an argument."""
    annotator_url = annotator_url and _checked_url(annotator_url)
    with _lock():
        if running := _running():
            state, process = running
            if port not in (None, state.port) or annotator_url not in (None, "", state.annotator_url):
                raise InstallError(
                    f"The local node already runs at {state.url} with the annotator {state.annotator_url}; "
                    "run `spellout local stop` first."
                )
            _wait(state, process)
            return state.url
        return _start_new(port or DEFAULT_PORT, annotator_url or DEFAULT_ANNOTATOR_URL, progress)


def stop() -> bool:
    """Stops the node and keeps its data. False if it was not running."""
    if not spellout_home().is_dir():
        return False
    with _lock():
        if running := _running():
            stop_process(running[1])
        _state_file().unlink(missing_ok=True)
    return running is not None


def running_url() -> str | None:
    running = _running()
    return running[0].url if running else None


def opensearch(version: str = OPENSEARCH_VERSION, progress: Progress = SILENT) -> Distribution:
    prefix = install_from_conda("opensearch", version, progress)
    return Distribution.at(prefix / "libexec/opensearch", jdk=prefix / "lib/jvm")


def _start_new(port: int, annotator_url: str, progress: Progress) -> str:
    _check_port(port)
    server = Server(opensearch(progress=progress), _node_folder(progress))
    settings = {
        "cluster.name": "spellout-local",
        "discovery.type": "single-node",
        "http.port": port,
        "spellout.annotator.url": annotator_url,
    }
    with progress.step("Building the plugin"), tempfile.TemporaryDirectory() as scratch:
        plugin = Path(scratch, "spellout.zip")
        build_plugin(server.distribution, plugin)
        server.lay_out(settings, plugin=plugin, secrets=_secrets(annotator_url))
    with progress.step("Starting OpenSearch"):
        # Again, since the download may have taken minutes.
        _check_port(port)
        process = server.launch(JAVA_OPTIONS)
        try:
            state = _State(process.pid, str(server.folder), port, annotator_url)
            with replacing(_state_file()) as draft:
                draft.write_text(json.dumps(asdict(state)))
            _wait(state, process)
        except BaseException:
            stop_process(process)
            raise
    return state.url


def _wait(state: _State, process: psutil.Process) -> None:
    with httpx.Client(base_url=state.url, trust_env=False) as http:
        wait_until_ready(process, http, Path(state.folder, CONSOLE_LOG))


def _node_folder(progress: Progress) -> Path:
    folder = spellout_home() / "node"
    if folder.is_symlink() and not folder.exists():
        folder.unlink()
    if is_root() and not folder.is_symlink() and not engine_can_enter(folder.parent):
        if folder.exists():
            raise InstallError(
                f"The node runs as '{ACCOUNT}', who can no longer enter {folder.parent}; "
                "move that folder, or set SPELLOUT_HOME to another."
            )
        # Opening the user's folders to another account is not ours to do.
        with readable_by_engine():
            ROOT_NODES.mkdir(parents=True, exist_ok=True)
        folder.symlink_to(tempfile.mkdtemp(prefix="node-", dir=ROOT_NODES))
        folder.chmod(0o755)
        progress.note(
            f"The node runs as '{ACCOUNT}', who cannot enter {folder.parent}, "
            f"so its data is in {folder.resolve()}."
        )
    return folder.resolve()


def _check_port(port: int) -> None:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError as error:
        raise InstallError(
            f"Port {port} cannot be used ({os.strerror(error.errno or 0)}); "
            "stop what listens there, or choose another with --port."
        ) from error


def _checked_url(url: str) -> str:
    try:
        parts = httpx.URL(url)
    except httpx.InvalidURL:
        parts = httpx.URL()
    if parts.scheme not in ("http", "https") or not parts.host or parts.userinfo or parts.query:
        raise InputError(
            f"The annotator's address is not a plain URL; write it like {DEFAULT_ANNOTATOR_URL}."
        )
    return str(parts).rstrip("/")


def _secrets(annotator_url: str) -> dict[str, str]:
    """An annotator on loopback needs no token, and would refuse a stale one."""
    host, token = httpx.URL(annotator_url).host, os.environ.get("SPELLOUT_TOKEN")
    try:
        loopback = ipaddress.ip_address(host).is_loopback
    except ValueError:
        loopback = host == "localhost"
    return {TOKEN_SETTING: token} if token and not loopback else {}


def _running() -> tuple[_State, psutil.Process] | None:
    try:
        state = _State(**json.loads(_state_file().read_bytes()))
    except FileNotFoundError:
        return None
    except (ValueError, TypeError) as error:
        raise InstallError(
            f"{_state_file()} is damaged or from a newer release; stop the node by hand and delete that file."
        ) from error
    process = find_process(state.pid, Path(state.folder))
    return (state, process) if process else None


def _state_file() -> Path:
    return spellout_home() / "node.json"


def _lock() -> FileLock:
    with readable_by_engine():
        spellout_home().mkdir(parents=True, exist_ok=True)
    return FileLock(spellout_home() / "node.lock")
