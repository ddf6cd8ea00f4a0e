"""`index` and `reindex --to` store what they were given, or refuse."""

import json
from dataclasses import replace

import pytest

from spellout.engine.backoff import Backoff
from spellout.engine.connection import connect
from spellout.errors import EngineError, InputError
from spellout.reindex.copy_index import VECTORS_EXCLUDED
from tests.support.cluster import retouched
from tests.support.documents import create, load, stored
from tests.support.moving import before_sending
from tests.support.reindexing import (
    GOALS,
    KPI,
    SPELLED,
    SPELLED_MAPPINGS,
    before_stored_inference,
    own_fields,
    pairs,
    put_text,
    stored_text,
)
from tests.support.wiki import write_rows


@pytest.mark.parametrize("flags", [[], ["--no-plugin"]], ids=["plugin", "no plugin"])
def test_index_keeps_the_bytes_of_json_files(node, index_name, cluster, model, tmp_path, flags):
    create(node, index_name, SPELLED_MAPPINGS)
    cluster.run("setup", index_name, *flags)
    (tmp_path / "a.jsonl").write_text(
        f'{{"_id":"line",{SPELLED[1:]}\r\n{{"_id": "hit", "_source": {SPELLED}}}\n'
    )
    (tmp_path / "b.json").write_text(f'[\n{{"_id":"item",{SPELLED[1:]}\n]')

    cluster.run("index", index_name, tmp_path / "a.jsonl", tmp_path / "b.json", "--model", model)

    assert pairs(node, index_name) == dict.fromkeys(["line", "hit", "item"], KPI)
    assert {stored_text(node, index_name, id) for id in ("line", "hit", "item")} == {SPELLED}


def test_index_refuses_different_documents_with_one_id_before_it_writes(node, index_name, cluster, tmp_path):
    cluster.run("setup", index_name)
    (tmp_path / "a.csv").write_text("id,body\n1,First\n2,Same\n")
    (tmp_path / "b.csv").write_text("id,body\n1,Second\n2,Same\n")

    assert (
        "1 of the documents had the id of a different one, such as '1'"
        in cluster.attempt("index", index_name, tmp_path).error
    )
    assert stored(node, index_name) == {}

    assert "Indexed 2 documents" in cluster.run("index", index_name, tmp_path, "--keep-last").stdout
    assert own_fields(node, index_name)["1"]["body"] == "Second"


@pytest.mark.parametrize("flags", [[], ["--no-plugin"]], ids=["plugin", "no plugin"])
def test_index_does_not_replace_a_rows_own_spellout_field(node, index_name, cluster, tmp_path, flags):
    cluster.run("setup", index_name, *flags)
    rows = write_rows(
        tmp_path / "rows.jsonl", [GOALS | {"id": "own", "spellout": "yes"}, GOALS | {"id": "fine"}]
    )

    outcome = cluster.attempt("index", index_name, rows)

    assert "Failed own: it has a field of its own named spellout" in outcome.stderr and outcome.error
    assert list(stored(node, index_name)) == ["fine"]


def test_index_refuses_a_min_confidence_that_the_pipeline_would_ignore(
    index_name, cluster, model, tmp_path, monkeypatch
):
    monkeypatch.setattr("spellout.setup.nodes.WHILE_IT_RELOADS", Backoff(retries=0))
    cluster.run("setup", index_name)
    rows = write_rows(tmp_path / "rows.jsonl", [GOALS])

    assert (
        "spellout serve"
        in cluster.attempt("index", index_name, rows, "--model", model, "--min-confidence", 1).error
    )


def test_every_command_that_writes_says_when_the_engines_disk_is_full(node, wiki, cluster, tmp_path):
    wiki.make()
    rows = write_rows(tmp_path / "rows.jsonl", [GOALS])

    def flood(index):
        node.call("PUT", f"/{index}/_settings", {"index.blocks.read_only_allow_delete": True})

    with pytest.raises(EngineError, match="disk is full"):
        wiki.move(before_sending(node, b"external_gte", lambda: flood(wiki.new)))
    flood(wiki.old)
    for command, *rest in (
        ["index", rows],
        ["reindex"],
        ["reindex", "--to", wiki.new],
        ["teardown"],
        ["setup"],
    ):
        assert "disk is full" in cluster.attempt(command, wiki.old, *rest).error


def test_a_copy_has_the_bytes_as_sent_and_a_rerun_mends_respelled_ones(node, wiki):
    wiki.make(mappings=SPELLED_MAPPINGS)
    put_text(node, wiki.old, "1", SPELLED)
    theirs = {"own": GOALS | {"spellout": {"by": "hand"}}}
    load(node, wiki.old, theirs)

    # As an earlier release copied it.
    engine = connect(node.url)
    respelling = replace(
        engine, send=lambda m, t, body, c: engine.send(m, t, body and body.replace(b"1.10", b"1.1"), c)
    )
    wiki.move(respelling, pause_writes=False)

    assert wiki.move().tally.written == 1
    assert stored_text(node, wiki.new, "1") == SPELLED
    assert node.sources(wiki.new, theirs) == theirs


def with_default(node, index, name, value):
    """These builds are too old for the setting, or lack the licence."""

    def add(answer):
        if index in answer:
            answer[index].setdefault("defaults", {})[name] = value

    return retouched(node, "include_defaults", add)


def test_a_synthetic_source_is_not_copied(node, wiki):
    wiki.make()

    with pytest.raises(InputError, match="synthetic"):
        wiki.move(with_default(node, wiki.old, "index.mapping.source.mode", "SYNTHETIC"))
    assert node.http.head(f"/{wiki.new}").status_code == 404


def test_a_field_that_would_rerun_inference_is_not_copied(node, wiki):
    wiki.make()

    def add_field(answer):
        if wiki.old in answer:
            answer[wiki.old]["mappings"]["properties"]["gist"] = {"type": "semantic_text"}

    with pytest.raises(EngineError, match="inference"):
        wiki.move(before_stored_inference(retouched(node, "_mapping", add_field)))
    assert node.http.head(f"/{wiki.new}").status_code == 404


def test_the_copy_is_told_to_keep_vectors_as_its_source_does_and_refused_if_it_does_not(node, wiki):
    wiki.make()
    engine, asked = with_default(node, wiki.old, VECTORS_EXCLUDED, "false"), []

    def send(method, target, body, content_type):
        if (method, target) == ("PUT", f"/{wiki.new}"):
            request = json.loads(body)
            asked.append(request["settings"].pop(VECTORS_EXCLUDED))
            body = json.dumps(request).encode()
        return engine.send(method, target, body, content_type)

    with pytest.raises(InputError, match=f"{VECTORS_EXCLUDED} differs"):
        wiki.move(replace(engine, send=send))
    assert asked == ["false"] and stored(node, wiki.new) == {}
