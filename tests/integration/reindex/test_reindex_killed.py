"""The real command, killed twice, while a writer edits and deletes."""

import signal

import pytest

from spellout.engine.connection import connect
from spellout.engine.scan import count
from tests.support.reindexing import PATCHING, Writer, own_fields, pairs, run, started, unannotated_index
from tests.support.service import wait_until

pytestmark = pytest.mark.one_of_each_kind

ANNOTATED = {"term": {"spellout.pairs": "SP: service pack"}}


def kill_twice(node, model, arguments, filled, total):
    engine = connect(node.url)

    def annotated():
        return count(engine, filled, ANNOTATED) if node.http.post(f"/{filled}/_refresh").is_success else 0

    for share in (0.1, 0.4):
        with started(node, model, *arguments, "--rate", str(total // 5)) as process:
            wait_until(lambda: process.poll() is not None or annotated() > share * total, 300)  # noqa: B023
        assert process.returncode == -signal.SIGKILL


def test_in_place_loses_no_edit_and_revives_no_document(node, index_name, wiki_model):
    pages = {str(n): PATCHING for n in range(20_000)}
    unannotated_index(node, index_name, pages, plugin=True, number_of_shards=3)

    with Writer(node, index_name, pages) as writer:
        kill_twice(node, wiki_model, [index_name], index_name, len(pages))
        result = run(node, wiki_model, index_name)

    assert result.returncode == 0, result.stderr
    assert writer.edits > 50 and writer.deletions > 20 and not writer.errors
    assert own_fields(node, index_name) == writer.expected
    assert pairs(node, index_name) == writer.expected_pairs


def test_a_move_loses_no_acknowledged_write(node, index_name, wiki_model):
    pages = {str(n): PATCHING for n in range(8_000)}
    old, new = f"{index_name}-old", f"{index_name}-new"
    unannotated_index(node, old, pages, plugin=True, number_of_shards=3, aliases={index_name: {}})
    arguments = [index_name, "--to", new, "--pause-writes"]

    with Writer(node, index_name, pages) as writer:
        kill_twice(node, wiki_model, arguments, new, len(pages))
        result = run(node, wiki_model, *arguments)

    assert result.returncode == 0, result.stderr
    assert writer.edits > 50 and writer.deletions > 20 and writer.errors <= {"cluster_block_exception"}
    assert list(node.call("GET", f"/_alias/{index_name}")) == [new]
    assert own_fields(node, index_name) == writer.expected
    assert pairs(node, index_name) == writer.expected_pairs
