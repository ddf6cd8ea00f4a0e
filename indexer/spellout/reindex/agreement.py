"""Reindexing with one model while the pipeline annotates with another would never settle."""

from spellout.engine.backoff import Backoff
from spellout.engine.connection import Engine
from spellout.engine.errors import RequestError
from spellout.errors import SpelloutError
from spellout.setup.served_model import served_model

# An annotator takes a moment to notice that its folder has changed.
WHILE_IT_RELOADS = Backoff(retries=6, first_seconds=0.25, longest_seconds=2)
UNKNOWN_PROCESSOR = 400


class OtherModelError(SpelloutError):
    """The cluster's annotator has another model than this command."""


def require_same_model(engine: Engine, model_id: str) -> bool:
    """False if the cluster has no annotator to ask: it is down, or the plugin is out for an upgrade."""
    for _ in WHILE_IT_RELOADS.attempts():
        try:
            theirs = served_model(engine).id
        except RequestError as error:
            if error.status != UNKNOWN_PROCESSOR:
                raise
            return False
        if theirs in (None, model_id):
            return theirs is not None
    raise OtherModelError(
        f"The cluster's annotator has the model {theirs} and this command has {model_id}; "
        "give this command the --model and --min-confidence of `spellout serve`, from the same release."
    )
