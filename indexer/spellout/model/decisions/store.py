"""Changing a model folder's decisions: all or nothing, on record, and safe beside other writers."""

import errno
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from spellout.atomic import replacing, sync
from spellout.errors import InputError, InstallError
from spellout.model.decisions.decision import Decision
from spellout.model.decisions.edits import Edit, recorded
from spellout.model.decisions.file import DECISIONS_FILE, read_decisions, write_decisions
from spellout.model.decisions.history import HISTORY_FILE, Change, read_history, undone

LOCK_SECONDS = 30


class ConflictError(InputError):
    """The decisions are no longer those that a change was meant for."""


@dataclass(frozen=True, slots=True)
class Curator:
    """Makes changes in `name`'s name. On a `dry_run` it only says what they would be."""

    folder: Path
    name: str | None = None
    dry_run: bool = False

    def change(self, edit: Edit) -> Change | None:
        """None if the edit leaves the decisions as they are."""
        with self._writing():
            return self._apply(edit, read_history(self.folder))

    def undo(self, number: int | None = None) -> Change | None:
        """Takes back the change with this number, or else the latest that stands and is no undo itself."""
        with self._writing():
            history = read_history(self.folder)
            change = _to_undo(history, number)
            return self._apply(lambda decisions: _reverted(decisions, change), history, change.number)

    def _apply(self, edit: Edit, history: Sequence[Change], undoes: int | None = None) -> Change | None:
        old = read_decisions(self.folder)
        new = edit(old)
        before, after = (_only_in(one, other) for one, other in ((old, new), (new, old)))
        if not before and not after:
            return None
        number = max((change.number for change in history), default=0) + 1
        time = datetime.now(UTC).isoformat(timespec="seconds")
        change = Change(number, time, self.name, before, after, undoes)
        if not self.dry_run:
            self._save(new, change)
        return change

    def _save(self, decisions: Sequence[Decision], change: Change) -> None:
        """Both drafts are whole on the disk before either takes its place."""
        history = self.folder / HISTORY_FILE
        earlier = history.read_bytes().rstrip() + b"\n" if history.exists() else b""
        with replacing(self.folder / DECISIONS_FILE) as draft:
            write_decisions(draft, decisions)
            sync(draft)
            with replacing(history) as longer:
                longer.write_bytes(earlier + change.line())

    @contextmanager
    def _writing(self) -> Iterator[None]:
        from filelock import FileLock, Timeout  # Slow to import, and most commands only read.

        if self.dry_run:
            yield
            return
        path = self.folder / DECISIONS_FILE
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(self.folder / f".{DECISIONS_FILE}.lock", timeout=LOCK_SECONDS):
                yield
        except Timeout as error:
            raise InputError(
                f"Another process is still writing {path}; try again when it is done."
            ) from error
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                cause = "the disk is full; free some space"
            else:
                cause = f"it cannot be written ({error.strerror}); make the model folder writable"
            raise InstallError(f"{path} was not changed, because {cause} and try again.") from error


def record_decisions(model_folder: Path, decisions: Iterable[Decision]) -> None:
    Curator(model_folder).change(lambda old: recorded(old, decisions))


def _only_in(one: Iterable[Decision], other: Iterable[Decision]) -> list[Decision]:
    return sorted(set(one) - set(other), key=lambda decision: decision.key)


def _to_undo(history: Sequence[Change], number: int | None) -> Change:
    gone = undone(history)
    if number in gone:
        raise ConflictError(f"Change {number} was undone already; see the history.")
    for change in reversed(history):
        if change.number == number or not (number or change.undoes or change.number in gone):
            return change
    which = f"change {number}" if number else "change left to undo"
    raise InputError(f"The history has no {which}; `spellout glossary withdraw` removes any decision.")


def _reverted(decisions: Sequence[Decision], change: Change) -> list[Decision]:
    touched = {decision.key for decision in (*change.before, *change.after)}
    kept = [decision for decision in decisions if decision.key not in touched]
    always = {decision.scope for decision in change.before if decision.always}
    since = {decision for decision in decisions if decision.key in touched} ^ set(change.after)
    since |= {decision for decision in kept if decision.always and decision.scope in always}
    if since:
        raise ConflictError(
            f"Change {change.number} cannot be undone, because {min(d.subject for d in since)} was changed "
            "since; decide on it afresh, or undo another change by its number."
        )
    return kept + change.before
