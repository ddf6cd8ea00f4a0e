"""Indices that do not exist yet are covered too, and templates come back as they were."""

import pytest

from tests.support.cluster import PATCH_NOTE, Cluster

SERVICE_PACK = ["SP: service pack"]
EVENT = PATCH_NOTE | {"@timestamp": "2024-05-01T12:00:00Z"}
OWN_PARTS = {"settings": {"number_of_shards": 2}, "mappings": {"_meta": {"owner": "us"}}}


@pytest.fixture
def cluster(node):
    return Cluster(node)


def start_alias(node, name):
    node.call("PUT", f"/{name}-000001", {"aliases": {name: {"is_write_index": True}}})


def roll_over(node, name):
    new = node.call("POST", f"/{name}/_rollover")["new_index"]
    return node.call("GET", f"/{new}")[new]


@pytest.mark.parametrize("kind", ["none", "own", "legacy", "managed", "shared"])
def test_an_alias_survives_rollover(cluster, node, index_name, kind):
    alias, patterns = f"{index_name}-wiki", {"index_patterns": [f"{index_name}-wiki-*"]}
    template = patterns | {"template": OWN_PARTS}
    if kind == "legacy":
        node.call("PUT", f"/_template/{index_name}", patterns | OWN_PARTS)
    elif kind != "none":
        extra = {"managed": {"_meta": {"managed": True}}, "shared": {"index_patterns": [f"{index_name}-*"]}}
        node.call("PUT", f"/_index_template/{index_name}", template | extra.get(kind, {}))
    start_alias(node, alias)
    before, original = cluster.stored(index_name), node.http.get(f"/_index_template/{index_name}").text

    cluster.run("setup", alias)
    assert (node.http.get(f"/_index_template/{index_name}").text != original) == (kind == "own")
    new = roll_over(node, alias)
    if kind != "none":
        assert new["settings"]["index"]["number_of_shards"] == "2"
        assert new["mappings"]["_meta"]["owner"] == "us"
    assert cluster.pairs(alias) == SERVICE_PACK
    assert cluster.pairs(f"{index_name}-neighbour") is None
    assert "already set up" in cluster.run("setup", alias).stdout

    cluster.run("teardown", alias)
    assert cluster.stored(index_name) == before
    assert cluster.pairs(alias) is None
    assert "spellout" not in str(roll_over(node, alias))


@pytest.mark.parametrize("managed", [False, True])
def test_a_data_stream_survives_rollover_and_a_pause(cluster, node, index_name, managed):
    template = {"index_patterns": [f"{index_name}*"], "data_stream": {}, "_meta": {"managed": managed}}
    node.call("PUT", f"/_index_template/{index_name}", template)
    before = cluster.stored(index_name)
    cluster.run("setup", index_name)
    assert cluster.pairs(index_name, EVENT) == SERVICE_PACK
    assert "already set up" in cluster.run("setup", index_name).stdout
    cluster.run("pause", index_name)
    roll_over(node, index_name)
    assert cluster.pairs(index_name, EVENT) is None
    cluster.run("resume", index_name)
    assert cluster.pairs(index_name, EVENT) == SERVICE_PACK
    assert f"{index_name}: title, body" in cluster.run("status").stdout
    cluster.run("teardown", index_name)
    assert cluster.stored(index_name) == before
    assert cluster.pairs(index_name, EVENT) is None


@pytest.mark.parametrize("in_component", [False, True])
def test_a_templates_final_pipeline_runs_after_rollover(cluster, node, index_name, in_component):
    node.call(
        "PUT", f"/_ingest/pipeline/{index_name}", {"processors": [{"append": {"field": "seen", "value": 1}}]}
    )
    template = {"template": {"settings": {"final_pipeline": index_name}}}
    if in_component:
        node.call("PUT", f"/_component_template/{index_name}", template)
        template = {"composed_of": [index_name]}
    node.call("PUT", f"/_index_template/{index_name}", template | {"index_patterns": [f"{index_name}-*"]})
    start_alias(node, index_name)
    before = cluster.stored(index_name)
    cluster.run("setup", index_name)
    new = roll_over(node, index_name)["settings"]["index"]["provided_name"]
    stored = cluster.write(index_name)
    assert (stored["seen"], stored["spellout"]["pairs"]) == ([1], SERVICE_PACK)
    cluster.run("teardown", index_name)
    assert cluster.final_pipeline(new) == index_name
    assert cluster.stored(index_name) == before


