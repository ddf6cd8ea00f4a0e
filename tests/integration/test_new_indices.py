"""A target's later indices are covered with no template of ours, by the plugin or by `Covering`."""

import json
from functools import partial
from pathlib import Path

import pytest

from spellout.engine.connection import connect
from spellout.setup.covering import Covering
from tests.integration.test_setup_refusals import UNSUPPORTED
from tests.support.cluster import PATCH_NOTE, Cluster
from tests.support.documents import create, load, stored
from tests.support.reindexing import Notes, pairs, versions
from tests.support.service import wait_until
from tests.support.wiki import write_rows

SERVICE_PACK = ["SP: service pack"]
EVENT = PATCH_NOTE | {"@timestamp": "2024-05-01T12:00:00Z"}
TEXT = {"type": "text", "analyzer": "whitespace"}
STRICT = {"dynamic": "strict", "_meta": {"owner": "us"}, "properties": {"title": TEXT, "body": TEXT}}
OF_RELEASE_2 = json.loads((Path(__file__).parents[1] / "stored/format-2/templates.json").read_text())


@pytest.fixture
def cluster(node):
    return Cluster(node)


def start_alias(node, name):
    create(node, f"{name}-000001", aliases={name: {"is_write_index": True}})


def roll_over(node, name):
    return node.call("POST", f"/{name}/_rollover")["new_index"]


def mark_seen(node, name):
    processors = [{"append": {"field": "seen", "value": 1}}]
    node.call("PUT", f"/_ingest/pipeline/{name}", {"processors": processors})


def templates(cluster, name):
    return [found for found in cluster.stored(name) if "index_patterns" in str(found)]


def wait_until_covered(cluster, index):
    def has_our_processor():
        name = cluster.final_pipeline(index)
        return '{"spellout":' in cluster.node.http.get(f"/_ingest/pipeline/{name}").text

    wait_until(has_our_processor)


def let_the_plugin_catch_up(cluster, name):
    """It takes new indices in turn, so when a later one is covered, it has seen to all before."""
    cluster.run("setup", f"{name}-later*")
    create(cluster.node, f"{name}-later")
    wait_until_covered(cluster, f"{name}-later")


@pytest.mark.parametrize("kind", ["composable", "legacy"])
def test_templates_stay_the_applications_own_and_a_rollover_is_covered(cluster, node, index_name, kind):
    def put_template(name, mappings):
        made, patterns = {"mappings": mappings}, {"index_patterns": [f"{name}-*"]}
        where, body = ("_template", made) if kind == "legacy" else ("_index_template", {"template": made})
        node.call("PUT", f"/{where}/{name}", patterns | body)

    alias, plain = f"{index_name}-wiki", f"{index_name}-plain"
    for name in (alias, plain):
        start_alias(node, name)
    cluster.run("setup", alias)
    assert templates(cluster, index_name) == []

    # Stored after `setup`, and then again with a new field.
    for added in ({}, {"views": {"type": "long"}}):
        for name in (alias, plain):
            put_template(name, STRICT | {"properties": STRICT["properties"] | added})
        before = templates(cluster, index_name)
        new, twin = roll_over(node, alias), roll_over(node, plain)
        wait_until_covered(cluster, new)
        source = PATCH_NOTE | dict.fromkeys(added, 1)
        assert cluster.pairs(alias, source) == SERVICE_PACK
        assert cluster.write(plain, source) == source
        ours, theirs = (node.call("GET", f"/{each}/_mapping")[each]["mappings"] for each in (new, twin))
        assert ours["_meta"].pop("spellout")["fields"] == ["title", "body"]
        assert ours["properties"].pop("spellout")["properties"]["meanings"]["analyzer"] == "whitespace"
        assert ours == theirs
    assert "already set up" in cluster.run("setup", alias).stdout

    cluster.run("teardown", alias)
    after = roll_over(node, alias)
    let_the_plugin_catch_up(cluster, index_name)
    assert "spellout" not in node.http.get(f"/{after}").text
    assert templates(cluster, index_name) == before


def test_an_index_that_a_write_makes_anew_is_covered_with_that_write(cluster, node, index_name):
    cluster.run("setup", index_name)
    node.call("DELETE", f"/{index_name}")
    load(node, index_name, {str(id): PATCH_NOTE for id in range(20)}, routing="shelf")
    wait_until(lambda: list(pairs(node, index_name).values()) == [SERVICE_PACK] * 20)
    assert set(versions(node, index_name).values()) == {1}

    node.call("DELETE", f"/{index_name}")
    assert "Stop covering" in cluster.run("teardown", index_name).stdout
    assert cluster.stored(index_name) == []


