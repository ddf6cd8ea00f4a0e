"""The annotator in use, kept in step with its folder."""

import asyncio
import logging
import threading
import time
from pathlib import Path
from typing import Any

from spellout.errors import ModelError, SpelloutError
from spellout.inference.annotator import Annotator
from spellout.model.decisions import read_decisions
from spellout.model.folder import STARTER_ID, fingerprint, has_model

POLL_SECONDS = 0.5
# A copy still in progress mends itself without a change of fingerprint.
RETRY_SECONDS = 5

log = logging.getLogger(__name__)


class LiveModel:
    """A request reads `annotator` once and keeps it, so a reload never disturbs one in progress.

    `problem` says why the folder's present contents are not the ones in use. Unless `required`,
    the starter glossary serves until the folder has a model or a glossary. `target` is what the keeper
    beside it keeps, if there is one.
    """

    def __init__(
        self, folder: Path, required: bool, min_confidence: float | None = None, target: str | None = None
    ) -> None:
        self.folder, self.target = folder, target
        self.problem: str | None = None
        self._required = required
        self._min_confidence = min_confidence
        self._lock = threading.Lock()
        self._retry_at = 0.0
        self._seen = fingerprint(folder)
        if required or has_model(folder):
            self.annotator = self._load()
        else:
            # What a killed first `learn` has left must not keep the next one from starting.
            self._seen, self.annotator = (None, None), Annotator.load(min_confidence=min_confidence)
            self.refresh()

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker process loads the folder for itself.
        return LiveModel, (self.folder, self._required, self._min_confidence, self.target)

    async def follow(self) -> None:
        while True:
            await asyncio.sleep(POLL_SECONDS)
            await asyncio.to_thread(self.refresh)

    def refresh(self) -> None:
        """Loads the folder if it has changed. Blocks while it does; never raises."""
        with self._lock:
            try:
                # Taken before loading, so that a change made meanwhile is noticed next time.
                found = fingerprint(self.folder)
                if found == self._seen and (self.problem is None or time.monotonic() < self._retry_at):
                    return
                # Only the glossary is new, and a curator is waiting.
                is_same = self.problem is None and found[0] is not None and found[0] == self._seen[0]
                self._seen = found
                self._switch_to(
                    self.annotator.with_decisions(read_decisions(self.folder)) if is_same else self._load()
                )
            except Exception as error:
                self._keep_the_old(str(error) if isinstance(error, SpelloutError | OSError) else repr(error))
            else:
                self.problem = None
                log.info("Now serving model %s", self.annotator.model_id)

    def _load(self) -> Annotator:
        if not self._required and fingerprint(self.folder) == (None, None):
            return Annotator.load(min_confidence=self._min_confidence)
        annotator = Annotator.load(self.folder, min_confidence=self._min_confidence)
        self._required = True
        return annotator

    def _switch_to(self, annotator: Annotator) -> None:
        # A glossary alone is a valid folder, but here it means that the model was lost or is half copied.
        if annotator.model_id.startswith(STARTER_ID) and not self.annotator.model_id.startswith(STARTER_ID):
            raise ModelError(f"The learned model is gone from {self.folder}; put it back, or learn another.")
        self.annotator = annotator

    def _keep_the_old(self, problem: str) -> None:
        if problem != self.problem:
            log.error(
                "Still serving model %s, as the new one cannot be used: %s", self.annotator.model_id, problem
            )
        self.problem = problem
        self._retry_at = time.monotonic() + RETRY_SECONDS
