"""What setup writes down in the cluster, and under which names, so that any machine can go on from there."""

import hashlib
import json
import re
from dataclasses import asdict, dataclass
from typing import Any

from spellout.engine.connection import Json
from spellout.errors import EngineError

# Covers this record and the mapping that goes with it.
FORMAT = 2
PREFIX = "spellout@"
_OPTIONS = ("expand", "section_field", "thread_field")


@dataclass(frozen=True, slots=True)
class Record:
    """Kept in the mapping's _meta, and again in the pipeline: either outlives the loss of the other.

    `previous_pipeline` is the final pipeline that ours took the place of, and calls first.
    """

    fields: tuple[str, ...]
    plugin: bool
    previous_pipeline: str | None = None
    expand: bool = False
    section_field: str | None = None
    thread_field: str | None = None

    @property
    def options(self) -> Json:
        """The processor's options other than `fields`, where they are set."""
        return {name: value for name in _OPTIONS if (value := getattr(self, name))}

    def to_json(self) -> Json:
        """In the oldest format that holds it, so that an upgrade leaves what is set up as it is."""
        stored = {"format": FORMAT if self.options else 1, "fields": list(self.fields), "plugin": self.plugin}
        return stored | {name: value for name, value in asdict(self).items() if value and name not in stored}

    @classmethod
    def from_json(cls, stored: Json) -> "Record":
        if not isinstance(stored, dict) or stored.get("format") not in range(1, FORMAT + 1):
            raise EngineError("This index was set up by a newer spellout; upgrade spellout on this machine.")
        options = {name: stored[name] for name in _OPTIONS if name in stored}
        return cls(tuple(stored["fields"]), stored["plugin"], stored.get("previous_pipeline"), **options)

    @classmethod
    def in_mappings(cls, mappings: Json) -> "Record | None":
        stored = mappings.get("_meta", {}).get("spellout")
        return None if stored is None else cls.from_json(stored)


def own_name(target: str, *contents: Any) -> str:
    """Readable by its target; with contents, different for each target and contents."""
    name = PREFIX + re.sub(r"[^a-z0-9_.-]", "_", target)[:100]
    if not contents:
        return name
    return f"{name}-{hashlib.sha256(json.dumps([target, *contents]).encode()).hexdigest()[:8]}"


def is_ours(name: str | None) -> bool:
    return name is not None and name.startswith(PREFIX)
