"""What a keeper writes down in the model folder: how far it has come, and how it is doing."""

import hashlib
import uuid
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import orjson

from spellout.atomic import replacing

FORMAT = 1


@dataclass(slots=True)
class State:
    """`checked` is when a round last went well, and `problem` is why the latest did not.

    `pending` documents have no meanings. `stale` ones are yet to be checked against the present model.
    `written` counts the rewrites since the learned `version` came. `ledger` is the watcher's.
    `told` is the last --query or --all-readable of `run` that the folder has taken on.
    """

    target: str
    holder: str = field(default_factory=lambda: uuid.uuid4().hex)
    checked: float = 0
    problem: str | None = None
    pending: int = 0
    stale: int = 0
    # When the annotator last confirmed a node's search table, if the target has `setup --expand`.
    table_confirmed: float | None = None
    version: str = ""
    written: int = 0
    told: dict[str, Any] | None = None
    ledger: Any = None
    format: int = FORMAT

    def save(self, folder: Path) -> None:
        with replacing(state_path(folder, self.target)) as draft:
            draft.write_bytes(orjson.dumps(self, option=orjson.OPT_NON_STR_KEYS))


def state_path(folder: Path, target: str) -> Path:
    return folder / f"keeper-{hashlib.sha256(target.encode()).hexdigest()[:8]}.json"


def read_state(folder: Path, target: str) -> State | None:
    """None also for a file that is damaged or from a newer release: without it, a keeper reads all once."""
    try:
        state = State(**orjson.loads(state_path(folder, target).read_bytes()))
    except (OSError, ValueError, TypeError):
        return None
    return state if state.format == FORMAT else None
