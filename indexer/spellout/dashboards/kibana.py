"""The dashboard as Kibana saves it: a data view, and a dashboard with its Lens panels inside."""

from spellout.dashboards.description import COUNT_LABEL, Bucket, Dashboard, Json, Panel, match_all

# The versions that Kibana 8 stamps on an export. Kibana 9 takes files from 8, but none from 7.
CORE_VERSION = "8.8.0"
TYPE_VERSIONS = {"index-pattern": "8.0.0", "dashboard": "10.2.0"}

LAYER = "layer"
COUNT = "count"


def saved_objects(dashboard: Dashboard) -> list[Json]:
    view = dashboard.view_attributes() | {"name": f"{dashboard.index} (spellout)"}
    reference = {
        "type": "index-pattern",
        "id": dashboard.view_id,
        "name": f"indexpattern-datasource-layer-{LAYER}",
    }
    panels = [_panel(panel, reference) for panel in dashboard.panels]
    references = [reference | {"name": f"{panel.id}:{reference['name']}"} for panel in dashboard.panels]
    return [
        _saved("index-pattern", dashboard.view_id, view, []),
        _saved("dashboard", dashboard.id, dashboard.attributes(panels), references),
    ]


def _saved(type: str, id: str, attributes: Json, references: list[Json]) -> Json:
    versions = {"coreMigrationVersion": CORE_VERSION, "typeMigrationVersion": TYPE_VERSIONS[type]}
    return {"type": type, "id": id, "attributes": attributes, "references": references} | versions


def _panel(panel: Panel, reference: Json) -> Json:
    buckets = {f"bucket-{number}": bucket for number, bucket in enumerate(panel.buckets, 1)}
    columns = {id: _bucket_column(bucket) for id, bucket in buckets.items()} | {COUNT: _count_column()}
    layer = {"columns": columns, "columnOrder": list(columns), "incompleteColumns": {}, "sampling": 1}
    type, visualization = _visualization(panel, buckets)
    state = {
        "visualization": visualization,
        "query": match_all(),
        "filters": [],
        "datasourceStates": {"formBased": {"layers": {LAYER: layer}}},
        "internalReferences": [],
        "adHocDataViews": {},
    }
    lens = {"title": panel.title, "type": "lens", "visualizationType": type, "references": [reference]}
    config = {"attributes": lens | {"state": state}, "enhancements": {}}
    return {"type": "lens", "title": panel.title, **panel.placement, "embeddableConfig": config}


def _visualization(panel: Panel, buckets: dict[str, Bucket]) -> tuple[str, Json]:
    layer: Json = {"layerId": LAYER, "layerType": "data"}
    axis = next(id for id, bucket in buckets.items() if bucket is panel.axis)
    if panel.chart == "table":
        layer["columns"] = [{"columnId": id, "isTransposed": False} for id in (*buckets, COUNT)]
        if panel.alphabetical:
            layer["sorting"] = {"columnId": axis, "direction": "asc"}
        return "lnsDatatable", layer
    if panel.chart == "donut":
        layer |= {
            "primaryGroups": list(buckets),
            "metrics": [COUNT],
            "numberDisplay": "percent",
            "categoryDisplay": "default",
            "legendDisplay": "default",
            "nestedLegend": False,
        }
        return "lnsPie", {"shape": "donut", "layers": [layer]}
    series = "line" if panel.chart == "lines" else "bar_horizontal_stacked"
    layer |= {"seriesType": series, "xAccessor": axis, "accessors": [COUNT]}
    if others := [id for id in buckets if id != axis]:
        layer["splitAccessor"] = others[0]
    legend = {"isVisible": len(buckets) > 1, "position": "right"}
    return "lnsXY", {
        "preferredSeriesType": series,
        "legend": legend,
        "valueLabels": "hide",
        "layers": [layer],
    }


def _bucket_column(bucket: Bucket) -> Json:
    column = {"label": bucket.label, "customLabel": True, "sourceField": bucket.field, "isBucketed": True}
    if bucket.dates:
        params: Json = {"interval": "auto", "includeEmptyRows": True, "dropPartials": False}
        return column | {
            "operationType": "date_histogram",
            "dataType": "date",
            "scale": "interval",
            "params": params,
        }
    params = {
        "size": bucket.size,
        "orderBy": {"type": "significant"} if bucket.rising else {"type": "column", "columnId": COUNT},
        "orderDirection": "desc",
        # Lens shows the bucket of missing values only together with that of the others.
        "otherBucket": bucket.missing,
        "missingBucket": bucket.missing,
        "parentFormat": {"id": "terms"},
        "include": [bucket.pattern] if bucket.pattern else [],
        "includeIsRegex": bool(bucket.pattern),
    }
    return column | {"operationType": "terms", "dataType": "string", "scale": "ordinal", "params": params}


def _count_column() -> Json:
    return {
        "label": COUNT_LABEL,
        "customLabel": True,
        "sourceField": "___records___",
        "isBucketed": False,
        "operationType": "count",
        "dataType": "number",
        "scale": "ratio",
        "params": {"emptyAsNull": False},
    }
