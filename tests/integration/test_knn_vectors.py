"""OpenSearch's k-NN plugin keeps vectors out of the stored _source. They must survive all our writes."""

import pytest

from tests.support import engines
from tests.support.cluster import PATCH_NOTE, Cluster
from tests.support.nodes import Node

ENGINE = "opensearch-3.5"
pytestmark = pytest.mark.skipif(ENGINE not in engines.chosen_engines(), reason=f"This takes {ENGINE}")

# Lucene's method, since the plugin's zip comes without native libraries.
VECTOR = {"type": "knn_vector", "dimension": 3, "method": {"name": "hnsw", "engine": "lucene"}}
VECTORS = {"old": [0.1, 0.2, 0.7], "live": [0.9, 0.1, 0.0]}


@pytest.fixture(scope="module")
def cluster(annotator_service):
    distribution = engines.fetch(ENGINE)
    settings = {"spellout.annotator.url": annotator_service.url, "spellout.annotator.timeout": "60s"}
    knn = engines.opensearch_plugin("opensearch-knn", distribution)
    with Node(distribution, settings, other_plugins=[knn]) as node:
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
