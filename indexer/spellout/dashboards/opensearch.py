"""The dashboard as OpenSearch Dashboards saves it: index patterns, an object for each panel, a dashboard."""

import json

from spellout.dashboards.description import (
    COUNT_LABEL,
    MISSING_LABEL,
    Bucket,
    Dashboard,
    Json,
    Panel,
    in_view,
    saved_search,
)

# Those of Kibana 7.10, from which it was forked. It refuses newer ones.
TYPE_VERSIONS = {"index-pattern": "7.6.0", "visualization": "7.10.0", "search": "7.9.3", "dashboard": "7.9.3"}
PANEL_VERSION = "2.19.0"

COUNT = "1"
CONTROL_VIEW = "control_0_index_pattern"


def saved_objects(dashboard: Dashboard) -> list[Json]:
    fields = {"fields": json.dumps(_fields(dashboard))}
    views = [_saved("index-pattern", id, view | fields, []) for id, view in dashboard.views().items()]
    objects, panels, references = [], [], []
    for number, panel in enumerate(dashboard.panels()):
        type, parts = ("search", saved_search) if panel.chart == "documents" else ("visualization", _visual)
        objects.append(_saved(type, id := f"{dashboard.id}-{panel.id}", *parts(panel, dashboard)))
        references.append({"type": type, "id": id, "name": (name := f"panel_{number}")})
        config = {"hidePanelTitles": not panel.title}
        panels.append(
            {"version": PANEL_VERSION, **panel.placement, "embeddableConfig": config, "panelRefName": name}
        )
    return [*views, *objects, _saved("dashboard", dashboard.id, dashboard.attributes(panels), references)]


def _saved(type: str, id: str, attributes: Json, references: list[Json]) -> Json:
    version = {"migrationVersion": {type: TYPE_VERSIONS[type]}}
    return {"type": type, "id": id, "attributes": attributes, "references": references} | version


def _fields(dashboard: Dashboard) -> list[Json]:
    """From 3.7 on, it no longer fetches the fields of a pattern that has none, and every panel fails."""
    grouped = [*dashboard.by.values(), "spellout.pairs", "spellout.unresolved", "spellout.status"]
    types = dict.fromkeys([*dashboard.columns, *grouped], "string")
    types |= {dashboard.time_field: "date"} if dashboard.time_field else {}
    return [
        {"name": name, "type": type, "searchable": True, "aggregatable": name in grouped or type == "date"}
        for name, type in types.items()
    ]


def _visual(panel: Panel, dashboard: Dashboard) -> tuple[Json, list[Json]]:
    type, params = _chart(panel)
    source, references = in_view(panel, dashboard)
    aggs: list[Json] = []
    if panel.chart == "picker":
        references.append(references[0] | {"name": CONTROL_VIEW})
    elif panel.chart != "text":
        aggs = [{"id": COUNT, "type": "count", "schema": "metric", "params": {"customLabel": COUNT_LABEL}}]
        for number, bucket in enumerate(panel.buckets, 2):
            schema = "bucket" if type == "table" else "segment"
            aggs.append({"id": str(number), "schema": schema, **_aggregation(bucket)})
    title = panel.title or f"spellout: {panel.id}"
    state = {"title": title, "type": type, "params": params, "aggs": [a | {"enabled": True} for a in aggs]}
    attributes = {"title": title, "description": "", "visState": json.dumps(state), "uiStateJSON": "{}"}
    return attributes | source | {"version": 1}, references


def _aggregation(bucket: Bucket) -> Json:
    params: Json = {"field": bucket.field, "customLabel": bucket.label}
    if bucket.dates:
        params |= {"interval": "auto", "drop_partials": False, "min_doc_count": 0, "extended_bounds": {}}
        return {"type": "date_histogram", "params": params}
    params |= {"size": bucket.size}
    params |= {name: pattern for name in ("include", "exclude") if (pattern := getattr(bucket, name))}
    if bucket.rising:
        return {"type": "significant_terms", "params": params}
    params |= {"orderBy": COUNT, "order": "desc", "otherBucket": False}
    missing = {"missingBucket": bucket.missing, "missingBucketLabel": MISSING_LABEL}
    return {"type": "terms", "params": params | missing}


def _chart(panel: Panel) -> tuple[str, Json]:
    match panel.chart:
        case "text":
            return "markdown", {"markdown": panel.text, "fontSize": 12, "openLinksInNewTab": True}
        case "figure":
            return "metric", {"metric": {"labels": {"show": False}, "style": {"fontSize": 36}}}
        case "picker":
            [bucket] = panel.buckets
            options = {"type": "terms", "multiselect": True, "dynamicOptions": True, "order": "desc"}
            control = {"id": panel.id, "type": "list", "fieldName": bucket.field, "label": bucket.label}
            controls = [control | {"parent": "", "options": options, "indexPatternRefName": CONTROL_VIEW}]
            return "input_control_vis", {"controls": controls, "updateFiltersOnChange": True}
        case "table":
            return "table", {"perPage": 10, "showPartialRows": False, "showMetricsAtAllLevels": False}
    is_upright = panel.chart == "timeline"
    axis = {"show": True, "style": {}, "title": {"text": ""}}
    labels = {"show": True, "filter": is_upright, "truncate": 0, "rotate": 0}
    category = {"id": "category", "type": "category", "position": "bottom" if is_upright else "left"}
    # Bars carry their own figures.
    shown = {"show": is_upright, "position": "left" if is_upright else "bottom"}
    value = {"id": "value", "name": "value", "type": "value"} | shown
    series = {"show": True, "type": "histogram", "mode": "stacked", "valueAxis": "value"}
    return "histogram" if is_upright else "horizontal_bar", {
        "type": "histogram",
        "addLegend": False,
        "categoryAxes": [axis | category | {"labels": labels, "scale": {"type": "linear"}}],
        "valueAxes": [axis | value | {"labels": labels, "scale": {"type": "linear", "mode": "normal"}}],
        "seriesParams": [series | {"data": {"id": COUNT, "label": COUNT_LABEL}}],
        "labels": {"show": not is_upright},
    }
