"""The index that `--to` fills: made like its source, and marked as ours until the aliases move to it.

`--to` is no general migrator: it refuses where a copy would not hold what its source holds.
"""

import re
from contextlib import suppress
from dataclasses import dataclass, replace

from spellout.engine.connection import Engine, Json, path
from spellout.engine.errors import NOT_OFFERED, AccessError, RequestError
from spellout.errors import EngineError, InputError
from spellout.progress import Progress
from spellout.reindex.claim import Claim
from spellout.reindex.rewriting import require_full_view, require_no_inference
from spellout.reindex.sources import read_seq_nos
from spellout.setup.pipelines import NO_PIPELINE
from spellout.setup.refusals import holds_copies
from spellout.setup.targets import COPY_MARK
from spellout.setup.templates import expected_index

MARK_FORMAT = 1

# Settings that describe one index's own life, and that the engine refuses or misreads on another.
_NOT_COPIED = (
    "index.uuid",
    "index.creation_date",
    "index.provided_name",
    "index.version.",
    "index.history.",
    "index.blocks.",
    "index.verified_",
    "index.resize.",
    "index.shrink.",
    "index.routing.allocation.initial_recovery.",
    "index.remote_store.",
    "index.xpack.ccr.",
    "archived.",
    # The copy gets these when it is full. Its name need not hold a date.
    "index.lifecycle.name",
    "index.lifecycle.parse_origination_date",
)
_WHILE_FILLING = {
    # Said outright, since a template may name pipelines. The documents have been through them once.
    "index.default_pipeline": NO_PIPELINE,
    "index.final_pipeline": NO_PIPELINE,
    # A remembered deletion would refuse a document that came back with a lower version.
    "index.gc_deletes": "-1",
}
_POLICY, _ORIGINATION = "index.lifecycle.name", "index.lifecycle.origination_date"
_CREATED = "index.creation_date"
_SOURCE_MODE = "index.mapping.source.mode"
# Its default depends on the version that made the index, so a copy has to be told.
VECTORS_EXCLUDED = "index.mapping.exclude_source_vectors"
_STORAGE = (_SOURCE_MODE, VECTORS_EXCLUDED, "index.mode", "index.derived_source.enabled")


@dataclass(frozen=True, slots=True)
class Mark:
    """Kept in the copy's _meta.

    `pausing`: the source's write block is ours. `sealed_at`: how many writes the copy had taken when we
    finished with it; any more are somebody else's, and filling it again would undo them.
    """

    source: str
    source_uuid: str
    pausing: bool = False
    sealed_at: int | None = None

    def to_json(self) -> Json:
        return {"format": MARK_FORMAT} | {name: getattr(self, name) for name in self.__slots__}


def describe_index(engine: Engine, name: str) -> Json:
    """Aliases, mappings and flat settings. Empty if no index has exactly this name."""
    about: Json = engine.find(path(name), params={"flat_settings": True}).get(name, {})
    return about


