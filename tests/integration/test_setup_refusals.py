"""An index that spellout cannot serve is refused in a sentence, before any change."""

import pytest

from spellout.errors import EngineError
from spellout.reindex.removal import tear_down
from spellout.setup.commands import set_up
from spellout.setup.covering import setup_problems
from spellout.setup.targets import find_indices
from tests.support.cluster import PATCH_NOTE, Cluster, retouched

SERIES = {
    "settings": {"index.mode": "time_series", "index.routing_path": ["host"]},
    "mappings": {"properties": {"host": {"type": "keyword", "time_series_dimension": True}}},
}
KEYWORDS = {"properties": {"code": {"type": "keyword"}}}
UNSUPPORTED = {
    "pruned": {"mappings": {"_source": {"excludes": ["secret"]}}},
    "_source off": {"mappings": {"_source": {"enabled": False}}},
    "`enabled: false`": {"mappings": {"enabled": False}},
    "`subobjects: false`": {"mappings": {"subobjects": False}},
    "index.mode time_series": SERIES,
    "index.mode columnar": {"settings": {"index.mode": "columnar"}},
    "index.disable_sequence_numbers": {
        "settings": {"index.disable_sequence_numbers": True, "index.seq_no.index_options": "doc_values_only"}
    },
    "index.derived_source.enabled": {
        "settings": {"index.derived_source.enabled": True},
        "mappings": KEYWORDS,
    },
    "index.append_only.enabled": {"settings": {"index.append_only.enabled": True}},
}


@pytest.fixture
def cluster(node):
    return Cluster(node)


@pytest.mark.parametrize("cause", UNSUPPORTED)
def test_the_refusal_names_the_cause(cluster, node, index_name, cause):
    if node.http.put(f"/{index_name}", json=UNSUPPORTED[cause]).status_code == 400:
        pytest.skip("this engine has no such index")
    assert cause in cluster.attempt("setup", index_name).error
    assert cluster.stored(index_name) == []
    assert "spellout" not in node.http.get(f"/{index_name}").text


def test_an_index_that_a_template_would_make_is_refused_too(cluster, node, index_name):
    node.call(
        "PUT", f"/_template/{index_name}", {"index_patterns": [f"{index_name}-*"], **UNSUPPORTED["pruned"]}
    )
    before = cluster.stored(index_name)
    assert "pruned" in cluster.attempt("setup", f"{index_name}-new").error
    assert cluster.stored(index_name) == before
    assert node.call("GET", f"/{index_name}*") == {}


@pytest.mark.parametrize("dynamic", [True, False])
@pytest.mark.parametrize("value", ["a word", {"notes": "mine"}, {"status": "mine"}])
def test_a_field_of_the_users_named_spellout_stops_setup(cluster, node, index_name, value, dynamic):
    node.call("PUT", f"/{index_name}", {"mappings": {"dynamic": dynamic}})
    node.bulk(index_name, {"1": PATCH_NOTE, "2": {"body": "text", "spellout": value}}, refresh="true")
    assert "different field named spellout" in cluster.attempt("setup", index_name).error
    assert cluster.stored(index_name) == []


def test_our_own_objects_in_an_unmapped_copy_do_not(cluster, node, index_name):
    cluster.run("setup", f"{index_name}-old")
    node.call("PUT", f"/{index_name}", {"mappings": {"dynamic": False}})
    cluster.write(index_name, cluster.write(f"{index_name}-old"))
    cluster.run("setup", index_name)
    assert cluster.pairs(index_name) == ["SP: service pack"]


def test_pull_based_ingestion_is_refused_and_the_users_pipeline_stays(cluster, node, index_name):
    node.call("PUT", f"/{index_name}", {"settings": {"final_pipeline": "theirs"}})

    # These builds have no plugin to pull from.
    def pulling(answer):
        answer[index_name]["settings"]["index"]["ingestion_source"] = {"type": "kafka"}

    with pytest.raises(EngineError, match="pull-based ingestion"):
        set_up(retouched(node, "expand_wildcards", pulling), index_name)
    assert cluster.final_pipeline(index_name) == "theirs"

    # As release 0.2 left it.
    cluster.run("setup", index_name)
    engine = retouched(node, "expand_wildcards", pulling)
    ((what, fix),) = setup_problems(engine, index_name, find_indices(engine, index_name))
    assert "pull-based ingestion" in what and fix == f"spellout teardown {index_name} --keep-fields"
    tear_down(engine, index_name, keep_fields=True)
    assert cluster.final_pipeline(index_name) == "theirs"


def test_an_index_for_vector_documents_is_served(cluster, node, index_name):
    if node.http.put(f"/{index_name}", json={"settings": {"index.mode": "vectordb_document"}}).is_error:
        pytest.skip("this engine has no such index")
    cluster.run("setup", index_name)
    assert cluster.pairs(index_name) == ["SP: service pack"]
