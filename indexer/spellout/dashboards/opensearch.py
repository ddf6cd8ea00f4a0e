"""The dashboard as OpenSearch Dashboards saves it: an index pattern, visualizations and a dashboard."""

import json

from spellout.dashboards.description import COUNT_LABEL, Bucket, Dashboard, Json, Panel, search_source

# Those of Kibana 7.10, from which it was forked. It refuses newer ones.
TYPE_VERSIONS = {"index-pattern": "7.6.0", "visualization": "7.10.0", "dashboard": "7.9.3"}
PANEL_VERSION = "2.19.0"

COUNT = "1"
VIEW_REFERENCE = "kibanaSavedObjectMeta.searchSourceJSON.index"


def saved_objects(dashboard: Dashboard) -> list[Json]:
    visualizations = [_visualization(panel, dashboard) for panel in dashboard.panels]
    references = [
        {"type": "visualization", "id": visualization["id"], "name": f"panel_{number}"}
        for number, visualization in enumerate(visualizations)
    ]
    panels = [
        {
            "version": PANEL_VERSION,
            **panel.placement,
            "embeddableConfig": {},
            "panelRefName": reference["name"],
        }
        for panel, reference in zip(dashboard.panels, references, strict=True)
    ]
    return [
        # With no fields stored, it fetches all of the index's own.
        _saved("index-pattern", dashboard.view_id, dashboard.view_attributes(), []),
        *visualizations,
        _saved("dashboard", dashboard.id, dashboard.attributes(panels), references),
    ]


def _saved(type: str, id: str, attributes: Json, references: list[Json]) -> Json:
    version = {"migrationVersion": {type: TYPE_VERSIONS[type]}}
    return {"type": type, "id": id, "attributes": attributes, "references": references} | version


def _visualization(panel: Panel, dashboard: Dashboard) -> Json:
    type, params = _chart(panel)
    aggs = [{"id": COUNT, "type": "count", "schema": "metric", "params": {"customLabel": COUNT_LABEL}}]
    for number, bucket in enumerate(panel.buckets, 2):
        schema = "bucket" if type == "table" else "segment" if bucket is panel.axis else "group"
        aggs.append({"id": str(number), "schema": schema, **_aggregation(bucket)})
    state = {
        "title": panel.title,
        "type": type,
        "params": params,
        "aggs": [agg | {"enabled": True} for agg in aggs],
    }
    sorting = {"vis": {"sortColumn": {"colIndex": 0, "direction": "asc"}}} if panel.alphabetical else {}
    attributes = {
        "title": panel.title,
        "description": "",
        "visState": json.dumps(state),
        "uiStateJSON": json.dumps(sorting),
        "kibanaSavedObjectMeta": search_source(indexRefName=VIEW_REFERENCE),
        "version": 1,
    }
    reference = {"type": "index-pattern", "id": dashboard.view_id, "name": VIEW_REFERENCE}
    return _saved("visualization", f"{dashboard.id}-{panel.id}", attributes, [reference])


def _aggregation(bucket: Bucket) -> Json:
    params: Json = {"field": bucket.field, "customLabel": bucket.label}
    if bucket.dates:
        params |= {"interval": "auto", "drop_partials": False, "min_doc_count": 1, "extended_bounds": {}}
        return {"type": "date_histogram", "params": params}
    if bucket.rising:
        return {"type": "significant_terms", "params": params | {"size": bucket.size}}
    params |= {
        "size": bucket.size,
        "orderBy": COUNT,
        "order": "desc",
        "otherBucket": False,
        "otherBucketLabel": "Other",
        "missingBucket": bucket.missing,
        "missingBucketLabel": "Missing",
    }
    return {"type": "terms", "params": params | ({"include": bucket.pattern} if bucket.pattern else {})}


def _chart(panel: Panel) -> tuple[str, Json]:
    if panel.chart == "table":
        return "table", {
            "perPage": 10,
            "showPartialRows": False,
            "showMetricsAtAllLevels": False,
            "showTotal": False,
            "totalFunc": "sum",
            "percentageCol": "",
        }
    common = {"addTooltip": True, "addLegend": True, "legendPosition": "right"}
    if panel.chart == "donut":
        labels = {"show": False, "values": True, "last_level": True, "truncate": 100}
        return "pie", common | {"type": "pie", "isDonut": True, "labels": labels}
    return "line" if panel.chart == "lines" else "horizontal_bar", common | _axes(panel.chart == "lines")


def _axes(lines: bool) -> Json:
    shape = "line" if lines else "histogram"
    axis = {"show": True, "style": {}, "labels": {"show": True, "filter": lines, "truncate": 100}}
    category = {
        "id": "CategoryAxis-1",
        "type": "category",
        "position": "bottom" if lines else "left",
        "scale": {"type": "linear"},
        "title": {},
    }
    value = {
        "id": "ValueAxis-1",
        "name": "LeftAxis-1",
        "type": "value",
        "position": "left" if lines else "bottom",
        "scale": {"type": "linear", "mode": "normal"},
        "title": {"text": COUNT_LABEL},
    }
    series = {
        "show": True,
        "type": shape,
        "mode": "normal" if lines else "stacked",
        "data": {"id": COUNT, "label": COUNT_LABEL},
        "valueAxis": value["id"],
        "drawLinesBetweenPoints": True,
        "lineWidth": 2,
        "showCircles": True,
    }
    return {
        "type": shape,
        "grid": {"categoryLines": False},
        "categoryAxes": [axis | category],
        "valueAxes": [axis | value],
        "seriesParams": [series],
        "times": [],
        "addTimeMarker": False,
        "labels": {},
        "thresholdLine": {"show": False, "value": 10, "width": 1, "style": "full", "color": "#E7664C"},
    }
