"""Rewrites keep the user's bytes and versions and lose no edit, with the write filter and without."""

import pytest

from spellout.engine.connection import connect
from spellout.errors import EngineError
from spellout.reindex.in_place import reindex
from spellout.reindex.job import Job
from spellout.reindex.removal import tear_down
from spellout.setup import pipelines
from spellout.setup.commands import set_up
from spellout.setup.record import Record
from tests.support.cluster import retouched
from tests.support.documents import create, stored, write
from tests.support.moving import fail
from tests.support.nodes import Node
from tests.support.reindexing import (
    GOALS,
    KPI,
    PAGES,
    PATCHING,
    SERVICE_PACK,
    SHAREPOINT,
    SHARING,
    SPELLED,
    SPELLED_MAPPINGS,
    Notes,
    before_stored_inference,
    before_writing,
    lacking_the_filter,
    own_fields,
    pairs,
    put_text,
    stored_text,
    unannotated_index,
    versions,
)


def at_version(node, index, operation, id, version, *source, kind="external_gte"):
    (result,) = write(
        node, index, {operation: {"_id": id, "version": version, "version_type": kind}}, *source
    )
    assert "error" not in result, result


def spelled_index(node, index):
    create(node, index, SPELLED_MAPPINGS)
    put_text(node, index, "1", SPELLED, version=7, version_type="external")
    put_text(node, index, "lines", '{\r\n "body": "A KPI.",\n "z": 1.10\n}')
    set_up(connect(node.url), index, plugin=False)


def test_the_users_bytes_stay_as_sent(node, index_name, job, engine, cluster):
    spelled_index(node, index_name)

    reindex(job(engine), index_name)

    assert pairs(node, index_name) == {"1": KPI, "lines": KPI}
    assert stored_text(node, index_name, "1") == SPELLED
    assert sorted(cluster.ids(index_name, {"term": {"z": "1.10"}})) == ["1", "lines"]
    tear_down(engine, index_name)
    assert node.http.get(f"/{index_name}/_source/1").text == SPELLED
    assert versions(node, index_name) == {"1": 7, "lines": 1}


def test_vectors_that_the_engine_keeps_out_of_the_source_survive(node, index_name, job, engine):
    if node.kind != "elasticsearch":
        pytest.skip("test_knn_vectors.py covers OpenSearch")
    vector = {"vector": [0.5, 0.25, 1.0]}

    def check(page, meanings):
        node.call("POST", f"/{index_name}/_flush")
        assert (own_fields(node, index_name), pairs(node, index_name)) == (
            {"1": page | vector},
            {"1": meanings},
        )

    mappings = {"properties": {"vector": {"type": "dense_vector", "dims": 3}}}
    unannotated_index(node, index_name, {"1": GOALS | vector}, mappings=mappings)
    check(GOALS, None)
    reindex(job(engine), index_name)
    check(GOALS, KPI)
    set_up(connect(node.url), index_name)
    write(node, index_name, {"update": {"_id": "1"}}, {"doc": SHARING})
    check(SHARING, SHAREPOINT)
    tear_down(engine, index_name)
    check(SHARING, None)


def test_the_applications_next_version_is_still_free(node, index_name, job, engine):
    unannotated_index(node, index_name, {"internal": GOALS})
    for id in ("edited", "deleted"):
        at_version(node, index_name, "index", id, 5, GOALS, kind="external")

    assert reindex(job(engine), index_name).written == 3

    assert versions(node, index_name) == {"internal": 1, "edited": 5, "deleted": 5}
    at_version(node, index_name, "index", "edited", 6, SHARING, kind="external")
    at_version(node, index_name, "delete", "deleted", 6, kind="external")


def test_an_edit_that_reuses_the_version_is_not_lost(node, index_name, job, engine):
    unannotated_index(node, index_name)

    def edit(source):
        return lambda: at_version(node, index_name, "index", "goals", 1, source | {"z": 1.5})

    # Without the filter, the second edit comes while the first is being put back.
    tally = reindex(job(before_writing(engine, edit(PATCHING), edit(SHARING))), index_name)

    assert own_fields(node, index_name)["goals"] == SHARING | {"z": 1.5}
    assert pairs(node, index_name)["goals"] == SHAREPOINT
    assert (versions(node, index_name)["goals"], tally.failed) == (1, 0)