def test_a_pattern_covers_later_indices_whichever_template_makes_them(cluster, node, index_name):
    narrow = {"index_patterns": [f"{index_name}-eu-*"], "priority": 10, "template": OWN_PARTS}
    node.call("PUT", f"/_index_template/{index_name}", narrow)
    before = cluster.stored(index_name)
    cluster.run("setup", f"{index_name}-*")
    assert cluster.pairs(f"{index_name}-us-may") == cluster.pairs(f"{index_name}-eu-may") == SERVICE_PACK
    assert "already set up" in cluster.run("setup", f"{index_name}-*").stdout
    cluster.run("teardown", f"{index_name}-*")
    assert cluster.stored(index_name) == before


@pytest.mark.parametrize("pattern", ["{}-logs-app-*", "{}-*-app-*"], ids=["narrower", "crossing"])
@pytest.mark.parametrize("set_up_before", [False, True])
def test_a_legacy_template_for_part_of_a_pattern_stays_in_force(
    cluster, node, index_name, pattern, set_up_before
):
    logs = f"{index_name}-logs"
    if set_up_before:
        if node.kind == "elasticsearch":
            pytest.skip("Elasticsearch refuses a new legacy template that a composable one overlaps")
        cluster.run("setup", f"{logs}-*")
    legacy = {"index_patterns": [pattern.format(index_name)], **OWN_PARTS}
    node.call("PUT", f"/_template/{index_name}", legacy)

    cluster.run("setup", f"{logs}-*")

    assert cluster.pairs(f"{logs}-app-may") == cluster.pairs(f"{logs}-web-may") == SERVICE_PACK
    (made,) = node.call("GET", f"/{logs}-app-may").values()
    assert made["settings"]["index"]["number_of_shards"] == "2"
    assert "already set up" in cluster.run("setup", f"{logs}-*").stdout


def test_a_pattern_may_hold_both_kinds_of_template(cluster, node, index_name):
    node.call("PUT", f"/_template/{index_name}", {"index_patterns": [f"{index_name}-app-*"], **OWN_PARTS})
    composable = {"index_patterns": [f"{index_name}-eu-*"], "priority": 10}
    node.call("PUT", f"/_index_template/{index_name}", composable)

    notes = cluster.run("setup", f"{index_name}-*").stderr

    assert ("set up narrower patterns" in notes) == (node.kind == "elasticsearch")
    if node.kind == "elasticsearch":
        cluster.run("setup", f"{index_name}-app-*")
    assert cluster.pairs(f"{index_name}-eu-may") == cluster.pairs(f"{index_name}-app-may") == SERVICE_PACK
    (made,) = node.call("GET", f"/{index_name}-app-may").values()
    assert made["settings"]["index"]["number_of_shards"] == "2"


@pytest.mark.parametrize("set_up_before", [False, True])
def test_the_final_pipeline_of_a_narrower_legacy_template_is_never_replaced(
    cluster, node, index_name, set_up_before
):
    node.call(
        "PUT", f"/_ingest/pipeline/{index_name}", {"processors": [{"append": {"field": "seen", "value": 1}}]}
    )
    node.call("PUT", f"/_template/{index_name}-wide", {"index_patterns": [f"{index_name}-*"], "order": 5})
    if set_up_before:
        cluster.run("setup", f"{index_name}-*")
    narrow = {"index_patterns": [f"{index_name}-app-*"], "settings": {"final_pipeline": index_name}}
    node.call("PUT", f"/_template/{index_name}-app", narrow)

    assert "order above 6" in cluster.run("setup", f"{index_name}-*").stderr
    assert cluster.write(f"{index_name}-app-may")["seen"] == [1]

    node.call("PUT", f"/_template/{index_name}-app", narrow | {"order": 7})
    cluster.run("setup", f"{index_name}-*")
    assert cluster.write(f"{index_name}-app-june")["seen"] == [1]
    assert cluster.pairs(f"{index_name}-web-june") == SERVICE_PACK


def test_status_notices_that_a_copied_template_fell_behind(cluster, node, index_name):
    template = {"index_patterns": [f"{index_name}-*"], "_meta": {"managed": True}}
    node.call("PUT", f"/_index_template/{index_name}", template)
    start_alias(node, index_name)
    assert "gets a copy" in cluster.run("setup", index_name).stderr
    assert "No problems" in cluster.run("status", index_name).stdout
    node.call("PUT", f"/_index_template/{index_name}", template | {"template": OWN_PARTS})
    assert f"Fix: spellout setup {index_name}" in cluster.run("status", index_name).stdout
    cluster.run("setup", index_name)
    assert roll_over(node, index_name)["settings"]["index"]["number_of_shards"] == "2"
