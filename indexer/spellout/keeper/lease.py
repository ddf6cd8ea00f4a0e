"""Lets one keeper at a time work on a target that has no plugin, though each has a model folder of its own.

Two models would keep undoing each other's work. With the plugin, the model that the nodes use settles that.
The lease is a document that its holder keeps rewriting, so that nobody compares clocks.
"""

import logging
import time
from dataclasses import dataclass

from spellout.engine.bulk import CONFLICT
from spellout.engine.connection import Engine, Json, path
from spellout.engine.errors import RequestError

INDEX = "spellout-keepers"
RENEWAL_SECONDS = 10
ABANDONED_SECONDS = 40

log = logging.getLogger(__name__)


@dataclass
class Lease:
    engine: Engine
    target: str
    holder: str
    is_held: bool = False
    _seen: Json | None = None
    _since: float = 0
    _is_waiting: bool = False

    def hold(self) -> bool:
        """Renews it, or takes it if it is free. False while another keeper has it."""
        if self.is_held and time.monotonic() - self._since < RENEWAL_SECONDS:
            return True
        self.is_held, place = False, path(INDEX, "_doc", self.target)
        if (found := self.engine.find(place)) != self._seen:
            self._seen, self._since = found, time.monotonic()
        is_taken = found and found["_source"]["holder"] != self.holder
        if is_taken and time.monotonic() - self._since < ABANDONED_SECONDS:
            if not self._is_waiting:
                log.info("Another keeper has %s; this one takes over if that one ends.", self.target)
            self._is_waiting = True
            return False
        if found:
            condition = {"if_seq_no": found["_seq_no"], "if_primary_term": found["_primary_term"]}
        else:
            condition = {"op_type": "create"}
        try:
            if not (found or self.engine.find(path(INDEX))):
                # Without this, a cluster of one node would turn yellow.
                replicas = {} if self.engine.is_serverless else {"auto_expand_replicas": "0-1"}
                self.engine.request("PUT", path(INDEX), body={"settings": {"hidden": True, **replicas}})
            self.engine.request("PUT", place, params=condition, body={"holder": self.holder})
        except RequestError as error:
            if error.status != CONFLICT and error.error_type != "resource_already_exists_exception":
                raise
            return False
        self.is_held, self._is_waiting, self._since = True, False, time.monotonic()
        return True
