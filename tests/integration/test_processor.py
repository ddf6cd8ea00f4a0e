"""The processor with the real annotator, behind the pipeline that `setup` makes."""

import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spellout.corpus.source import document_from_source
from spellout.engine.connection import connect
from spellout.indexed.fields import index_fields
from spellout.inference.annotator import Annotator
from spellout.records import MAX_FIELD_CHARACTERS
from spellout.setup.commands import set_up
from tests.support.documents import write
from tests.support.service import wait_until

PATCH = {"body": "Please install the latest SP and reboot."}
SITE = {"body": "Upload it to the SP site and set permissions on the library."}


@pytest.fixture
def index(node, index_name):
    set_up(connect(node.url), index_name)
    return index_name


@pytest.fixture(scope="module")
def in_process(annotator_service):
    annotator = Annotator.load(annotator_service.model)
    return lambda source, fields: index_fields(annotator, [document_from_source("", source, fields)])[0]


def meaning(node, index, phrase):
    node.call("POST", f"/{index}/_refresh")
    found = node.call("POST", f"/{index}/_search", {"query": {"match_phrase": {"spellout.meanings": phrase}}})
    return {hit["_id"] for hit in found["hits"]["hits"]}


def simulate(node, options, *sources):
    trial = {"pipeline": {"processors": [{"spellout": options}]}, "docs": [{"_source": s} for s in sources]}
    return node.http.post("/_ingest/pipeline/_simulate", json=trial)


def test_a_single_write_is_found_by_what_its_acronym_means(node, index):
    node.call("PUT", f"/{index}/_doc/patch", {"body": "install the latest SP"})
    node.call("PUT", f"/{index}/_doc/site", SITE)
    assert meaning(node, index, "service pack") == {"patch"}
    assert meaning(node, index, "sharepoint") == {"site"}


def test_a_bulk_is_found_by_what_its_acronyms_mean(node, index):
    node.bulk(index, {"patch": {"body": "install the latest SP"}, "site": SITE, "none": {"views": 3}})
    assert meaning(node, index, "service pack") == {"patch"}
    assert meaning(node, index, "sharepoint") == {"site"}


def test_it_adds_what_the_library_gives_and_changes_nothing_else(node, index, in_process):
    source = {"title": 'Größe 😀 "KPI"\t\\', **PATCH, "tags": ["a", None], "views": 3, "owner": {"id": 7}}
    node.bulk(index, {"1": source})
    assert node.sources(index, "1") == {"1": {**source, "spellout": in_process(source, ["title", "body"])}}


def test_an_update_replaces_the_meanings_and_removing_the_text_removes_them(node, index):
    node.call("PUT", f"/{index}/_doc/1", PATCH)
    node.call("POST", f"/{index}/_update/1", {"doc": SITE})
    assert node.sources(index, "1")["1"]["spellout"]["pairs"] == ["SP: SharePoint"]
    node.call("POST", f"/{index}/_update/1", {"doc": {"body": None}})
    assert node.sources(index, "1") == {"1": {"body": None}}


def test_an_upsert_of_other_fields_keeps_the_meanings(node, index):
    node.call("PUT", f"/{index}/_doc/1", PATCH)
    lines = '{"update": {"_id": "1"}}\n{"doc": {"views": 1}, "doc_as_upsert": true}\n'
    node.http.post(f"/{index}/_bulk", content=lines, headers={"Content-Type": "application/x-ndjson"})
    stored = node.sources(index, "1")["1"]
    assert (stored["views"], stored["spellout"]["pairs"]) == (1, ["SP: service pack"])


def test_a_bulk_over_several_indices_annotates_each_document_for_its_own(node, index):
    set_up(connect(node.url), f"{index}-titles", ["title"])
    document = '{"title": "Review the KPI target", "body": "Install the latest SP"}'
    names = [index, f"{index}-titles", f"{index}-plain"]
    lines = "".join(f'{{"index": {{"_index": "{name}", "_id": "1"}}}}\n{document}\n' for name in names)
    node.http.post("/_bulk", content=lines, headers={"Content-Type": "application/x-ndjson"})
    stored = [node.sources(name, "1")["1"].get("spellout", {}).get("acronyms") for name in names]
    assert stored == [["KPI", "SP"], ["KPI"], None]


@pytest.mark.parametrize("setting", ["default_pipeline", "final_pipeline"])
@pytest.mark.parametrize(
    ("processor", "result"),
    [({"drop": {}}, "noop"), ({"pipeline": {"name": "absent"}}, None)],
    ids=["drop", "fail"],
)
def test_the_users_pipeline_can_still_drop_or_fail_a_document(node, index, setting, processor, result):
    strict = f"{index}-strict"
    node.call("PUT", f"/_ingest/pipeline/{strict}", {"processors": [processor]})
    node.call("PUT", f"/{strict}", {"settings": {setting: strict}})
    set_up(connect(node.url), strict)
    lines = (line for name in (strict, index, strict, index) for line in ({"index": {"_index": name}}, PATCH))
    assert [item.get("result") for item in write(node, index, *lines)] == [result, "created"] * 2
    assert node.http.post(f"/{strict}/_doc", json=PATCH).json().get("result") == result
    assert (len(meaning(node, index, "service pack")), meaning(node, strict, "service pack")) == (2, set())


