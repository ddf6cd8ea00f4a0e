"""What every kind of reindexing shares: its options, its checks, and its paced reading."""

import math
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path

from spellout.engine.connection import Engine, Json
from spellout.engine.scan import PAGE_SIZE, WHOLE, Slice, count, scan_pages, up_to_date
from spellout.errors import InputError
from spellout.indexed.bookkeeping import marked
from spellout.inference.annotator import Annotator
from spellout.model.folder import STARTER_ID
from spellout.progress import SILENT, Progress
from spellout.reindex.freshness import require_same_fields
from spellout.reindex.reading import IDS_ONLY, Skip, fetch, in_batches, refuse
from spellout.reindex.sources import Source, require_same_setup
from spellout.setup.nodes import require_same_model

SECONDS_BETWEEN_CHECKS = 5


@dataclass
class Job:
    """`model` is a folder, or None for the starter glossary. `rate` is in documents a second.

    With `verify` it annotates every document, also those that this model has annotated as they now are.
    `before_batch` may stop it by raising.
    """

    engine: Engine
    model: Path | None
    progress: Progress = SILENT
    part: Slice = WHOLE
    batch_size: int = PAGE_SIZE
    rate: float | None = None
    min_confidence: float | None = None
    verify: bool = False
    before_batch: Callable[[], None] = lambda: None

    @cached_property
    def annotator(self) -> Annotator:
        return Annotator.load(self.model, min_confidence=self.min_confidence)

    def prepare(self, sources: Sequence[Source], *, to_write: bool = True) -> None:
        """A run that writes nothing may try a model that the pipeline does not have yet."""
        if to_write and not self.check_model(sources) and self.model is None:
            self._refuse_to_forget(sources)
        for source in sources:
            require_same_fields(source.name, source.record, self.annotator)

    def at_full_speed(self) -> "Job":
        """Without the rate limit, and with the same annotator."""
        job = copy(self)
        job.rate = None
        return job

    def check_model(self, sources: Sequence[Source]) -> bool:
        """Stops if a pipeline annotates with another model. False if there is no annotator to ask."""
        model_id = self.annotator.model_id
        has_pipeline = any(source.index.own_pipeline for source in sources)
        return has_pipeline and require_same_model(self.engine, model_id)

    def count(self, source: Source, query: Json, shard: int | None = None) -> int:
        return count(self.engine, source.name, source.limit(query), preference=up_to_date(self.engine, shard))

    def batches(
        self,
        source: Source,
        query: Json | None,
        shard: int | None = None,
        *,
        to_write: bool = True,
        skip: Skip = refuse,
    ) -> Generator[list[Json]]:
        """This job's slice, no faster than its rate. To write, only while setup and model stay the same."""
        size = min(self.batch_size, math.ceil(self.rate or self.batch_size))
        due = checked = time.monotonic()
        where = up_to_date(self.engine, shard)
        pages = scan_pages(
            self.engine,
            source.name,
            query,
            options=IDS_ONLY,
            part=self.part,
            preference=where,
            page_size=size,
        )
        with closing(pages):
            for batch in in_batches(fetch(self.engine, chain.from_iterable(pages), skip), size):
                if self.rate:
                    due = max(due + len(batch) / self.rate, time.monotonic())
                    time.sleep(max(0, due - time.monotonic()))
                self.before_batch()
                # Before every batch: an object written after `teardown` has cleaned up would stay for ever.
                if to_write:
                    require_same_setup(self.engine, source.index)
                if to_write and time.monotonic() - checked > SECONDS_BETWEEN_CHECKS:
                    self.check_model([source])
                    checked = time.monotonic()
                yield batch

    def _refuse_to_forget(self, sources: Sequence[Source]) -> None:
        """Run from the wrong folder, a job would replace learned meanings with the starter glossary's."""
        starters = [{"prefix": {"spellout.model": id}} for id in (STARTER_ID, marked(STARTER_ID))]
        learned = {"filter": {"exists": {"field": "spellout.model"}}, "must_not": starters}
        for source in sources:
            if self.count(source, {"bool": learned}):
                raise InputError(
                    f"A model annotated {source.name}, and there is none here to annotate it again; "
                    "name its folder with --model."
                )
