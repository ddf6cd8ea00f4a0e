"""The plugin's copy of the search table, by which `--expand` finds by meaning."""

import time
from collections.abc import Iterable
from dataclasses import dataclass

from spellout.engine.connection import Engine
from spellout.progress import Progress
from spellout.setup.nodes import served_model
from spellout.setup.targets import Index

_REPORTER = "spellout_table"
_POLL_SECONDS = 0.1
_SETUP_SECONDS = 30


@dataclass(frozen=True, slots=True)
class TableCopy:
    """Without a `model` the node has none. `age_seconds` have passed since it was known to be current."""

    model: str | None
    age_seconds: int | None
    fault: str | None

    @property
    def complaint(self) -> str:
        cause = self.fault or "the annotator is still making it"
        if self.model is None:
            return f"The plugin has no search table ({cause}), so searches do not find by meaning"
        return (
            f"The plugin's search table is behind ({cause}): searches use that of model {self.model}, "
            f"which was current {self.age_seconds:,} s ago"
        )


def table_copy(engine: Engine) -> TableCopy:
    """That of the answering node, which must have the plugin. Nothing is written."""
    trial = {"pipeline": {"processors": [{_REPORTER: {}}]}, "docs": [{"_source": {}}]}
    (result,) = engine.request("POST", "/_ingest/pipeline/_simulate", body=trial)["docs"]
    return TableCopy(**result["doc"]["_source"][_REPORTER])


def copy_left_behind(engine: Engine, *, seconds: float) -> TableCopy | None:
    """None as soon as the copy is of the served model. Waits that long, unless the annotator is down."""
    deadline = time.monotonic() + seconds
    while True:
        served, copy = served_model(engine).id, table_copy(engine)
        if served and copy.model == served and not copy.fault:
            return None
        if not served or time.monotonic() > deadline:
            return copy
        time.sleep(_POLL_SECONDS)


def await_copy(engine: Engine, indices: Iterable[Index], progress: Progress) -> None:
    """So that the first search after `setup` finds by meaning. Nodes keep none for indices yet to come."""
    is_wanted = any(index.record and index.record.expand for index in indices)
    if is_wanted and (copy := copy_left_behind(engine, seconds=_SETUP_SECONDS)):
        progress.note(f"{copy.complaint}. It keeps asking the annotator for the table.")
