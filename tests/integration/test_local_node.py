"""`spellout local`, as whoever runs the tests: root gets a node that runs as another account."""

import json
import os
import shutil
import socket
import subprocess
import sys

import httpx
import psutil
import pytest

from tests.support.cluster import PATCH_NOTE
from tests.support.nodes import free_port


@pytest.fixture
def home(tmp_path):
    return tmp_path / "my home"


@pytest.fixture
def spellout(home):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("SPELLOUT_")}

    def run(*arguments):
        command = [sys.executable, "-m", "spellout", *map(str, arguments)]
        return subprocess.run(
            command, env=environment | {"SPELLOUT_HOME": str(home)}, capture_output=True, text=True
        )

    yield run
    run("local", "stop")
    # As root, the data is outside the temporary folder.
    shutil.rmtree((home / "node").resolve(), ignore_errors=True)


def test_it_starts_on_loopback_annotates_and_keeps_its_data(spellout, home, annotator_service):
    port = free_port()
    url, start = (
        f"http://127.0.0.1:{port}",
        ["local", "start", "--port", port, "--annotator", annotator_service.url],
    )
    started = spellout(*start)
    assert started.stdout == f"{url}\n", started.stderr
    process = psutil.Process(json.loads((home / "node.json").read_text())["pid"])
    assert process.uids().effective != 0
    with httpx.Client(base_url=url, timeout=120, trust_env=False) as http:
        (about,) = http.get("/_nodes").json()["nodes"].values()
        bound = [*about["http"]["bound_address"], *about["transport"]["bound_address"]]
        assert {address.partition(":")[0] for address in bound} == {"127.0.0.1"}

        assert spellout("local", "start").stdout == f"{url}\n"
        assert "spellout local stop" in spellout("local", "start", "--port", free_port()).stderr
        assert spellout("setup", "wiki").returncode == 0
        http.put("/wiki/_doc/1", json=PATCH_NOTE).raise_for_status()

        assert "has stopped" in spellout("local", "stop").stderr
        with pytest.raises(httpx.TransportError):
            http.get("/")
    assert "not running" in spellout("local", "stop").stderr
    assert spellout(*start).returncode == 0
    assert "SP = service pack" in spellout("search", "wiki", "service pack").stdout


def test_a_port_in_use_gets_one_sentence(spellout):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = spellout("local", "start", "--port", taken.getsockname()[1])
    assert result.returncode == 1
    assert result.stderr.count("\n") == 1 and "choose another with --port" in result.stderr


def test_a_stale_process_id_is_never_signalled(spellout, home):
    home.mkdir()
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        state = {"pid": bystander.pid, "folder": str(home / "node"), "port": free_port(), "annotator_url": ""}
        (home / "node.json").write_text(json.dumps(state))
        assert "not running" in spellout("local", "stop").stderr
        assert bystander.poll() is None
