"""Our commands meet the application's own copies, tasks, policies and failure stores."""

import json
import threading
from dataclasses import replace

import pytest

from spellout import overlap
from spellout.engine.connection import connect
from spellout.errors import EngineError
from spellout.reindex.in_place import reindex
from spellout.reindex.indexing import index_documents
from tests.support.cluster import retouched
from tests.support.documents import create, load, stored
from tests.support.moving import fail
from tests.support.reindexing import (
    GOALS,
    PAGES,
    PAIRS,
    Notes,
    before_writing,
    pairs,
    unannotated_index,
    versions,
)
from tests.support.wiki import write_rows

THEIRS = {"theirs": GOALS | {"spellout": {"status": "draft"}}}


@pytest.fixture
def copied(node, index_name, cluster):
    """An index with a dynamic mapping, into which a client has copied annotated documents."""
    cluster.run("setup", f"{index_name}-first")
    load(node, f"{index_name}-first", PAGES)
    create(node, f"{index_name}-copy", aliases={index_name: {}})
    load(node, index_name, node.sources(f"{index_name}-first", PAGES) | THEIRS)
    assert "holds copies" in (refusal := cluster.attempt("setup", index_name).error)
    assert f"`spellout teardown {index_name}-copy`" in refusal
    return index_name


def sources(node, index):
    return {id: hit["_source"] for id, hit in stored(node, index).items()}


def test_teardown_takes_copies_of_our_object_out_and_leaves_a_users_own(node, copied, cluster):
    assert cluster.ids(copied, {"match": {"spellout.meanings": "indicator"}}) == ["goals"]
    assert "out of 4 documents" in cluster.run("teardown", copied).stdout
    assert sources(node, copied) == PAGES | THEIRS
    assert set(versions(node, copied).values()) == {1}


def test_a_new_index_leaves_the_copies_and_their_mapping_behind(node, copied, cluster, model):
    node.call("DELETE", f"/{copied}/_doc/theirs")
    cluster.run("reindex", copied, "--to", f"{copied}-new", "--pause-writes")
    assert sources(node, copied) == PAGES
    cluster.run("setup", copied)
    cluster.run("reindex", copied, "--model", model)
    assert pairs(node, copied) == PAIRS


def test_a_copy_that_no_alias_has_moved_to_can_be_set_up(node, copied, cluster):
    node.call("DELETE", f"/{copied}/_doc/theirs")
    cluster.run("reindex", copied, "--to", new := f"{copied}-new")
    cluster.run("setup", new)
    assert cluster.pairs(new) == ["SP: service pack"]


def test_a_copy_that_is_being_filled_is_left_to_its_run(node, wiki, job):
    wiki.make()
    with pytest.raises(EngineError, match="went dead"):
        wiki.move(before_writing(connect(node.url), fail))
    load(node, wiki.new, {"goals": GOALS})
    reindex(job(progress=(progress := Notes())), f"{wiki.alias}-*")
    assert (pairs(node, wiki.old), pairs(node, wiki.new)) == (PAIRS, {"goals": None})
    assert "has yet to fill" in progress.notes[0]


def test_status_goes_on_when_one_of_a_targets_indices_is_deleted(node, index_name, cluster):
    for name in (kept := f"{index_name}-a", gone := f"{index_name}-b"):
        create(node, name)
    cluster.run("setup", f"{kept},{gone}")
    node.call("DELETE", f"/{gone}")
    assert f"{kept}: title, body" in cluster.run("status").stdout


def test_reindex_waits_for_a_delete_by_query(node, index_name, cluster, job):
    cluster.needs("reindex")
    unannotated_index(node, index_name, {str(id): GOALS | {"id": id} for id in range(30)}, plugin=True)
    slowly = {"scroll_size": 5, "requests_per_second": 0.01, "wait_for_completion": "false"}
    body = {"query": {"range": {"id": {"gte": 10}}}}
    task = node.call("POST", f"/{index_name}/_delete_by_query", body, **slowly)["task"]

    class LettingItFinish(Notes):
        def note(self, message):
            super().note(message)
            node.http.post(f"/_delete_by_query/{task}/_rethrottle", params={"requests_per_second": -1})

    reindex(job(progress=(progress := LettingItFinish())), index_name)

    assert f"Waiting for delete-by-query [{index_name}]" in progress.notes[0]
    done = node.call("GET", f"/_tasks/{task}", wait_for_completion="true")["response"]
    assert (done["deleted"], done["version_conflicts"]) == (20, 0)
    assert pairs(node, index_name) == {str(id): PAIRS["goals"] for id in range(10)}


