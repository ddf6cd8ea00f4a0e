"""Changes to a cluster as data, so that they can be shown, compared with none, made, or taken back."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field

from spellout.engine.connection import Engine, Json
from spellout.errors import EngineError


@dataclass(frozen=True, slots=True)
class Change:
    """One request. `summary` says what it does, as an order: "Attach the pipeline to wiki".

    `undo` puts back what was there, whether or not the request took effect. `after_undo` tells the user
    of what that cannot put back.
    """

    summary: str
    method: str
    path: str
    body: Json | None = None
    undo: Sequence["Change"] = field(default=(), compare=False)
    after_undo: str | None = field(default=None, compare=False)

    def __str__(self) -> str:
        """In the syntax of Kibana's console."""
        body = "" if self.body is None else f"\n{json.dumps(self.body, indent=2)}"
        return f"# {self.summary}\n{self.method} {self.path}{body}"

    def make(self, engine: Engine) -> None:
        # The next change relies on every node knowing of this one.
        if engine.request(self.method, self.path, body=self.body).get("acknowledged") is False:
            raise EngineError(
                f"Not every node confirmed {self.method} {self.path} in time; "
                "check the cluster's health and run the command again."
            )


@dataclass(slots=True)
class Plan:
    """The changes are in an order that leaves writes working wherever it is cut short.

    `released` maps each index or template to the pipeline of ours that it stops using.
    """

    changes: list[Change] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    released: dict[str, str] = field(default_factory=dict)

    def add(self, *changes: Change) -> None:
        self.changes += [change for change in changes if change not in self.changes]
