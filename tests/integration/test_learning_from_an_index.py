"""`learn --index`: who may read what, and that the index's own terms teach nothing."""

import json
import os
import pty
import subprocess
import sys

import pytest

from spellout import Annotator
from spellout.corpus.base import Pair, count_in
from spellout.corpus.index_corpus import IndexCorpus
from spellout.engine.connection import connect
from spellout.model.folder import Readable, read_evidence, read_readable
from spellout.progress import SILENT
from spellout.setup import installed_fields
from tests.support.cluster import PATCH_NOTE, Cluster
from tests.support.documents import create, load
from tests.support.wiki import WIKI, write_rows

PAGES = {row["id"]: row | {"open": True} for row in WIKI}
SECRET = {"body": "The Zemblan Merger Plan (ZMP) needs the service pack (SP).", "open": False}
OPEN_TO_ALL = json.dumps({"term": {"open": True}})


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "model"


@pytest.fixture
def learn(node, index_name, folder):
    def attempt(*options, index=index_name):
        return Cluster(node).attempt("learn", "--index", index, "--model", folder, "--no-public", *options)

    return attempt


def meanings_of_zmp(folder):
    return [candidate.meaning for candidate in Annotator.load(folder).explain("See the ZMP.")[0].candidates]


def test_it_must_be_told_once_who_may_read_what(node, index_name, learn, folder):
    load(node, index_name, PAGES | {"secret": SECRET})

    refusal = learn().error
    assert "--query" in refusal and "--all-readable" in refusal
    assert not folder.exists()

    learn("--all-readable")
    assert "keeping --all-readable" in learn().stderr
    assert meanings_of_zmp(folder) == ["Zemblan Merger Plan"]
    assert any(usage.sentences for usage in read_evidence(folder).acronyms.values())


def test_a_query_is_kept_and_no_word_comes_from_other_documents(node, index_name, learn, folder):
    secrets = {f"secret-{n}": SECRET | {"title": str(n)} for n in range(6)}
    load(node, index_name, PAGES | secrets)

    assert learn("--query", OPEN_TO_ALL).error is None
    assert OPEN_TO_ALL in learn().stderr

    assert meanings_of_zmp(folder) == []
    assert not any(b"zemblan" in file.read_bytes().lower() for file in folder.rglob("*") if file.is_file())
    assert "give --all-readable" in learn(index=f"{index_name}*").error
    assert "one of the two" in learn("--query", OPEN_TO_ALL, "--all-readable").error


@pytest.mark.parametrize(("answer", "is_learned"), [(b"y\n", True), (b"\n", False)])
def test_it_asks_on_a_terminal(node, index_name, folder, answer, is_learned):
    load(node, index_name, PAGES)
    keyboard, terminal = pty.openpty()
    os.write(keyboard, answer)
    command = [
        "spellout",
        "learn",
        "--index",
        index_name,
        "--url",
        node.url,
        "--model",
        folder,
        "--no-public",
    ]
    subprocess.run([sys.executable, "-m", *command], stdin=terminal, stderr=terminal, check=False)

    assert b"read every document in it?" in os.read(keyboard, 4096)
    assert read_readable(folder) == (Readable(index_name, None) if is_learned else None)
    os.close(keyboard)
    os.close(terminal)


def test_setup_takes_the_fields_of_the_model(node, index_name, learn, folder):
    load(node, index_name, {id: {"title": row["title"], "content": row["body"]} for id, row in PAGES.items()})
    learn("--all-readable", "--fields", "title,content")
    Cluster(node).run("setup", index_name, "--no-plugin", "--model", folder)
    assert installed_fields(connect(node.url), index_name) == ("title", "content")


def test_an_index_teaches_what_its_files_teach(node, index_name, learn, folder, tmp_path):
    rows = [row | {"space": {"key": n % 2}, "parent": f"p{n // 2}"} for n, row in enumerate(WIKI)]
    create(node, index_name, number_of_shards=3)
    load(node, index_name, {row["id"]: row for row in rows})
    options = ("--section-field", "space.key", "--thread-field", "parent")
    files = write_rows(tmp_path / "rows.jsonl", rows)

    learn("--all-readable", *options)
    Cluster(node).run("learn", files, "--model", tmp_path / "files", "--no-public", *options)

    assert Annotator.load(folder).model_id == Annotator.load(tmp_path / "files").model_id
    assert read_evidence(folder) == read_evidence(tmp_path / "files")
    assert {sentence.section for sentence in read_evidence(folder).acronyms["SP"].sentences} == {"0", "1"}


def test_an_expanded_index_teaches_what_a_plain_one_does(node, index_name, learn, folder):
    cluster, expanded = Cluster(node), f"{index_name}-expanded"
    cluster.run("setup", expanded, "--expand")
    for index in (index_name, expanded):
        load(node, index, PAGES | {"undefined": PATCH_NOTE})
    query = json.dumps({"match_phrase": {"body": "service pack"}})

    def model_of(index, *options):
        assert learn(*options, index=index).error is None
        return Annotator.load(folder).model_id

    for options in (["--all-readable"], ["--query", query]):
        assert model_of(expanded, *options) == model_of(index_name, *options)

    # Past the scan limit the engine counts, and must count only the authors' words.
    bounded = IndexCorpus(connect(node.url), expanded, ("title", "body"), scan_limit=len(PAGES) - 1)
    whole, pairs = (
        IndexCorpus(connect(node.url), expanded, ("title", "body")),
        [Pair("SP", ("service pack",))],
    )
    assert not bounded.counts_by_reading
    assert bounded.count(pairs, SILENT) == count_in(whole.scan(), pairs, SILENT)
