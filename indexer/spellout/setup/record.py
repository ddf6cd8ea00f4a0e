"""What setup writes down in the cluster, so that any machine can search, resume or tear down later."""

from dataclasses import dataclass

from spellout.engine.connection import Json
from spellout.errors import EngineError

# Covers this record and the mapping that goes with it.
FORMAT = 1


@dataclass(frozen=True, slots=True)
class Record:
    """Kept in the mapping's _meta, and again in the pipeline: either outlives the loss of the other.

    `previous_pipeline` is the final pipeline that ours took the place of, and calls first.
    """

    fields: tuple[str, ...]
    plugin: bool
    previous_pipeline: str | None = None

    def to_json(self) -> Json:
        stored = {"format": FORMAT, "fields": list(self.fields), "plugin": self.plugin}
        return stored | ({"previous_pipeline": self.previous_pipeline} if self.previous_pipeline else {})

    @classmethod
    def from_json(cls, stored: Json) -> "Record":
        if not isinstance(stored, dict) or stored.get("format") != FORMAT:
            raise EngineError("This index was set up by a newer spellout; upgrade spellout on this machine.")
        return cls(tuple(stored["fields"]), stored["plugin"], stored.get("previous_pipeline"))

    @classmethod
    def in_mappings(cls, mappings: Json) -> "Record | None":
        stored = mappings.get("_meta", {}).get("spellout")
        return None if stored is None else cls.from_json(stored)