@dataclass(frozen=True, slots=True)
class CopyIndex:
    engine: Engine
    name: str
    claim: Claim

    @property
    def _keeps_creation_date(self) -> bool:
        """OpenSearch's policies count an index's age from that date, which older versions refuse."""
        return self.engine.kind == "opensearch" and self.engine.version >= (3, 4)

    def read_mark(self) -> Mark | None:
        stored = describe_index(self.engine, self.name).get("mappings", {}).get("_meta", {}).get(COPY_MARK)
        if stored is None:
            return None
        if stored.pop("format", None) != MARK_FORMAT:
            raise EngineError(f"A newer spellout began the copy {self.name}; finish it with that one.")
        return Mark(**stored)

    def write_mark(self, mark: Mark | None) -> None:
        meta = describe_index(self.engine, self.name)["mappings"].get("_meta", {})
        meta = {key: value for key, value in meta.items() if key != COPY_MARK}
        meta |= {COPY_MARK: mark.to_json()} if mark else {}
        self.engine.change("PUT", path(self.name, "_mapping"), {"_meta": meta})

    def open(self, source: str) -> Mark:
        """Creates the copy, or checks that our earlier copy of the same source may be filled again."""
        original = describe_index(self.engine, source)
        self._refuse_to_break_rollover(source, original["settings"])
        mark = Mark(source, original["settings"]["index.uuid"])
        if not self.engine.find(path(self.name, "_settings", "index.uuid")):
            self._create(original, mark)
        found = self.read_mark()
        if found is None or found.source_uuid != mark.source_uuid:
            raise InputError(
                f"{self.name} exists and is not spellout's copy of {source}; give --to a new name."
            )
        require_same_storage(self.engine, source, self.name)
        was_written_to = found.sealed_at not in (None, self._writes_taken())
        if was_written_to or self.claim.users_aliases():
            raise InputError(
                f"{self.name} is in use (it has an alias, or writes of its own), and copying again "
                "could undo those writes; give --to a new name."
            )
        return mark

    def begin(self, mark: Mark) -> None:
        """Takes the pipelines off, once the mark tells other commands to leave the copy alone."""
        self.follow_mapping(mark)
        self._put_as_owner("_settings", _WHILE_FILLING)

    def follow_mapping(self, mark: Mark) -> None:
        """Fields that the source has gained must get the same types, not guessed ones."""
        self._put_as_owner("_mapping", _marked(describe_index(self.engine, mark.source)["mappings"], mark))

    def finish(self, mark: Mark, progress: Progress) -> None:
        """Attaches the source's pipelines and policy, so that the copy is ready for writers."""
        self.claim.require()
        self.write_mark(replace(mark, sealed_at=self._writes_taken()))
        settings = describe_index(self.engine, mark.source)["settings"]
        restored = {key: settings.get(key) for key in _WHILE_FILLING}
        self._put_as_owner("_settings", restored | self._lifecycle(mark.source, settings))
        if self.engine.kind == "opensearch":
            self._carry_state_management(mark.source, progress)

    def _lifecycle(self, source: str, settings: Json) -> Json:
        """The source's policy, and the moment from which that counts its age."""
        if not (policy := settings.get(_POLICY)):
            return {}
        answer = self.engine.find(path(source, "_ilm", "explain"), absent=NOT_OFFERED)
        explained = answer.get("indices", {}).get(source, {})
        since = settings.get(_ORIGINATION) or explained.get("lifecycle_date_millis")
        # The age of an index that has yet to roll over begins then. An earlier date would delete it too soon.
        will_roll_over = settings.get("index.lifecycle.rollover_alias") and (
            settings.get("index.lifecycle.indexing_complete") != "true"
        )
        return {_POLICY: policy} | ({} if will_roll_over else {_ORIGINATION: since or settings[_CREATED]})

    def _carry_state_management(self, source: str, progress: Progress) -> None:
        """OpenSearch keeps an index's policy outside of its settings."""

        def policy_of(index: str) -> str | None:
            answer = self.engine.find(path("_plugins", "_ism", "explain", index), absent=NOT_OFFERED)
            explained: Json = answer.get(index, {})
            return explained.get("index.plugins.index_state_management.policy_id")

        try:
            if not (policy := policy_of(source)):
                return
            if not policy_of(self.name):
                self.engine.request(
                    "POST", path("_plugins", "_ism", "add", self.name), body={"policy_id": policy}
                )
            if policy_of(self.name) == policy:
                if not self._keeps_creation_date:
                    progress.note(f"{self.name} has the ISM policy {policy}, which counts its age from now.")
                return
        except AccessError:
            pass
        progress.note(f"{self.name} may lack the ISM policy of {source}; check with _plugins/_ism/explain.")

    def _create(self, original: Json, mark: Mark) -> None:
        self._refuse_template_aliases()
        settings = {
            key: value for key, value in original["settings"].items() if not key.startswith(_NOT_COPIED)
        }
        if self._keeps_creation_date:
            settings[_CREATED] = original["settings"][_CREATED]
        if excluded := storage(self.engine, mark.source).get(VECTORS_EXCLUDED):
            settings[VECTORS_EXCLUDED] = excluded
        body = {"settings": settings | _WHILE_FILLING, "mappings": _marked(original["mappings"], mark)}
        try:
            self.engine.request("PUT", path(self.name), body=body)
        except RequestError as error:
            # Another slice was first.
            if error.error_type != "resource_already_exists_exception":
                raise

    def _refuse_to_break_rollover(self, source: str, settings: Json) -> None:
        """The copy inherits the setting, which lifecycle policies and state management name differently."""
        rolls_over = any(key.endswith(".rollover_alias") and alias for key, alias in settings.items())
        if rolls_over and not re.fullmatch(r".*-[0-9]+", self.name):
            raise InputError(
                f"{source} has a rollover alias, and rollover cannot count on from {self.name}; "
                f"give --to a name that ends in a dash and digits, like {self.name}-000001."
            )

    def _refuse_template_aliases(self) -> None:
        """In a live alias, a half-filled copy would double the hits and could take or fail the writes."""
        with suppress(AccessError):
            if (expected := expected_index(self.engine, self.name)) and expected.aliases:
                raise InputError(
                    f"An index template would put {self.name} in the alias {min(expected.aliases)} "
                    "while it is half full; give --to a name that the template does not match."
                )

    def _writes_taken(self) -> int:
        if (highest := read_seq_nos(self.engine, self.name, "max_seq_no")) is None:
            raise EngineError(f"The shard statistics of {self.name} cannot be read; check your privileges.")
        return sum(seq_no + 1 for seq_no in highest.values())

    def _put_as_owner(self, part: str, body: Json) -> None:
        self.claim.require()
        self.engine.change("PUT", path(self.claim.alias, part), body)


