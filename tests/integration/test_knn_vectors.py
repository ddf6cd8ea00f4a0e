"""OpenSearch's k-NN plugin keeps vectors out of the stored _source. They must survive all our writes."""

from pathlib import Path

import pytest

from spellout.local.plugin import compile_jar
from tests.support import engines
from tests.support.cluster import PATCH_NOTE, Cluster
from tests.support.expanding import PAGES, Twins, match, text
from tests.support.nodes import Node

ENGINE = "opensearch-3.5"
pytestmark = pytest.mark.skipif(ENGINE not in engines.chosen_engines(), reason=f"This takes {ENGINE}")

# Lucene's method, since the plugin's zip comes without native libraries.
VECTOR = {"type": "knn_vector", "dimension": 3, "method": {"name": "hnsw", "engine": "lucene"}}
VECTORS = {"old": [0.1, 0.2, 0.7], "live": [0.9, 0.1, 0.0]}


@pytest.fixture(scope="module")
def cluster(annotator_service, tmp_path_factory):
    distribution = engines.fetch(ENGINE)
    settings = {"spellout.annotator.url": annotator_service.url, "spellout.annotator.timeout": "60s"}
    knn = engines.opensearch_plugin("opensearch-knn", distribution)
    (hybrid := tmp_path_factory.mktemp("plugins") / "hybrid-1").mkdir()
    source = Path(engines.__file__).with_name("HybridStandIn.java")
    (hybrid / "hybrid.jar").write_bytes(compile_jar(distribution, [source]))
    (hybrid / "plugin-descriptor.properties").write_text(
        "name=hybrid\ndescription=For tests\nversion=1\nclassname=standins.HybridStandIn\n"
        f"java.version=17\nopensearch.version={distribution.version}\n"
    )
    with Node(distribution, settings, other_plugins=[knn, hybrid]) as node:
        yield Cluster(node)


@pytest.mark.parametrize("flag", ["--expand", "--no-plugin"])
def test_vectors_survive(cluster, wiki_model, flag):
    node, alias, model = cluster.node, flag.strip("-"), ["--model", wiki_model]

    def check(pairs):
        for step in ("_flush", "_refresh"):
            node.call("POST", f"/{alias}/{step}")
        for id, source in node.sources(alias, VECTORS).items():
            assert source["vector"] == pytest.approx(VECTORS[id])
            assert source.get("spellout", {}).get("pairs") == pairs
            assert cluster.ids(alias, {"knn": {"vector": {"vector": VECTORS[id], "k": 2}}})[0] == id

    settings = {"index.knn": True, "index.knn.derived_source.enabled": True}
    body = {"settings": settings, "mappings": {"properties": {"vector": VECTOR}}, "aliases": {alias: {}}}
    node.call("PUT", f"/{alias}-1", body)
    node.bulk(alias, {"old": PATCH_NOTE | {"vector": VECTORS["old"]}}, refresh="true")
    cluster.run("setup", f"{alias}-1", flag)
    node.bulk(alias, {"live": PATCH_NOTE | {"vector": VECTORS["live"]}}, refresh="true")
    cluster.run("reindex", alias, *model)
    check(["SP: service pack"])
    cluster.run("reindex", alias, "--to", f"{alias}-2", "--pause-writes", *model)
    check(["SP: service pack"])
    cluster.run("teardown", alias)
    check(None)


def test_the_text_leg_of_a_hybrid_search_finds_by_meaning(cluster):
    twins = Twins(cluster.node, "hybrid", {"body": text(), "vector": VECTOR}, ["body"], knn=True)
    twins.load(PAGES | {"lunch": PAGES["lunch"] | {"vector": VECTORS["old"]}})
    legs = [match("body", "KPI"), {"knn": {"vector": {"vector": VECTORS["old"], "k": 1}}}]
    assert twins.ids({"hybrid": {"queries": legs}}, twins.plain) == {"goals", "kpi", "lunch"}
    assert twins.ids({"hybrid": {"queries": legs}}) == {"goals", "kpi", "lunch", "scorecard"}


def test_a_vector_searchs_filter_does_not_search_our_fields(cluster):
    twins = Twins(cluster.node, "filtered", {"body": text(), "vector": VECTOR}, ["body"], knn=True)
    twins.load({id: PAGES[id] | {"vector": VECTORS["old"]} for id in ("goals", "kpi")})
    near = {"vector": VECTORS["old"], "k": 2, "filter": {"multi_match": {"query": "performance"}}}
    assert twins.ids({"knn": {"vector": near}}) == {"goals"}
