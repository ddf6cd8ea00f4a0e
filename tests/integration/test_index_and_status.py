"""Loading files, with and without the plugin, and what `status` then says."""

import pytest

from spellout.errors import EngineError
from spellout.setup.commands import set_up
from spellout.status import read_status
from tests.support.cluster import PATCH_NOTE, Cluster, retouched
from tests.support.service import wait_until
from tests.support.wiki import WIKI, write_rows

ROWS = [*WIKI, {"id": "parts", "body": ["Ünï 😀 first", PATCH_NOTE["body"]]}, {"id": "bare", "views": 3}]


@pytest.fixture
def cluster(node):
    return Cluster(node)


@pytest.fixture
def rows_file(tmp_path):
    return write_rows(tmp_path / "rows.jsonl", ROWS)


def test_the_fields_are_the_same_with_and_without_the_plugin(
    cluster, node, index_name, rows_file, annotator_service
):
    stored = []
    for index, flags in ((index_name, []), (f"{index_name}-hosted", ["--no-plugin"])):
        cluster.run("setup", index, *flags)
        for _ in range(2):
            done = cluster.run("index", index, rows_file, "--model", annotator_service.model)
        assert done.stdout == f"Indexed {len(ROWS)} documents into {index}.\n"
        assert "Indexing" in done.stderr
        assert node.call("GET", f"/{index}/_count")["count"] == len(ROWS)
        stored.append(node.sources(index, [row["id"] for row in ROWS]))
    assert stored[0] == stored[1]
    assert stored[0]["parts"]["spellout"]["pairs"] == ["SP: service pack"]
    assert [{key: row[key] for key in row.keys() - {"spellout"}} for row in stored[0].values()] == ROWS


def test_refused_documents_are_named_and_the_rest_go_in(cluster, node, index_name, tmp_path):
    node.call("PUT", f"/{index_name}", {"mappings": {"properties": {"views": {"type": "long"}}}})
    cluster.run("setup", index_name)
    rows = [{"id": "bad", "body": "x", "views": "many"}, {"id": "good", "body": "y"}]
    outcome = cluster.attempt("index", index_name, write_rows(tmp_path / "rows.jsonl", rows))
    assert "Failed bad: " in outcome.stderr
    assert "1 of the documents could not be written" in outcome.error
    assert cluster.ids(index_name, {"match_all": {}}) == ["good"]


def test_an_index_that_is_not_set_up_is_refused(cluster, node, index_name, rows_file):
    assert "spellout setup" in cluster.attempt("index", index_name, rows_file).error
    node.call("PUT", f"/{index_name}")
    assert f"spellout setup {index_name}" in cluster.attempt("index", index_name, rows_file).error
    assert f"Fix: spellout setup {index_name}" in cluster.run("status", index_name).stdout


def test_documents_go_into_a_data_stream(cluster, node, index_name, tmp_path):
    node.call("PUT", f"/_index_template/{index_name}", {"index_patterns": [index_name], "data_stream": {}})
    cluster.run("setup", index_name)
    rows = [PATCH_NOTE | {"id": "1", "@timestamp": "2024-05-01"}]
    cluster.run("index", index_name, write_rows(tmp_path / "rows.jsonl", rows))
    assert "SP = service pack" in cluster.run("search", index_name, "service pack").stdout
    cluster.run("teardown", index_name)


def test_a_logsdb_stream_is_annotated_and_settles(cluster, node, index_name, wiki_model):
    if node.kind != "elasticsearch":
        pytest.skip("only Elasticsearch has logsdb")
    template = {"template": {"settings": {"index.mode": "logsdb"}}, "data_stream": {}}
    node.call("PUT", f"/_index_template/{index_name}", template | {"index_patterns": [index_name]})
    event, model = PATCH_NOTE | {"@timestamp": "2024-05-01"}, ["--model", wiki_model]
    cluster.write(index_name, event)
    cluster.run("setup", index_name, "--expand")
    cluster.write(index_name, event)
    assert "wrote 1." in cluster.run("reindex", index_name, *model).stdout
    assert "wrote 0." in cluster.run("reindex", index_name, *model, "--verify").stdout
    assert "No problems" in cluster.run("status", index_name, *model).stdout
    assert "SP = service pack" in cluster.run("search", index_name, "service pack").stdout
    by_meaning = {"match_phrase": {"body": "service pack"}}
    assert len(cluster.ids(index_name, by_meaning)) == 2
    cluster.run("teardown", index_name)
    assert cluster.ids(index_name, by_meaning) == []


