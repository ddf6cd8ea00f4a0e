"""Setup, teardown, pause and resume on an index that has a life of its own."""

import json
import re
from functools import partial

import pytest

from spellout.engine.connection import connect
from spellout.errors import EngineError
from spellout.setup import commands, installed_fields
from tests.support.cluster import PATCH_NOTE, Cluster, retouched
from tests.support.service import wait_until

SERVICE_PACK = ["SP: service pack"]


@pytest.fixture
def cluster(node):
    return Cluster(node)


def append_step(node, name, value):
    node.call(
        "PUT", f"/_ingest/pipeline/{name}", {"processors": [{"append": {"field": "steps", "value": value}}]}
    )


def test_a_missing_index_is_created_and_a_second_run_changes_nothing(cluster, node, index_name):
    cluster.run("setup", index_name)
    stored = cluster.write(index_name, {**PATCH_NOTE, "title": "2024-05-01"})
    assert stored.pop("spellout")["pairs"] == SERVICE_PACK
    assert stored == {**PATCH_NOTE, "title": "2024-05-01"}
    assert cluster.pairs(index_name, pipeline="_none") == SERVICE_PACK
    assert cluster.run("setup", index_name).stdout == f"{index_name} is already set up.\n"


def test_a_dry_run_changes_nothing_and_its_requests_do_the_setup(cluster, node, index_name):
    printed = cluster.run("setup", index_name, "--dry-run").stdout
    assert node.http.get(f"/{index_name}").status_code == 404
    assert cluster.stored(index_name) == []
    for method, path, body in re.findall(r"^(PUT) (\S+)\n(\{.*?^\})", printed, re.MULTILINE | re.DOTALL):
        node.call(method, path, json.loads(body))
    assert cluster.pairs(index_name) == SERVICE_PACK
    assert "already set up" in cluster.run("setup", index_name).stdout


def test_strict_mappings_dynamic_templates_and_meta_are_respected(cluster, node, index_name):
    mappings = {
        "dynamic": "strict",
        "_meta": {"owner": "search team"},
        "dynamic_templates": [{"numbers": {"match": "*s", "mapping": {"type": "long"}}}],
        "properties": {"title": {"type": "text"}, "body": {"type": "text"}},
    }
    node.call("PUT", f"/{index_name}", {"mappings": mappings})
    cluster.run("setup", index_name)
    assert cluster.pairs(index_name) == SERVICE_PACK
    preview = cluster.run("teardown", index_name, "--dry-run").stdout
    assert "Empty the pipeline" in preview
    assert cluster.final_pipeline(index_name)

    cluster.run("teardown", index_name)
    after = node.call("GET", f"/{index_name}/_mapping")[index_name]["mappings"]
    assert after["properties"].pop("spellout")
    assert after == mappings
    assert cluster.final_pipeline(index_name) is None
    assert cluster.stored(index_name) == []
    assert cluster.write(index_name) == PATCH_NOTE
    assert "nothing" in cluster.run("teardown", index_name).stdout
    cluster.run("setup", index_name)
    assert cluster.pairs(index_name) == SERVICE_PACK


def test_dotted_paths_and_arrays_are_fields_and_a_rerun_keeps_them(cluster, node, index_name):
    cluster.run("setup", index_name)
    assert "What is indexed changes" in cluster.run("setup", index_name, "--fields", "page.parts.text").stderr
    assert "What is indexed changes" not in cluster.run("setup", index_name).stderr
    assert installed_fields(connect(node.url), index_name) == ("page.parts.text",)
    assert cluster.pairs(index_name, {"page": {"parts": [{"text": "Hi"}, {"text": PATCH_NOTE["body"]}]}})
    assert cluster.pairs(index_name) is None
    assert json.dumps(node.call("GET", f"/_ingest/pipeline/*{index_name}*")).count('{"spellout":') == 1


