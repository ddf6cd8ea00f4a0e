"""Signs that not everyone who searches an index may read all of it."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from spellout.engine.connection import Engine, Json, path
from spellout.engine.errors import AccessError
from spellout.engine.roles import Grant, grants_on
from spellout.errors import InputError

# Matched against a field's path as lower-case words: "allowedGroups.id" is "allowed groups id".
_ACCESS_LIST = re.compile(
    r"\b(?:acls?|permissions?|principals?|readers|viewers|visibility|privacy|clearance|sensitivity"
    r"|confidential(?:ity)?|restricted|restrictions?|entitlements?|tenant(?: ids?)?$"
    r"|(?:allow(?:ed)?|den(?:y|ied)|authori[sz]ed|permitted|read|view|security|access)"
    r" (?:users?|groups?|roles?|teams?|tokens?|principals?|sids?|list|level|labels?|control|access)"
    r"|(?:shared|visible|readable|viewable|accessible) (?:with|to|by)|can (?:read|view)"
    r"|is (?:public|private|secret))\b"
    r"|^(?:access|public|private|roles|groups|(?:group|role) ids)$"
)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+s?(?![a-z])")
_MOST_NAMED = 3


def require_unrestricted(engine: Engine, index: str, fields: Sequence[str]) -> None:
    """A learned meaning carries words from one document to the readers of others."""
    if signs := list(_signs(engine, index, fields)):
        raise InputError(
            f"Not everyone may read all of {index}, it seems ({'; '.join(signs[:_MOST_NAMED])}), and "
            "learned meanings are shown to all; choose the documents that everyone may read with --query, "
            "or give --all-readable."
        )


def require_no_hidden_field(engine: Engine, index: str, fields: Sequence[str]) -> None:
    """A query chooses documents, but cannot keep back a field that some readers are denied."""
    for grant in _grants(engine, index, _aliases(engine, index)):
        if hidden := [field for field in fields if grant.hides(field)]:
            raise InputError(
                f"{grant.holder} may not read {hidden[0]}, and learned meanings are shown to all; "
                "leave that field out of --fields."
            )


def is_access_list(field: str) -> bool:
    return bool(_ACCESS_LIST.search(" ".join(_WORD.findall(field)).lower()))


def _signs(engine: Engine, index: str, fields: Sequence[str]) -> Iterator[str]:
    mapped = engine.request("GET", path(index, "_field_caps"), params={"fields": "*"})
    named = [field for field in sorted(mapped["fields"]) if is_access_list(field)]
    for field in named:
        if field.rpartition(".")[0] not in named:
            yield f"the field {field} looks like an access list"
    aliases = _aliases(engine, index)
    for name in sorted(
        {name for own in aliases.values() for name, alias in own.items() if "filter" in alias}
    ):
        yield f"the alias {name} has a filter"
    for grant in _grants(engine, index, aliases):
        if grant.limits_documents:
            yield f"{grant.holder} sees only some documents"
        elif hidden := [field for field in fields if grant.hides(field)]:
            yield f"{grant.holder} may not read {hidden[0]}"


def _aliases(engine: Engine, index: str) -> dict[str, Json]:
    """By index. On OpenSearch, _alias would take a privilege of its own."""
    holders = engine.request("GET", path(index), params={"filter_path": "*.aliases,*.settings.index.uuid"})
    return {name: holder.get("aliases", {}) for name, holder in holders.items()}


def _grants(engine: Engine, index: str, aliases: dict[str, Json]) -> list[Grant]:
    try:
        return list(grants_on(engine, {*index.split(","), *aliases, *chain.from_iterable(aliases.values())}))
    except AccessError:
        return []  # Learning needs no right to read roles. What one document alone holds is still kept back.
