import pytest
from typer.testing import CliRunner

from spellout.cli.glossary import app
from spellout.model.decisions import Decision, record_decisions

AWKWARD = {
    "ZQA": "profit, loss",
    "ZQB": "left => right",
    "ZQC": "folder\\",
    "#ZQD": "hash tag",
    "ZQE": "?!",
}


def test_the_rules_load_and_mean_what_the_glossary_says(node, index_name, tmp_path):
    if not any(module["name"] == "analysis-common" for module in modules(node)):
        pytest.skip("this distribution has no synonym filter")
    record_decisions(
        tmp_path, [Decision(acronym, meaning, "approved") for acronym, meaning in AWKWARD.items()]
    )
    exported = CliRunner().invoke(app, ["export", "--format", "synonyms", "--all", "--model", str(tmp_path)])
    rules = exported.stdout.splitlines()
    assert len(rules) > 500
    analysis = {
        "filter": {"acronyms": {"type": "synonym_graph", "synonyms": rules, "lenient": False}},
        "analyzer": {"expanding": {"tokenizer": "standard", "filter": ["lowercase", "acronyms"]}},
    }
    node.call("PUT", f"/{index_name}", {"settings": {"analysis": analysis}})

    def words(text):
        answer = node.call("POST", f"/{index_name}/_analyze", {"analyzer": "expanding", "text": text})
        return {token["token"] for token in answer["tokens"]}

    assert words("ZQA") == {"zqa", "profit", "loss"}
    assert words("left right") == {"zqb", "left", "right"}
    assert words("ZQC") == {"zqc", "folder"}
    assert words("ZQD") == {"zqd", "hash", "tag"}
    for alone in ("profit", "left", "zqe", "it"):
        assert words(alone) == {alone}


def modules(node):
    return [
        module for each in node.call("GET", "/_nodes/plugins")["nodes"].values() for module in each["modules"]
    ]
