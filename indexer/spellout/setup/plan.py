"""Changes to a cluster as data, so that they can be shown, compared with none, made, or taken back."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from spellout.engine.connection import Engine, Json
from spellout.engine.errors import AccessError, NotFoundError
from spellout.errors import EngineError
from spellout.progress import Progress


@dataclass(frozen=True, slots=True)
class Change:
    """One request. `summary` says what it does, as an order: "Attach the pipeline to wiki".

    `undo` puts back what was there, whether or not the request took effect. `after_undo` tells the user
    of what that cannot put back. With `if_denied`, a missing privilege is only noted, in those words.
    """

    summary: str
    method: str
    path: str
    body: Json | None = None
    undo: Sequence["Change"] = field(default=(), compare=False)
    after_undo: str | None = field(default=None, compare=False)
    if_denied: str | None = field(default=None, compare=False)

    def __str__(self) -> str:
        """In the syntax of Kibana's console."""
        body = "" if self.body is None else f"\n{json.dumps(self.body, indent=2)}"
        return f"# {self.summary}\n{self.method} {self.path}{body}"

    def make(self, engine: Engine) -> None:
        engine.change(self.method, self.path, self.body)


@dataclass(slots=True)
class Plan:
    """The changes are in an order that leaves writes working wherever it is cut short.

    `released` maps each index, template or target to the pipeline of ours that it stops using.
    """

    changes: list[Change] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    released: dict[str, str] = field(default_factory=dict)

    def add(self, *changes: Change) -> None:
        self.changes += [change for change in changes if change not in self.changes]

    def __add__(self, later: "Plan") -> "Plan":
        both = Plan(list(self.changes), self.notes + later.notes, self.released | later.released)
        both.add(*later.changes)
        return both

    def noted(self, progress: Progress) -> "Plan":
        for note in dict.fromkeys(self.notes):
            progress.note(note)
        return self

    def make(self, engine: Engine) -> list[Change]:
        for change in self.changes:
            change.make(engine)
        return self.changes

    def make_all_or_none(self, engine: Engine, progress: Progress) -> list[Change]:
        begun: list[Change] = []
        try:
            for change in progress.track(self.changes, "Changing the cluster") if self.changes else ():
                begun.append(change)
                try:
                    change.make(engine)
                except AccessError as error:
                    if not change.if_denied:
                        raise
                    progress.note(f"{begun.pop().if_denied}. {error}")
        except (EngineError, KeyboardInterrupt):
            _take_back(engine, begun, progress)
            raise
        return begun


def _take_back(engine: Engine, begun: Sequence[Change], progress: Progress) -> None:
    """Goes on past a failure: the request that was refused may be refused again when it is undone."""
    failures = []
    for change in reversed(begun):
        try:
            with suppress(NotFoundError):
                Plan(list(change.undo)).make(engine)
        except EngineError as error:
            if change is not begun[-1]:
                failures.append(error)
        if change.after_undo:
            progress.note(change.after_undo)
    if failures:
        progress.note(f"Not all could be taken back, so run this again or `spellout teardown`: {failures[0]}")