def require_copyable(engine: Engine, index: str) -> None:
    if engine.is_serverless or read_seq_nos(engine, index, "max_seq_no") is None:
        raise InputError(
            f"--to needs the shard statistics of {index}, which this cluster or these credentials "
            "do not give; reindex in place."
        )
    kept = storage(engine, index)
    if "synthetic" in (kept.get(_SOURCE_MODE), kept["_source"].get("mode")):
        raise InputError(
            f"{index} has a synthetic _source, so its documents cannot be read as they were sent; "
            "reindex in place, or load the new index from where they came from."
        )
    require_no_inference(engine, index)
    require_full_view(engine, index)


def require_same_storage(engine: Engine, index: str, copy: str) -> None:
    """An index template may have added to what the copy was created with."""
    theirs, ours = storage(engine, index), storage(engine, copy)
    if differing := next((name for name in theirs | ours if theirs.get(name) != ours.get(name)), None):
        raise InputError(
            f"{copy} would not store documents as {index} does ({differing} differs); "
            f"delete {copy}, and give --to a name that no index template matches."
        )


def storage(engine: Engine, index: str) -> Json:
    """What decides how a document is kept: the settings in force, and the mapping of `_source`."""
    params = {"include_defaults": True, "flat_settings": True}
    about = engine.request("GET", path(index, "_settings", ",".join(_STORAGE)), params=params).get(index, {})
    found = about.get("defaults", {}) | about.get("settings", {})
    mapped = {"_source": describe_index(engine, index).get("mappings", {}).get("_source", {})}
    return {name: str(found[name]).lower() for name in _STORAGE if name in found} | mapped


def _marked(mappings: Json, mark: Mark) -> Json:
    if holds_copies(mappings):
        theirs = {name: about for name, about in mappings["properties"].items() if name != "spellout"}
        mappings = mappings | {"properties": theirs}
    return mappings | {"_meta": mappings.get("_meta", {}) | {COPY_MARK: mark.to_json()}}
