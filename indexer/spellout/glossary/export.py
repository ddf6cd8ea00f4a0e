"""The glossary for other programs: rows for CSV and JSON."""

from collections.abc import Iterable, Sequence
from typing import Any

from spellout.model.decisions import Decision
from spellout.model.decisions.file import FORMAT_1_COLUMNS

# The fields of a glossary entry, by name.
Entry = dict[str, Any]

CSV_COLUMNS = (
    *FORMAT_1_COLUMNS,
    "source",
    "share",
    "documents",
    "definitions",
    "certainty",
    "always",
    "section",
    "replaces",
    "proposed_by",
)


def with_decisions(entries: Iterable[Entry], decisions: Sequence[Decision]) -> list[Entry]:
    """Each decision exactly as recorded, among the undecided entries, so that an import restores them all."""
    rows = {(entry["acronym"], entry["meaning"].casefold(), ""): entry for entry in entries}
    blank = {"description": "", "url": "", "always": "", "section": "", "replaces": "", "format": 1}
    exported = {key: row | blank for key, row in rows.items() if _is_undecided(row)}
    for decision in decisions:
        exported[decision.key] = rows.get(decision.key, {}) | decision.cells()
    return [exported[key] for key in sorted(exported)]


def _is_undecided(entry: Entry) -> bool:
    return entry["state"] in ("learned", "guessed", "public", "proposed")
