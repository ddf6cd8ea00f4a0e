"""Writes stored documents back with our object changed: at their own _version, and over nobody's edit.

An application may supply its own versions, and nothing shows that it does. So no write of ours may raise one.
A write does advance _seq_no, so one that is conditional on an earlier read of the document gets a conflict.
"""

import json
import re
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from spellout import overlap
from spellout.engine.backoff import Backoff
from spellout.engine.bulk import CONFLICT, Action, Outcome, stream_bulk
from spellout.engine.connection import Engine, Json, path
from spellout.engine.errors import CANNOT_LOOK, RequestError
from spellout.engine.verbatim import Verbatim
from spellout.errors import EngineError
from spellout.progress import Progress
from spellout.reindex.reading import Key, fetch
from spellout.reindex.same_version import overwrite
from spellout.reindex.tally import Tally, raise_if_fatal
from spellout.setup.pipelines import NO_PIPELINE
from spellout.setup.record import Record
from spellout.setup.refusals import require_rewritable
from spellout.setup.targets import Index, covers

# The plugin's write filter takes this for: run no pipeline, and write at the version that follows.
KEEP_VERSION = "spellout@keep-version:"
AFTER_CONFLICTS = Backoff(retries=12, first_seconds=0.01, longest_seconds=1)
SECONDS_BETWEEN_LOOKS = 1.0

# A document as it was read, and the source that it should have.
Rewrite = tuple[Json, Verbatim]
Edit = Callable[[Sequence[Json]], Iterable[Rewrite]]
# Fields that call a model on every write, and whose results are not in the _source that we read.
_INFERRING_TYPES = ("semantic_text", "semantic")
# Java and Python spell the same doubles alike in this form, from 0.001 to under ten million.
_PLAIN_DECIMAL = re.compile(r"-?(?!0\.000)\d{1,7}\.\d+")


@dataclass
class Rewriter:
    """For one index; threads may share it. `record` is needed only while our pipeline is attached."""

    engine: Engine
    index: Index
    record: Record | None
    progress: Progress
    _is_checked: bool = field(default=False, init=False)
    _has_filter: bool = field(default=False, init=False)
    _waits_for: str = field(default="", init=False)

    def rewrite(self, hits: Sequence[Json], edit: Edit) -> Tally:
        """A document that changes meanwhile is read and edited again. One that is deleted stays so."""
        tally = Tally(read=len(hits))
        skip = partial(tally.fail, progress=self.progress)
        for attempt, _ in enumerate(AFTER_CONFLICTS.attempts()):
            rewrites = list(edit(list(fetch(self.engine, hits, skip)) if attempt else hits))
            if not rewrites or not (hits := self._write(rewrites, tally)):
                return tally
        for hit in hits:
            tally.fail(self.index.name, hit["_id"], "it changed again before every write", self.progress)
        return tally

    def check(self) -> None:
        """Raises if the documents cannot be written again without harm."""
        require_rewritable(self.index)
        require_full_view(self.engine, self.index.name)
        require_no_inference(self.engine, self.index.name)
        self._has_filter = self._filter_answers()
        if not self._has_filter:
            self._require_no_pipeline_of_theirs()
        self._is_checked = True

    def _write(self, rewrites: Sequence[Rewrite], tally: Tally) -> list[Json]:
        """Gives the hits that another write has overtaken."""
        if not self._is_checked:
            self.check()
        self._wait_for_by_query()
        done: list[tuple[Json, Outcome | None]] = []
        unfiltered = [] if self._has_filter else list(rewrites)
        if self._has_filter:
            outcomes = self._if_unchanged(rewrites, lambda hit: f"{KEEP_VERSION}{hit['_version']}")
            for rewrite, answer in zip(rewrites, outcomes, strict=True):
                # During an upgrade, one request may reach a node that has the filter and the next one not.
                if _met_no_filter(answer):
                    unfiltered.append(rewrite)
                else:
                    done.append((rewrite[0], answer))
        if unfiltered:
            done += self._write_without_filter(unfiltered, tally)
        overtaken = []
        for hit, outcome in done:
            if outcome is None or outcome.status == CONFLICT:
                overtaken.append(hit)
            else:
                tally.count_write(outcome, self.progress)
        return overtaken

    def _wait_for_by_query(self) -> None:
        """Such a task stops at the first document that was written after it began."""
        while task := _by_query_task(self.engine, self.index):
            if self._waits_for != task:
                self._waits_for = task
                self.progress.note(f"Waiting for {task} to end, since a write of ours would stop it.")
            overlap.sleep(SECONDS_BETWEEN_LOOKS)

    def _write_without_filter(
        self, rewrites: Sequence[Rewrite], tally: Tally
    ) -> Iterable[tuple[Json, Outcome | None]]:
        self._require_no_pipeline_of_theirs()
        safe = []
        for hit, source in rewrites:
            # Nothing but the filter can keep a final pipeline from running, not even our own.
            if self.index.own_pipeline and (number := respelled_number(source.without("spellout").text)):
                reason = f"the pipeline would respell its number {number}; install this release's plugin"
                tally.fail(self.index.name, hit["_id"], reason, self.progress)
            else:
                safe.append((hit, source))
        # A data stream takes no other kind of write, and no versions from its writers.
        outcomes: Sequence[Outcome | None] = (
            self._if_unchanged(safe, lambda hit: NO_PIPELINE)
            if self.index.data_stream
            else overwrite(self.engine, self.index.name, safe)
        )
        return zip((hit for hit, _ in safe), outcomes, strict=True)

    def _if_unchanged(self, rewrites: Sequence[Rewrite], pipeline: Callable[[Json], str]) -> list[Outcome]:
        def action(hit: Json, source: Verbatim) -> Action:
            condition = {"if_seq_no": hit["_seq_no"], "if_primary_term": hit["_primary_term"]}
            place = Key.of(hit).metadata(self.index.name)
            return Action("index", place | condition | {"pipeline": pipeline(hit)}, source)

        actions = (action(*each) for each in rewrites)
        return list(stream_bulk(self.engine, actions, never_create=self.index.name))

    def _filter_answers(self) -> bool:
        """Without the filter this write fails by its pipeline's name, and with it for lack of a document."""
        absent = absent_document(self.index.name) | {"_seq_no": 0, "_primary_term": 1}
        routing = {} if self.index.data_stream else {"_routing": "spellout"}
        try:
            (outcome,) = self._if_unchanged(
                [(absent | routing, Verbatim.of({}))], lambda hit: f"{KEEP_VERSION}1"
            )
        except RequestError as error:
            # A cluster without ingest nodes refuses the whole request.
            if error.error_type != "illegal_state_exception":
                raise
            return False
        raise_if_fatal(outcome)
        return not _met_no_filter(outcome)

    def _require_no_pipeline_of_theirs(self) -> None:
        called = self.record and self.record.previous_pipeline
        theirs = called if self.index.own_pipeline else self.index.final_pipeline
        if theirs not in (None, NO_PIPELINE):
            raise EngineError(
                f"Without the spellout plugin, writing the documents of {self.index.name} again would "
                f"rerun its final pipeline {theirs}; install the plugin, make that the default pipeline, "
                "or copy the index with `spellout reindex --to`."
            )


