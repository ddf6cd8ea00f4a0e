"""Whichever request of `setup` fails, and whoever runs it at the same time, no half of it stays."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from spellout.engine.connection import connect
from spellout.errors import EngineError
from spellout.setup.commands import set_up, tear_down
from tests.support.cluster import PATCH_NOTE, Cluster
from tests.support.documents import stored
from tests.support.reindexing import Notes

SERVICE_PACK = ["SP: service pack"]


@pytest.fixture
def cluster(node):
    return Cluster(node)


def failing(engine, number, failed, *, takes_effect):
    """An engine whose request of that number gets a 500, and is added to `failed`."""
    counter = itertools.count()

    def send(method, target, *rest):
        if next(counter) != number:
            return engine.send(method, target, *rest)
        failed.append(f"{method} {target}")
        if takes_effect:
            engine.send(method, target, *rest)
        return 500, {"error": "broken"}

    return replace(engine, send=send)


def state(cluster, name):
    """All but the mapped fields, which no engine can take out again."""
    indices = cluster.node.call("GET", f"/{name}*")
    meta = {index: about["mappings"].get("_meta") or {} for index, about in indices.items()}
    return cluster.stored(name), meta, {index: cluster.final_pipeline(index) for index in indices}


@pytest.mark.parametrize("case", ["missing", "plain", "other fields"])
def test_each_request_fails_in_turn(cluster, node, index_name, case):
    engine = connect(node.url)
    target = index_name if case == "missing" else f"{index_name}-*"
    if case != "missing":
        node.call("PUT", f"/{index_name}-1", {"mappings": {"_meta": {"owner": "us"}}})
    if case == "other fields":
        set_up(engine, target, ["title"])
    before, refused = state(cluster, index_name), []
    for number in itertools.count():
        failed = []
        try:
            # An index that was created is never deleted, as it may hold a document already.
            set_up(failing(engine, number, failed, takes_effect=case == "plain"), target, ["body"])
            break
        except EngineError:
            refused += failed
            assert state(cluster, index_name) == before, failed
    assert sum(request.startswith("PUT") for request in refused) >= 3
    assert cluster.pairs(target.replace("*", "1")) == SERVICE_PACK


@pytest.mark.parametrize("refused", ["_mapping", "_settings"])
def test_what_is_written_during_a_failed_setup_is_plain_or_can_be_cleaned(cluster, node, index_name, refused):
    engine, first, progress = connect(node.url), f"{index_name}-1", Notes()
    for number in "12":
        node.call("PUT", f"/{index_name}-{number}")

    def send(method, target, *rest):
        if (method, target) != ("PUT", f"/{index_name}-2/{refused}"):
            return engine.send(method, target, *rest)
        cluster.write(first)
        return 400, {"error": "refused"}

    def are_plain():
        return all(hit["_source"] == PATCH_NOTE for hit in stored(node, first).values())

    with pytest.raises(EngineError, match="refused"):
        set_up(replace(engine, send=send), f"{index_name}-*", expand=True, progress=progress)
    is_advised = f"`spellout teardown {first}`" in "".join(progress.notes)
    assert (are_plain(), is_advised) == ((True, False) if refused == "_mapping" else (False, True))
    cluster.run("teardown", first)
    assert are_plain()


def test_two_at_once_leave_it_set_up_and_teardown_leaves_nothing(cluster, node, index_name):
    engine, target, start = connect(node.url), f"{index_name}-*", threading.Barrier(2)
    node.call("PUT", f"/{index_name}-1")

    def run(fields):
        start.wait()
        set_up(engine, target, fields)

    with ThreadPoolExecutor() as pool:
        list(pool.map(run, (["body"], ["body", "title"])))
    assert cluster.pairs(f"{index_name}-1") == SERVICE_PACK
    tear_down(engine, target)
    assert cluster.stored(index_name) == []
