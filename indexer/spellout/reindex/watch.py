"""Keeps a target's documents annotated by polling: for `reindex --watch`, and for the keeper.

Every write to a shard takes the next sequence number. All up to the shard's global checkpoint are finished,
so after a refresh, the range since the last checkpoint holds every document that has changed. All work is
such ranges, so it can be done a piece at a time, with the newest first, and be resumed after a crash.
"""

import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from spellout.engine.connection import Json
from spellout.engine.errors import AccessError, RequestError
from spellout.engine.field_kinds import describe_fields
from spellout.engine.scan import count, search, up_to_date
from spellout.errors import EngineError, InputError, ModelError
from spellout.inference.identity import model_id
from spellout.model.decisions import Decision
from spellout.model.folder import fingerprint
from spellout.progress import SILENT, Progress
from spellout.reindex import backlog
from spellout.reindex.in_place import EVERYTHING, Pass
from spellout.reindex.job import Job
from spellout.reindex.sources import Source, each_index, read_seq_nos, refresh, writable_sources
from spellout.reindex.tally import Tally
from spellout.setup.covering import Covering
from spellout.setup.nodes import OtherModelError

POLL_SECONDS = 2
# The least pause between two looks at an index that the plugin annotates, as each look refreshes it. Also
# between two passes over one without checkpoints, unless so many times a pass is longer.
SECONDS_BETWEEN_PASSES = 10
PAUSE_PER_PASS = 5
# Past this many acronyms, as after an import, reading everything once costs less than a query for each.
MOST_TARGETED = 50
# Past this many stretches, writes are outrunning the watcher, and new ones lengthen a stretch that waits.
MOST_APART = 100
_BAD_QUERY = 400


def keep_annotated(job: Job, target: str) -> Iterator[Tally]:
    """Never ends. Yields the tally of a whole reindex, then of each poll.

    Once it has begun, it outlasts an engine that goes away and a model folder that breaks.
    """
    watcher = Watcher(job, target)
    yield watcher.poll(job.progress)
    while True:
        time.sleep(POLL_SECONDS)
        try:
            yield watcher.poll()
        except AccessError:
            raise
        except (EngineError, InputError, ModelError) as error:
            watcher.complain(error)


@dataclass(slots=True)
class Stretch:
    """Documents to read: those of a shard that match `query`, from one sequence number to another."""

    shard: int
    first: int
    last: int
    query: Json

    @property
    def selection(self) -> Json:
        return {
            "bool": {"filter": [{"range": {"_seq_no": {"gte": self.first, "lte": self.last}}}, self.query]}
        }


@dataclass(slots=True)
class Position:
    """An index is right up to its `checkpoints`, but for its `stretches`.

    `was_live`: the plugin has annotated it ever since the checkpoints were read.
    """

    setup: str
    checkpoints: dict[int, int] = field(default_factory=dict)
    stretches: list[Stretch] = field(default_factory=list)
    was_live: bool = False

    def go_over(self, query: Json) -> None:
        self.stretches += (Stretch(shard, 0, last, query) for shard, last in self.checkpoints.items())

    def go_on(self, shard: int, last: int, query: Json) -> None:
        done, self.checkpoints[shard] = self.checkpoints.get(shard, -1), last
        for stretch in self.stretches[MOST_APART:]:
            if (stretch.shard, stretch.last, stretch.query) == (shard, done, query):
                stretch.last = last
                return
        self.stretches.append(Stretch(shard, done + 1, last, query))


@dataclass(slots=True)
class Ledger:
    """Each index's position, under `decisions` and `rules`: the model's id without any decision."""

    rules: str = ""
    decisions: Sequence[Decision] = ()
    positions: dict[str, Position] = field(default_factory=dict)

    @classmethod
    def from_json(cls, stored: Json) -> "Ledger":
        """An empty one if it is damaged. No index `was_live`, since one may have been paused meanwhile."""
        try:
            positions = {
                name: Position(
                    each["setup"],
                    {int(shard): last for shard, last in each["checkpoints"].items()},
                    [Stretch(**stretch) for stretch in each["stretches"]],
                )
                for name, each in stored["positions"].items()
            }
            return cls(stored["rules"], [Decision(**each) for each in stored["decisions"]], positions)
        except (KeyError, TypeError, ValueError, AttributeError):
            return cls()


