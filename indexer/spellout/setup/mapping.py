"""The mapping of our object, fitted to an index: to its analyser, and to what a user has changed in ours."""

import json
from collections.abc import Sequence

from spellout.engine.connection import Json
from spellout.resources import bundled

_ANALYSIS = ("analyzer", "search_analyzer")


def blueprint(name: str) -> Json:
    """A file of es_templates/."""
    content: Json = json.loads((bundled("es_templates") / f"{name}.json").read_bytes())
    return content


def mapped_object(mappings: Json) -> Json:
    found: Json = mappings.get("properties", {}).get("spellout", {})
    return found


def completed(mappings: Json, fields: Sequence[str]) -> Json:
    """Our object for an index with these mappings and text fields.

    Our text is analysed as the last of those is, so that one query can span both. What is mapped stays
    as it is, since an engine refuses to change that.
    """
    ours = blueprint("mapping")
    texts = [found for name in fields if (found := mapped_field(mappings, name)).get("type") == "text"]
    for own in (
        each for top in ours["properties"].values() for each in (top, *top.get("fields", {}).values())
    ):
        if own["type"] == "text":
            own.pop("analyzer", None)
            own |= {key: texts[-1][key] for key in _ANALYSIS if texts and key in texts[-1]}
    for name, theirs in mapped_object(mappings).get("properties", {}).items():
        subfields = ours["properties"].get(name, {}).get("fields", {}) | theirs.get("fields", {})
        ours["properties"][name] = theirs | ({"fields": subfields} if subfields else {})
    return ours


def is_complete(mappings: Json) -> bool:
    return bool(completed(mappings, ())["properties"] == mapped_object(mappings).get("properties"))


def mapped_field(mappings: Json, name: str) -> Json:
    properties = mappings.get("properties", {})
    head, _, rest = name.partition(".")
    return dict(properties.get(name) or (mapped_field(properties.get(head, {}), rest) if rest else {}))
