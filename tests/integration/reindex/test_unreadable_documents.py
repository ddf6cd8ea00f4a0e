"""Documents that the engines store, and that are not the JSON which we can edit."""

import pytest

from tests.support.documents import create, load, raw_source
from tests.support.reindexing import GOALS, KPI

ODD = {
    "mark": b'\xef\xbb\xbf{"body":"KPI"}',
    "comment": b'{"body":"KPI" /* note */}',
    "overlong": b'{"body":"KPI \xc0\x80"}',
    "deep": b'{"body":"KPI","x":{"y":' + b"[" * 990 + b"]" * 990 + b"}}",
}
PLAIN = {str(number): GOALS for number in range(30)}


@pytest.fixture
def fill(node, index_name):
    """Gives the odd documents that this engine takes, having put them among plain ones."""
    create(node, index_name, {"dynamic": False, "properties": {"body": {"type": "text"}}})

    def put(id):
        headers = {"content-type": "application/json"}
        return node.http.put(f"/{index_name}/_doc/{id}", content=ODD[id], headers=headers).is_success

    def fill():
        load(node, index_name, dict(list(PLAIN.items())[:9]))
        taken = list(filter(put, ODD))
        load(node, index_name, dict(list(PLAIN.items())[9:]))
        assert len(taken) >= 2
        return taken

    return fill


def assert_named(outcome, ids):
    assert outcome.error.startswith(f"{len(ids)} of the documents")
    assert [outcome.stderr.count(f"Failed: {id!r}") for id in ids] == [1] * len(ids)


def test_reindex_names_them_and_does_the_rest(node, index_name, cluster, model, fill):
    odd = fill()
    cluster.run("setup", index_name, "--no-plugin")

    assert_named(cluster.attempt("reindex", index_name, "--model", model), odd)

    assert all(source["spellout"]["pairs"] == KPI for source in node.sources(index_name, PLAIN).values())
    assert [raw_source(node, index_name, id) for id in odd] == [ODD[id] for id in odd]
    copying = cluster.attempt("reindex", index_name, "--model", model, "--to", f"{index_name}-copy")
    assert f"in {index_name} cannot be read" in copying.error


def test_teardown_names_them_and_does_the_rest(node, index_name, cluster, fill):
    cluster.run("setup", index_name)
    odd = fill()
    cluster.run("status", index_name)

    assert_named(cluster.attempt("teardown", index_name), odd)

    assert node.sources(index_name, PLAIN) == PLAIN
