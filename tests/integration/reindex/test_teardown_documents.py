"""What `teardown` does to the documents."""

from dataclasses import replace

import pytest

from spellout.engine.connection import connect
from spellout.errors import EngineError
from spellout.reindex.removal import tear_down
from tests.support.documents import load, stored, write
from tests.support.moving import fail
from tests.support.reindexing import GOALS, PAGES, PAIRS, SHARING, before_writing, pairs, seq_nos, versions


@pytest.fixture
def annotated(node, index_name, cluster):
    cluster.run("setup", index_name)
    load(node, index_name, PAGES)
    assert pairs(node, index_name) == PAIRS
    return index_name


def sources(node, index):
    return {id: hit["_source"] for id, hit in stored(node, index).items()}


def test_it_takes_our_object_out_and_leaves_a_users_own(node, index_name, cluster):
    cluster.run("setup", index_name, "--no-plugin")
    load(node, index_name, PAGES)
    cluster.run("reindex", index_name)
    theirs = {"theirs": GOALS | {"spellout": {"status": "draft"}}}
    load(node, index_name, theirs | {"old": GOALS | {"spellout": {"status": "spellout_pending"}}})
    before = seq_nos(node, index_name)

    assert (
        "# Would take the spellout object out of 5" in cluster.run("teardown", index_name, "--dry-run").stdout
    )
    assert seq_nos(node, index_name) == before
    assert "out of 5 documents" in cluster.run("teardown", index_name).stdout

    assert sources(node, index_name) == PAGES | theirs | {"old": GOALS}
    assert set(versions(node, index_name).values()) == {1}
    assert "nothing of spellout's" in cluster.run("teardown", index_name).stdout


def test_keep_fields_writes_nothing_and_a_later_teardown_still_cleans(node, annotated, cluster):
    before = seq_nos(node, annotated)

    cluster.run("teardown", annotated, "--keep-fields")
    assert (seq_nos(node, annotated), cluster.final_pipeline(annotated)) == (before, None)

    cluster.run("teardown", annotated)
    assert sources(node, annotated) == PAGES


def test_an_edit_or_deletion_meanwhile_wins(node, annotated, engine):
    def change():
        read_before = node.sources(annotated, ["goals"])["goals"]
        write(
            node, annotated, {"index": {"_id": "goals"}}, read_before | SHARING, {"delete": {"_id": "lunch"}}
        )

    tear_down(before_writing(engine, change), annotated)

    assert sources(node, annotated) == {"patching": PAGES["patching"], "sharing": SHARING, "goals": SHARING}


@pytest.mark.parametrize("step", ["_settings", "_mapping", "scroll=", "_mget"])
def test_a_run_that_is_cut_off_is_finished_by_the_next(node, annotated, cluster, step):
    engine = connect(node.url)

    def send(method, target, *rest):
        return fail() if step in target and method != "GET" else engine.send(method, target, *rest)

    with pytest.raises(EngineError, match="went dead"):
        tear_down(replace(engine, send=send), annotated)
    cluster.run("teardown", annotated)

    assert sources(node, annotated) == PAGES
    assert cluster.stored(annotated) == []


def test_the_documents_of_a_read_only_index_are_reported(node, annotated, cluster):
    node.call("PUT", f"/{annotated}/_block/write")

    assert f"documents of {annotated} stay as they are" in cluster.run("teardown", annotated).stderr
