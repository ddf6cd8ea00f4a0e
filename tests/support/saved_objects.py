"""Exported dashboards, read the way that Kibana and OpenSearch Dashboards read them."""

import json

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


def aggregations(objects):
    """For each panel's title, its bucket aggregations, outermost first."""
    found = {}
    for panel in panels(objects):
        if panel.get("type") == "lens":
            state = panel["embeddableConfig"]["attributes"]["state"]
            [layer] = state["datasourceStates"]["formBased"]["layers"].values()
            columns = [layer["columns"][id] for id in layer["columnOrder"]]
            found[panel["title"]] = [_from_lens(column, layer) for column in columns if column["isBucketed"]]
    for saved in of_type(objects, "visualization"):
        state = json.loads(saved["attributes"]["visState"])
        found[state["title"]] = [
            _from_classic(agg, state) for agg in state["aggs"] if agg["schema"] != "metric"
        ]
    return found


def _from_lens(column, layer):
    params = column["params"]
    if column["operationType"] == "date_histogram":
        return _dates(column["sourceField"])
    if params["orderBy"] == {"type": "significant"}:
        return {"significant_terms": {"field": column["sourceField"], "size": params["size"]}}
    assert layer["columns"][params["orderBy"]["columnId"]]["operationType"] == "count"
    include = params["include"][0] if params["includeIsRegex"] else params["include"]
    missing = params["otherBucket"] and params["missingBucket"]
    return _terms(column["sourceField"], params["size"], params["orderDirection"], include, missing)


def _from_classic(agg, state):
    params = agg["params"]
    if agg["type"] == "date_histogram":
        return _dates(params["field"])
    if agg["type"] == "significant_terms":
        return {"significant_terms": {"field": params["field"], "size": params["size"]}}
    assert [other["type"] for other in state["aggs"] if other["id"] == params["orderBy"]] == ["count"]
    return _terms(
        params["field"], params["size"], params["order"], params.get("include"), params["missingBucket"]
    )


def _dates(field):
    # Both programs choose the interval from the time range on screen.
    return {"date_histogram": {"field": field, "calendar_interval": "year", "format": "yyyy"}}


def _terms(field, size, order, include, missing):
    terms = {"field": field, "size": size, "order": {"_count": order}}
    return {
        "terms": terms | ({"include": include} if include else {}) | ({"missing": MISSING} if missing else {})
    }
