"""Meanings never outlive their text, whichever way the text is changed."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.cluster import Cluster
from tests.support.documents import create, script, stored, write
from tests.support.service import wait_until

PATCH = {"title": "Review the KPI", "body": "Install the latest SP"}
SITE = {"body": "Upload it to the SP site and set permissions on the library."}
CHANGES = {
    "partial": lambda members: {"doc": members},
    "doc_as_upsert": lambda members: {"doc": members, "doc_as_upsert": True},
    "upsert": lambda members: {"doc": members, "upsert": {"body": "The CEO"}},
    "script": script,
    "scripted_upsert": lambda members: script(members) | {"scripted_upsert": True, "upsert": {}},
}


@pytest.fixture
def index(node, index_name):
    create(node, index_name, number_of_shards=2)
    Cluster(node).run("setup", index_name)
    return index_name


def in_bulk(node, index, id, change, **action):
    (result,) = write(node, index, {"update": {"_id": id, **action}}, change)
    assert "error" not in result, result
    return result


def alone(node, index, id, change):
    return node.call("POST", f"/{index}/_update/{id}", change)


def source_of(node, index, id="1"):
    return node.sources(index, [id])[id]


def as_written_whole(node, index, source):
    node.call("PUT", f"/{index}/_doc/whole", source)
    return source_of(node, index, "whole")


@pytest.mark.parametrize("update", [in_bulk, alone])
def test_an_update_ends_as_if_the_whole_document_had_been_written(node, index, update):
    edits = [SITE, {"body": "[redacted]"}, {"body": None}, {"title": "Notes"}, {"views": 1}]
    for kind, change in CHANGES.items():
        for members in [*edits, {"title": None, "body": None}, {"title": "The CEO", **SITE}]:
            before = node.call("PUT", f"/{index}/_doc/1", PATCH)
            after = update(node, index, "1", change(members))
            assert source_of(node, index) == as_written_whole(node, index, PATCH | members), (kind, members)
            assert (
                node.call("GET", f"/{index}/_doc/1")["_version"]
                == after["_version"]
                == before["_version"] + 1
            )


@pytest.mark.parametrize("update", [in_bulk, alone])
def test_a_document_that_an_update_creates_or_gives_text_is_annotated(node, index, update):
    for kind, created in (
        ("doc_as_upsert", SITE),
        ("scripted_upsert", SITE),
        ("upsert", {"body": "The CEO"}),
    ):
        update(node, index, kind, CHANGES[kind](SITE))
        assert source_of(node, index, kind) == as_written_whole(node, index, created)
    node.call("PUT", f"/{index}/_doc/1", {"views": 1})
    update(node, index, "1", {"doc": SITE})
    assert source_of(node, index)["spellout"]["pairs"] == ["SP: SharePoint"]


def test_the_answer_is_good_for_the_next_write_and_the_next_search(node, index):
    for id in "123":
        node.call("PUT", f"/{index}/_doc/{id}", PATCH, routing="r", version=7, version_type="external")
    first, second, third = ({"update": {"_id": id, "routing": "r", "_source": True}} for id in "123")
    # The second is updated again, by a change that leaves the text alone.
    lines = (first, {"doc": SITE}, second, script(SITE), second, {"doc": {"views": 1}}, third, script(SITE))
    results = {result["_id"]: result for result in write(node, index, *lines, refresh="true")}
    assert Cluster(node).ids(index, {"match": {"spellout.meanings": "pack"}}) == []
    assert len(Cluster(node).ids(index, {"match": {"spellout.meanings": "sharepoint"}})) == 3
    assert results["1"]["get"]["_seq_no"] == results["1"]["_seq_no"]
    assert results["1"]["get"]["_source"] == node.call("GET", f"/{index}/_source/1", routing="r")
    for id in "12":
        condition = {"if_seq_no": results[id]["_seq_no"], "if_primary_term": results[id]["_primary_term"]}
        node.call("PUT", f"/{index}/_doc/{id}", PATCH, routing="r", **condition)
    node.call("PUT", f"/{index}/_doc/3", PATCH, routing="r", version=9, version_type="external")


def test_an_update_that_leaves_the_text_alone_is_written_once_or_not_at_all(node, index):
    last = node.call("PUT", f"/{index}/_doc/1", PATCH)["_seq_no"]
    for members in (PATCH, {"title": PATCH["title"]}):
        for kind in ("partial", "doc_as_upsert"):
            assert in_bulk(node, index, "1", CHANGES[kind](members))["result"] == "noop"
    for count, change in enumerate(CHANGES.values(), 1):
        assert in_bulk(node, index, "1", change({"views": count}))["_seq_no"] == last + count


def test_an_update_cannot_bring_old_meanings_back(node, index):
    old = as_written_whole(node, index, PATCH)["spellout"]
    for members in ({"spellout": old}, {"spellout.status": {"a": 1}, "spellout.pairs": old["pairs"]}):
        node.call("PUT", f"/{index}/_doc/1", SITE)
        in_bulk(node, index, "1", {"doc": members})
        assert source_of(node, index) == as_written_whole(node, index, SITE)


def test_a_new_section_is_a_change_of_the_text(node, index_name):
    options = {"fields": ["page.body"], "section_field": "space", "expand": True}
    node.call("PUT", f"/_ingest/pipeline/{index_name}", {"processors": [{"spellout": options}]})
    create(node, index_name, {"dynamic": False}, final_pipeline=index_name)
    node.call("PUT", f"/{index_name}/_doc/1", source := {"page": PATCH, "space": "a"})
    for members in ({"space": 7}, {"page": PATCH | SITE}):
        in_bulk(node, index_name, "1", {"doc": members})
        assert source_of(node, index_name) == as_written_whole(node, index_name, source := source | members)


def test_while_paused_changed_text_is_pending_and_other_text_keeps_its_meanings(node, index):
    annotated = as_written_whole(node, index, PATCH)
    ways = [
        lambda id, members: in_bulk(node, index, id, {"doc": members}),
        lambda id, members: in_bulk(node, index, id, script(members)),
        lambda id, members: alone(node, index, id, {"doc": members}),
        lambda id, members: node.call("PUT", f"/{index}/_doc/{id}", annotated | members),
    ]
    node.bulk(index, {str(id): PATCH for id in range(len(ways))})
    Cluster(node).run("pause", index)
    for id, change in zip("0123", ways, strict=True):
        change(id, {"views": 1})
        assert source_of(node, index, id)["spellout"] == annotated["spellout"]
        change(id, SITE)
        ours = source_of(node, index, id)["spellout"]
        assert (ours["status"], ours["meanings"], ours["acronyms"]) == ("~spellout_pending", [], [])
        change(id, {"title": None, "body": None})
        assert "spellout" not in source_of(node, index, id)


def test_writers_of_the_same_documents_lose_no_edit_and_leave_no_old_meaning(node, index):
    ids, rounds = [str(n) for n in range(20)], 15
    node.bulk(index, dict.fromkeys(ids, PATCH))

    def edit(change):
        for n in range(rounds):
            lines = [
                line for id in ids for line in ({"update": {"_id": id, "retry_on_conflict": 99}}, change(n))
            ]
            assert {result["result"] for result in write(node, index, *lines)} == {"updated"}

    changes = [lambda n: {"doc": {"body": f"{SITE['body']} {n}"}}, lambda n: {"doc": {"views": n}}]
    with ThreadPoolExecutor() as writers:
        list(writers.map(edit, changes))
    hits = stored(node, index)
    last = as_written_whole(
        node, index, PATCH | {"body": f"{SITE['body']} {rounds - 1}", "views": rounds - 1}
    )
    assert [(hits[id]["_source"], hits[id]["_version"]) for id in ids] == [(last, 1 + 2 * rounds)] * len(ids)


def test_the_answer_shows_only_the_new_meanings_that_it_was_asked_for(node, index):
    for wanted, shown in (
        (["spellout.pairs"], {"spellout": {"pairs": ["SP: SharePoint"]}}),
        (["body"], SITE),
    ):
        node.call("PUT", f"/{index}/_doc/1", {"body": PATCH["body"]})
        assert in_bulk(node, index, "1", {"doc": SITE, "_source": wanted})["get"]["_source"] == shown


def test_an_identical_upsert_of_a_part_of_an_object_is_a_noop(node, index_name):
    Cluster(node).run("setup", index_name, "--fields", "page.title,page.body")
    node.call("PUT", f"/{index_name}/_doc/1", {"page": PATCH})
    change = CHANGES["doc_as_upsert"]({"page": {"title": PATCH["title"]}})
    assert in_bulk(node, index_name, "1", change)["result"] == "noop"


def test_a_pending_document_is_annotated_when_its_text_changes(node, index):
    node.call("PUT", f"/{index}/_doc/1", SITE)
    Cluster(node).run("pause", index)
    in_bulk(node, index, "1", {"doc": PATCH})
    Cluster(node).run("resume", index)
    assert source_of(node, index)["spellout"]["status"] == "~spellout_pending"
    in_bulk(node, index, "1", {"doc": SITE})
    assert source_of(node, index) == as_written_whole(node, index, PATCH | SITE)


def test_a_small_bulk_that_updates_more_than_the_node_can_hold_leaves_no_old_meaning(node, index):
    node.call("PUT", f"/{index}/_mapping", {"properties": {"blob": {"type": "binary"}}})
    (stats,) = node.call("GET", "/_nodes/_local/stats/indexing_pressure")["nodes"].values()
    large = PATCH | {"blob": "A" * 400_000}
    ids = [str(n) for n in range(stats["indexing_pressure"]["memory"]["limit_in_bytes"] // 350_000)]
    for start in range(0, len(ids), 10):
        node.bulk(index, dict.fromkeys(ids[start : start + 10], large), routing="one shard")
    lines = (line for id in ids for line in ({"update": {"_id": id, "routing": "one shard"}}, {"doc": SITE}))
    updated = [result for result in write(node, index, *lines, refresh="true") if "error" not in result]

    def count(word):
        query = {"match": {"spellout.meanings": word}}
        return node.call("POST", f"/{index}/_count", {"query": query})["count"]

    # Elasticsearch counts what an update expands to, and may itself refuse the last ones.
    assert len(updated) > len(ids) / 3
    assert (count("sharepoint"), count("pack")) == (len(updated), len(ids) - len(updated))
    assert {result["_version"] for result in updated} == {2}


@pytest.mark.parametrize("kind", ["partial", "script"])
def test_a_document_that_never_rests_loses_its_old_meanings_and_gets_the_new(node, index, kind):
    # The longer a rewrite takes, the surer it is to be overtaken.
    node.call("PUT", f"/{index}/_mapping", {"properties": {"blob": {"type": "binary"}}})
    node.call("PUT", f"/{index}/_doc/1", PATCH | {"blob": "A" * 200_000})
    over = threading.Event()

    def keep_busy(name):
        count = 0
        while not over.is_set():
            action = {"update": {"_id": "1", "retry_on_conflict": 999}}
            changes = ({"doc": {name: (count := count + 1)}} for _ in range(20))
            results = write(node, index, *(line for change in changes for line in (action, change)))
            assert {result["result"] for result in results} == {"updated"}
        return count

    with ThreadPoolExecutor() as pool:
        writers = {name: pool.submit(keep_busy, name) for name in "abcd"}
        try:
            wait_until(lambda: writers.keys() <= source_of(node, index).keys())
            in_bulk(node, index, "1", CHANGES[kind](SITE), retry_on_conflict=999)
            assert "SP: service pack" not in source_of(node, index)["spellout"]["pairs"]
        finally:
            over.set()
    wait_until(lambda: "SP: SharePoint" in source_of(node, index)["spellout"]["pairs"])
    edits = SITE | {name: writer.result() for name, writer in writers.items()}
    assert edits.items() <= source_of(node, index).items()
