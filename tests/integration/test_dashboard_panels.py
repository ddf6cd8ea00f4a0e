"""Each panel's aggregation, taken from the exported file, on documents that went through the pipeline."""

import re

import pytest
from typer.testing import CliRunner

from spellout.cli.main import app
from spellout.errors import InputError
from tests.support.saved_objects import MISSING, charts, dashboards, parse
from tests.support.wiki import write_rows

RISING = "New or rising in the chosen period"
DOCUMENTS = {
    "1": {"team": "ops", "date": "2023-05-01", "body": "Install the service pack (SP) and watch the KPI."},
    "2": {"team": "ops", "date": "2025-05-01", "body": "The service pack (SP) breaks the ZQXJ job."},
    "3": {"body": "Our SharePoint (SP) site takes a UINT32 and gives an HRESULT."},
    "4": {"team": "web", "date": "2025-07-01", "body": "Ask sales and planning (S&P) for it."},
    "5": {"team": "web", "date": "2025-07-01", "body": "The service pack needs no acronym."},
}


@pytest.fixture
def index(node, index_name):
    node.bulk(index_name, {"0": {"team": "web", "date": "2023-01-01", "body": "From before setup."}})
    arguments = ["setup", index_name, "--fields", "body", "--url", node.url]
    assert CliRunner().invoke(app, arguments, catch_exceptions=False).exit_code == 0
    node.bulk(index_name, DOCUMENTS, refresh="true")
    return index_name


def run(node, chart, *filters):
    body = {}
    for level in reversed(chart.levels):
        body = {"aggs": {"level": level | body}}
    # The panels' queries mean the same in Lucene's syntax, once its operators are in capitals.
    text = re.sub(r"\b(and|not)\b", lambda word: word[0].upper(), chart.query) or "*:*"
    query = {"bool": {"filter": [{"query_string": {"query": text}}, *filters]}}
    answer = node.call("POST", f"/{chart.index}/_search", {"size": 0, "query": query, **body})
    return counts(answer["aggregations"]) if body else answer["hits"]["total"]["value"]


def counts(parent):
    if "level" not in parent:
        return parent["doc_count"]
    return {
        bucket.get("key_as_string", bucket["key"]): counts(bucket) for bucket in parent["level"]["buckets"]
    }


@pytest.mark.parametrize("program", ["kibana", "opensearch"])
def test_every_panel_counts_the_right_documents(node, index, program):
    options = ["--time-field", "date", "--by", "team", "--split", "SP", "--split", "S&P", "--url", node.url]
    objects = parse(dashboards("export", index, "--for", program, *options).stdout)
    once = {"SP: SharePoint": 1, "KPI: key performance indicator": 1, "S&P: sales and planning": 1}
    assert {title: run(node, chart) for title, chart in charts(objects).items()} == {
        "Documents annotated": 5,
        "With every acronym resolved": 2,
        "With any left unresolved": 2,
        "Waiting for the annotator": 0,
        "Never annotated": 1,
        "Most written acronyms, with their meanings": {"SP: service pack": 2} | once,
        "Who uses them, by team": {"ops": 2, "web": 1},
        "Their documents": 4,
        "Their documents over the chosen period": {"2023": 1, "2024": 0, "2025": 2},
        "What SP means": {"SP: service pack": {"ops": 2}, "SP: SharePoint": {MISSING: 1}},
        "What S&P means": {"S&P: sales and planning": {"web": 1}},
        "Most often unresolved": {"ZQXJ": 1},
        RISING: {},
    }


@pytest.mark.parametrize("program", ["kibana", "opensearch"])
def test_an_acronym_that_is_new_in_the_period_is_shown_and_a_steady_one_is_not(node, index, program):
    old = {f"old-{n}": {"date": "2023-05-01", "body": "Ask the ZQXJ about it."} for n in range(30)}
    new = {f"new-{n}": {"date": "2026-05-01", "body": "Ask the VWKQ about it."} for n in range(4)}
    steady = {f"steady-{n}": {"date": "2026-05-01", "body": "Ask the ZQXJ about it."} for n in range(4)}
    node.bulk(index, old | new | steady, refresh="true")
    objects = parse(dashboards("export", index, "--for", program, "--time-field", "date").stdout)
    period = {"range": {"date": {"gte": "2026-01-01"}}}
    assert run(node, charts(objects)[RISING], period) == {"VWKQ": 4}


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
    assert run(node, charts(objects)["Who uses them, by team"]) == {"ops": 2, "web": 1}


def test_a_field_on_which_a_panel_would_fail_is_refused(node, index):
    for option, field, message in [
        ("--by", "tean", "has no field 'tean'"),
        ("--by", "spellout.mentions", "cannot group|has no field"),
        ("--time-field", "team", "not mapped as a date"),
    ]:
        with pytest.raises(InputError, match=message):
            dashboards("export", index, option, field, "--url", node.url)
