"""Whether a copy would hold what its source holds. `--to` is no general migrator: if not, it refuses."""

from spellout.engine.connection import Engine, Json, path
from spellout.errors import InputError
from spellout.reindex.checkpoints import read_seq_nos
from spellout.reindex.hazards import require_full_view, require_no_inference

_SOURCE_MODE = "index.mapping.source.mode"
# Its default depends on the version that made the index, so a copy has to be told.
VECTORS_EXCLUDED = "index.mapping.exclude_source_vectors"
_STORAGE = (_SOURCE_MODE, VECTORS_EXCLUDED, "index.mode", "index.derived_source.enabled")


def require_copyable(engine: Engine, index: str) -> None:
    if engine.is_serverless or read_seq_nos(engine, index, "max_seq_no") is None:
        raise InputError(
            f"--to needs the shard statistics of {index}, which this cluster or these credentials "
            "do not give; reindex in place."
        )
    if "synthetic" in (storage(engine, index).get(_SOURCE_MODE), _source_mapping(engine, index).get("mode")):
        raise InputError(
            f"{index} has a synthetic _source, so its documents cannot be read as they were sent; "
            "reindex in place, or load the new index from where they came from."
        )
    require_no_inference(engine, index)
    require_full_view(engine, index)


def require_same_storage(engine: Engine, index: str, copy: str) -> None:
    """An index template may have added to what the copy was created with."""
    theirs, ours = (
        storage(engine, each) | {"_source": _source_mapping(engine, each)} for each in (index, copy)
    )
    if differing := next((name for name in theirs | ours if theirs.get(name) != ours.get(name)), None):
        raise InputError(
            f"{copy} would not store documents as {index} does ({differing} differs); "
            f"delete {copy}, and give --to a name that no index template matches."
        )


def storage(engine: Engine, index: str) -> Json:
    """The settings in force, said or by default, that decide what is kept of a document."""
    params = {"include_defaults": True, "flat_settings": True}
    about = engine.request("GET", path(index, "_settings", ",".join(_STORAGE)), params=params).get(index, {})
    found = about.get("defaults", {}) | about.get("settings", {})
    return {name: str(found[name]).lower() for name in _STORAGE if name in found}


def _source_mapping(engine: Engine, index: str) -> Json:
    answer = engine.request("GET", path(index, "_mapping"), params={"filter_path": "*.mappings._source"})
    found: Json = answer.get(index, {}).get("mappings", {}).get("_source", {})
    return found