def test_the_users_pipelines_run_once_each_and_come_back(cluster, node, index_name):
    append_step(node, f"{index_name}-default", "default")
    append_step(node, f"{index_name}-final", "final")
    settings = {"default_pipeline": f"{index_name}-default", "final_pipeline": f"{index_name}-final"}
    node.call("PUT", f"/{index_name}", {"settings": settings})
    before = cluster.stored(index_name)
    cluster.run("setup", index_name)
    cluster.run("setup", index_name, "--fields", "body")
    stored = cluster.write(index_name)
    assert (stored["steps"], stored["spellout"]["pairs"]) == (["default", "final"], SERVICE_PACK)
    (ours,) = node.call("GET", f"/_ingest/pipeline/{cluster.final_pipeline(index_name)}").values()
    assert ours["processors"][-1] == {"spellout": {"fields": ["body"]}}

    cluster.run("pause", index_name)
    assert cluster.write(index_name) == PATCH_NOTE | {"steps": ["default", "final"]}
    # An application that stores its own _meta wipes our record there.
    node.call("PUT", f"/{index_name}/_mapping", {"_meta": {"schema": 2}})
    cluster.run("teardown", index_name)
    assert cluster.final_pipeline(index_name) == f"{index_name}-final"
    assert cluster.stored(index_name) == before


def test_pause_leaves_no_processor_and_resume_brings_it_back(cluster, node, index_name):
    cluster.run("setup", index_name)
    cluster.run("pause", index_name)
    (stored,) = node.call("GET", f"/_ingest/pipeline/spellout@{index_name}*").values()
    assert stored["processors"] == []
    assert "stays paused" in cluster.run("setup", index_name).stderr
    assert cluster.write(index_name) == PATCH_NOTE
    assert "spellout run" in cluster.run("resume", index_name).stderr
    assert cluster.pairs(index_name) == SERVICE_PACK
    assert "not paused" in cluster.run("resume", index_name).stdout


def test_a_cluster_without_an_ingest_node_gets_no_pipeline(cluster, node, index_name):
    def drop_role(answer):
        for about in answer["nodes"].values():
            about["roles"].remove("ingest")

    engine = retouched(node, "/_nodes/plugins", drop_role)
    with pytest.raises(EngineError, match=r"ingest role.*--no-plugin"):
        commands.set_up(engine, index_name)
    assert cluster.stored(index_name) == []

    cluster.run("setup", index_name)
    cluster.run("pause", index_name)
    with pytest.raises(EngineError, match="ingest role"):
        commands.resume(engine, index_name)


def test_a_pipeline_whose_description_was_edited_is_named_and_restored(cluster, node, index_name):
    cluster.run("setup", index_name)
    where = f"/_ingest/pipeline/{cluster.final_pipeline(index_name)}"
    (ours,) = node.call("GET", where).values()
    node.call(
        "PUT", where, {"description": ours["description"] + " Ask Sam.", "processors": ours["processors"]}
    )

    assert "edited by hand" in cluster.attempt("pause", index_name).error
    cluster.run("setup", index_name)
    assert "Pause" in cluster.run("pause", index_name).stdout


def test_a_snapshot_restored_without_its_pipeline_is_mended_by_setup_or_teardown(cluster, node, index_name):
    snapshot = f"/_snapshot/{index_name}/first"
    cluster.run("setup", index_name, "--fields", "body")
    node.call("PUT", f"/_snapshot/{index_name}", {"type": "fs", "settings": {"location": index_name}})
    contents = {"indices": index_name, "include_global_state": False}
    node.call("PUT", snapshot, contents, wait_for_completion="true")
    for command, pairs in (("setup", SERVICE_PACK), ("teardown", None)):
        node.call("DELETE", f"/{index_name}")
        node.call("DELETE", f"/_ingest/pipeline/*{index_name}*")
        node.call("POST", f"{snapshot}/_restore", wait_for_completion="true")
        assert "does not exist" in node.http.post(f"/{index_name}/_doc", json=PATCH_NOTE).text
        assert f"Fix: spellout setup {index_name}" in cluster.run("status", index_name).stdout
        cluster.run(command, index_name)
        assert cluster.pairs(index_name) == pairs