@pytest.mark.parametrize("setting", ["default_pipeline", "final_pipeline"])
def test_it_annotates_in_a_pipeline_that_the_user_has_written(node, index_name, setting):
    steps = [{"spellout": {"fields": ["body"]}}, {"append": {"field": "ran", "value": 1}}]
    node.call("PUT", f"/_ingest/pipeline/{index_name}", {"processors": steps})
    node.call("PUT", f"/{index_name}", {"settings": {setting: index_name}})
    node.bulk(index_name, {"1": PATCH, "2": PATCH})
    node.call("PUT", f"/{index_name}/_doc/3", PATCH)
    found = [(each["spellout"]["pairs"], each["ran"]) for each in node.sources(index_name, "123").values()]
    assert found == [(["SP: service pack"], [1])] * 3


_KEYS = st.sampled_from(["a", "b", "c", "a.b", "b.c", "a.b.c"])
_VALUES = st.recursive(
    st.sampled_from([None, 1, True, ""]) | st.text('SP KI😀é\n"\\\0', max_size=6),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_KEYS, inner, max_size=3),
    max_leaves=12,
)


def test_paths_and_arrays_are_read_as_the_library_reads_them(node, in_process):
    fields = ["a", "a.b", "a.b.c", "b.c"]

    @settings(max_examples=40, derandomize=True, deadline=None, database=None)
    @given(st.lists(st.dictionaries(_KEYS, _VALUES, max_size=4), min_size=1, max_size=8))
    def check(sources):
        sources = [*sources, {"a": [{"b": {"c": "SP"}, "b.c": ["KPI"]}], "a.b": {"c": "x"}, "a.b.c": "y"}]
        results = simulate(node, {"fields": fields}, *sources).json()["docs"]
        for source, result in zip(sources, results, strict=True):
            has_text = document_from_source("", source, fields).fields
            assert result["doc"]["_source"].get("spellout") == (
                in_process(source, fields) if has_text else None
            )

    check()


@pytest.mark.parametrize(("extra", "status"), [(0, "~spellout_ok"), (5000, "~spellout_truncated")])
def test_a_field_is_annotated_up_to_the_limit(node, index, in_process, extra, status):
    # The emoji are one character to Python and two to Java.
    body = (PATCH["body"] + " 😀" * 1000).ljust(MAX_FIELD_CHARACTERS) + " KPI " * extra
    node.call("PUT", f"/{index}/_doc/1", {"body": body})
    stored = node.sources(index, "1")["1"]
    assert stored == {"body": body, "spellout": in_process({"body": body}, ["body"])}
    assert (stored["spellout"]["status"], stored["spellout"]["acronyms"]) == (status, ["SP"])


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({}, "required property is missing"),
        ({"fields": []}, "is empty"),
        ({"fields": "body"}, "isn't a list"),
        ({"fields": ["body", 3]}, "holds [3]"),
        ({"fields": ["spellout.meanings"]}, "holds [spellout.meanings]"),
        ({"fields": ["body"], "url": "http://127.0.0.1"}, "doesn't support one or more provided"),
    ],
)
def test_a_pipeline_takes_only_a_list_of_fields(node, options, complaint):
    response = simulate(node, options, PATCH)
    assert response.status_code == 400
    assert complaint in response.text


def test_no_write_is_lost_when_the_annotator_is_killed_during_a_load(node, index, annotator_service):
    loaded, failures, enough = [], [], threading.Event()

    def load(writer):
        try:
            while not enough.is_set():
                batch = {f"{writer}-{len(loaded)}-{n}": PATCH for n in range(200)}
                node.bulk(index, batch)
                loaded.append(batch)
        except Exception as error:
            failures.append(error)

    def after_more_bulks():
        goal = len(loaded) + 4
        wait_until(lambda: failures or len(loaded) >= goal)

    writers = [threading.Thread(target=load, args=(name,)) for name in "ab"]
    try:
        for writer in writers:
            writer.start()
        after_more_bulks()
        annotator_service.kill()
        after_more_bulks()
    finally:
        enough.set()
        for writer in writers:
            writer.join()
        annotator_service.start()
    assert failures == []
    stored = node.sources(index, [id for batch in loaded for id in batch]).values()
    assert len(stored) == 200 * len(loaded)
    outcomes = {
        (source["body"], source["spellout"]["status"], *source["spellout"]["pairs"]) for source in stored
    }
    assert outcomes == {
        (PATCH["body"], "~spellout_ok", "SP: service pack"),
        (PATCH["body"], "~spellout_pending"),
    }


def test_the_first_write_after_the_annotator_returns_is_annotated(node, index, annotator_service):
    node.call("PUT", f"/{index}/_doc/edited", PATCH)
    annotator_service.kill()
    try:
        for _ in range(10):
            node.call("POST", f"/{index}/_update/edited", {"doc": SITE, "detect_noop": False})
    finally:
        annotator_service.start()
    node.call("PUT", f"/{index}/_doc/new", PATCH)
    assert meaning(node, index, "service pack") == {"new"}
    assert node.sources(index, ["edited"])["edited"]["spellout"]["status"] == "~spellout_pending"
    assert "no connection can be made" in node.log
