"""The engine's own `_reindex` takes our object only to an index that keeps it true."""

import pytest

from tests.support.cluster import PATCH_NOTE, Cluster
from tests.support.documents import create, load, raw_source, stored

TEXT = {name: {"type": "text"} for name in PATCH_NOTE}
PAGES = {str(n): PATCH_NOTE for n in range(6)}


@pytest.fixture
def cluster(node):
    Cluster(node).needs("reindex")
    return Cluster(node)


@pytest.fixture
def index(node, cluster, index_name):
    create(node, index_name, number_of_shards=2)
    cluster.run("setup", index_name)
    load(node, index_name, PAGES)
    return index_name


def copy(node, source, destination, **params):
    body = {"source": {"index": source, "size": 2}, "dest": {"index": destination}}
    answer = node.call("POST", "/_reindex", body, **params)
    if "task" in answer:
        answer = node.call("GET", f"/_tasks/{answer['task']}", wait_for_completion="true")["response"]
    assert answer["failures"] == []
    return {id: hit["_source"] for id, hit in stored(node, destination).items()}


@pytest.mark.parametrize("params", [{}, {"slices": 2}, {"wait_for_completion": "false"}], ids=str)
def test_a_copy_is_what_a_copy_of_a_plain_index_would_be(node, index, params):
    load(node, plain := f"{index}-plain", PAGES)
    create(node, strict := f"{index}-strict", {"dynamic": "strict", "properties": TEXT})
    for destination in (strict, f"{index}-new"):
        assert copy(node, index, destination, **params) == PAGES
        assert raw_source(node, destination, "1") == raw_source(node, plain, "1")
        assert "spellout" not in str(node.call("GET", f"/{destination}/_mapping"))


@pytest.mark.parametrize("flags", [[], ["--no-plugin"]], ids=["plugin", "hosted"])
def test_a_destination_that_is_set_up_gets_the_meanings(node, cluster, index, flags):
    cluster.run("setup", f"{index}-next", *flags)
    copied = copy(node, index, f"{index}-next")
    assert copied == node.sources(index, PAGES)
    assert copied["1"]["spellout"]["pairs"] == ["SP: service pack"]


def test_a_field_of_the_users_that_has_our_name_is_copied(node, cluster, index_name):
    values = ["yes", {"status": "draft"}, {"meanings": ["mine"]}, {}, None]
    theirs = {str(n): {"spellout": value} for n, value in enumerate(values)}
    for name in (index_name, f"{index_name}-copy"):
        create(node, name, {"dynamic": False})
    load(node, index_name, theirs)
    assert copy(node, index_name, f"{index_name}-copy") == theirs


def test_an_ordinary_write_to_another_index_is_stored_as_it_was_sent(node, index):
    annotated = node.sources(index, PAGES)
    copy(node, index, f"{index}-copy")
    load(node, f"{index}-copy", annotated)
    assert node.sources(f"{index}-copy", PAGES) == annotated
