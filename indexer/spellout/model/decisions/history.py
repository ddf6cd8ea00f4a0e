"""The changes that commands and the page made to the decisions: one JSON object a line, oldest first."""

import dataclasses
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson

from spellout.errors import InputError
from spellout.model.decisions.decision import Decision

HISTORY_FILE = "glossary-history.jsonl"
FORMAT = 1


@dataclass(frozen=True, slots=True)
class Change:
    """`before` and `after` hold only the decisions that differ. `time` is in UTC.

    `by` is the name that its maker gave, and `undoes` the number of the change that it takes back.
    """

    number: int
    time: str
    by: str | None
    before: list[Decision]
    after: list[Decision]
    undoes: int | None = None

    @property
    def acronyms(self) -> set[str]:
        return {form for decision in (*self.before, *self.after) for form in decision.forms}

    def sentences(self) -> list[str]:
        earlier = {decision.key: decision for decision in self.before}
        said = [_sentence(earlier.pop(decision.key, None), decision) for decision in self.after]
        return said + [
            f"{decision.subject} is no longer {_status(decision)}" for decision in earlier.values()
        ]

    def line(self) -> bytes:
        return orjson.dumps({"format": FORMAT, **dataclasses.asdict(self)}) + b"\n"


def read_history(model_folder: Path) -> list[Change]:
    path = model_folder / HISTORY_FILE
    lines = path.read_bytes().splitlines() if path.exists() else []
    return [_change(line, f"{path}, line {number}") for number, line in enumerate(lines, 1) if line.strip()]


def undone(history: Sequence[Change]) -> set[int]:
    """The numbers of the changes that were taken back, by an undo that was not itself taken back."""
    numbers: set[int] = set()
    for change in reversed(history):
        if change.undoes and change.number not in numbers:
            numbers.add(change.undoes)
    return numbers


def _sentence(earlier: Decision | None, decision: Decision) -> str:
    if earlier and _status(earlier) == _status(decision):
        return f"{decision.subject} is edited"
    was = f" (was {_status(earlier)})" if earlier else ""
    wording = f", in place of {decision.replaces!r}" if decision.replaces and not earlier else ""
    return f"{decision.subject} is {_status(decision)}{was}{wording}"


def _status(decision: Decision) -> str:
    return "approved for always" if decision.always else decision.state.replace("draft", "a draft")


def _change(line: bytes, place: str) -> Change:
    def decisions(rows: Iterable[dict[str, Any]]) -> list[Decision]:
        return [Decision(**row) for row in rows]

    try:
        stored = orjson.loads(line)
        if stored.pop("format") > FORMAT:
            raise InputError(f"{place} was written by a newer release; upgrade spellout.")
        return Change(**stored | {side: decisions(stored[side]) for side in ("before", "after")})
    except (ValueError, TypeError, KeyError, AttributeError):
        raise InputError(f"{place} is damaged; remove that line, which changes no decision.") from None
