"""The values by which spellout keeps track of a document.

A query that names no field searches them too. So each begins with a character that no term of a
query_string can begin with, and `sp*` or `8e*` does not find every annotated document.
"""

from collections.abc import Mapping
from typing import Any

MARK = "~"
STATUS_OK = f"{MARK}spellout_ok"
STATUS_PENDING = f"{MARK}spellout_pending"
STATUS_TRUNCATED = f"{MARK}spellout_truncated"
_KEYS = frozenset(
    {"meanings", "acronyms", "pairs", "unresolved", "mentions", "status", "model", "digest"}
    | {"expansions", "implied"}  # in documents that spellout 0.2 expanded
)


def marked(value: str) -> str:
    return MARK + value


def unmarked(value: str) -> str:
    """Also takes the values of format 1, which have no mark."""
    return value.removeprefix(MARK)


def is_own_object(value: object) -> bool:
    """Whether a document's `spellout` value is ours, or a part of it, and not a field of the user's.

    The plugin has the same rule, in OwnObject.java.
    """
    if isinstance(value, dict) and value and value.get("status") is None:
        return _KEYS.issuperset(value)
    return has_own_status(value)


def has_own_status(value: object) -> bool:
    status = value.get("status") if isinstance(value, dict) else None
    return isinstance(status, str) and unmarked(status).startswith("spellout_")


def with_lists(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Our object as it was written. A synthetic _source drops an empty list, and gives a list of one bare."""
    lists = {name: stored.get(name) or [] for name in ("meanings", "acronyms", "pairs", "unresolved")}
    return {**stored, **{name: each if isinstance(each, list) else [each] for name, each in lists.items()}}