class Watcher:
    """A stretch is dropped only when it is done, so a poll that fails is simply made again.

    A poll reads up to `most` documents. `has_turn` is asked where no plugin holds watchers to one model.
    """

    def __init__(
        self,
        job: Job,
        target: str,
        ledger: Ledger | None = None,
        *,
        most: int | None = None,
        has_turn: Callable[[], bool] = lambda: True,
    ) -> None:
        self.job, self.target, self.ledger = job, target, ledger or Ledger()
        self._covering = Covering(job.engine, target, job.progress)
        self._most, self._has_turn = most, has_turn
        self._seen = self._folder_state()
        self._sources: dict[str, Source] = {}
        self._is_planned = False
        self._prepared: set[str] = set()
        self._due: dict[str, float] = {}
        self._in_passes: set[str] = set()
        self._complaint: str | None = None

    @property
    def is_busy(self) -> bool:
        positions = self.ledger.positions
        return any(each.stretches or name not in self._prepared for name, each in positions.items())

    @property
    def expands(self) -> bool:
        """Whether the plugin widens the target's searches, and so keeps a search table."""
        return any(source.record.expand and source.is_live for source in self._sources.values())

    def poll(self, bar: Progress = SILENT) -> Tally:
        self._follow_folder()
        job = self.job
        self._covering.cover()
        # Resolved anew each time, to follow a rollover or a new setup.
        self._sources = sources = {each.name: each for each in writable_sources(job.engine, self.target, bar)}
        indices = [source.index for source in sources.values()]
        self.ledger.positions = positions = {name: self._position(source) for name, source in sources.items()}
        if not (any(index.own_pipeline for index in indices) or self._has_turn()):
            return Tally()
        if not self._is_planned:
            self._plan_for_model()
        busy = sum(bool(position.stretches or not position.checkpoints) for position in positions.values())
        most = self._most and -(-self._most // max(busy, 1))
        try:
            tally = each_index(
                job.engine, indices, lambda index: self._advance(sources[index.name], most, bar), job.progress
            )
        except OtherModelError:
            if self._seen == self._folder_state():
                raise
            return Tally()  # The annotator has followed the folder, as the next poll will.
        if self._seen == self._folder_state():
            self._complaint = None
        return tally

    def complain(self, error: Exception) -> None:
        if str(error) != self._complaint:
            self.job.progress.note(f"Still watching: {error}")
        self._complaint = str(error)

    def count_waiting(self) -> tuple[int, int]:
        """The documents that are pending or unannotated, and those that are yet to be read. It reads none."""
        pending = unread = 0
        for name, source in self._sources.items():
            fields, stretches = source.record.fields, self.ledger.positions[name].stretches
            nested_in = describe_fields(self.job.engine, name, fields).nested_in
            pending += self.job.count(source, backlog.pending_or(backlog.unannotated(fields, nested_in)))
            unread += sum(self.job.count(source, each.selection, each.shard) for each in stretches)
        return pending, unread

    def try_again(self) -> None:
        """Goes back to the documents that are still without meanings, since the engine refused them."""
        for name, source in self._sources.items():
            self.ledger.positions[name].go_over(self._backlog(source))

    def _folder_state(self) -> Hashable:
        return self.job.model and fingerprint(self.job.model)

    def _follow_folder(self) -> None:
        """Like the annotator, it keeps the model that it has while the folder is broken."""
        if self._seen != (current := self._folder_state()):
            try:
                reloaded = replace(self.job)
                reloaded.progress.note(f"The model is now {reloaded.annotator.model_id}.")
            except (InputError, ModelError) as error:
                self.complain(error)
            else:
                self.job, self._seen, self._prepared, self._due = reloaded, current, set(), {}
                self._is_planned = False

    def _position(self, source: Source) -> Position:
        """A new one for an index that was replaced, restored in place, or set up in another way."""
        settings = source.index.settings
        identity = settings.get("uuid"), settings.get("history"), source.index.final_pipeline
        setup = ascii((identity, source.record.to_json(), source.filters))
        if (known := self.ledger.positions.get(source.name)) and known.setup == setup:
            return known
        self._prepared.discard(source.name)
        self._due.pop(source.name, None)
        return Position(setup)

    def _advance(self, source: Source, most: int | None, bar: Progress) -> Tally:
        job, position = self.job, self.ledger.positions[source.name]
        if source.name not in self._prepared:
            job.prepare([source])
            self._prepared.add(source.name)
        position.was_live &= source.is_live
        if time.monotonic() >= self._due.get(source.name, 0):
            if not self._plan_for_writes(source, position):
                return self._whole_pass(source, position, bar)
        elif source.name in self._in_passes:
            waiting = self._backlog(source)
            return self._read(source, waiting, SILENT) if job.count(source, waiting) else Tally()
        tally = Tally()
        while position.stretches and tally.read < (most or float("inf")):
            tally.add(self._read_piece(source, position, most and most - tally.read, bar))
        return tally

    def _plan_for_model(self) -> None:
        annotator, ledger = self.job.annotator, self.ledger
        decisions = [replace(d, url="") for d in annotator.pipeline.decisions if d.state != "draft"]
        rules = model_id(annotator.model_id.partition("+")[0], [], annotator.pipeline.min_confidence)
        changed: dict[str, list[Decision]] = {}
        for decision in set(decisions).symmetric_difference(ledger.decisions):
            changed.setdefault(decision.acronym, []).append(decision)
        for name, position in ledger.positions.items():
            if rules != ledger.rules or len(changed) > MOST_TARGETED:
                position.stretches.clear()
                position.go_over(EVERYTHING)
                position.go_over(backlog.PENDING)  # These have no meanings at all, so they go first.
            elif changed:
                fields = self._sources[name].record.fields
                nested_in = describe_fields(self.job.engine, name, fields).nested_in
                for own in changed.values():
                    position.go_over(backlog.touched_by(own, annotator, fields, nested_in))
        ledger.rules, ledger.decisions, self._is_planned = rules, decisions, True

    def _plan_for_writes(self, source: Source, position: Position) -> bool:
        """False if the index has no checkpoints that can be used."""
        engine, name, done = self.job.engine, source.name, position.checkpoints
        if not (now := read_seq_nos(engine, name, "global_checkpoint")):
            count(engine, name)  # Raises while the shards are starting, which would look the same.
            now = read_seq_nos(engine, name, "global_checkpoint")
        # A shard that is still recovering gives a negative number.
        moved = {shard: last for shard, last in (now or {}).items() if last >= 0 and last != done.get(shard)}
        if not now or (moved and not refresh(engine, name)):
            return False
        query = backlog.not_by(self.job.annotator.model_id) if position.was_live else EVERYTHING
        # Always shard by shard, so that the slices of several watchers never change hands.
        for shard, last in moved.items():
            position.go_on(shard, last, query)
        position.was_live = source.is_live
        self._due[name] = time.monotonic() + SECONDS_BETWEEN_PASSES * position.was_live
        self._in_passes.discard(name)
        return True

    def _read_piece(self, source: Source, position: Position, most: int | None, bar: Progress) -> Tally:
        """The newest stretch, or its first `most` documents."""
        stretch = position.stretches[-1]
        try:
            size = self.job.count(source, stretch.selection, stretch.shard)
        except RequestError as error:
            # A field is not indexed, or the cluster allows no such query.
            if error.status != _BAD_QUERY or stretch.query == EVERYTHING:
                raise
            stretch.query = EVERYTHING
            return Tally()
        piece = replace(stretch, last=self._nth(source, stretch, most)) if most and size > most else stretch
        tally = self._read(source, piece.selection, bar, piece.shard) if size else Tally()
        stretch.first = piece.last + 1
        if stretch.first > stretch.last:
            position.stretches.pop()
        return tally

    def _nth(self, source: Source, stretch: Stretch, n: int) -> int:
        """The sequence number of the stretch's nth document."""
        n = min(n, int(source.index.settings.get("max_result_window", 10_000)))
        body = {"query": source.limit(stretch.selection), "sort": "_seq_no", "from": n - 1, "size": 1}
        where = {"preference": up_to_date(self.job.engine, stretch.shard)}
        hits = search(self.job.engine, source.name, body | {"_source": False}, where)["hits"]["hits"]
        return int(hits[0]["sort"][0]) if hits else stretch.last

    def _read(self, source: Source, query: Json, bar: Progress, shard: int | None = None) -> Tally:
        self.job.check_model([source])
        return Pass(self.job, source).run(query, bar, shard)

    def _whole_pass(self, source: Source, position: Position, bar: Progress) -> Tally:
        if source.name not in self._in_passes:
            self.job.progress.note(
                f"The shard checkpoints of {source.name} cannot be used (that takes _stats and _refresh), "
                "so edits are found by reading it again from time to time."
            )
        self._in_passes.add(source.name)
        started = time.monotonic()
        refresh(self.job.engine, source.name)
        tally = self._read(source, EVERYTHING, bar)
        position.stretches.clear()
        pause = max(SECONDS_BETWEEN_PASSES, PAUSE_PER_PASS * (time.monotonic() - started))
        self._due[source.name] = time.monotonic() + pause
        return tally

    def _backlog(self, source: Source) -> Json:
        """The documents that have no annotation, or a pending one."""
        fields = source.record.fields
        kinds = describe_fields(self.job.engine, source.name, fields)
        # Spares the documents that have no text and so never get a status. Where a field is mapped but not
        # indexed, the engine cannot tell which those are.
        telling = fields if len(kinds.analysed) + len(kinds.missing) == len(fields) and kinds.analysed else ()
        return backlog.pending_or(backlog.unannotated(telling, kinds.nested_in))
