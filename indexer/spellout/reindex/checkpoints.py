"""How far the writes to each shard have come."""

from spellout.engine.connection import Engine, path
from spellout.engine.errors import CANNOT_LOOK, RequestError


def read_seq_nos(engine: Engine, index: str, kind: str) -> dict[int, int] | None:
    """By shard: `global_checkpoint`, up to which every copy has every write, or `max_seq_no`.

    None where the engine does not tell.
    """
    params = {"level": "shards", "filter_path": f"indices.*.shards.*.seq_no.{kind}"}
    try:
        stats = engine.request("GET", path(index, "_stats", "docs"), params=params)
    except RequestError as error:
        if error.status not in CANNOT_LOOK:
            raise
        return None
    shards = stats.get("indices", {}).get(index, {}).get("shards", {})
    return {
        int(shard): max(each["seq_no"][kind] for each in copies) for shard, copies in shards.items()
    } or None
