"""The life of a node's copy of the search table, on a node and an annotator that these tests may stop."""

import json
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from spellout.cli.main import app
from spellout.engine.connection import connect
from spellout.setup.table_copy import copy_left_behind, table_copy
from tests.support.cluster import Cluster
from tests.support.documents import create, load
from tests.support.expanding import PAGES, match
from tests.support.nodes import Node
from tests.support.service import Service, wait_until

FROZEN = Path(__file__).parents[1] / "stored/format-3/search_table.json"
ACRONYM, MEANING = match("body", "KPI"), match("body", "key performance indicator")


@pytest.fixture(scope="module")
def annotator(wiki_model, tmp_path_factory):
    with Service(shutil.copytree(wiki_model, tmp_path_factory.mktemp("table") / "model")) as service:
        yield service


@pytest.fixture(scope="module")
def own_node(distribution, annotator):
    settings = {"spellout.annotator.url": annotator.url, "spellout.annotator.timeout": "60s"}
    with Node(distribution, settings) as node:
        yield node


@pytest.fixture
def cluster(own_node, annotator):
    annotator.start()
    create(own_node, "wiki")
    yield Cluster(own_node)
    own_node.remove("wiki")


def saved(node):
    return list((node.server.folder / "data").rglob("spellout/*"))


def restart(node, *, plugin=True):
    node.plugin = plugin
    node.launch()
    node.wait()
    node.call("GET", "/_cluster/health/wiki", wait_for_status="green", timeout="100s")


def test_it_is_in_force_from_setup_until_the_last_teardown(cluster):
    node = cluster.node
    load(node, "wiki", PAGES)
    cluster.run("setup", "wiki")
    assert saved(node) == [] and "scorecard" not in cluster.ids("wiki", ACRONYM)

    cluster.run("setup", "wiki", "--expand")
    assert "scorecard" in cluster.ids("wiki", ACRONYM)

    cluster.run("setup", "wiki-other", "--expand")
    cluster.run("teardown", "wiki")
    assert "scorecard" not in cluster.ids("wiki", ACRONYM)
    assert copy_left_behind(connect(node.url), seconds=0) is None and saved(node)

    cluster.run("teardown", "wiki-other")
    wait_until(lambda: not saved(node))
    assert table_copy(connect(node.url)).model is None


def test_it_follows_a_decision(cluster, annotator):
    def decide(*arguments):
        result = CliRunner().invoke(app, ["glossary", *arguments, "--model", str(annotator.model)])
        assert result.exit_code == 0, result.output

    cluster.run("setup", "wiki", "--expand")
    load(cluster.node, "wiki", PAGES)
    query = match("body", "SAS")
    assert cluster.ids("wiki", query) == []
    decide("add", "SAS", "soup and sandwiches")
    wait_until(lambda: cluster.ids("wiki", query) == ["lunch"])
    decide("undo")
    wait_until(lambda: cluster.ids("wiki", query) == [])


def test_it_outlasts_the_annotator_a_restart_and_the_plugin(cluster, annotator):
    node = cluster.node
    cluster.run("setup", "wiki", "--expand")
    load(node, "wiki", PAGES)
    (file,) = saved(node)
    assert json.loads(file.read_bytes()) == annotator.http.get("/v1/table").json()

    annotator.kill()
    wait_until(lambda: table_copy(connect(node.url)).fault)
    assert "kpi" in cluster.ids("wiki", MEANING)
    assert "search table is behind" in cluster.run("setup", "wiki").stderr
    assert "search table is behind" in cluster.run("status", "wiki").stdout

    node.stop()
    file.write_bytes(FROZEN.read_bytes())
    restart(node)
    assert "kpi" in cluster.ids("wiki", MEANING)
    assert cluster.ids("wiki", match("body", "mess hall")) == ["lunch"]
    assert table_copy(connect(node.url)).model == "0123456789ab"

    annotator.start()
    wait_until(lambda: cluster.ids("wiki", match("body", "mess hall")) == [])

    node.stop()
    restart(node, plugin=False)
    assert saved(node) == [file]
    assert set(cluster.ids("wiki", MEANING)) == {"goals"}
