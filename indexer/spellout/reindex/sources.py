"""The indices behind a name that reindexing can safely read and write."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from spellout.engine.connection import Engine, Json, path
from spellout.engine.errors import CANNOT_LOOK, AccessError, DiskFullError
from spellout.errors import EngineError
from spellout.progress import Progress
from spellout.reindex.tally import Tally
from spellout.setup import pipelines
from spellout.setup.record import Record
from spellout.setup.refusals import require_supported
from spellout.setup.targets import Index, covers, find_if_there, find_indices


@dataclass(frozen=True, slots=True)
class Source:
    """One index. `filters` are those of the aliases by which it was named; any one admits a document.

    `is_live`: the plugin annotates what is written to it.
    """

    index: Index
    record: Record
    filters: tuple[Json, ...] = ()
    is_live: bool = False

    @property
    def name(self) -> str:
        return self.index.name

    @property
    def shards(self) -> int:
        return int(self.index.settings["number_of_shards"])

    def limit(self, query: Json) -> Json:
        return (
            {"bool": {"filter": [query, {"bool": {"should": list(self.filters)}}]}} if self.filters else query
        )


def writable_sources(engine: Engine, target: str, progress: Progress) -> list[Source]:
    """Reports and skips the indices that are read-only or not set up."""
    indices = find_indices(engine, target)
    if full := next((index for index in indices if index.disk_is_full), None):
        raise DiskFullError(full.name)
    sources = describe_sources(engine, target, [index for index in indices if not index.why_not_writable])
    skipped = [
        f"{index.name}: it is {index.why_not_writable or 'not set up'}"
        for index in indices
        if index.name not in sources
    ]
    if not sources:
        cause = f"Skipped {skipped[-1]}" if skipped else f"No index matches {target}"
        raise EngineError(f"{cause}; reindex needs a writable index on which `spellout setup` has run.")
    for reason in skipped:
        progress.note(f"Skipped {reason}.")
    return list(sources.values())


def describe_sources(engine: Engine, target: str, indices: list[Index]) -> dict[str, Source]:
    """Those that are open and set up, by name. Raises if one is of a kind that is not supported."""
    stored = pipelines.own_pipelines(engine) if any(index.own_pipeline for index in indices) else {}
    sources = {}
    for index in indices:
        if (record := pipelines.effective_record(index, stored)) and not index.closed:
            require_supported(index)
            is_live = index.own_pipeline in stored and pipelines.needs_plugin(stored[index.own_pipeline])
            sources[index.name] = Source(index, record, _alias_filters(target, index), is_live)
    return sources


def each_index(
    engine: Engine, indices: Iterable[Index], work: Callable[[Index], Tally], progress: Progress
) -> Tally:
    """Skips an index that is deleted meanwhile. Any other's error is raised after the rest had their turn."""
    tally, errors = Tally(), []
    for index in indices:
        try:
            tally.add(work(index))
        except AccessError:
            raise
        except EngineError as error:
            if _as_it_is_now(engine, index):
                errors.append(error)
            else:
                progress.note(f"Skipped {index.name}: it was deleted meanwhile.")
    if errors:
        raise errors[0]
    return tally


def require_same_setup(engine: Engine, index: Index) -> None:
    """A long run must not go on after `teardown`, or with the fields of an earlier setup."""
    now = _as_it_is_now(engine, index)
    if not now or (now.record, now.final_pipeline) != (index.record, index.final_pipeline):
        raise EngineError(
            f"The setup of {index.name} has changed since this run began; run the command again."
        )


def require_refresh(engine: Engine, *indices: str) -> None:
    """Makes all earlier writes searchable."""
    for index in indices:
        if engine.request("POST", path(index, "_refresh"))["_shards"]["failed"]:
            raise EngineError(f"A shard of {index} could not be refreshed; run the command again.")


def refresh(engine: Engine, index: str) -> bool:
    """False if the privilege for that is lacking."""
    try:
        require_refresh(engine, index)
    except AccessError:
        return False
    return True


def read_seq_nos(engine: Engine, index: str, kind: str) -> dict[int, int] | None:
    """By shard: `global_checkpoint`, up to which every copy has every write, or `max_seq_no`.

    None where the engine does not tell.
    """
    params = {"level": "shards", "filter_path": f"indices.*.shards.*.seq_no.{kind}"}
    stats = engine.find(path(index, "_stats", "docs"), params=params, absent=CANNOT_LOOK)
    shards = stats.get("indices", {}).get(index, {}).get("shards", {})
    return {
        int(shard): max(each["seq_no"][kind] for each in copies) for shard, copies in shards.items()
    } or None


def _as_it_is_now(engine: Engine, index: Index) -> Index | None:
    found = find_if_there(engine, index.name) or ()
    return next((now for now in found if now.identity == index.identity), None)


def _alias_filters(target: str, index: Index) -> tuple[Json, ...]:
    parts = target.split(",")
    if any(covers(part, index.name) for part in parts):
        return ()
    named = [about for alias, about in index.aliases.items() if any(covers(part, alias) for part in parts)]
    return tuple(about["filter"] for about in named) if all("filter" in about for about in named) else ()
