"""The mapping of our object, fitted around what a user has changed in it, such as an analyser."""

from spellout.engine.connection import Json
from spellout.setup.blueprints import blueprint


def mapped_object(mappings: Json) -> Json:
    found: Json = mappings.get("properties", {}).get("spellout", {})
    return found


def completed(existing: Json) -> Json:
    """An engine refuses to change a field that it has mapped, so only what is missing is ours."""
    ours = blueprint("mapping")
    for name, theirs in existing.get("properties", {}).items():
        subfields = ours["properties"].get(name, {}).get("fields", {}) | theirs.get("fields", {})
        ours["properties"][name] = theirs | ({"fields": subfields} if subfields else {})
    return ours


def is_complete(existing: Json) -> bool:
    return bool(existing) and completed(existing)["properties"] == existing.get("properties")


def users_part(existing: Json) -> Json:
    """The fields that differ from ours."""
    ours = blueprint("mapping")["properties"]
    changed = {name: own for name, own in existing.get("properties", {}).items() if own != ours.get(name)}
    return {"properties": changed} if changed else {}
