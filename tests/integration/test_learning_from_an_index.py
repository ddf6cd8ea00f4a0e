"""`learn --index`: who may read what, and that the index's own terms teach nothing."""

import json

import pytest

from spellout import Annotator
from spellout.corpus.base import Pair
from spellout.corpus.file_corpus import count_in
from spellout.corpus.index_corpus import IndexCorpus
from spellout.engine.connection import connect
from spellout.model.evidence import Withheld
from spellout.model.folder import read_evidence
from spellout.progress import SILENT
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


def test_a_lone_secret_waits_for_the_curator_until_all_may_read_it(node, index_name, learn, folder):
    load(node, index_name, PAGES | {"secret": SECRET})

    assert "only one document" in learn().stderr
    assert meanings_of_zmp(folder) == []
    assert Withheld("ZMP", "Zemblan Merger Plan", "secret") in read_evidence(folder).withheld
    assert not read_evidence(folder).quotes

    learn("--all-readable")
    assert "keeping --all-readable" in learn().stderr
    assert meanings_of_zmp(folder) == ["Zemblan Merger Plan"]
    assert read_evidence(folder).quotes


def test_a_query_is_kept_and_no_word_comes_from_other_documents(node, index_name, learn, folder):
    secrets = {f"secret-{n}": SECRET | {"title": str(n)} for n in range(6)}
    load(node, index_name, PAGES | secrets)

    assert learn("--query", OPEN_TO_ALL).error is None
    assert OPEN_TO_ALL in learn().stderr

    assert meanings_of_zmp(folder) == []
    assert not any(b"zemblan" in file.read_bytes().lower() for file in folder.rglob("*") if file.is_file())
    assert "give --query or --all-readable" in learn(index=f"{index_name}*").error
    assert "one of the two" in learn("--query", OPEN_TO_ALL, "--all-readable").error


@pytest.mark.parametrize(
    ("mappings", "filter", "sign"),
    [
        ({"properties": {"allowedGroups": {"type": "keyword"}}}, None, "the field allowedGroups"),
        ({"properties": {"open": {"type": "boolean"}}}, {"term": {"open": True}}, "has a filter"),
    ],
    ids=["access list", "filtered alias"],
)
def test_signs_of_restrictions_stop_it(node, index_name, learn, folder, mappings, filter, sign):
    create(node, index_name, mappings, {f"{index_name}-alias": {"filter": filter} if filter else {}})
    load(node, index_name, PAGES)

    for index in (index_name, f"{index_name}-alias"):
        refusal = learn(index=index).error
        assert sign in refusal
        assert "--query" in refusal and "--all-readable" in refusal
    assert not folder.exists()
    assert learn("--all-readable").error is None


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
    phrase = {"match_phrase": {"body": "service pack"}}
    assert len(cluster.ids(expanded, phrase)) > len(cluster.ids(index_name, phrase))

    def model_of(index, *options):
        assert learn("--all-readable", *options, index=index).error is None
        return Annotator.load(folder).model_id

    for options in ([], ["--sample-mb", "0.002"]):
        assert model_of(expanded, *options) == model_of(index_name, *options)

    # Past the scan limit the engine would count, and take our answers for the authors' words.
    bounded = IndexCorpus(connect(node.url), expanded, ("title", "body"), scan_limit=len(PAGES) - 1)
    pairs = [Pair("SP", ("service pack",))]
    assert bounded.count(pairs, SILENT) == count_in(bounded.scan(), pairs, SILENT)
