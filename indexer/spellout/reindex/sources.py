"""The indices behind a name that reindexing can safely read and write."""

import uuid
from collections.abc import Mapping
from dataclasses import dataclass

from spellout.engine.bulk import Action, stream_bulk
from spellout.engine.connection import Engine, Json, path
from spellout.errors import EngineError
from spellout.progress import Progress
from spellout.setup import pipelines
from spellout.setup.targets import Index, covers, find_indices

_STORAGE = "*.mappings._source,*.settings.index.number_of_shards,*.settings.index.mapping.source.mode"


@dataclass(frozen=True, slots=True)
class Source:
    """One index. `filters` are those of the aliases by which it was named; any one admits a document."""

    name: str
    fields: tuple[str, ...]
    shards: int
    has_pipeline: bool
    filters: tuple[Json, ...]

    def limit(self, query: Json) -> Json:
        return (
            {"bool": {"filter": [query, {"bool": {"should": list(self.filters)}}]}} if self.filters else query
        )


def writable_sources(engine: Engine, target: str, progress: Progress) -> list[Source]:
    """Reports and skips the indices that are read-only or not set up."""
    indices = find_indices(engine, target)
    sources = []
    set_up = describe_sources(engine, target, [index for index in indices if not index.why_not_writable])
    skipped = []
    for index in indices:
        if index.name in set_up:
            sources.append(set_up[index.name])
        else:
            skipped.append(f"{index.name}: it is {index.why_not_writable or 'not set up'}")
    if not sources:
        cause = f"Skipped {skipped[-1]}" if skipped else f"No index matches {target}"
        raise EngineError(f"{cause}; reindex needs a writable index on which `spellout setup` has run.")
    for reason in skipped:
        progress.note(f"Skipped {reason}.")
    return sources


def describe_sources(engine: Engine, target: str, indices: list[Index]) -> dict[str, Source]:
    """Those that are set up, by name. Raises if a write would lose part of a document."""
    stored = pipelines.own_pipelines(engine) if any(index.own_pipeline for index in indices) else {}
    storage = engine.request("GET", path(target), params={"filter_path": _STORAGE})
    sources = {}
    for index in indices:
        if (record := pipelines.effective_record(index, stored)) and (about := storage.get(index.name)):
            _require_whole_source(index.name, about)
            shards = int(about["settings"]["index"]["number_of_shards"])
            filters = _alias_filters(target, index)
            sources[index.name] = Source(index.name, record.fields, shards, bool(index.own_pipeline), filters)
    return sources


def require_full_view(engine: Engine, source: Source) -> None:
    """Under field- or document-level security a copy would lack what is hidden, and still pass its checks.

    Engines refuse every update from such credentials. This one names no document, so it writes nothing.
    """
    absent = {"_index": source.name, "_id": uuid.uuid4().hex, "routing": "spellout"}
    (outcome,) = stream_bulk(engine, [Action("update", absent, {"doc": {}})])
    if outcome.error_type == "security_exception":
        raise EngineError(
            f"A copy of {source.name} made with these credentials might not be whole ({outcome.error}); "
            "use some that may read and write all of it."
        )


def _require_whole_source(name: str, about: Mapping[str, Json]) -> None:
    mapped = about.get("mappings", {}).get("_source", {})
    mode = about["settings"]["index"].get("mapping", {}).get("source", {}).get("mode", mapped.get("mode", ""))
    is_off = mapped.get("enabled") is False or mode.lower() == "disabled"
    if is_off or mapped.get("includes") or mapped.get("excludes"):
        raise EngineError(
            f"The _source of {name} is {'off' if is_off else 'pruned'}, so rewriting a document would lose "
            "fields; load the documents again from where they came from."
        )


def _alias_filters(target: str, index: Index) -> tuple[Json, ...]:
    parts = target.split(",")
    if any(covers(part, index.name) for part in parts):
        return ()
    named = [about for alias, about in index.aliases.items() if any(covers(part, alias) for part in parts)]
    return tuple(about["filter"] for about in named) if all("filter" in about for about in named) else ()