def test_a_full_index_that_takes_over_the_alias_keeps_its_own_pipeline(cluster, node, index_name):
    start_alias(node, index_name)
    cluster.run("setup", index_name)
    mark_seen(node, index_name)
    new = f"{index_name}-rebuilt"
    create(node, new, final_pipeline=index_name, number_of_shards=2)
    load(node, new, {str(id): PATCH_NOTE for id in range(1100)})
    switch = [
        {"remove_index": {"index": f"{index_name}-000001"}},
        {"add": {"index": new, "alias": index_name}},
    ]
    node.call("POST", "/_aliases", {"actions": switch})

    annotated = {"query": {"term": {"spellout.pairs": SERVICE_PACK[0]}}}
    wait_until(lambda: node.call("POST", f"/{new}/_count", annotated)["count"] == 1100, seconds=180)
    cluster.write(index_name)
    sources = [hit["_source"] for hit in stored(node, new).values()]
    assert [(each["seen"], each["spellout"]["pairs"]) for each in sources] == [([1], SERVICE_PACK)] * 1101
    assert "already set up" in cluster.run("setup", index_name).stdout
    cluster.run("teardown", index_name, "--keep-fields")
    assert cluster.final_pipeline(new) == index_name


def test_the_plugin_lets_a_delete_by_query_on_a_new_index_finish(cluster, node, index_name):
    cluster.needs("reindex")
    cluster.run("setup", f"{index_name}-*")
    create(node, index_name)
    load(node, index_name, {str(id): PATCH_NOTE | {"id": id} for id in range(30)})
    slowly = {"scroll_size": 5, "requests_per_second": 0.01, "wait_for_completion": "false"}
    body = {"query": {"range": {"id": {"gte": 10}}}}
    task = node.call("POST", f"/{index_name}/_delete_by_query", body, **slowly)["task"]
    node.call("PUT", f"/{index_name}/_alias/{index_name}-joined")
    wait_until_covered(cluster, index_name)
    load(node, f"{index_name}-later", {"1": PATCH_NOTE})
    wait_until(lambda: pairs(node, f"{index_name}-later") == {"1": SERVICE_PACK})

    node.call("POST", f"/_delete_by_query/{task}/_rethrottle", requests_per_second=-1)

    done = node.call("GET", f"/_tasks/{task}", wait_for_completion="true")["response"]
    assert (done["deleted"], done["version_conflicts"]) == (20, 0)
    wait_until(lambda: list(pairs(node, index_name).values()) == [SERVICE_PACK] * 10)


def test_a_data_stream_survives_rollover_and_a_pause(cluster, node, index_name):
    node.call(
        "PUT", f"/_index_template/{index_name}", {"index_patterns": [f"{index_name}*"], "data_stream": {}}
    )
    before = cluster.stored(index_name)
    cluster.run("setup", index_name)
    assert cluster.pairs(index_name, EVENT) == SERVICE_PACK
    cluster.run("pause", index_name)
    wait_until(partial(cluster.final_pipeline, roll_over(node, index_name)))
    assert cluster.pairs(index_name, EVENT) is None
    cluster.run("resume", index_name)
    assert cluster.pairs(index_name, EVENT) == SERVICE_PACK
    cluster.run("teardown", index_name)
    assert cluster.stored(index_name) == before
    assert cluster.pairs(index_name, EVENT) is None


def test_a_snapshot_takes_writes_after_a_second_setup_and_after_teardown(cluster, node, index_name):
    def restore():
        node.call("DELETE", f"/{index_name}")
        node.call("POST", f"/_snapshot/{index_name}/first/_restore", wait_for_completion="true")
        assert cluster.write(index_name)["seen"] == [1]

    mark_seen(node, index_name)
    create(node, index_name, final_pipeline=index_name)
    cluster.run("setup", index_name, "--fields", "title")
    node.call("PUT", f"/_snapshot/{index_name}", {"type": "fs", "settings": {"location": index_name}})
    contents = {"indices": index_name, "include_global_state": False}
    node.call("PUT", f"/_snapshot/{index_name}/first", contents, wait_for_completion="true")
    cluster.run("setup", index_name, "--fields", "body")

    restore()
    wait_until(lambda: list(pairs(node, index_name).values()) == [SERVICE_PACK])
    assert cluster.write(index_name)["seen"] == [1]

    names = node.call("GET", f"/_ingest/pipeline/spellout@*{index_name}*").keys()
    cluster.run("teardown", index_name)
    left = node.call("GET", f"/_ingest/pipeline/spellout@*{index_name}*")
    assert left.keys() == names
    assert all(each["processors"] in ([], [{"pipeline": {"name": index_name}}]) for each in left.values())
    restore()
    assert cluster.write(index_name) == PATCH_NOTE | {"seen": [1]}