def test_an_edit_that_cannot_be_put_back_is_named(node, index_name, job):
    unannotated_index(node, index_name)

    def edit():
        at_version(node, index_name, "index", "goals", 1, SHARING)

    with pytest.raises(EngineError, match=r"'goals' .* could not be put back"):
        reindex(job(before_writing(lacking_the_filter(node), edit, fail)), index_name)


@pytest.mark.parametrize("version", [1, 2], ids=["at the same version", "forgotten at once"])
def test_a_deleted_document_does_not_come_back(node, index_name, job, engine, version):
    unannotated_index(node, index_name, gc_deletes="60s" if version == 1 else "-1")

    reindex(
        job(before_writing(engine, lambda: at_version(node, index_name, "delete", "goals", version))),
        index_name,
    )

    assert stored(node, index_name).keys() == PAGES.keys() - {"goals"}
    at_version(node, index_name, "index", "goals", version + 1, PATCHING, kind="external")


@pytest.mark.parametrize("plugin", [True, False], ids=["called by ours", "alone"])
def test_without_the_filter_a_final_pipeline_of_the_users_is_a_reason_to_refuse(
    node, index_name, job, plugin
):
    node.call(
        "PUT", f"/_ingest/pipeline/{index_name}", {"processors": [{"append": {"field": "n", "value": 1}}]}
    )
    unannotated_index(node, index_name, plugin=plugin, final_pipeline=index_name)

    with pytest.raises(EngineError, match=f"final pipeline {index_name}; .*--to"):
        reindex(job(lacking_the_filter(node)), index_name)
    assert pairs(node, index_name) == dict.fromkeys(PAGES)

    reindex(job(), index_name)
    with pytest.raises(EngineError, match="--keep-fields"):
        tear_down(lacking_the_filter(node), index_name)
    assert reindex(job(lacking_the_filter(node)), index_name).written == 0
    assert own_fields(node, index_name)["goals"]["n"] == [1]


def test_the_default_pipeline_never_runs_again(node, index_name, job, engine):
    node.call(
        "PUT", f"/_ingest/pipeline/{index_name}", {"processors": [{"append": {"field": "n", "value": 1}}]}
    )
    unannotated_index(node, index_name, default_pipeline=index_name)

    assert reindex(job(engine), index_name).written == len(PAGES)
    assert own_fields(node, index_name)["goals"]["n"] == [1]


def test_a_field_that_would_rerun_inference_is_a_reason_to_refuse(node, index_name, job):
    unannotated_index(node, index_name)

    # These builds lack the module that defines the type.
    def add_field(answer):
        answer[index_name]["mappings"]["properties"]["page"] = {
            "properties": {"gist": {"type": "semantic_text"}}
        }

    with pytest.raises(EngineError, match=r"inference for its field page\.gist"):
        reindex(job(before_stored_inference(retouched(node, "_mapping", add_field))), index_name)
    assert pairs(node, index_name) == dict.fromkeys(PAGES)


@pytest.mark.one_of_each_kind
def test_a_node_without_the_plugin_and_a_paused_index_on_it(distribution, wiki_model):
    with Node(distribution, plugin=False) as bare:
        job = Job(connect(bare.url), wiki_model, progress := Notes())
        spelled_index(bare, "hosted")
        reindex(job, "hosted")
        assert stored_text(bare, "hosted", "1") == SPELLED
        assert (pairs(bare, "hosted")["1"], versions(bare, "hosted")["1"]) == (KPI, 7)

        spelled_index(bare, "paused")
        at_version(bare, "paused", "index", "plain", 3, PATCHING | {"price": 1.5})
        paused = pipelines.definition(Record(("title", "body"), plugin=True), paused=True)
        bare.call("PUT", "/_ingest/pipeline/spellout@paused", paused)
        bare.call("PUT", "/paused/_settings", {"final_pipeline": "spellout@paused"})
        assert reindex(job, "paused").failed == 2
        assert "would respell its number 1.10" in progress.notes[0]
        assert stored_text(bare, "paused", "1") == SPELLED
        assert (pairs(bare, "paused")["plain"], versions(bare, "paused")["plain"]) == (SERVICE_PACK, 3)
