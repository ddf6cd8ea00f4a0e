"""The panels of es_templates/dashboards/panels.json, filled in and laid out for one index."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, takewhile
from typing import Any, Literal
from urllib.parse import quote

from spellout.errors import InputError
from spellout.resources import bundled

Json = dict[str, Any]

GRID_WIDTH = 48
PANELS_IN_A_ROW = 5
TABLES_IN_A_ROW = 2
COUNT_LABEL = "Documents"
MISSING_LABEL = "(none)"
# Short enough for "new or rising" to have the rest of the index to compare with.
OPENING_PERIOD = {"timeRestore": True, "timeFrom": "now-1y", "timeTo": "now"}
# Numbered series and long names, such as UINT32 and HRESULT, are identifiers in any index.
IDENTIFIER_SHAPES = ".*[0-9]{2}|.{6,}"
# The engines' default for index.max_regex_length.
MAX_PATTERN_CHARACTERS = 1_000


@dataclass(frozen=True, slots=True)
class Bucket:
    """The `size` most frequent values of a field, or a histogram if it holds `dates`.

    `rising` takes the values that are far more frequent in the chosen period than in the whole index.
    `include` and `exclude` are Lucene regular expressions.
    """

    field: str
    label: str
    size: int = 0
    dates: bool = False
    rising: bool = False
    missing: bool = False
    include: str = ""
    exclude: str = ""


@dataclass(frozen=True, slots=True)
class Panel:
    """Counts the documents that match `query` in `buckets`, outermost first."""

    id: str
    chart: Literal["text", "figure", "picker", "bars", "timeline", "table", "documents"]
    height: int
    title: str = ""
    text: str = ""
    query: str = ""
    buckets: tuple[Bucket, ...] = ()
    x: int = 0
    y: int = 0
    width: int = GRID_WIDTH

    @property
    def is_dated(self) -> bool:
        return any(bucket.dates or bucket.rising for bucket in self.buckets)

    @property
    def placement(self) -> Json:
        grid = {"x": self.x, "y": self.y, "w": self.width, "h": self.height, "i": self.id}
        return {"gridData": grid, "panelIndex": self.id}


@dataclass(frozen=True, slots=True)
class Dashboard:
    """`identifiers` are left out of what to define next. `title_field` names a document in the list.

    `by` maps a field of the documents to the one that groups them, such as team to team.keyword.
    """

    index: str
    glossary_url: str
    title_field: str = "title"
    time_field: str | None = None
    by: Mapping[str, str] = field(default_factory=dict)
    acronyms: Sequence[str] = ()
    identifiers: Sequence[str] = ()

    def __post_init__(self) -> None:
        if not self.glossary_url.startswith(("http://", "https://")):
            raise InputError("--glossary-url is malformed; write it like https://host:8750.")

    @property
    def id(self) -> str:
        """Depends on the index alone, so that installing again replaces what is there."""
        return f"spellout-{hashlib.sha256(self.index.encode()).hexdigest()[:12]}"

    @property
    def columns(self) -> list[str]:
        return [self.title_field, *list(self.by)[:1], "_id"]

    def view_id(self, *, dated: bool = False) -> str:
        return f"{self.id}-{'dated' if dated else 'view'}"

    def views(self) -> dict[str, Json]:
        """A view with a time field hides old and undated documents, so only the panels about time use one."""
        # Only the address encodes `value`. OpenSearch Dashboards gives a label no `rawValue`.
        link = {"urlTemplate": f"{self._glossary}/#/acronym/{{{{value}}}}", "labelTemplate": "{{value}}"}
        formats = json.dumps({"spellout.unresolved": {"id": "url", "params": link}})
        view = {"title": self.index, "fieldFormatMap": formats}
        dated = {self.view_id(dated=True): view | {"timeFieldName": self.time_field}}
        return {self.view_id(): view} | (dated if self.time_field else {})

    def panels(self, *, without: str = "") -> list[Panel]:
        """Top to bottom, each row stretched to the full width. `without` is a kind of chart to leave out."""
        laid_out, y = [], 0
        for row in _template()["rows"]:
            panels = [p for entry in row["panels"] for p in self._copies(entry, row["height"])]
            panels = [panel for panel in panels if panel.chart != without]
            most = PANELS_IN_A_ROW if all(panel.chart == "figure" for panel in panels) else TABLES_IN_A_ROW
            for line in (panels[first : first + most] for first in range(0, len(panels), most)):
                edges = [GRID_WIDTH * number // len(line) for number in range(len(line) + 1)]
                for panel, left, right in zip(line, edges, edges[1:], strict=False):
                    laid_out.append(replace(panel, x=left, y=y, width=right - left))
                y += row["height"]
        return laid_out

    def attributes(self, panels: list[Json]) -> Json:
        """What both programs store for a dashboard."""
        template = _template()
        return {
            "title": template["title"].format(index=self.index),
            "description": template["description"],
            "panelsJSON": json.dumps(panels),
            "optionsJSON": json.dumps({"useMargins": True, "hidePanelTitles": False}),
            "kibanaSavedObjectMeta": search_source(),
            "version": 1,
        } | (OPENING_PERIOD if self.time_field else {"timeRestore": False})

    @property
    def _glossary(self) -> str:
        """With nothing that Markdown or a link's template would read as its own."""
        return quote(self.glossary_url.rstrip("/"), safe=":/%[]")

    def _copies(self, entry: Json, height: int) -> Iterator[Panel]:
        """A panel `for_each` of something appears once for each that was given."""
        choices = {
            None: [""],
            "time_field": [self.time_field] if self.time_field else [],
            "by": list(self.by),
            "acronym": self.acronyms,
            # Among all indices, most documents without our fields were never meant to have them.
            "named_index": [] if self.index == "*" else [self.index],
        }
        patterns = accumulate(map(_escaped, self.identifiers), "{}|{}".format, initial=IDENTIFIER_SHAPES)
        *_, identifiers = takewhile(lambda pattern: len(pattern) <= MAX_PATTERN_CHARACTERS, patterns)
        shared = {
            "glossary_url": self._glossary,
            "identifiers": identifiers,
            "first_by": next(iter(self.by.values()), ""),
        }
        name = entry.pop("for_each", None)
        for number, choice in enumerate(dict.fromkeys(choices[name]), 1):
            values = shared | {f"{name}": choice, f"{name}_pattern": _escaped(choice)}
            values["by_field"] = self.by.get(choice, "")
            buckets = (Bucket(**_filled(bucket, values)) for bucket in entry.get("buckets", ()))
            parts = _filled(entry, values)
            parts["buckets"] = tuple(each for each in buckets if each.field)
            parts["id"] = f"{entry['id']}-{number}" if name else entry["id"]
            yield Panel(**parts, height=height)


