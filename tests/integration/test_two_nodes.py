"""A cluster of two nodes, of which the second has no ingest role, and a kill and an upgrade of that one."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import pytest

from tests.support.cluster import PATCH_NOTE, Cluster
from tests.support.documents import NDJSON, counted, create, load, raw_source, script, write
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
from tests.support.service import wait_until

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

    def has_new_meanings(id):
        where = (f"_only_nodes:{name}" for name in NAMES)
        return all(b"SharePoint" in raw_source(node, index, id, preference=each) for each in where)

    changes = [{"doc": SHARING}, script(SHARING), {"doc": SHARING, "doc_as_upsert": True}] * 2
    for id, change in zip(ids, changes, strict=True):
        if id in "abc":
            (updated,) = write(node, index, {"update": {"_id": id}}, change)
        else:
            updated = node.call("POST", f"/{index}/_update/{id}", change)
        if "script" in change:
            wait_until(lambda id=id: has_new_meanings(id))
        stored = copies(id)
        assert stored["_source"]["spellout"]["pairs"] == SHAREPOINT
        assert (stored["_version"], stored["_seq_no"]) == (2, updated["_seq_no"] + ("script" in change))
        condition = {"if_seq_no": stored["_seq_no"], "if_primary_term": stored["_primary_term"]}
        rewrite = {"index": {"_id": id, "pipeline": "spellout@keep-version:2", **condition}}
        del stored["_source"]["spellout"]
        # With an ordinary write beside it, the bulk goes to the ingest node.
        write(node, index, rewrite, stored["_source"], {"index": {}}, PATCHING)
        assert (copies(id)["_source"], copies(id)["_version"]) == (stored["_source"], 2)
    Cluster(node).run("teardown", index, "--keep-fields")
    node.remove(index)


def test_killing_the_coordinating_node_leaves_no_redacted_meaning(nodes, annotator_service):
    first, second = nodes
    pages, redacted = {str(n): PATCHING for n in range(2000)}, {"body": "[redacted]"}
    names = ("killed-plain", "killed-partial")
    for name in names:
        create(first, name, refresh_interval=-1, **{"routing.allocation.require._name": "first"})
    create(first, "killed-scripted", **PLACEMENT)
    settle(first)
    for name in ("killed-partial", "killed-scripted"):
        Cluster(first).run("setup", name)
    for name in (*names, "killed-scripted"):
        load(first, name, pages)

    def redact(node, index, change, **params):
        lines = (line for id in pages for line in ({"update": {"_id": id}}, change))
        return {result["result"] for result in write(node, index, *lines, **params)}

    def count(index, query, **params):
        return first.call("POST", f"/{index}/_count", {"query": query}, **params)["count"]

    with ThreadPoolExecutor() as pool:
        # These are written and never answered, since no refresh comes.
        bulks = [pool.submit(redact, second, name, {"doc": redacted}, refresh="wait_for") for name in names]
        wait_until(lambda: all(counted(first, name, "refresh", "listeners") for name in names), 120)
        with annotator_service.frozen():
            assert redact(second, "killed-scripted", script(redacted)) == {"updated"}
            for process in [*second.process.children(recursive=True), second.process]:
                process.kill()
        assert all(isinstance(bulk.exception(), httpx.TransportError) for bulk in bulks)
    restart(second, plugin=True, roles=["data"])

    assert [redact(first, name, {"doc": redacted}) for name in names] == [{"noop"}, {"noop"}]
    first.call("POST", "/killed-*/_refresh")
    assert own_fields(first, "killed-partial") == own_fields(first, "killed-plain")
    old, status = {"match": {"spellout.meanings": "pack"}}, "spellout.status"
    assert count("killed-partial", old) == 0
    assert count("killed-partial", {"term": {status: "~spellout_ok"}}) == len(pages)
    for name in NAMES:
        copy = {"preference": f"_only_nodes:{name}"}
        assert count("killed-scripted", old, **copy) == 0
        assert count("killed-scripted", {"term": {status: "~spellout_pending"}}, **copy) == len(pages)
    first.remove("killed")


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
