"""`spellout demo` as a user runs it, on a local node of its own."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys

import httpx
import pytest

from spellout.demo.ports import is_free
from tests.support.nodes import free_port
from tests.support.service import Service
from tests.support.wiki import WIKI


class Shell:
    """A user's shell whose variables point at another cluster and another model."""

    def __init__(self, folder):
        self.folder = folder
        self.port, self.annotator_port = free_port(), free_port()
        self.http = httpx.Client(base_url=f"http://127.0.0.1:{self.port}", timeout=60, trust_env=False)
        self.environment = os.environ | {
            "SPELLOUT_HOME": str(folder / "my home"),
            "SPELLOUT_URL": f"http://127.0.0.1:{free_port()}",
            "SPELLOUT_MODEL": str(folder / "my-model"),
        }

    def run(self, line):
        return subprocess.run(
            line, shell=True, env=self.environment, cwd=self.folder, capture_output=True, text=True
        )

    def spellout(self, *arguments):
        return self.run(shlex.join([sys.executable, "-m", "spellout", *map(str, arguments)]))

    def ids(self, index="spellout-demo"):
        return {hit["_id"] for hit in self.http.get(f"/{index}/_search?size=100").json()["hits"]["hits"]}


def output(result):
    assert result.returncode == 0, result.stderr
    return result.stdout


def gains(text):
    """What each search finds only with spellout."""
    return dict(re.findall(r'Search for "(.*?)"\n.*?With spellout(.*?)\n\n', text, re.DOTALL))


def suggested(text, command):
    return re.search(rf"^    (.*spellout {command} .*|.*spellout {command})$", text, re.MULTILINE)[1]


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    shell = Shell(tmp_path_factory.mktemp("demo"))
    annotator = f"http://127.0.0.1:{shell.annotator_port}"
    output(shell.spellout("local", "start", "--port", shell.port, "--annotator", annotator))
    yield shell
    shell.spellout("local", "stop")
    # As root, the data is outside the temporary folder.
    shutil.rmtree((shell.folder / "my home" / "node").resolve())


@pytest.fixture
def own_files(tmp_path):
    file = tmp_path / "pages.jsonl"
    rows = [*WIKI, *OWN_ROWS]
    file.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return file


OWN_ROWS = [
    {"id": "only-pack", "title": "Restart loop", "body": "Install the latest SP update and reboot.", "n": 1},
    {"id": "only-site", "title": "No access", "body": "Ask the SP site owner for permissions.", "n": "one"},
]


def test_the_wiki_demo_tells_meanings_apart_and_its_suggestions_work(shell):
    text = output(shell.spellout("demo"))
    found = gains(text)
    assert "My laptop keeps restarting" in found["service pack"]
    assert "[SP = service pack]\n        Install the latest SP from" in found["service pack"]
    assert "SharePoint" not in found["service pack"]
    assert "Meeting notes" in found["SharePoint"]
    assert "Why is my invoice on hold?" in found["purchase order"]
    assert "When priorities change" in found["product owner"]
    assert "How we measure ourselves" in found["KPI"]
    assert '{"match": {"body": {"query": "service pack", "operator": "and"}}}' in text.split("Search for")[0]
    assert is_free(shell.annotator_port)
    assert not (shell.folder / "my-model").exists()

    _, address, *_, request = shlex.split(re.search(r"^    (curl .*)", text, re.MULTILINE)[1])
    assert "laptop" in shell.http.post(address, json=json.loads(request)).text
    assert "SP = service pack" in output(shell.run(suggested(text, "search")))
    assert "service pack" in output(shell.run(suggested(text, "explain")))
    *_, port, _, model = shlex.split(suggested(text, "serve"))
    with Service(model, port=int(port)):
        shell.http.put("/spellout-demo/_doc/new", json={"body": "Install the SP and reboot."})
    assert shell.http.get("/spellout-demo/_source/new").json()["spellout"]["pairs"] == ["SP: service pack"]


def test_own_files_replace_the_last_demo_through_an_annotator_left_running(shell, own_files):
    output(shell.spellout("demo"))
    with Service(shell.folder / "my home" / "demo-model", port=shell.annotator_port) as service:
        found = gains(output(shell.spellout("demo", own_files)))
        assert service.health()["status"] == "ok"
    assert "Restart loop" in found["service pack"]
    assert "No access" in found["SharePoint"]
    assert shell.ids() == {row["id"] for row in [*WIKI, *OWN_ROWS]}
    assert "final_pipeline" in shell.http.get("/spellout-demo/_settings").text


def test_it_does_not_annotate_for_other_indices(shell, own_files, request):
    request.addfinalizer(lambda: shell.http.delete("/mine"))
    output(shell.spellout("setup", "mine", "--url", shell.http.base_url))
    result = shell.spellout("demo", own_files)
    assert "Restart loop" in gains(output(result))["service pack"]
    assert "Starting the annotator" not in result.stderr
    assert "final_pipeline" not in shell.http.get("/spellout-demo/_settings").text


def test_it_leaves_an_index_that_only_has_its_name(shell, request):
    request.addfinalizer(lambda: shell.http.delete("/spellout-demo"))
    shell.http.delete("/spellout-demo")
    shell.http.put("/spellout-demo/_doc/precious?refresh=true", json={"body": "Mine."})
    result = shell.spellout("demo")
    assert result.returncode == 1
    assert "that the demo did not make" in result.stderr
    assert shell.ids() == {"precious"}


def test_documents_without_acronyms_are_said_to_gain_nothing_and_the_node_stops(shell, tmp_path):
    (tmp_path / "note.txt").write_text("Nothing in this note is shortened.")
    text = output(shell.spellout("demo", tmp_path))
    assert "No search gains" in text
    assert "has stopped" in shell.run(suggested(text, "local stop")).stderr


@pytest.mark.parametrize(("docs", "cause"), [("absent.jsonl", "absent.jsonl"), ("-", "pipe")])
def test_bad_input_is_refused_before_a_node_starts(tmp_path, docs, cause):
    result = Shell(tmp_path).spellout("demo", docs)
    assert result.returncode == 1
    assert cause in result.stderr.splitlines()[-1]
    assert not (tmp_path / "my home" / "node.json").exists()
