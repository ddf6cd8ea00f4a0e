"""An estimate of how many annotated documents `reindex` would write again."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice

from spellout.engine.connection import Engine
from spellout.engine.scan import search
from spellout.indexed.bookkeeping import STATUS_OK, STATUS_TRUNCATED
from spellout.inference.annotator import Annotator
from spellout.reindex import backlog, freshness
from spellout.reindex.reading import IDS_ONLY, fetch, in_batches
from spellout.setup.record import Record

SAMPLE_SIZE = 500
# Large documents fill a batch sooner, and make the sample smaller.
MAX_BATCHES = 10


@dataclass(frozen=True, slots=True)
class Staleness:
    """`stale` of the `sampled` documents, which were drawn from `annotated`."""

    stale: int = 0
    sampled: int = 0
    annotated: int = 0

    @property
    def is_exact(self) -> bool:
        return self.sampled >= self.annotated

    @property
    def estimate(self) -> int:
        return round(self.stale * self.annotated / self.sampled) if self.stale else 0


def sample_staleness(
    engine: Engine, target: str, records: Mapping[str, Record], annotator: Annotator | None
) -> Staleness:
    """Of the indices that `records` names. Without an annotator, only changes of text and setup are seen."""
    finished = [backlog.with_status(STATUS_OK, STATUS_TRUNCATED), {"terms": {"_index": list(records)}}]
    shuffled = {"query": {"bool": {"filter": finished}}, "random_score": {}, "boost_mode": "replace"}
    body = {"query": {"function_score": shuffled}, "size": SAMPLE_SIZE, "track_total_hits": True, **IDS_ONLY}
    found = search(engine, target, body, {"ignore_unavailable": True})["hits"]
    stale = sampled = 0
    readable = fetch(engine, found["hits"], skip=lambda *_: None)
    for batch in islice(in_batches(readable), MAX_BATCHES):
        sampled += len(batch)
        for index in {hit["_index"] for hit in batch}:
            hits, record = [hit for hit in batch if hit["_index"] == index], records[index]
            if annotator:
                stale += len(list(freshness.outdated(annotator, record, hits)))
            else:
                stale += sum(not freshness.fits_document(hit, record) for hit in hits)
    return Staleness(stale, sampled, found["total"]["value"])
