"""An update is one write, as on a plain index, and meanings never outlive their text."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.cluster import Cluster
from tests.support.documents import counted, create, script, stored, write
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
FRAGMENTS = ("partial", "doc_as_upsert", "upsert")
OLD_MEANING = [
    {"match": {"spellout.meanings": "pack"}},
    {"term": {"spellout.meanings.whole": "service pack"}},
    {"term": {"spellout.pairs": "SP: service pack"}},
]


@pytest.fixture
def index(node, index_name):
    create(node, index_name, number_of_shards=2)
    Cluster(node).run("setup", index_name)
    return index_name


@pytest.fixture
def plain(node, index_name):
    create(node, f"{index_name}-plain", number_of_shards=2)
    return f"{index_name}-plain"


def in_bulk(node, index, id, change, **action):
    (result,) = write(node, index, {"update": {"_id": id, **action}}, change)
    assert "error" not in result, result
    return result


def alone(node, index, id, change, **params):
    return node.call("POST", f"/{index}/_update/{id}", change, **params)


def source_of(node, index, id="1"):
    return node.sources(index, [id])[id]


def as_written_whole(node, index, source):
    node.call("PUT", f"/{index}/_doc/whole", source)
    return source_of(node, index, "whole")


def count(node, index, *queries):
    """Of the documents that match any of them."""
    node.call("POST", f"/{index}/_refresh")
    return node.call("POST", f"/{index}/_count", {"query": {"bool": {"should": queries}}})["count"]


def having(status):
    return {"term": {"spellout.status": f"~spellout_{status}"}}


def becomes(node, index, id, expected):
    wait_until(lambda: source_of(node, index, id) == expected)


def reads(node, index):
    """The plugin reads a document by an update that changes nothing."""
    return counted(node, index, "indexing", "noop_update_total")


@pytest.mark.parametrize("update", [in_bulk, alone])
def test_an_update_ends_as_if_the_whole_document_had_been_written(node, index, update):
    edits = [SITE, {"body": "[redacted]"}, {"body": None}, {"title": "Notes"}, {"views": 1}]
    for n, members in enumerate([*edits, {"title": None, "body": None}, {"title": "The CEO", **SITE}]):
        expected = as_written_whole(node, index, PATCH | members)
        for kind, change in CHANGES.items():
            node.call("PUT", f"/{index}/_doc/{kind}{n}", PATCH)
            answer = update(node, index, id := f"{kind}{n}", change(members))
            if kind not in FRAGMENTS:
                becomes(node, index, id, expected)
            elif "spellout" not in expected:
                # A merge cannot remove a key, so until a refresh a get shows our object as null.
                node.call("POST", f"/{index}/_refresh")
            found = node.call("GET", f"/{index}/_doc/{id}")
            assert (found["_source"], found["_version"], answer["_version"]) == (expected, 2, 2), id


@pytest.mark.parametrize("update", [in_bulk, alone])
def test_a_document_that_an_update_creates_or_gives_text_is_annotated(node, index, update):
    for kind, created in (("doc_as_upsert", SITE), ("upsert", {"body": "The CEO"})):
        update(node, index, kind, CHANGES[kind](SITE))
        assert source_of(node, index, kind) == as_written_whole(node, index, created)
    update(node, index, "scripted", CHANGES["scripted_upsert"](SITE))
    becomes(node, index, "scripted", as_written_whole(node, index, SITE))
    node.call("PUT", f"/{index}/_doc/1", {"views": 1})
    update(node, index, "1", {"doc": SITE})
    assert source_of(node, index)["spellout"]["pairs"] == ["SP: SharePoint"]


@pytest.mark.parametrize("update", [in_bulk, alone])
def test_updates_get_the_answers_and_pipelines_that_they_get_on_a_plain_index(node, index_name, update):
    for name in ("default", "final"):
        steps = [{"append": {"field": "ran", "value": name}}]
        node.call("PUT", f"/_ingest/pipeline/{index_name}-{name}", {"processors": steps})
    pipelines = {f"{name}_pipeline": f"{index_name}-{name}" for name in ("default", "final")}
    for name in (index_name, plain := f"{index_name}-plain"):
        create(node, name, **pipelines)
    Cluster(node).run("setup", index_name)

    def history(index):
        for kind in FRAGMENTS:
            for members in (PATCH, SITE, SITE, {"views": 1}, {"title": "The CEO"}):
                answer = update(node, index, kind, CHANGES[kind](members))
                found = node.call("GET", f"/{index}/_doc/{kind}")
                found["_source"].pop("spellout", None)
                yield [each | {"_index": None} for each in (answer, found)]

    for name in (index_name, plain):
        node.call("PUT", f"/{name}/_doc/partial", {"views": 0})
    assert list(history(index_name)) == list(history(plain))
    assert count(node, index_name, {"term": {"spellout.pairs": "SP: SharePoint"}}) == 3


def test_a_read_after_a_bulk_update_is_good_for_a_conditional_write(node, index, plain):
    ids = [str(n) for n in range(40)]
    for name in (index, plain):
        node.bulk(name, dict.fromkeys(ids, PATCH), routing="r")
        actions = ({"update": {"_id": id, "routing": "r", "_source": True}} for id in ids)
        answers = write(node, name, *(line for action in actions for line in (action, {"doc": SITE})))
        for id, answer in zip(ids, answers, strict=True):
            found = node.call("GET", f"/{name}/_doc/{id}", routing="r")
            assert (found["_seq_no"], found["_source"]) == (answer["_seq_no"], answer["get"]["_source"])
            condition = {"if_seq_no": found["_seq_no"], "if_primary_term": found["_primary_term"]}
            node.call("PUT", f"/{name}/_doc/{id}", PATCH, routing="r", **condition)
        assert counted(node, name, "indexing", "index_total") == 3 * len(ids)


def test_an_update_that_waits_for_a_refresh_needs_only_one(node, index, plain):
    for name in (index, plain):
        node.call("PUT", f"/{name}/_settings", {"refresh_interval": -1})
        node.call("PUT", f"/{name}/_doc/1", PATCH, refresh="true")
        with ThreadPoolExecutor() as pool:
            waiting = pool.submit(
                write, node, name, {"update": {"_id": "1"}}, {"doc": SITE}, refresh="wait_for"
            )
            wait_until(lambda name=name: counted(node, name, "refresh", "listeners"))
            node.call("POST", f"/{name}/_refresh")
            assert waiting.result()[0]["result"] == "updated"
    assert Cluster(node).ids(index, {"match": {"spellout.meanings": "sharepoint"}}) == ["1"]


def test_each_update_in_a_bulk_builds_on_the_writes_before_it(node, index):
    node.bulk(index, {"1": PATCH, "2": PATCH})
    one, two = ({"update": {"_id": id}} for id in "12")
    lines = [one, {"doc": SITE}, one, {"doc": {"title": "The CEO"}}]
    lines += [{"delete": {"_id": "2"}}, {"index": {"_id": "2"}}, {"title": "The CEO"}, two, {"doc": SITE}]
    answers = write(node, index, *lines)
    expected = as_written_whole(node, index, {"title": "The CEO", **SITE})
    for id, answer in (("1", answers[1]), ("2", answers[4])):
        found = node.call("GET", f"/{index}/_doc/{id}")
        assert (found["_source"], found["_seq_no"]) == (expected, answer["_seq_no"])


@pytest.mark.parametrize("update", [in_bulk, alone])
def test_the_wait_for_the_annotator_causes_no_conflict(node, index, annotator_service, update):
    node.call("PUT", f"/{index}/_doc/1", PATCH)
    with ThreadPoolExecutor() as pool, annotator_service.frozen():
        waiting = pool.submit(update, node, index, "1", {"doc": SITE})
        wait_until(lambda: reads(node, index))
        update(node, index, "1", {"doc": {"views": 1}})
        update(node, index, "1", script({"likes": 1}))
        assert not waiting.done()
    found = node.call("GET", f"/{index}/_doc/1")
    assert (found["_version"], found["_seq_no"]) == (4, waiting.result()["_seq_no"])
    assert found["_source"] == as_written_whole(node, index, PATCH | SITE | {"views": 1, "likes": 1})


@pytest.mark.parametrize("update", [in_bulk, alone])
def test_an_update_that_another_fields_edit_overtakes_brings_no_old_meaning_back(
    node, index, annotator_service, update
):
    node.call("PUT", f"/{index}/_doc/1", PATCH)
    # The pause keeps the document pending for as long as the test looks at it.
    with ThreadPoolExecutor() as pool, annotator_service.frozen():
        waiting = pool.submit(update, node, index, "1", {"doc": {"title": "The CEO"}})
        wait_until(lambda: reads(node, index))
        Cluster(node).run("pause", index)
        update(node, index, "1", {"doc": {"body": "[redacted]"}})
    assert waiting.result()["_version"] == 3
    assert (count(node, index, *OLD_MEANING), count(node, index, having("pending"))) == (0, 1)


@pytest.mark.parametrize("update", [in_bulk, alone])
def test_edits_of_two_fields_at_once_end_with_the_meanings_of_both(node, index, annotator_service, update):
    node.call("PUT", f"/{index}/_doc/1", PATCH)
    with ThreadPoolExecutor() as pool, annotator_service.frozen():
        waiting = pool.submit(update, node, index, "1", {"doc": {"title": "The CEO"}})
        wait_until(lambda: reads(node, index))
        update(node, index, "1", script(SITE))
    assert waiting.result()["_version"] == 3
    becomes(node, index, "1", as_written_whole(node, index, {"title": "The CEO", **SITE}))


@pytest.mark.parametrize("update", [in_bulk, alone])
def test_a_script_is_answered_at_once_and_its_own_write_removes_the_old_meanings(
    node, index, annotator_service, update
):
    node.call("PUT", f"/{index}/_mapping", {"_meta": {"owner": "the application"}})
    node.call("PUT", f"/{index}/_doc/1", PATCH, routing="r", version=7, version_type="external")
    with annotator_service.frozen():
        assert update(node, index, "1", script(SITE), routing="r")["_version"] == 8
        assert (count(node, index, *OLD_MEANING), count(node, index, having("pending"))) == (0, 1)
        assert "service pack" not in str(stored(node, index))
        pairs = {"size": 0, "aggs": {"pairs": {"terms": {"field": "spellout.pairs"}}}}
        assert node.call("POST", f"/{index}/_search", pairs)["aggregations"]["pairs"]["buckets"] == []
    wait_until(lambda: count(node, index, {"term": {"spellout.pairs": "SP: SharePoint"}}))
    node.call("PUT", f"/{index}/_doc/1", PATCH, routing="r", version=9, version_type="external")


def test_the_whole_node_repairs_one_batch_at_a_time(node, index, annotator_service):
    ids = [str(n) for n in range(60)]
    node.bulk(index, dict.fromkeys(ids, PATCH))
    with annotator_service.frozen():
        for start in range(0, len(ids), 3):
            lines = ([{"update": {"_id": id}}, script(SITE)] for id in ids[start : start + 3])
            write(node, index, *(line for pair in lines for line in pair))
        assert count(node, index, having("pending")) == len(ids)
        assert 1 <= wait_until(lambda: reads(node, index)) <= 3
    wait_until(lambda: count(node, index, having("ok")) == len(ids))
    assert counted(node, index, "indexing", "index_total") == 3 * len(ids)


def test_a_merge_keeps_no_key_of_an_earlier_release(node, index):
    old = as_written_whole(node, index, PATCH)
    old["spellout"] |= {"implied": ["service pack"], "expansions": {"body": ["service pack"]}}
    Cluster(node).run("pause", index)
    node.call("PUT", f"/{index}/_doc/1", old)
    Cluster(node).run("resume", index)
    assert source_of(node, index) == old
    in_bulk(node, index, "1", {"doc": SITE})
    assert "service pack" not in str(source_of(node, index))


def test_an_update_that_leaves_the_text_alone_is_written_once_or_not_at_all(node, index):
    last = node.call("PUT", f"/{index}/_doc/1", PATCH)["_seq_no"]
    for members in (PATCH, {"title": PATCH["title"]}):
        for kind in ("partial", "doc_as_upsert"):
            assert in_bulk(node, index, "1", CHANGES[kind](members))["result"] == "noop"
    for n, change in enumerate(CHANGES.values(), 1):
        assert in_bulk(node, index, "1", change({"views": n}))["_seq_no"] == last + n


def test_an_update_cannot_bring_old_meanings_back(node, index):
    old = as_written_whole(node, index, PATCH)["spellout"]
    for members in ({"spellout": old}, {"spellout.status": {"a": 1}, "spellout.pairs": old["pairs"]}):
        node.call("PUT", f"/{index}/_doc/1", SITE)
        in_bulk(node, index, "1", {"doc": members})
        assert source_of(node, index) == as_written_whole(node, index, SITE)


def test_a_new_section_is_a_change_of_the_text(node, index_name):
    options = {"fields": ["page.body"], "section_field": "space"}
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
        node.call("POST", f"/{index}/_refresh")
        ours = source_of(node, index, id)["spellout"]
        assert (ours["status"], ours["meanings"], ours["acronyms"]) == ("~spellout_pending", [], [])
        change(id, {"title": None, "body": None})
        node.call("POST", f"/{index}/_refresh")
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
    wait_until(lambda: count(node, index, having("ok")) == len(ids))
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
    updated = [result for result in write(node, index, *lines) if "error" not in result]
    # Elasticsearch counts what an update expands to, and may itself refuse the last ones.
    assert len(updated) > len(ids) / 3
    assert count(node, index, *OLD_MEANING) == len(ids) - len(updated)
    wait_until(lambda: count(node, index, {"match": {"spellout.meanings": "sharepoint"}}) == len(updated))
    assert {result["_version"] for result in updated} == {2}


@pytest.mark.parametrize("kind", ["partial", "script"])
def test_a_document_that_never_rests_loses_its_old_meanings_and_gets_the_new(node, index, kind):
    # The longer a rewrite takes, the surer it is to be overtaken.
    node.call("PUT", f"/{index}/_mapping", {"properties": {"blob": {"type": "binary"}}})
    node.call("PUT", f"/{index}/_doc/1", PATCH | {"blob": "A" * 200_000})
    over = threading.Event()

    def keep_busy(name):
        edits = 0
        while not over.is_set():
            action = {"update": {"_id": "1", "retry_on_conflict": 999}}
            changes = ({"doc": {name: (edits := edits + 1)}} for _ in range(20))
            results = write(node, index, *(line for change in changes for line in (action, change)))
            assert {result["result"] for result in results} == {"updated"}
        return edits

    with ThreadPoolExecutor() as pool:
        writers = {name: pool.submit(keep_busy, name) for name in "abcd"}
        try:
            wait_until(lambda: writers.keys() <= source_of(node, index).keys())
            in_bulk(node, index, "1", CHANGES[kind](SITE), retry_on_conflict=999)
            assert count(node, index, *OLD_MEANING) == 0
        finally:
            over.set()
    wait_until(lambda: "SP: SharePoint" in source_of(node, index)["spellout"]["pairs"])
    edits = SITE | {name: writer.result() for name, writer in writers.items()}
    assert edits.items() <= source_of(node, index).items()
