"""Which run may write to a copy.

A run writes through an alias of its own. A later run takes that alias away, and so does the step that puts
the copy into use. From then on the engine itself refuses the run's writes, however long it was held up.
"""

import uuid
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from spellout.engine.bulk import MAX_ACTIONS, Action, Outcome, stream_bulk
from spellout.engine.connection import Engine, Json, path
from spellout.engine.errors import NotFoundError
from spellout.errors import EngineError
from spellout.setup.targets import COPY_MARK

_INFIX = "-spellout-"


@dataclass(frozen=True, slots=True)
class Claim:
    engine: Engine
    index: str
    alias: str

    @classmethod
    def on(cls, engine: Engine, index: str, *, as_slice: bool) -> "Claim":
        """Not yet taken. Slices share one claim, since they write different documents."""
        return cls(engine, index, f"{index}{_INFIX}{'slices' if as_slice else uuid.uuid4().hex[:12]}")

    def take(self) -> None:
        self.evict_rivals()
        self.engine.change("PUT", path(self.index, "_alias", self.alias))
        self.require()

    def release(self) -> None:
        self._remove(self.alias)

    def evict_rivals(self) -> None:
        for alias in self.rivals():
            self._remove(alias)

    def rivals(self) -> set[str]:
        """The claims of other runs, alive or dead."""
        return {alias for alias in self._aliases() if self._is_claim(alias)} - {self.alias}

    def users_aliases(self) -> set[str]:
        return {alias for alias in self._aliases() if not self._is_claim(alias)}

    @property
    def last_action(self) -> Json:
        """For an _aliases request: ends the claim, and fails the whole request if it had ended before."""
        return {"remove": {"index": self.index, "alias": self.alias, "must_exist": True}}

    def require(self) -> None:
        about = self._describe()
        if about.get("aliases", {}).keys() != {self.alias} or "mappings" not in about:
            raise EngineError(
                f"Another run has taken over {self.index}, or it has gone into use, so this run stops; "
                "let the other finish, or give --to a new name."
            )

    def write(self, actions: Iterable[Action]) -> Iterator[Outcome]:
        """Raises once the claim is lost. The check also sees an alias that someone added by hand."""
        waiting = iter(actions)
        while batch := list(islice(waiting, MAX_ACTIONS)):
            self.require()
            fenced = (replace(each, metadata={**each.metadata, "_index": self.alias}) for each in batch)
            # Without require_alias, a write to an alias that is gone would create an index of that name.
            outcomes = stream_bulk(self.engine, fenced, params={"require_alias": True})
            for action, outcome in zip(batch, outcomes, strict=True):
                if outcome.error_type == "index_not_found_exception":
                    self.require()
                yield replace(outcome, action=action)

    def _is_claim(self, alias: str) -> bool:
        return alias.startswith(self.index + _INFIX)

    def _aliases(self) -> Json:
        aliases: Json = self._describe().get("aliases", {})
        return aliases

    def _describe(self) -> Json:
        wanted = {"filter_path": f"*.aliases,*.mappings._meta.{COPY_MARK}"}
        about: Json = self.engine.find(path(self.index), params=wanted).get(self.index, {})
        return about

    def _remove(self, alias: str) -> None:
        with suppress(NotFoundError):
            self.engine.change("DELETE", path(self.index, "_alias", alias))
