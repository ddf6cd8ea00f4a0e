"""The JSON in es_templates/, and the names under which spellout stores things in a cluster."""

import hashlib
import json
import re
from typing import Any

from spellout.engine.connection import Json
from spellout.resources import bundled

PREFIX = "spellout@"


def blueprint(name: str, **values: Any) -> Json:
    """The file's content, with each value "$key" replaced by the argument of that name."""
    placeholders = {f"${key}": value for key, value in values.items()}

    def fill(found: Json) -> Json:
        return {
            key: placeholders.get(value, value) if isinstance(value, str) else value
            for key, value in found.items()
        }

    text = (bundled("es_templates") / f"{name}.json").read_text(encoding="utf-8")
    filled: Json = json.loads(text, object_hook=fill)
    return filled


def own_name(target: str, *contents: Any) -> str:
    """Readable by its target; with contents, different for each target and contents."""
    name = PREFIX + re.sub(r"[^a-z0-9_.-]", "_", target)[:100]
    if not contents:
        return name
    return f"{name}-{hashlib.sha256(json.dumps([target, *contents]).encode()).hexdigest()[:8]}"


def is_ours(name: str | None) -> bool:
    return name is not None and name.startswith(PREFIX)
