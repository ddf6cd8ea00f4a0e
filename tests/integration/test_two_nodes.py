"""A cluster of two nodes, of which the second has no ingest role, and an upgrade of that one."""

from contextlib import ExitStack

import pytest

from tests.support.cluster import PATCH_NOTE, Cluster
from tests.support.documents import NDJSON, create, load, raw_source, script, write
from tests.support.nodes import Node, free_port
from tests.support.reindexing import (
    PATCHING,
    SERVICE_PACK,
    SHAREPOINT,
    SHARING,
    Writer,
    own_fields,
    pairs,
    run,
)

pytestmark = pytest.mark.one_of_each_kind

NAMES = ("first", "second")
PLACEMENT = {"number_of_shards": 2, "number_of_replicas": 1}


@pytest.fixture(scope="module")
def nodes(distribution, annotator_service):
    elastic, ports = distribution.kind == "elasticsearch", (free_port(), free_port())
    shared = {
        "cluster.name": f"test-{ports[0]}",
        "discovery.type": "multi-node" if elastic else "zen",
        "discovery.seed_hosts": [f"127.0.0.1:{ports[0]}"],
        "spellout.annotator.url": annotator_service.url,
        "spellout.annotator.timeout": "60s",
    }
    founders = f"cluster.initial_{'master' if elastic else 'cluster_manager'}_nodes"
    own = [
        {"node.name": "first", founders: ["first"]},
        {"node.name": "second", "node.roles": ["data"]},
    ]
    with ExitStack() as stack:
        both = [
            Node(distribution, shared | settings | {"transport.port": port})
            for settings, port in zip(own, ports, strict=True)
        ]
        for node in both:
            stack.callback(node.close)
            node.launch()
        for node in both:
            node.wait()
        yield both


def settle(node):
    node.call("GET", "/_cluster/health", wait_for_nodes=2, wait_for_status="green", timeout="100s")


def restart(node, *, plugin, roles):
    node.stop()
    node.settings["node.roles"] = roles
    node.plugin = plugin
    node.launch()
    node.wait()
    settle(node)


def test_a_live_index_with_replicas_is_annotated_in_place_and_then_moved(nodes, wiki_model):
    first, second = nodes
    pages = {str(n): PATCHING for n in range(3000)}
    create(first, "live-1", aliases={"live": {}}, **PLACEMENT)
    settle(first)
    load(first, "live", pages)

    with Writer(second, "live", pages) as writer:
        Cluster(first).run("setup", "live")
        for options in ([], ["--to", "live-2", "--pause-writes"]):
            result = run(first, wiki_model, "live", *options)
            assert result.returncode == 0, result.stderr

    assert writer.edits and writer.deletions and writer.errors <= {"cluster_block_exception"}
    assert list(first.call("GET", "/_alias/live")) == ["live-2"]
    assert own_fields(first, "live") == writer.expected
    assert pairs(second, "live") == writer.expected_pairs
    first.remove("live")


@pytest.mark.parametrize("receiver", [0, 1], ids=["ingest node", "other node"])
def test_primary_and_replica_get_the_same_bytes_meanings_and_versions(nodes, receiver):
    node, index, ids = nodes[receiver], f"copies-{receiver}", "abcdef"
    create(node, index, {"dynamic": False}, **PLACEMENT)
    settle(node)
    Cluster(node).run("setup", index)

    def copies(id):
        found = [node.call("GET", f"/{index}/_doc/{id}", preference=f"_only_nodes:{n}") for n in NAMES]
        assert found[0] == found[1]
        return found[0]

    sent = '{"z": 1.10, "body": "Install the latest SP"'
    lines = "".join(f'{{"index":{{"_id":"{id}"}}}}\n{sent}}}\n' for id in ids)
    node.http.post(f"/{index}/_bulk", content=lines, headers=NDJSON)
    for id in ids:
        assert copies(id)["_source"]["spellout"]["pairs"] == SERVICE_PACK
        for name in NAMES:
            assert raw_source(node, index, id, preference=f"_only_nodes:{name}").startswith(sent.encode())

    changes = [{"doc": SHARING}, script(SHARING), {"doc": SHARING, "doc_as_upsert": True}] * 2
    for id, change in zip(ids, changes, strict=True):
        (updated,) = write(node, index, {"update": {"_id": id}}, change)
        stored = copies(id)
        assert stored["_source"]["spellout"]["pairs"] == SHAREPOINT
        assert (stored["_version"], stored["_seq_no"]) == (2, updated["_seq_no"])
        condition = {"if_seq_no": stored["_seq_no"], "if_primary_term": stored["_primary_term"]}
        rewrite = {"index": {"_id": id, "pipeline": "spellout@keep-version:2", **condition}}
        write(node, index, rewrite, PATCHING, {"index": {}}, PATCHING)
        assert (copies(id)["_source"], copies(id)["_version"]) == (PATCHING, 2)
    Cluster(node).run("teardown", index, "--keep-fields")
    node.remove(index)


def test_an_upgrade_that_takes_the_plugin_off_a_node_for_a_while(nodes, wiki_model):
    first, second = nodes
    cluster = Cluster(first)
    create(first, "wiki", **PLACEMENT)
    cluster.run("setup", "wiki")
    load(first, "wiki", {"kept": PATCHING})
    load(second, "wiki", {"edited": PATCHING})
    assert pairs(first, "wiki") == {"kept": SERVICE_PACK, "edited": SERVICE_PACK}
    assert "on 2 of 2 nodes" in cluster.run("status").stdout

    restart(second, plugin=False, roles=["data", "ingest"])
    # What happens to someone who forgot to pause, and that pausing late still helps.
    assert not second.http.post("/wiki/_doc", json=PATCH_NOTE).is_success
    assert "The plugin is missing on second" in cluster.run("status").stdout
    cluster.run("pause", "*")
    load(second, "wiki", {"new": PATCHING})
    second.call("POST", "/wiki/_update/edited", {"doc": SHARING})

    assert "missing on 1 of 2 nodes (second)" in cluster.attempt("resume", "*").error
    assert "--no-plugin" in cluster.attempt("setup", "other").error
    assert first.http.get("/other").status_code == 404 and cluster.stored("other") == []

    restart(second, plugin=True, roles=["data"])
    cluster.run("resume", "*")
    load(second, "wiki", {"later": SHARING})
    assert "wrote 2." in run(second, wiki_model, "wiki", "--verify").stdout
    healed = {"kept": SERVICE_PACK, "edited": SHAREPOINT, "new": SERVICE_PACK, "later": SHAREPOINT}
    assert pairs(first, "wiki") == healed
    assert "No problems" in cluster.run("status").stdout
