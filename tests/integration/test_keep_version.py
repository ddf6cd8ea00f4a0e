"""The write filter's rewrite, which leaves `_version` as it is, and may change only our object."""

import pytest

from tests.support.cluster import PATCH_NOTE, Cluster
from tests.support.documents import create, write

OURS = {"spellout": {"status": "~spellout_pending"}}


@pytest.fixture
def index(node, index_name):
    node.call("PUT", "/_ingest/pipeline/marks", {"processors": [{"append": {"field": "ran", "value": 1}}]})
    ours = {"properties": {"spellout": {"properties": {"digest": {"type": "keyword"}}}}}
    create(node, index_name, ours, number_of_shards=2, default_pipeline="marks", final_pipeline="marks")
    return index_name


def rewrite(node, written, source, **changes):
    action = {
        "_id": written["_id"],
        "if_seq_no": written["_seq_no"],
        "if_primary_term": written["_primary_term"],
        "pipeline": f"spellout@keep-version:{written['_version']}",
    }
    action = {key: value for key, value in (action | changes).items() if value is not None}
    return write(node, written["_index"], {"index": action}, source)[0]


@pytest.mark.parametrize("version", [0, 7, 2**63 - 2])
def test_a_rewrite_runs_no_pipeline_and_leaves_the_next_version_free(node, index, version):
    address, external = f"/{index}/_doc/1", {"version_type": "external", "routing": "r"}
    written = node.call("PUT", address, {"n": 1}, version=version, **external)
    source = node.call("GET", address, routing="r")["_source"] | OURS
    assert rewrite(node, written, source, routing="r")["_version"] == version
    stored = node.call("GET", address, routing="r")
    assert (stored["_source"], stored["_version"]) == (source, version)
    node.call("PUT", address, {"n": 3}, version=version + 1, **external)


def test_a_rewrite_loses_no_edit_and_revives_no_document(node, index):
    node.call("PUT", f"/{index}/_settings", {"gc_deletes": "0s"})
    edited, deleted = (node.call("PUT", f"/{index}/_doc/{id}", {"n": 1}) for id in "12")
    source = node.sources(index, "1")["1"] | OURS
    node.call("PUT", f"/{index}/_doc/1", {"n": 2}, version=1, version_type="external_gte")
    node.call("DELETE", f"/{index}/_doc/2", refresh="true")
    assert [rewrite(node, each, source)["status"] for each in (edited, deleted)] == [409, 409]
    assert node.sources(index, "1")["1"]["n"] == 2
    assert node.http.get(f"/{index}/_doc/2").status_code == 404


@pytest.mark.parametrize(
    "changes",
    [
        {"if_seq_no": None, "if_primary_term": None},
        {"if_primary_term": 2**62 + 1},
        {"pipeline": "spellout@keep-version:-1"},
        {"pipeline": f"spellout@keep-version:{2**63}"},
    ],
)
def test_a_rewrite_needs_its_condition_and_a_version(node, index, changes):
    written = node.call("PUT", f"/{index}/_doc/1", {"n": 1})
    assert "does not exist" in rewrite(node, written, {"n": 2}, **changes)["error"]["reason"]


def test_a_rewrite_is_refused_where_spellout_was_never_set_up(node, index_name):
    written = node.call("PUT", f"/{index_name}/_doc/1", {"n": 1})
    assert rewrite(node, written, {"n": 1} | OURS)["status"] == 409
    assert node.sources(index_name, "1")["1"] == {"n": 1}


@pytest.mark.parametrize("is_torn_down", [False, True])
def test_no_other_change_gets_past_the_users_final_pipeline(node, index_name, is_torn_down):
    node.call(
        "PUT", f"/_ingest/pipeline/{index_name}", {"processors": [{"append": {"field": "ran", "value": 1}}]}
    )
    create(node, index_name, {"dynamic": False}, final_pipeline=index_name)
    Cluster(node).run("setup", index_name)
    written = node.call("PUT", f"/{index_name}/_doc/1", PATCH_NOTE)
    if is_torn_down:
        Cluster(node).run("teardown", index_name, "--keep-fields")
    source = node.sources(index_name, "1")["1"]
    for changed in (
        source | {"body": "Other text"},
        source | {"added": 1},
        source | {"ran": [1, 1]},
        source | {"spellout": {"mine": 1}},
        source | {"spellout.mine": 1},
        {name: value for name, value in source.items() if name != "ran"},
    ):
        assert rewrite(node, written, changed)["status"] == 409, changed
    assert rewrite(node, written, source, pipeline="spellout@keep-version:9")["status"] == 409
    assert node.sources(index_name, "1")["1"] == source
    assert rewrite(node, written, source | OURS)["status"] == 200


def test_a_conditional_write_that_a_users_pipeline_versions_is_not_taken_for_a_rewrite(node, index_name):
    Cluster(node).needs("ingest-common")
    values = {"_version": 50, "_version_type": "external_gte"}
    steps = [{"set": {"field": name, "value": value}} for name, value in values.items()]
    node.call("PUT", f"/_ingest/pipeline/{index_name}", {"processors": steps})
    written = node.call("PUT", f"/{index_name}/_doc/1", {"n": 1})
    assert rewrite(node, written, {"n": 2}, pipeline=index_name)["_version"] == 50
