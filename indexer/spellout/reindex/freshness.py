"""Whether a document's `spellout` object is still true, the one that it should have, and how many are stale.

A hit here is an object with `_id` and `_source`.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from spellout.corpus.source import document_from_source
from spellout.engine.connection import Engine, Json
from spellout.engine.scan import search
from spellout.errors import InputError
from spellout.indexed.bookkeeping import STATUS_OK, STATUS_TRUNCATED, is_own_object, marked, with_lists
from spellout.indexed.digest import digest
from spellout.indexed.fields import index_fields, same_annotation
from spellout.inference.annotator import Annotator
from spellout.records import Document
from spellout.reindex import backlog
from spellout.reindex.reading import IDS_ONLY, fetch, in_batches
from spellout.setup.record import Record

FOREIGN_FIELD = "it has a field of its own named spellout, which ours would replace; rename that field"
SAMPLE_SIZE = 500
# Large documents fill a batch sooner, and make the sample smaller.
MAX_BATCHES = 10


def require_same_fields(index: str, record: Record, annotator: Annotator) -> None:
    """Otherwise the model would be given no sections or threads, or other ones than it learned."""
    for kind, ours, theirs in (
        ("section", annotator.section_field, record.section_field),
        ("thread", annotator.thread_field, record.thread_field),
    ):
        if ours != theirs:
            raise InputError(
                f"The {kind} field is {theirs or 'not set'} in {index} and {ours or 'not set'} in the model; "
                f"name the right model with --model, or run `spellout setup {index}` with this one."
            )


def has_foreign_field(hit: Json) -> bool:
    value = hit["_source"].get("spellout")
    return value not in (None, {}) and not is_own_object(value)


def is_in_the_way(hit: Json, record: Record) -> bool:
    """Whether it has text to annotate, but a field of the user's where our object would go."""
    return has_foreign_field(hit) and _needs_object(hit, _document(hit, record))


def fits_document(hit: Json, record: Record) -> bool:
    """Whether its object is finished, and made from this very text as the index is set up now."""
    stored = hit["_source"].get("spellout")
    return (
        is_own_object(stored)
        and stored.get("status") in (STATUS_OK, STATUS_TRUNCATED)
        # spellout 0.2 put these among the terms of the user's fields, and only a rewrite takes them out.
        and "expansions" not in stored
        and stored.get("digest") == digest(_document(hit, record))
    )


def annotated(annotator: Annotator, record: Record, hits: Sequence[Json]) -> Iterator[tuple[Json, Json]]:
    """The hits that should have our object, each with a fresh one."""
    wanting, documents = [], []
    for hit in hits:
        document = _document(hit, record)
        if _needs_object(hit, document) and not has_foreign_field(hit):
            wanting.append(hit)
            documents.append(document)
    return zip(wanting, index_fields(annotator, documents), strict=True)


def outdated(
    annotator: Annotator, record: Record, hits: Sequence[Json], *, verify: bool = False
) -> Iterator[tuple[Json, Json]]:
    """Those of `annotated` whose stored object differs. Unless told to verify, it trusts this model's own."""
    model = marked(annotator.model_id)

    def is_trusted(hit: Json) -> bool:
        return not verify and fits_document(hit, record) and hit["_source"]["spellout"].get("model") == model

    for hit, fresh in annotated(annotator, record, [hit for hit in hits if not is_trusted(hit)]):
        if not says_the_same(hit, fresh):
            yield hit, fresh


def says_the_same(hit: Json, fresh: Json) -> bool:
    stored = hit["_source"].get("spellout")
    return is_own_object(stored) and same_annotation(with_lists(stored), fresh)


def _needs_object(hit: Json, document: Document) -> bool:
    """Like the processor, we leave a document alone that never had any text."""
    return is_own_object(hit["_source"].get("spellout")) or bool(document.fields)


def _document(hit: Json, record: Record) -> Document:
    return document_from_source(
        hit["_id"], hit["_source"], record.fields, record.section_field, record.thread_field
    )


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
                stale += len(list(outdated(annotator, record, hits)))
            else:
                stale += sum(not fits_document(hit, record) for hit in hits)
    return Staleness(stale, sampled, found["total"]["value"])