def test_an_index_that_cannot_be_covered_stays_plain_and_status_names_it(cluster, node, index_name):
    target, causes = f"{index_name}-*", {}
    cluster.run("setup", target)
    foreign = {"mappings": {"properties": {"spellout": {"type": "keyword"}}}}
    for number, (cause, body) in enumerate((UNSUPPORTED | {"different field": foreign}).items()):
        if node.http.put(f"/{index_name}-{number}", json=body).is_success:
            causes[f"{index_name}-{number}"] = cause
    create(node, f"{index_name}.unmapped", {"dynamic": False})
    load(node, f"{index_name}.unmapped", {"1": {"body": "text", "spellout": "mine"}})
    node.call("PUT", f"/{index_name}.unmapped/_alias/{index_name}-joined")
    causes[f"{index_name}.unmapped"] = "different field"
    create(node, f"{index_name}-fine")
    wait_until_covered(cluster, f"{index_name}-fine")

    lines = cluster.run("status", target).stdout.splitlines()
    notes = cluster.run("setup", target).stderr
    for index, cause in causes.items():
        assert cluster.final_pipeline(index) is None
        assert any(f"{index} cannot be covered" in line and cause in line for line in lines)
        assert f"Skipped {index}" in notes


def test_an_index_that_was_torn_down_is_not_covered_again(cluster, node, index_name):
    create(node, f"{index_name}-1")
    cluster.run("setup", f"{index_name}-*")
    assert "stay covered" in cluster.run("teardown", f"{index_name}-1").stderr
    create(node, f"{index_name}-2")
    wait_until_covered(cluster, f"{index_name}-2")
    assert Covering(connect(node.url), f"{index_name}-*").cover() == []
    assert cluster.write(f"{index_name}-1") == PATCH_NOTE


@pytest.mark.parametrize("flags", [[], ["--no-plugin"]], ids=["missed by the plugin", "no plugin"])
def test_covering_does_the_same_from_outside(cluster, node, index_name, flags):
    mark_seen(node, index_name)
    # The plugin leaves alone what was there when the target was recorded, and `setup` what is closed.
    create(node, f"{index_name}-1")
    create(node, f"{index_name}-2", final_pipeline=index_name)
    create(node, f"{index_name}-3", UNSUPPORTED["pruned"]["mappings"])
    node.call("POST", f"/{index_name}-2,{index_name}-3/_close")
    cluster.run("setup", f"{index_name}-*", "--fields", "body", *flags)
    node.call("POST", f"/{index_name}-2,{index_name}-3/_open")
    let_the_plugin_catch_up(cluster, f"{index_name}.")
    assert f"Map the spellout fields in {index_name}-2" in cluster.run("status", f"{index_name}-*").stdout

    covering = Covering(connect(node.url), f"{index_name}-*", progress := Notes())
    assert (covering.cover(), covering.cover()) == ([f"{index_name}-2"], [])

    assert sum("pruned" in note for note in progress.notes) == 1
    written = cluster.write(f"{index_name}-2")
    assert (written["seen"], "spellout" in written) == ([1], not flags)
    assert "already set up" in cluster.run("setup", f"{index_name}-*", *flags).stdout


def test_without_the_plugin_index_and_reindex_cover_a_rollover(cluster, node, index_name, tmp_path):
    start_alias(node, index_name)
    cluster.run("setup", index_name, "--no-plugin")
    note = {"body": "The service pack (SP) is out. Install the SP."}

    load(node, roll_over(node, index_name), {"theirs": note})
    cluster.run("reindex", index_name)
    roll_over(node, index_name)
    cluster.run("index", index_name, write_rows(tmp_path / "rows.jsonl", [note | {"id": "ours"}]))

    assert pairs(node, index_name) == {"theirs": SERVICE_PACK, "ours": SERVICE_PACK}


@pytest.mark.parametrize("case", OF_RELEASE_2)
def test_setup_takes_back_what_release_2_put_into_templates(cluster, node, index_name, case):
    def store(requests):
        for where, body in json.loads(json.dumps(requests).replace("wiki", index_name)).items():
            node.call("PUT", where, body)

    mark_seen(node, f"{index_name}-theirs")
    store(OF_RELEASE_2[case]["before"])
    original = templates(cluster, index_name)
    store(OF_RELEASE_2[case]["setup"])
    if case == "data stream":
        node.call("PUT", f"/_data_stream/{index_name}")
    else:
        start_alias(node, index_name)
    assert f"Fix: spellout setup {index_name}" in cluster.run("status", index_name).stdout

    cluster.run("setup", index_name)

    assert templates(cluster, index_name) == original
    wait_until_covered(cluster, roll_over(node, index_name))
    written = cluster.write(index_name, EVENT)
    assert written["spellout"]["pairs"] == SERVICE_PACK
    assert written.get("seen") == (None if case in ("none", "data stream") else [1])
    assert "already set up" in cluster.run("setup", index_name).stdout
