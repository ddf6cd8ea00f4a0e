"""Which indices spellout can work on. Every command that writes asks here, before it changes anything."""

from collections.abc import Iterator
from typing import Any

from spellout.engine.connection import Json
from spellout.errors import EngineError
from spellout.setup.blueprints import blueprint
from spellout.setup.mapping import mapped_object
from spellout.setup.targets import Index

_MODES = ("standard", "logsdb", "lookup")
_NO_REWRITE = "so its documents cannot be annotated again"
_NO_OBJECT = "so it cannot hold the spellout object"


def require_supported(index: Index) -> None:
    if reason := why_unsupported(index):
        raise EngineError(
            f"{index.name} {reason}; load its documents into an index without that, and use it."
        )


def why_unsupported(index: Index) -> str | None:
    """The rest of a sentence that begins with the index's name."""
    return next(_obstacles(index.settings, index.mappings), None)


def _obstacles(settings: Json, mappings: Json) -> Iterator[str]:
    def setting(name: str) -> str:
        value: Any = settings
        for step in name.split("."):
            value = value.get(step, {}) if isinstance(value, dict) else {}
        return "" if isinstance(value, dict) else str(value).lower()

    if (mode := setting("mode") or "standard") not in _MODES:
        yield f"has index.mode {mode}, {_NO_REWRITE if mode == 'time_series' else _NO_OBJECT}"
    for name in ("disable_sequence_numbers", "append_only.enabled"):
        if setting(name) == "true":
            yield f"has index.{name}, {_NO_REWRITE}"
    if setting("derived_source.enabled") == "true":
        yield f"has index.derived_source.enabled, {_NO_OBJECT}"
    for name in ("subobjects", "enabled"):
        if str(mappings.get(name)).lower() == "false":
            yield f"is mapped with `{name}: false`, {_NO_OBJECT}"
    source = mappings.get("_source", {})
    is_off = source.get("enabled") is False or "disabled" in (
        source.get("mode"),
        setting("mapping.source.mode"),
    )
    if is_off or source.get("includes") or source.get("excludes"):
        yield f"has its _source {'off' if is_off else 'pruned'}, so rewriting a document would lose fields"
    if _maps_foreign_field(mappings):
        yield "has a different field named spellout, which ours would replace"


def _maps_foreign_field(mappings: Json) -> bool:
    theirs = mapped_object(mappings)
    ours = blueprint("mapping")["properties"]
    return (
        any(name.partition(".")[0] == "spellout" for name in mappings.get("runtime", ()))
        or theirs.get("type", "object") != "object"
        or theirs.get("enabled") is False
        or any(
            name not in ours or about.get("type", "object") != ours[name]["type"]
            for name, about in theirs.get("properties", {}).items()
        )
    )
