"""What every kind of reindexing shares: its options, its paced reading, and its tally."""

import math
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from spellout.corpus.source import document_from_source
from spellout.engine.bulk import Outcome
from spellout.engine.connection import Engine, Json
from spellout.engine.scan import PAGE_SIZE, WHOLE, Slice, count, scan_pages, up_to_date
from spellout.errors import EngineError, InputError
from spellout.indexed.bookkeeping import marked
from spellout.indexed.fields import index_fields
from spellout.inference.annotator import Annotator
from spellout.progress import SILENT, Progress
from spellout.reindex.agreement import require_same_model
from spellout.reindex.sources import Source

SECONDS_BETWEEN_MODEL_CHECKS = 30
# These would fail every other document too.
FATAL_ERRORS = {"cluster_block_exception", "security_exception", "index_closed_exception"}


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


@dataclass
class Job:
    """`model` is a folder, or None for the starter glossary. `rate` is in documents a second."""

    engine: Engine
    model: Path | None
    progress: Progress = SILENT
    part: Slice = WHOLE
    batch_size: int = PAGE_SIZE
    rate: float | None = None

    @cached_property
    def annotator(self) -> Annotator:
        return Annotator.load(self.model)

    @property
    def annotated(self) -> Json:
        """The query for documents that this model has annotated."""
        return {"term": {"spellout.model": marked(self.annotator.model_id)}}

    def prepare(self, sources: Sequence[Source]) -> None:
        """The checks before any write."""
        if not self.check_model(sources) and self.model is None:
            self._refuse_to_forget(sources)

    def at_full_speed(self) -> "Job":
        """Without the rate limit, and with the same annotator."""
        job = copy(self)
        job.rate = None
        return job

    def check_model(self, sources: Sequence[Source]) -> bool:
        """Stops if a pipeline annotates with another model. False if there is no annotator to ask."""
        model_id = self.annotator.model_id
        return any(source.has_pipeline for source in sources) and require_same_model(self.engine, model_id)

    def pages(
        self, source: Source, query: Json | None, options: Json, shard: int | None = None
    ) -> Iterator[list[Json]]:
        """This job's slice, no faster than its rate, for as long as the pipeline has the same model."""
        size = min(self.batch_size, math.ceil(self.rate or self.batch_size))
        due = checked = time.monotonic()
        where = up_to_date(self.engine, shard)
        for page in scan_pages(
            self.engine, source.name, query, options=options, part=self.part, preference=where, page_size=size
        ):
            if time.monotonic() - checked > SECONDS_BETWEEN_MODEL_CHECKS:
                self.check_model([source])
                checked = time.monotonic()
            if self.rate:
                due = max(due + len(page) / self.rate, time.monotonic())
                time.sleep(max(0, due - time.monotonic()))
            yield page

    def annotations(self, source: Source, hits: Sequence[Json]) -> list[Json | None]:
        """The `spellout` object for each hit. None, as in the pipeline, where there never was any text."""
        documents = [document_from_source(hit["_id"], hit["_source"], source.fields) for hit in hits]
        return [
            fresh if document.fields or "spellout" in hit["_source"] else None
            for hit, document, fresh in zip(
                hits, documents, index_fields(self.annotator, documents), strict=True
            )
        ]

    def _refuse_to_forget(self, sources: Sequence[Source]) -> None:
        """Run from the wrong folder, a job would replace learned meanings with the starter glossary's."""
        others = {"filter": {"exists": {"field": "spellout.model"}}, "must_not": self.annotated}
        for source in sources:
            if count(self.engine, source.name, source.limit({"bool": others})):
                raise InputError(
                    f"A model annotated {source.name}, and there is none here to annotate it again; "
                    "name its folder with --model."
                )

    def report_failure(self, outcome: Outcome, tally: Tally) -> None:
        index, id = outcome.action.metadata["_index"], outcome.action.metadata["_id"]
        if outcome.error_type in FATAL_ERRORS:
            raise EngineError(
                f"The engine refuses writes to {index} ({outcome.error}); mend that and try again."
            )
        self.progress.note(f"Failed: {id!r} in {index}: {outcome.error}.")
        tally.failed += 1