def test_read_only_and_closed_indices_are_reported_and_skipped(cluster, node, index_name):
    node.call("PUT", f"/{index_name}-old", {"settings": {"index.blocks.write": True}})
    node.call("PUT", f"/{index_name}-shut")
    node.call("POST", f"/{index_name}-shut/_close")
    node.call("PUT", f"/{index_name}-new")
    notes = cluster.run("setup", f"{index_name}-*").stderr
    assert f"Skipped {index_name}-old: it is read-only (index.blocks.write)" in notes
    assert f"Skipped {index_name}-shut: it is closed" in notes
    assert cluster.final_pipeline(f"{index_name}-old") is None
    assert cluster.pairs(f"{index_name}-new") == SERVICE_PACK
    assert "No problems" in cluster.run("status", f"{index_name}-*").stdout
    assert "no writable index" in cluster.attempt("setup", f"{index_name}-old").error


def test_a_pipeline_stays_while_another_index_uses_it(cluster, node, index_name):
    for suffix in "ab":
        node.call("PUT", f"/{index_name}-{suffix}")
    cluster.run("setup", f"{index_name}-a,{index_name}-b")
    cluster.run("teardown", f"{index_name}-a")
    assert cluster.pairs(f"{index_name}-a") is None
    assert cluster.pairs(f"{index_name}-b") == SERVICE_PACK


def test_a_mistyped_field_is_pointed_out(cluster, index_name):
    cluster.write(index_name)
    assert "no field 'bdy'" in cluster.run("setup", index_name, "--fields", "title,bdy").stderr


def test_no_plugin_maps_the_fields_and_takes_a_pipeline_off(cluster, node, index_name):
    cluster.run("setup", index_name)
    assert "--watch" in cluster.run("setup", index_name, "--no-plugin").stderr
    assert cluster.write(index_name) == PATCH_NOTE
    assert not any(
        each["processors"] for each in node.call("GET", f"/_ingest/pipeline/*{index_name}*").values()
    )
    assert installed_fields(connect(node.url), index_name) == ("title", "body")


def test_expand_stays_until_it_is_turned_off_and_needs_the_plugin(cluster, node, index_name):
    def options():
        (ours,) = node.call("GET", f"/_ingest/pipeline/{cluster.final_pipeline(index_name)}").values()
        return ours["processors"][-1]["spellout"]

    assert "needs the plugin" in cluster.attempt("setup", index_name, "--expand", "--no-plugin").error
    cluster.run("setup", index_name)
    assert "spellout run" in cluster.run("setup", index_name, "--expand").stderr
    cluster.run("setup", index_name, "--fields", "body")
    assert options() == {"fields": ["body"], "expand": True}
    cluster.run("setup", index_name, "--no-expand")
    assert options() == {"fields": ["body"]}


@pytest.mark.parametrize("by_template", [False, True])
def test_the_users_analyser_on_our_meanings_is_kept(cluster, node, index_name, by_template):
    meanings = {"type": "text", "analyzer": "whitespace"}
    made = {"mappings": {"properties": {"spellout": {"properties": {"meanings": meanings}}}}}
    if by_template:
        template = {"index_patterns": [f"{index_name}-*"], "template": made}
        node.call("PUT", f"/_index_template/{index_name}", template)
    node.call("PUT", f"/{index_name}-1", None if by_template else made)
    cluster.run("setup", f"{index_name}-*")
    assert "already set up" in cluster.run("setup", f"{index_name}-*").stdout
    for index in [f"{index_name}-1", f"{index_name}-2"][: 1 + by_template]:
        node.http.put(f"/{index}")
        wait_until(partial(cluster.final_pipeline, index))
        assert cluster.pairs(index) == SERVICE_PACK
        assert cluster.ids(index, {"match": {"spellout.meanings": "service"}})
        assert not cluster.ids(index, {"match": {"spellout.meanings": "Service"}})


def test_our_meanings_are_analysed_as_the_main_text_field_is(cluster, node, index_name):
    text = {"properties": {"text": {"type": "text", "analyzer": "whitespace"}}}
    node.call("PUT", f"/{index_name}", {"mappings": {"properties": {"page": text}}})
    cluster.run("setup", index_name, "--fields", "title,page.text")
    cluster.write(index_name, {"page": {"text": PATCH_NOTE["body"]}})
    assert cluster.ids(index_name, {"match": {"spellout.meanings": "service"}})
    assert not cluster.ids(index_name, {"match": {"spellout.meanings": "Service"}})
