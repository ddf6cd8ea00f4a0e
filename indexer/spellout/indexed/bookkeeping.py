"""The values by which spellout keeps track of a document.

A query that names no field searches them too. So each begins with a character that no term of a
query_string can begin with, and `sp*` or `8e*` does not find every annotated document.
"""

MARK = "~"
STATUS_OK = f"{MARK}spellout_ok"
STATUS_PENDING = f"{MARK}spellout_pending"
STATUS_TRUNCATED = f"{MARK}spellout_truncated"


def marked(value: str) -> str:
    return MARK + value


def unmarked(value: str) -> str:
    """Also takes the values of format 1, which have no mark."""
    return value.removeprefix(MARK)


def is_own_object(value: object) -> bool:
    """Whether a document's `spellout` value is one that we wrote, and not a field of the user's."""
    status = value.get("status") if isinstance(value, dict) else None
    return isinstance(status, str) and unmarked(status).startswith("spellout_")
