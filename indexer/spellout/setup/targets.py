"""The indices behind a name, and which of their successors belong to it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from spellout.engine.connection import Engine, Json, path
from spellout.engine.errors import NotFoundError
from spellout.errors import EngineError
from spellout.setup.plan import Change
from spellout.setup.record import Record, is_ours

TARGET_FORMAT = 1
# In the _meta of an index that `reindex --to` has made, until the aliases move to it.
COPY_MARK = "spellout_copy"
_MAPPINGS = (
    "_meta",
    "_source",
    "dynamic",
    "enabled",
    "subobjects",
    "properties.spellout*",
    "runtime.spellout*",
)
_PARTS = ("aliases", "data_stream", "settings.index", *(f"mappings.{part}" for part in _MAPPINGS))
_LEADER = "plugins.replication.follower.leader_index"
_FILTER = ",".join(f"*.{part}" for part in _PARTS)


@dataclass(frozen=True, slots=True)
class Index:
    """`settings` are those under `index`. `mappings` has only the parts that concern spellout."""

    name: str
    settings: Json = field(default_factory=dict)
    mappings: Json = field(default_factory=dict)
    aliases: Json = field(default_factory=dict)
    data_stream: str | None = None

    @property
    def identity(self) -> tuple[str, str | None]:
        return self.name, self.settings.get("uuid")

    @property
    def record(self) -> Record | None:
        return Record.in_mappings(self.mappings)

    @property
    def final_pipeline(self) -> str | None:
        return self.settings.get("final_pipeline")

    @property
    def own_pipeline(self) -> str | None:
        return self.final_pipeline if is_ours(self.final_pipeline) else None

    @property
    def blocks(self) -> set[str]:
        return {name for name, on in self.settings.get("blocks", {}).items() if on == "true"} - {"read"}

    @property
    def closed(self) -> bool:
        return self.setting("verified_before_close") == "true"

    @property
    def names(self) -> list[str]:
        return [self.name, *self.aliases, *filter(None, [self.data_stream])]

    @property
    def disk_is_full(self) -> bool:
        return "read_only_allow_delete" in self.blocks

    @property
    def why_not_writable(self) -> str | None:
        if self.closed:
            return "closed"
        if self.setting("xpack.ccr.following_index") == "true" or self.setting(_LEADER):
            return "read-only (it follows another cluster)"
        if (mark := self.mappings.get("_meta", {}).get(COPY_MARK)) and mark.get("sealed_at") is None:
            return "a copy that `spellout reindex --to` has yet to fill"
        if self.disk_is_full:
            return "read-only, because the engine's disk is full (index.blocks.read_only_allow_delete)"
        return f"read-only (index.blocks.{min(self.blocks)})" if self.blocks else None

    def setting(self, name: str) -> str:
        """In lower case, and empty if it is not set."""
        value: Any = self.settings
        for step in name.split("."):
            value = value.get(step, {}) if isinstance(value, dict) else {}
        return "" if isinstance(value, dict) else str(value).lower()

    def with_final_pipeline(self, summary: str, pipeline: str | None) -> Change:
        def change(name: str | None, *undo: Change) -> Change:
            return Change(summary, "PUT", path(self.name, "_settings"), {"index.final_pipeline": name}, undo)

        return change(pipeline, change(self.final_pipeline))

    def with_record(self, summary: str, record: Record | None, mapping: Json | None = None) -> Change:
        """Undoing it leaves the `mapping` of our object: no engine can unmap a field."""
        before = self.mappings.get("_meta", {})
        meta = {key: value for key, value in before.items() if key != "spellout"}
        body = {"_meta": meta | ({"spellout": record.to_json()} if record else {})}
        if mapping:
            body["properties"] = {"spellout": mapping}
        where = path(self.name, "_mapping")
        return Change(summary, "PUT", where, body, [Change(summary, "PUT", where, {"_meta": before})])


@dataclass(frozen=True, slots=True)
class Target:
    """What `setup` was run on, and what an index gets that joins it later. The plugin reads it too.

    `names` are those of indices, aliases and data streams, or patterns; one with a dash before it leaves
    out what it matches. Where some role could see hidden text in our fields, `checked` has the names under
    which none can.
    """

    name: str
    names: tuple[str, ...]
    record: Record
    pipeline: str | None
    mapping: Json
    checked: tuple[str, ...] | None = None

    @property
    def has_ended(self) -> bool:
        return all(name.startswith("-") for name in self.names)

    def reaches(self, index: Index) -> bool:
        """As in a request, the last that matches counts."""
        matching = [
            each for each in self.names if any(covers(each.removeprefix("-"), n) for n in index.names)
        ]
        return bool(matching) and not matching[-1].startswith("-")

    def has_checked(self, index: Index) -> bool:
        names = (index.name, *index.aliases)
        return self.checked is None or all(any(covers(each, name) for each in self.checked) for name in names)

    def without(self, other: str, indices: Sequence[Index]) -> "Target":
        """Less the names that lie within another target, or are those of its indices."""
        gone = [*other.split(","), *(index.name for index in indices)]
        left = (name for name in self.names if name[0] == "-" or not any(covers(each, name) for each in gone))
        return replace(self, names=() if other == self.name else tuple(left))

    def to_json(self) -> Json:
        stored = {name: getattr(self, name) for name in self.__slots__}
        return {"format": TARGET_FORMAT, **stored, "record": self.record.to_json()}

    @classmethod
    def from_json(cls, stored: Json) -> "Target":
        if stored.get("format") != TARGET_FORMAT:
            raise EngineError(
                "This cluster was set up by a newer spellout; upgrade spellout on this machine."
            )
        checked = stored["checked"] and tuple(stored["checked"])
        record = Record.from_json(stored["record"])
        return cls(
            stored["name"], tuple(stored["names"]), record, stored["pipeline"], stored["mapping"], checked
        )


def find_indices(engine: Engine, target: str) -> list[Index]:
    """By name. Wildcards leave out the indices that begin with a dot, other than those of data streams."""
    found = engine.request(
        "GET", path(target), params={"expand_wildcards": "open,closed", "filter_path": _FILTER}
    )
    return [
        Index(
            name,
            about.get("settings", {}).get("index", {}),
            about.get("mappings", {}),
            about.get("aliases", {}),
            about.get("data_stream"),
        )
        for name, about in sorted(found.items())
        if not name.startswith(".") or "data_stream" in about or "*" not in target or target.startswith(".")
    ]


def find_if_there(engine: Engine, target: str) -> list[Index] | None:
    """None for one name that is free."""
    try:
        return find_indices(engine, target)
    except NotFoundError:
        if not is_single_name(target):
            raise
        return None


def installed_fields(engine: Engine, index: str) -> tuple[str, ...] | None:
    """The text fields that setup recorded in any index behind the name, or None if it has not run there."""
    return recorded_fields(each.record for each in find_indices(engine, index)) or None


def recorded_fields(records: Iterable[Record | None]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for record in records if record for name in record.fields))


def write_index(target: str, indices: Sequence[Index]) -> Index:
    """Where a write to an index, alias or data stream goes."""
    marked = (index for index in indices if index.aliases.get(target, {}).get("is_write_index"))
    return next(marked, indices[-1])


def future_names(target: str, indices: Sequence[Index]) -> list[str]:
    """Patterns for the indices that a rollover or a new day will add to the target."""
    parts = target.split(",")
    names = [part for part in parts if "*" in part and not part.startswith(("*", "-"))]
    for index in indices:
        if index.data_stream:
            if not target.startswith(".ds-"):
                names.append(index.data_stream)
        elif any(covers(part, alias) for part in parts for alias in index.aliases):
            # Rollover counts on from the number at the end of the name, padded with zeros to six digits.
            template = re.sub(r"\{.*\}", "*", index.settings.get("provided_name", index.name).strip("<>"))
            if counted := re.fullmatch(r"([^*].*)-\d+", template):
                names.append(f"{counted[1]}-0*")
    return list(dict.fromkeys(names))


def covers(pattern: str, name: str) -> bool:
    """Whether the pattern matches the name; if the name is a pattern too, all that it matches."""
    return re.fullmatch(".*".join(map(re.escape, pattern.split("*"))), name) is not None


def is_single_name(target: str) -> bool:
    return "*" not in target and "," not in target
