"""Exported dashboards, read the way that Kibana and OpenSearch Dashboards read them."""

import json
from typing import NamedTuple

from typer.testing import CliRunner

from spellout.cli.dashboards import app

MISSING = "__missing__"


def dashboards(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def parse(text):
    return [json.loads(line) for line in text.splitlines()]


def of_type(objects, type):
    return [saved for saved in objects if saved.get("type") == type]


def panels(objects):
    return [
        panel
        for saved in of_type(objects, "dashboard")
        for panel in json.loads(saved["attributes"]["panelsJSON"])
    ]


class Chart(NamedTuple):
    """What a panel asks the engine. `levels` are its bucket aggregations, outermost first."""

    index: str
    time_field: str | None
    query: str
    levels: list


def charts(objects):
    """By title, for the panels that count or list documents."""
    views = {view["id"]: view["attributes"] for view in of_type(objects, "index-pattern")}

    def chart(owner, source, levels):
        view = views[owner["references"][0]["id"]]
        return Chart(view["title"], view.get("timeFieldName"), source["query"]["query"], levels)

    found = {}
    for panel in panels(objects):
        if panel.get("type") == "lens":
            lens = panel["embeddableConfig"]["attributes"]
            [layer] = lens["state"]["datasourceStates"]["formBased"]["layers"].values()
            columns = [layer["columns"][id] for id in layer["columnOrder"]]
            levels = [_from_lens(column, layer) for column in columns if column["isBucketed"]]
            found[panel["title"]] = chart(lens, lens["state"], levels)
    for saved in [*of_type(objects, "visualization"), *of_type(objects, "search")]:
        state = json.loads(saved["attributes"].get("visState", "{}"))
        if saved["type"] == "search" or state["aggs"]:
            source = json.loads(saved["attributes"]["kibanaSavedObjectMeta"]["searchSourceJSON"])
            levels = [_from_classic(agg, state) for agg in state.get("aggs", ()) if agg["schema"] != "metric"]
            found[saved["attributes"]["title"]] = chart(saved, source, levels)
    return found


def _from_lens(column, layer):
    params = column["params"]
    if column["operationType"] == "date_histogram":
        return _dates(column["sourceField"], params["includeEmptyRows"])
    patterns = {name: params[name][0] for name in ("include", "exclude") if params.get(f"{name}IsRegex")}
    terms = {"field": column["sourceField"], "size": params["size"], **patterns}
    if params["orderBy"] == {"type": "significant"}:
        return {"significant_terms": terms}
    assert layer["columns"][params["orderBy"]["columnId"]]["operationType"] == "count"
    return _terms(terms, params["orderDirection"], params.get("otherBucket") and params["missingBucket"])


def _from_classic(agg, state):
    params = agg["params"]
    if agg["type"] == "date_histogram":
        return _dates(params["field"], params["min_doc_count"] == 0)
    terms = {name: params[name] for name in ("field", "size", "include", "exclude") if name in params}
    if agg["type"] == "significant_terms":
        return {"significant_terms": terms}
    assert [other["type"] for other in state["aggs"] if other["id"] == params["orderBy"]] == ["count"]
    return _terms(terms, params["order"], params["missingBucket"])


def _dates(field, shows_empty):
    # Both programs choose the interval from the time range on screen.
    years = {"calendar_interval": "year", "format": "yyyy"}
    return {"date_histogram": {"field": field, "min_doc_count": int(not shows_empty), **years}}


def _terms(terms, order, missing):
    return {"terms": terms | {"order": {"_count": order}} | ({"missing": MISSING} if missing else {})}
