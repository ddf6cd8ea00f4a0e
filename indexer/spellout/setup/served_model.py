"""What the annotator that the nodes call has loaded."""

from collections.abc import Sequence
from dataclasses import dataclass

from spellout.engine.connection import Engine
from spellout.engine.errors import RequestError
from spellout.errors import EngineError
from spellout.indexed.bookkeeping import unmarked
from spellout.setup.nodes import HOW_TO_UPGRADE


@dataclass(frozen=True, slots=True)
class ServedModel:
    """Without an `id`, the node got no answer that it could use, and `fault` says why."""

    id: str | None
    section_field: str | None = None
    thread_field: str | None = None
    fault: str | None = None
    fields: Sequence[str] | None = None

    @property
    def complaint(self) -> str:
        return f"The plugin gets no meanings from the annotator ({self.fault}), so new documents are pending"


def served_model(engine: Engine) -> ServedModel:
    """As the answering node sees it, which must have the plugin. Nothing is written."""
    processor = {"spellout": {"fields": ["body"], "describe": True}}
    trial = {"pipeline": {"processors": [processor]}, "docs": [{"_source": {"body": "spellout"}}]}
    try:
        (result,) = engine.request("POST", "/_ingest/pipeline/_simulate", body=trial)["docs"]
    except RequestError as error:
        if "[describe]" not in str(error):
            raise
        raise EngineError(f"The spellout plugin is of an earlier release; {HOW_TO_UPGRADE}.") from None
    fields = result.get("doc", {}).get("_source", {}).get("spellout", {})
    if not fields.get("model"):
        return ServedModel(None, fault=fields.get("fault") or "see the node's log")
    learned_with = fields["learned_with"]
    return ServedModel(
        unmarked(fields["model"]),
        learned_with["section"],
        learned_with["thread"],
        fields=learned_with.get("fields"),
    )
