"""What the annotator that the nodes call has loaded."""

from dataclasses import dataclass

from spellout.engine.connection import Engine
from spellout.engine.errors import RequestError
from spellout.indexed.bookkeeping import unmarked


@dataclass(frozen=True, slots=True)
class ServedModel:
    id: str
    section_field: str | None
    thread_field: str | None


def served_model(engine: Engine) -> ServedModel | None:
    """None if the answering node, which must have the plugin, reaches no annotator. Nothing is written."""
    processor = {"spellout": {"fields": ["body"], "describe": True}}
    trial = {"pipeline": {"processors": [processor]}, "docs": [{"_source": {"body": "spellout"}}]}
    try:
        (result,) = engine.request("POST", "/_ingest/pipeline/_simulate", body=trial)["docs"]
    except RequestError as error:
        if "[describe]" not in str(error):
            raise
        return None  # The plugin is of an earlier release.
    fields = result.get("doc", {}).get("_source", {}).get("spellout", {})
    if not fields.get("model"):
        return None
    learned_with = fields["learned_with"]
    return ServedModel(unmarked(fields["model"]), learned_with["section"], learned_with["thread"])