def absent_document(index: str) -> Json:
    """For a write that is sent only to see how it is refused."""
    return {"_index": index, "_id": uuid.uuid4().hex}


def require_full_view(engine: Engine, index: str) -> None:
    """Under field- or document-level security we would write back only what is not hidden.

    Engines refuse every update from such credentials. This one names no document, so it writes nothing.
    """
    probe = Action("update", absent_document(index) | {"routing": "spellout"}, {"doc": {}})
    (outcome,) = stream_bulk(engine, [probe], never_create=index)
    if outcome.error_type == "security_exception":
        raise EngineError(
            f"Documents of {index} written with these credentials might not be whole ({outcome.error}); "
            "use some that may read and write all of it."
        )


def require_no_inference(engine: Engine, index: str) -> None:
    # From this version on, the results come with the vectors that we ask for.
    if engine.kind == "elasticsearch" and engine.version >= (9, 2):
        return
    (about,) = engine.request("GET", path(index, "_mapping")).values()
    if field := next(_inferring_fields(about["mappings"]), None):
        raise EngineError(
            f"Writing the documents of {index} again would rerun inference for its field {field}, which "
            "may be billed; if you accept that, load them again or use the engine's own _update_by_query."
        )


def respelled_number(source: str) -> str | None:
    """The first number that a pipeline, which parses a document and writes it anew, may spell otherwise."""
    decimals: list[str] = []
    json.loads(source, parse_float=decimals.append)
    changed = (each for each in decimals if not _PLAIN_DECIMAL.fullmatch(each) or repr(float(each)) != each)
    return next(changed, None)


def _inferring_fields(mapping: Json, prefix: str = "") -> Iterator[str]:
    for name, about in (mapping.get("properties", {}) | mapping.get("fields", {})).items():
        if about.get("type") in _INFERRING_TYPES:
            yield prefix + name
        yield from _inferring_fields(about, f"{prefix}{name}.")


def _by_query_task(engine: Engine, index: Index) -> str | None:
    """A running _delete_by_query or _update_by_query on the index, if the engine tells."""
    params = {"actions": "indices:data/write/*/byquery", "detailed": True, "group_by": "none"}
    for task in engine.find("/_tasks", params=params, absent=CANNOT_LOOK).get("tasks", ()):
        # Such as "delete-by-query [wiki, logs-*]".
        if named := re.match(r"\S+ \[(.*?)\]", task.get("description", "")):
            patterns = ["*" if each in ("", "_all") else each for each in named[1].split(", ")]
            if any(covers(pattern, name) for pattern in patterns for name in index.names):
                return named[0]
    return None


def _met_no_filter(outcome: Outcome) -> bool:
    return KEEP_VERSION in (outcome.error or "")
