"""Elastic Serverless and Amazon OpenSearch Service, as a proxy in front of a real node plays them."""

import subprocess
import sys

import pytest

from spellout.engine.connection import connect
from tests.support.cluster import PATCH_NOTE, SITE_NOTE, Cluster
from tests.support.hosted import AWS_KEY, REGION, AmazonOpenSearch, ElasticServerless
from tests.support.service import wait_until
from tests.support.wiki import WIKI

pytestmark = pytest.mark.one_of_each_kind


@pytest.fixture
def service(node, monkeypatch):
    if node.kind == "opensearch":
        monkeypatch.setenv("SPELLOUT_AWS_REGION", REGION)
        monkeypatch.setenv("AWS_ACCESS_KEY_ID", AWS_KEY.access_key)
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", AWS_KEY.secret_key)
        monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    with (AmazonOpenSearch if node.kind == "opensearch" else ElasticServerless)(node) as proxy:
        yield proxy


@pytest.fixture
def cluster(node, service):
    cluster = Cluster(node)
    cluster.address = ["--url", service.url]
    return cluster


def test_the_service_is_recognised(node, service):
    engine = connect(service.url)
    assert engine.kind == node.kind
    assert "Serverless" in str(engine) if node.kind == "elasticsearch" else engine.version == node.version


@pytest.mark.parametrize("suffix", ["", "*"])
def test_learn_setup_watch_and_search(cluster, node, index_name, tmp_path, suffix):
    target, model = index_name + suffix, ["--model", str(tmp_path / "model")]

    def pairs(id):
        return node.sources(index_name, [id])[id].get("spellout", {}).get("pairs")

    node.bulk(index_name, {row["id"]: row for row in WIKI} | {"note": PATCH_NOTE}, refresh="true")
    cluster.run("learn", "--index", target, "--all-readable", *model)
    cluster.run("setup", target, "--no-plugin", *model)
    command = [sys.executable, "-m", "spellout", "reindex", target, "--watch", *model, *cluster.address]
    with subprocess.Popen(command) as watch:
        try:
            wait_until(lambda: pairs("note") == ["SP: service pack"] or watch.poll())
            node.call("POST", f"/{index_name}/_update/note", {"doc": SITE_NOTE}, refresh="true")
            wait_until(lambda: pairs("note") == ["SP: SharePoint"] or watch.poll(), seconds=120)
            assert watch.poll() is None
        finally:
            watch.kill()
    node.call("POST", f"/{index_name}/_refresh")
    assert "SP = SharePoint" in cluster.run("search", target, "SharePoint").stdout
    assert "No problems" in cluster.run("status", target, *model).stdout
    cluster.run("teardown", target)
    assert cluster.stored(index_name) == []


def test_what_the_service_lacks_is_named(cluster, node, index_name, monkeypatch):
    if node.kind == "elasticsearch":
        assert "--no-plugin" in cluster.attempt("setup", index_name).error
    else:
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "another")
        assert "signature" in cluster.attempt("status").error
        monkeypatch.delenv("SPELLOUT_AWS_REGION")
        assert "set SPELLOUT_AWS_REGION" in cluster.attempt("status").error