def test_status_of_a_healthy_index(cluster, index_name, rows_file, annotator_service, tmp_path):
    cluster.run("setup", index_name)
    cluster.run("index", index_name, rows_file)
    printed = cluster.run("status", index_name, "--model", annotator_service.model).stdout
    assert "on 1 of 1 nodes" in printed
    assert f"up, with model {annotator_service.health()['model']}" in printed
    assert f"{len(ROWS)} documents: {len(ROWS) - 1} ok, 0 truncated, 0 pending, 0 unannotated" in printed
    assert printed.endswith("No problems.\n")

    (tmp_path / "glossary.csv").write_text("acronym,meaning,state\nZZ,zig zag,approved\n")
    assert "serves another model" in cluster.run("status", index_name, "--model", tmp_path).stdout


def test_what_people_type_does_not_match_our_bookkeeping(cluster, index_name):
    cluster.run("setup", index_name)
    ours = cluster.write(index_name, {"body": "Review each KPI target."})["spellout"]
    model = ours["model"].lstrip("~")
    for typed in ("sp*", "spellout_ok", "ok", f"{model[:2]}*", model, f"{ours['digest'][:4]}*"):
        for kind in ("query_string", "simple_query_string"):
            assert cluster.ids(index_name, {kind: {"query": typed}}) == [], typed
    assert cluster.ids(index_name, {"query_string": {"query": "perf*"}})
    assert cluster.ids(index_name, {"term": {"spellout.status": "~spellout_ok"}})


def test_status_names_the_command_for_each_problem(cluster, node, index_name):
    cluster.write(index_name)
    cluster.run("setup", index_name)
    cluster.run("pause", index_name)
    printed = cluster.run("status", index_name).stdout
    assert "1 documents: 0 ok, 0 truncated, 0 pending, 1 unannotated" in printed
    assert f"Fix: spellout resume {index_name}\n" in printed
    assert f"Fix: spellout run {index_name}\n" in printed
    cluster.run("setup", index_name, "--no-plugin")
    assert f"Fix: spellout run {index_name}\n" in cluster.run("status").stdout


def test_a_dead_annotator_is_reported_by_index_and_status(cluster, index_name, rows_file, annotator_service):
    cluster.run("setup", index_name)
    annotator_service.kill()
    try:
        warning = cluster.run("index", index_name, rows_file).stderr
        printed = cluster.run("status", index_name).stdout
        note = cluster.run("setup", index_name, "--expand").stderr
    finally:
        annotator_service.start()
        # The processor backs off for a while, which the next test must not meet.
        wait_until(lambda: cluster.pairs(index_name))
    assert f"{len(ROWS) - 1} in {index_name} are pending" in warning
    assert "Annotator  no meanings: no connection can be made" in printed
    assert "Fix: spellout run INDEX\n" in printed
    assert "No annotator answers yet (no connection can be made)" in note and "marked pending" in note
    assert f"{len(ROWS) - 1} pending" in printed


def test_a_plugin_of_another_release_is_named_by_setup_and_status(cluster, node, index_name):
    def downgrade(answer):
        for about in answer["nodes"].values():
            about["plugins"] = [{"name": "spellout", "version": "0.0.9"}]

    cluster.run("setup", index_name)
    engine = retouched(node, "/_nodes/plugins", downgrade)
    with pytest.raises(EngineError, match=r"the plugin is 0\.0\.9 on .*spellout plugin build"):
        set_up(engine, index_name, expand=True)
    (problem,) = read_status(engine, index_name).problems
    assert "the plugin is 0.0.9 on " in problem.what and problem.fix.startswith("spellout plugin build")
