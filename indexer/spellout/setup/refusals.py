"""Why spellout must stay off an index. Every command that writes asks here, before it changes anything.

The plugin refuses the same indices, in Target.java.
"""

from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import chain, islice

from spellout.engine.connection import Engine, Json
from spellout.engine.errors import AccessError
from spellout.engine.roles import PRIVILEGE, grants_on
from spellout.engine.scan import scan_pages
from spellout.errors import EngineError
from spellout.indexed.bookkeeping import has_own_status, is_own_object
from spellout.progress import Progress
from spellout.setup.mapping import blueprint, mapped_object
from spellout.setup.targets import Index, future_names

DOCUMENTS_INSPECTED = 100_000
_MODES = ("", "standard", "logsdb", "lookup", "vectordb_document")
_NO_REWRITE = "so its documents cannot be annotated again"
_NO_OBJECT = "so it cannot hold the spellout object"


class RefusedError(EngineError):
    """`reason` is the rest of a sentence that begins with the index's name."""

    def __init__(self, index: Index, reason: str, remedy: str | None = None) -> None:
        self.reason = reason
        self.remedy = remedy or "load its documents into an index without that, and use it"
        super().__init__(f"{index.name} {reason}; {self.remedy}.")


def require_supported(index: Index) -> None:
    require_rewritable(index)
    if holds_copies(index.mappings):
        raise RefusedError(
            index,
            "holds copies of spellout's object from another index, under a mapping that the engine guessed",
            f"take them out with `spellout teardown {index.name}`, or leave them behind with "
            f"`spellout reindex {index.name} --to NEW` and set up NEW",
        )
    has_runtime_field = any(
        name.partition(".")[0] == "spellout" for name in index.mappings.get("runtime", ())
    )
    if has_runtime_field or not _can_be_ours(mapped_object(index.mappings)):
        raise RefusedError(index, "has a different field named spellout, which ours would replace")


def require_rewritable(index: Index) -> None:
    if reason := next(_obstacles(index), None):
        raise RefusedError(index, reason)


def holds_copies(mappings: Json) -> bool:
    """Whether our object came in with documents that were copied, and was mapped dynamically."""
    theirs = mapped_object(mappings)
    names = theirs.get("properties", {}).keys()
    return names >= {"status", "digest"} and is_own_object(dict.fromkeys(names)) and not _can_be_ours(theirs)


def refuse_unmapped_field(engine: Engine, index: Index, progress: Progress) -> None:
    """Where new fields are not mapped, only the documents can show that `spellout` is the user's own."""
    maps_new_fields = str(index.mappings.get("dynamic")).lower() not in ("false", "runtime")
    if maps_new_fields or mapped_object(index.mappings):
        return
    with closing(scan_pages(engine, index.name, options={"_source": ["spellout"]})) as pages:
        hits = islice(chain.from_iterable(pages), DOCUMENTS_INSPECTED)
        for hit in progress.track(hits, f"Inspecting {index.name}"):
            if (value := hit.get("_source", {}).get("spellout")) is not None and not has_own_status(value):
                reason = f"has a different field named spellout (in the document {hit['_id']!r})"
                raise RefusedError(index, f"{reason}, which ours would replace", "rename that field first")


def refuse_leak_to_roles(
    engine: Engine, target: str, indices: Sequence[Index], fields: Sequence[str]
) -> tuple[str, ...] | None:
    """Our object holds phrases from all the text fields, so whoever is denied one must be denied ours.

    Gives the names that it has checked, or None if no index of any name could leak.
    """
    names = {*target.split(","), *future_names(target, indices)}
    for index in indices:
        names.update(index.aliases, [f".ds-{index.data_stream}-*" if index.data_stream else index.name])
    try:
        if not any(_leaks(engine, {"*"}, fields)):
            return None
    except AccessError as error:
        raise EngineError(
            f"These credentials may not read the roles, to check that none would see hidden text through "
            f"spellout's fields; give them {PRIVILEGE[engine.kind]}, or check it yourself and add "
            "--skip-role-check."
        ) from error
    for holder, hidden in _leaks(engine, names, fields):
        raise EngineError(
            f"On {target}, {holder} is denied {hidden} but could read its meanings in spellout.*; "
            f"deny it spellout.* too, or leave {hidden} out of --fields."
        )
    return tuple(sorted(names))


def _leaks(engine: Engine, names: set[str], fields: Sequence[str]) -> Iterator[tuple[str, str]]:
    holding_text = [
        f"spellout.{name}{suffix}"
        for name, about in blueprint("mapping")["properties"].items()
        for suffix in ("", *(f".{subfield}" for subfield in about.get("fields", ())))
        if name not in ("status", "model")
    ]
    for grant in grants_on(engine, names):
        if (hidden := next(filter(grant.hides, fields), None)) and any(map(grant.shows, holding_text)):
            yield grant.holder, hidden


def _obstacles(index: Index) -> Iterator[str]:
    if (mode := index.setting("mode")) not in _MODES:
        yield f"has index.mode {mode}, {_NO_REWRITE if mode == 'time_series' else _NO_OBJECT}"
    for name in ("disable_sequence_numbers", "append_only.enabled"):
        if index.setting(name) == "true":
            yield f"has index.{name}, {_NO_REWRITE}"
    if index.setting("ingestion_source.type") not in ("", "none"):
        yield "has pull-based ingestion, which does not wait for our pipeline and takes no other writes"
    if index.setting("derived_source.enabled") == "true":
        yield f"has index.derived_source.enabled, {_NO_OBJECT}"
    for name in ("subobjects", "enabled"):
        if str(index.mappings.get(name)).lower() == "false":
            yield f"is mapped with `{name}: false`, {_NO_OBJECT}"
    source = index.mappings.get("_source", {})
    if source.get("enabled") is False or "disabled" in (
        source.get("mode"),
        index.setting("mapping.source.mode"),
    ):
        yield "has its _source off, so rewriting a document would lose fields"
    if source.get("includes") or source.get("excludes"):
        yield "has its _source pruned, so rewriting a document would lose fields"


def _can_be_ours(theirs: Json) -> bool:
    """What is mapped must have our types. Other fields are those of an earlier release, or the user's."""
    ours = blueprint("mapping")["properties"]
    types = {name: about.get("type", "object") for name, about in theirs.get("properties", {}).items()}
    return (
        theirs.get("type", "object") == "object"
        and theirs.get("enabled") is not False
        and all(types[name] == ours[name]["type"] for name in types.keys() & ours)
        and types.keys() - ours <= ({"implied", "expansions"} if "digest" in types else set())
    )
