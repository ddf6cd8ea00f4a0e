"""Meanings never outlive their text, whichever way the text is changed."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.cluster import Cluster
from tests.support.documents import create, script, stored, write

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
    assert results["1"]["get"]["_source"]["body"] == SITE["body"]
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
