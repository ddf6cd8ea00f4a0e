"""Each panel's aggregation, taken from the exported file, on documents that went through the pipeline."""

import pytest
from typer.testing import CliRunner

from spellout.cli.main import app
from spellout.errors import InputError
from spellout.inference.annotator import Annotator
from tests.support.saved_objects import MISSING, aggregations, dashboards, of_type, parse

DOCUMENTS = {
    "1": {"team": "ops", "date": "2024-05-01", "body": "Install the service pack (SP) and watch the KPI."},
    "2": {"team": "ops", "date": "2025-05-01", "body": "The service pack (SP) breaks the ZQXJ job."},
    "3": {"team": "web", "date": "2025-06-01", "body": "Our SharePoint (SP) site."},
    "4": {"team": "web", "date": "2025-07-01", "body": "Ask sales and planning (S&P) for it."},
}


@pytest.fixture
def index(node, index_name):
    node.bulk(index_name, {"0": {"team": "web", "date": "2023-01-01", "body": "From before setup."}})
    arguments = ["setup", index_name, "--fields", "body", "--url", node.url]
    assert CliRunner().invoke(app, arguments, catch_exceptions=False).exit_code == 0
    node.bulk(index_name, DOCUMENTS, refresh="true")
    return index_name


def run(node, index, levels):
    body = {}
    for level in reversed(levels):
        body = {"aggs": {"level": level | body}}
    return counts(node.call("POST", f"/{index}/_search", {"size": 0, **body})["aggregations"])


def counts(parent):
    if "level" not in parent:
        return parent["doc_count"]
    return {
        bucket.get("key_as_string", bucket["key"]): counts(bucket) for bucket in parent["level"]["buckets"]
    }


@pytest.mark.parametrize("program", ["kibana", "opensearch"])
def test_every_panel_counts_the_right_documents(node, index, wiki_model, program):
    options = ["--time-field", "date", "--by", "team", "--split", "SP", "--split", "S&P", "--url", node.url]
    objects = parse(dashboards("export", index, "--for", program, *options).stdout)
    [view] = of_type(objects, "index-pattern")
    found = {
        title: run(node, view["attributes"]["title"], levels)
        for title, levels in aggregations(objects).items()
    }

    split = {"SP: service pack": 2, "SP: SharePoint": 1}
    meanings = split | {"KPI: key performance indicator": 1, "S&P: sales and planning": 1}
    once = {"KPI": 1, "ZQXJ": 1}
    assert found == {
        "Top acronyms": {"SP": 3, "S&P": 1} | once,
        "Top meanings": meanings,
        "Unresolved acronyms to define next": {"ZQXJ": 1},
        "What SP means": split,
        "What S&P means": {"S&P: sales and planning": 1},
        "Top acronyms over time": {
            "SP": {"2024": 1, "2025": 2},
            "KPI": {"2024": 1},
            "ZQXJ": {"2025": 1},
            "S&P": {"2025": 1},
        },
        "Top acronyms by team.keyword": {"ops": {"SP": 2} | once, "web": {"SP": 1, "S&P": 1}},
        "How acronyms split: the 500 most used meanings, by acronym": meanings,
        "Coverage by status (missing: not annotated)": {"~spellout_ok": 4, MISSING: 1},
        "Coverage by model": {f"~{Annotator.load(wiki_model).model_id}": 4, MISSING: 1},
    }


def test_a_field_on_which_a_panel_would_fail_is_refused(node, index):
    for option, field, message in [
        ("--by", "tean", "has no field 'tean'"),
        ("--by", "spellout.mentions", "cannot group|has no field"),
        ("--time-field", "team", "not mapped as a date"),
    ]:
        with pytest.raises(InputError, match=message):
            dashboards("export", index, option, field, "--url", node.url)
