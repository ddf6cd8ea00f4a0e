"""What a run did, and which refusals end it."""

from collections import Counter
from dataclasses import dataclass, field

from spellout.engine.bulk import Outcome
from spellout.errors import EngineError
from spellout.progress import Progress

# These are about the index or the cluster, and would fail every other document too.
FATAL_STATUSES = (401, 403, 404, 429, 503)
FATAL_ERRORS = ("cluster_block_exception", "index_closed_exception")


@dataclass(slots=True)
class Tally:
    """Numbers of documents. `changes` counts them by (acronym, old meanings, new meanings)."""

    read: int = 0
    written: int = 0
    deleted: int = 0
    failed: int = 0
    changes: Counter[tuple[str, str, str]] = field(default_factory=Counter)

    def add(self, other: "Tally") -> None:
        self.read += other.read
        self.written += other.written
        self.deleted += other.deleted
        self.failed += other.failed
        self.changes.update(other.changes)

    def fail(self, index: str, id: str, reason: str, progress: Progress) -> None:
        progress.note(f"Failed: {id!r} in {index}: {reason}.")
        self.failed += 1

    def count_write(self, outcome: Outcome, progress: Progress) -> None:
        if outcome.error is None:
            self.written += 1
        else:
            raise_if_fatal(outcome)
            self.fail(
                outcome.action.metadata["_index"], outcome.action.metadata["_id"], outcome.error, progress
            )


def raise_if_fatal(outcome: Outcome) -> None:
    if outcome.error and (outcome.status in FATAL_STATUSES or outcome.error_type in FATAL_ERRORS):
        index = outcome.action.metadata["_index"]
        raise EngineError(f"The engine refuses writes to {index} ({outcome.error}); mend that and try again.")
