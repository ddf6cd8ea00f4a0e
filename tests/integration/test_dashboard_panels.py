"""Each panel's aggregation, taken from the exported file, on documents that went through the pipeline."""

import pytest
from typer.testing import CliRunner

from spellout.cli.main import app
from spellout.errors import InputError
from spellout.inference.annotator import Annotator
from tests.support.saved_objects import MISSING, aggregations, dashboards, of_type, parse
from tests.support.wiki import write_rows

RISING = "Unresolved acronyms that are new or rising in this period"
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


def run(node, index, levels, **more):
    body = {}
    for level in reversed(levels):
        body = {"aggs": {"level": level | body}}
    return counts(node.call("POST", f"/{index}/_search", {"size": 0, **body, **more})["aggregations"])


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
        RISING: {},
        "Top acronyms by team.keyword": {"ops": {"SP": 2} | once, "web": {"SP": 1, "S&P": 1}},
        "How acronyms split: the 500 most used meanings, by acronym": meanings,
        "Coverage by status (missing: not annotated)": {"~spellout_ok": 4, MISSING: 1},
        "Coverage by model": {f"~{Annotator.load(wiki_model).model_id}": 4, MISSING: 1},
    }


@pytest.mark.parametrize("program", ["kibana", "opensearch"])
def test_an_acronym_that_is_new_in_the_period_is_shown_and_a_steady_one_is_not(node, index, program):
    old = {f"old-{n}": {"date": "2023-05-01", "body": "Ask the ZQXJ about it."} for n in range(30)}
    new = {f"new-{n}": {"date": "2026-05-01", "body": "Ask the VWKQ about it."} for n in range(4)}
    steady = {f"steady-{n}": {"date": "2026-05-01", "body": "Ask the ZQXJ about it."} for n in range(4)}
    node.bulk(index, old | new | steady, refresh="true")
    objects = parse(dashboards("export", index, "--for", program, "--time-field", "date").stdout)
    period = {"range": {"date": {"gte": "2026-01-01"}}}
    assert run(node, index, aggregations(objects)[RISING], query=period) == {"VWKQ": 4}


def test_the_models_section_field_gets_a_panel(node, index, tmp_path):
    rows = write_rows(tmp_path / "rows.jsonl", [{"id": id, **row} for id, row in DOCUMENTS.items()])
    arguments = [
        "learn",
        str(rows),
        "--fields",
        "body",
        "--section-field",
        "team",
        "--model",
        f"{tmp_path}/m",
    ]
    assert CliRunner().invoke(app, arguments, catch_exceptions=False).exit_code == 0
    objects = parse(dashboards("export", index, "--model", tmp_path / "m", "--url", node.url).stdout)
    assert run(node, index, aggregations(objects)["Top acronyms by team.keyword"])["web"]["S&P"] == 1


def test_a_field_on_which_a_panel_would_fail_is_refused(node, index):
    for option, field, message in [
        ("--by", "tean", "has no field 'tean'"),
        ("--by", "spellout.mentions", "cannot group|has no field"),
        ("--time-field", "team", "not mapped as a date"),
    ]:
        with pytest.raises(InputError, match=message):
            dashboards("export", index, option, field, "--url", node.url)
