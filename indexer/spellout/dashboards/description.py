"""The panels of es_templates/dashboards/panels.json, filled in and laid out for one index."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from spellout.resources import bundled

Json = dict[str, Any]

GRID_WIDTH = 48
PANEL_HEIGHT = 15
COUNT_LABEL = "Documents"
# Documents are older than logs; the default of 15 minutes would show an empty page.
OPENING_TIME_RANGE = {"timeRestore": True, "timeFrom": "now-10y", "timeTo": "now"}


@dataclass(frozen=True, slots=True)
class Bucket:
    """The `size` most frequent values of a field, or a histogram if it holds `dates`.

    `rising` takes the values that are far more frequent in the chosen period than in the whole index.
    """

    field: str
    label: str
    size: int = 0
    dates: bool = False
    rising: bool = False
    missing: bool = False
    prefix: str = ""

    @property
    def pattern(self) -> str:
        """A Lucene regular expression for the values that start with `prefix`; "" for all values."""
        return re.sub(r"([^\w ])", r"\\\1", self.prefix) + ".*" if self.prefix else ""


@dataclass(frozen=True, slots=True)
class Panel:
    """Counts documents in `buckets`, outermost first."""

    id: str
    title: str
    chart: Literal["bars", "lines", "donut", "table"]
    buckets: tuple[Bucket, ...]
    width: int
    alphabetical: bool = False
    x: int = 0
    y: int = 0

    @property
    def axis(self) -> Bucket:
        """The bucket along the axis of a chart. Any other splits it into series."""
        return next((bucket for bucket in self.buckets if bucket.dates), self.buckets[0])

    @property
    def placement(self) -> Json:
        grid = {"x": self.x, "y": self.y, "w": self.width, "h": PANEL_HEIGHT, "i": self.id}
        return {"gridData": grid, "panelIndex": self.id}


@dataclass(frozen=True, slots=True)
class Dashboard:
    """`id` depends on the index alone, so that installing again replaces what is there."""

    id: str
    title: str
    description: str
    index: str
    time_field: str | None
    panels: tuple[Panel, ...]

    @property
    def view_id(self) -> str:
        return f"{self.id}-view"

    def view_attributes(self) -> Json:
        return {"title": self.index} | ({"timeFieldName": self.time_field} if self.time_field else {})

    def attributes(self, panels: list[Json]) -> Json:
        """What both programs store for a dashboard."""
        return {
            "title": self.title,
            "description": self.description,
            "panelsJSON": json.dumps(panels),
            "optionsJSON": json.dumps({"useMargins": True, "hidePanelTitles": False}),
            "kibanaSavedObjectMeta": search_source(),
            "version": 1,
        } | (OPENING_TIME_RANGE if self.time_field else {"timeRestore": False})


def describe(
    index: str, *, time_field: str | None = None, by: Sequence[str] = (), acronyms: Sequence[str] = ()
) -> Dashboard:
    """A panel that needs a time field, a field to group `by` or an acronym appears once for each given."""
    template = json.loads((bundled("es_templates") / "dashboards" / "panels.json").read_bytes())
    choices = {"time_field": [time_field] if time_field else [], "by": by, "acronym": acronyms}
    panels = [panel for entry in template["panels"] for panel in _panels(entry, choices)]
    return Dashboard(
        id=f"spellout-{hashlib.sha256(index.encode()).hexdigest()[:12]}",
        title=template["title"].format(index=index),
        description=template["description"],
        index=index,
        time_field=time_field,
        panels=tuple(_laid_out(panels)),
    )


def search_source(**extra: str) -> Json:
    return {"searchSourceJSON": json.dumps({"query": match_all(), "filter": [], **extra})}


def match_all() -> Json:
    return {"query": "", "language": "kuery"}


def _panels(entry: Json, choices: Mapping[str, Sequence[str]]) -> Iterator[Panel]:
    name = entry.pop("for_each", None)
    for number, choice in enumerate(dict.fromkeys(choices[name]) if name else [""], 1):
        values = {name: choice} if name else {}
        buckets = tuple(Bucket(**_filled(bucket, values)) for bucket in entry["buckets"])
        id = f"{entry['id']}-{number}" if name else entry["id"]
        parts: Json = {**_filled(entry, values), "id": id, "buckets": buckets}
        yield Panel(**parts)


def _filled(entry: Json, values: Mapping[str, str]) -> Json:
    return {
        key: value.format_map(values) if isinstance(value, str) else value for key, value in entry.items()
    }


def _laid_out(panels: list[Panel]) -> Iterator[Panel]:
    """In rows, each stretched to the full width."""
    rows: list[list[Panel]] = []
    for panel in panels:
        if not rows or sum(other.width for other in rows[-1]) + panel.width > GRID_WIDTH:
            rows.append([])
        rows[-1].append(panel)
    for down, row in enumerate(rows):
        width = GRID_WIDTH // len(row)
        for across, panel in enumerate(row):
            yield replace(panel, width=width, x=across * width, y=down * PANEL_HEIGHT)
