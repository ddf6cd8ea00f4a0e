"""The dashboard as Kibana saves it: data views, a saved search, and a dashboard with its panels inside."""

import json

from spellout.dashboards.description import COUNT_LABEL, Bucket, Dashboard, Json, Panel, kuery, saved_search

# The versions that Kibana 8 stamps on an export. Kibana 9 takes files from 8, but none from 7.
CORE_VERSION = "8.8.0"
TYPE_VERSIONS = {"index-pattern": "8.0.0", "search": "8.0.0", "dashboard": "10.2.0"}

LAYER = "layer"
COUNT = "count"


def saved_objects(dashboard: Dashboard) -> list[Json]:
    objects = []
    for id, view in dashboard.views().items():
        name = f"{dashboard.index} (spellout{', by date' if 'timeFieldName' in view else ''})"
        objects.append(_saved("index-pattern", id, view | {"name": name}, []))
    # Kibana keeps controls above the grid.
    [picker] = (panel for panel in dashboard.panels() if panel.chart == "picker")
    references = [_view(dashboard, picker, f"controlGroup_{picker.id}:optionsListDataView")]
    panels = []
    for panel in dashboard.panels(without="picker"):
        if panel.chart == "documents":
            id, name = f"{dashboard.id}-{panel.id}", f"panel_{panel.id}"
            objects.append(_saved("search", id, *saved_search(panel, dashboard)))
            references.append({"type": "search", "id": id, "name": f"{panel.id}:{name}"})
            stored: Json = {"type": "search", "embeddableConfig": {}, "panelRefName": name}
        elif panel.chart == "text":
            stored = {"type": "visualization", "embeddableConfig": {"savedVis": _markdown(panel.text)}}
        else:
            view = _view(dashboard, panel, f"indexpattern-datasource-layer-{LAYER}")
            references.append(view | {"name": f"{panel.id}:{view['name']}"})
            stored = {"type": "lens", "title": panel.title, "embeddableConfig": _lens(panel, view)}
        panels.append(stored | panel.placement)
    attributes = dashboard.attributes(panels) | {"controlGroupInput": _controls(picker)}
    return [*objects, _saved("dashboard", dashboard.id, attributes, references)]


def _saved(type: str, id: str, attributes: Json, references: list[Json]) -> Json:
    versions = {"coreMigrationVersion": CORE_VERSION, "typeMigrationVersion": TYPE_VERSIONS[type]}
    return {"type": type, "id": id, "attributes": attributes, "references": references} | versions


def _view(dashboard: Dashboard, panel: Panel, name: str) -> Json:
    return {"type": "index-pattern", "id": dashboard.view_id(dated=panel.is_dated), "name": name}


def _controls(picker: Panel) -> Json:
    [bucket] = picker.buckets
    given = {"id": picker.id, "fieldName": bucket.field, "title": bucket.label, "searchTechnique": "prefix"}
    control = {
        "type": "optionsListControl",
        "order": 0,
        "grow": True,
        "width": "large",
        "explicitInput": given,
    }
    panels = json.dumps({picker.id: control})
    return {"chainingSystem": "HIERARCHICAL", "controlStyle": "twoLine", "panelsJSON": panels}


def _markdown(text: str) -> Json:
    params = {"markdown": text, "fontSize": 12, "openLinksInNewTab": True}
    data = {"aggs": [], "searchSource": {"query": kuery(), "filter": []}}
    return {"title": "", "type": "markdown", "params": params, "uiState": {}, "data": data}


def _lens(panel: Panel, view: Json) -> Json:
    buckets = {f"bucket-{number}": _column(bucket) for number, bucket in enumerate(panel.buckets, 1)}
    count = {"label": COUNT_LABEL, "customLabel": True, "sourceField": "___records___", "isBucketed": False}
    count |= {"operationType": "count", "dataType": "number", "scale": "ratio"}
    columns = buckets | {COUNT: count | {"params": {"emptyAsNull": False}}}
    layer = {"columns": columns, "columnOrder": list(columns), "incompleteColumns": {}, "sampling": 1}
    type, visualization = _visualization(panel, list(buckets))
    state = {
        "visualization": visualization,
        "query": kuery(panel.query),
        "filters": [],
        "datasourceStates": {"formBased": {"layers": {LAYER: layer}}},
        "internalReferences": [],
        "adHocDataViews": {},
    }
    lens = {"title": panel.title, "type": "lens", "visualizationType": type, "references": [view]}
    return {"attributes": lens | {"state": state}, "enhancements": {}}


def _visualization(panel: Panel, buckets: list[str]) -> tuple[str, Json]:
    layer: Json = {"layerId": LAYER, "layerType": "data"}
    if panel.chart == "figure":
        return "lnsMetric", layer | {"metricAccessor": COUNT}
    if panel.chart == "table":
        columns = [{"columnId": id, "isTransposed": False} for id in (*buckets, COUNT)]
        return "lnsDatatable", layer | {"columns": columns}
    series = "bar_stacked" if panel.chart == "timeline" else "bar_horizontal_stacked"
    layer |= {"seriesType": series, "xAccessor": buckets[0], "accessors": [COUNT]}
    legend = {"isVisible": False, "position": "right"}
    return "lnsXY", {
        "preferredSeriesType": series,
        "legend": legend,
        "valueLabels": "hide",
        "layers": [layer],
    }


def _column(bucket: Bucket) -> Json:
    column = {"label": bucket.label, "customLabel": True, "sourceField": bucket.field, "isBucketed": True}
    if bucket.dates:
        params: Json = {"interval": "auto", "includeEmptyRows": True, "dropPartials": False}
        kind = {"operationType": "date_histogram", "dataType": "date", "scale": "interval"}
        return column | kind | {"params": params}
    order = {"type": "significant"} if bucket.rising else {"type": "column", "columnId": COUNT}
    params = {
        "size": bucket.size,
        "orderBy": order,
        "orderDirection": "desc",
        "parentFormat": {"id": "terms"},
    }
    # Lens shows missing values only beside "Other", and Kibana 9 may read `otherBucket: false` as a yes.
    if bucket.missing:
        params |= {"otherBucket": True, "missingBucket": True}
    for name in ("include", "exclude"):
        if pattern := getattr(bucket, name):
            params |= {name: [pattern], f"{name}IsRegex": True}
    return column | {"operationType": "terms", "dataType": "string", "scale": "ordinal", "params": params}
