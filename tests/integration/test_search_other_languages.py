"""Search by meaning in German and Japanese, from learning to the hit."""

import json

import pytest

import spellout
from tests.support.cluster import Cluster
from tests.support.wiki import write_rows
from tests.unit.core.corpora import documents
from tests.unit.core.test_other_languages import GERMAN, JAPANESE

pytestmark = pytest.mark.one_of_each_kind


@pytest.mark.parametrize(
    ("language", "pages", "meaning", "use", "other"),
    [
        ("de", GERMAN, "Spiegelservergruppe", "Der Server ist wieder in der DAG.", "Die Kantine ist zu."),
        ("ja", JAPANESE, "データベース可用性グループ", "サーバーを DAG に追加します。", "食堂は休みです。"),
    ],
    ids=["German", "Japanese"],
)
def test_a_long_form_finds_the_document_that_has_only_its_acronym(
    node, index_name, tmp_path, language, pages, meaning, use, other
):
    cluster, model = Cluster(node), tmp_path / "model"
    spellout.learn(documents(pages), model, language=language)
    rows = write_rows(tmp_path / "rows.jsonl", [{"id": "use", "body": use}, {"id": "other", "body": other}])
    cluster.run("setup", index_name, "--no-plugin")
    cluster.run("index", index_name, rows, "--model", model)
    node.call("POST", f"/{index_name}/_refresh")

    def hits(*options):
        lines = cluster.run("search", index_name, meaning, "--json", *options).stdout.splitlines()
        return [(hit["id"], [match["meaning"] for match in hit["matches"]]) for hit in map(json.loads, lines)]

    assert hits() == [("use", [meaning])]
    assert hits("--exact") == []