def search_source(query: str = "", **extra: str) -> Json:
    return {"searchSourceJSON": json.dumps({"query": kuery(query), "filter": [], **extra})}


def kuery(query: str = "") -> Json:
    return {"query": query, "language": "kuery"}


def saved_search(panel: Panel, dashboard: Dashboard) -> tuple[Json, list[Json]]:
    """The attributes and references of the list of documents, which both programs store alike."""
    source, references = in_view(panel, dashboard)
    return {"title": panel.title, "columns": dashboard.columns, "sort": [], **source}, references


def in_view(panel: Panel, dashboard: Dashboard) -> tuple[Json, list[Json]]:
    """The attribute and the reference that tie a saved panel to its view."""
    name = "kibanaSavedObjectMeta.searchSourceJSON.index"
    reference = {"type": "index-pattern", "id": dashboard.view_id(dated=panel.is_dated), "name": name}
    return {"kibanaSavedObjectMeta": search_source(panel.query, indexRefName=name)}, [reference]


def _template() -> Any:
    return json.loads((bundled("es_templates") / "dashboards" / "panels.json").read_bytes())


def _escaped(text: str) -> str:
    return re.sub(r"([^\w ])", r"\\\1", text)


def _filled(entry: Json, values: Mapping[str, str]) -> Json:
    return {key: each.format_map(values) if isinstance(each, str) else each for key, each in entry.items()}