def test_an_interrupt_ends_such_a_wait():
    waiting = threading.Event()

    def wait(_):
        waiting.set()
        while True:
            overlap.sleep(60)

    def interrupted():
        yield 1
        waiting.wait()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        list(overlap.overlapped(wait, interrupted()))


def test_a_document_in_the_failure_store_is_not_counted_as_indexed(node, index_name, tmp_path):
    # These builds have no failure store. Such a write is answered as a success, with one more key.
    def redirect(answer):
        answer["items"][-1]["index"]["failure_store"] = "used"

    unannotated_index(node, index_name)
    rows = write_rows(tmp_path / "rows.jsonl", [GOALS | {"id": id} for id in ("fine", "odd")])
    engine, failures = retouched(node, "items.*.failure_store", redirect), {}

    loaded = index_documents(engine, index_name, [rows], on_failure=failures.__setitem__)

    assert (loaded.indexed, loaded.failed) == (1, 1)
    assert failures == {"odd": "it was refused, and went to the data stream's failure store"}


@pytest.mark.parametrize("has_rolled_over", [True, False])
def test_a_copy_is_as_old_as_its_source_for_the_lifecycle_policy(node, wiki, has_rolled_over):
    if node.kind != "elasticsearch":
        pytest.skip("OpenSearch has state management instead")
    wiki.new += "-000002"
    wiki.make()
    engine, given = connect(node.url), {}
    lifecycle = {
        "index.lifecycle.name": "keep-a-month",
        "index.lifecycle.rollover_alias": wiki.alias,
        "index.lifecycle.indexing_complete": str(has_rolled_over).lower(),
    }

    # This build lacks the module, and refuses its settings. So this answers as its manual says.
    def send(method, target, body, content_type):
        if target == f"/{wiki.old}/_ilm/explain":
            return 200, {"indices": {wiki.old: {"lifecycle_date_millis": 1_700_000_000_000}}}
        if method == "PUT" and b"index.lifecycle." in (body or b""):
            request = json.loads(body)
            settings = request.get("settings", request)
            given.update({key: settings.pop(key) for key in list(settings) if ".lifecycle." in key})
            body = json.dumps(request).encode()
        status, answer = engine.send(method, target, body, content_type)
        if target == f"/{wiki.old}?flat_settings=true":
            answer[wiki.old]["settings"] |= lifecycle
        return status, answer

    wiki.move(replace(engine, send=send))
    age = {"index.lifecycle.origination_date": 1_700_000_000_000} if has_rolled_over else {}
    assert given == lifecycle | age


def test_a_copy_gets_the_state_management_policy_of_its_source(node, wiki):
    if node.kind != "opensearch":
        pytest.skip("Elasticsearch has lifecycle policies instead")
    wiki.make()
    engine, policies = connect(node.url), {wiki.old: "keep-a-month"}

    # These builds lack the plugin, so this answers as its manual says.
    def send(method, target, body, content_type):
        index = target.rpartition("/")[2]
        if target.startswith("/_plugins/_ism/add/") and body == b'{"policy_id": "keep-a-month"}':
            policies[index] = "keep-a-month"
            return 200, {"updated_indices": 1, "failures": False}
        if target.startswith("/_plugins/_ism/explain/"):
            return 200, {index: {"index.plugins.index_state_management.policy_id": policies.get(index)}}
        return engine.send(method, target, body, content_type)

    wiki.move(replace(engine, send=send), progress=(progress := Notes()))
    assert policies[wiki.new] == "keep-a-month"
    old, new = (wiki.settings(index)["index.creation_date"] for index in (wiki.old, wiki.new))
    assert (new == old) == (node.version >= (3, 4))
    assert (new != old) == ("counts its age from now" in "".join(progress.notes))
