"""What writing a stored document again, in place or to a copy, would lose, change or cost."""

import json
import re
import uuid
from collections.abc import Iterator

from spellout.engine.bulk import Action, stream_bulk
from spellout.engine.connection import Engine, Json, path
from spellout.errors import EngineError

# Fields that call a model on every write, and whose results are not in the _source that we read.
_INFERRING_TYPES = ("semantic_text", "semantic")
# Java and Python spell the same doubles alike in this form, from 0.001 to under ten million.
_PLAIN_DECIMAL = re.compile(r"-?(?!0\.000)\d{1,7}\.\d+")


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
