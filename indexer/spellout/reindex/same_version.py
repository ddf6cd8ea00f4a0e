"""Keeps a document's _version on a cluster without the plugin, by writing with `external_gte`.

The engine refuses such a write after any that raised the version. But it cannot be made conditional, so it
would replace an edit that reused the version, and revive a document whose deletion the engine has forgotten.
Two looks guard against that. A real-time read just before the request finds nearly all such changes. And in
the request, a no-op update before each write returns the document that the write is about to replace; if
that is not the one we read, it is put back. What remains is the gap between two items of one request.
"""

from collections.abc import Sequence

from spellout.engine.bulk import CONFLICT, Action, Outcome, Revision, revision, stream_bulk
from spellout.engine.connection import Engine, Json
from spellout.engine.errors import RequestError
from spellout.engine.verbatim import Verbatim
from spellout.errors import EngineError
from spellout.reindex.reading import IDS_ONLY, Key, look_up
from spellout.setup.pipelines import NO_PIPELINE

CREATED = 201


def overwrite(engine: Engine, index: str, rewrites: Sequence[tuple[Json, Verbatim]]) -> list[Outcome | None]:
    """An outcome for each hit and its new source; None where the document is no longer the hit."""
    now = look_up(engine, (hit for hit, _ in rewrites), IDS_ONLY) if rewrites else []
    unchanged = {
        place: rewrite
        for place, rewrite in enumerate(rewrites)
        if revision(rewrite[0]) == revision(now[place])
    }
    actions = (_write(index, hit, source) for hit, source in unchanged.values())
    outcomes: list[Outcome | None] = [None] * len(rewrites)
    mistakes = []
    try:
        for place, outcome in zip(unchanged, stream_bulk(engine, actions, never_create=index), strict=True):
            hit, _ = unchanged[place]
            if outcome.error is None and _displaced_another(outcome, revision(hit)):
                mistakes.append((hit, outcome))
            else:
                outcomes[place] = outcome
    finally:
        _put_back(engine, index, mistakes)
    return outcomes


def _put_back(engine: Engine, index: str, mistakes: list[tuple[Json, Outcome]]) -> None:
    """Putting back is the same kind of write, and may itself replace a later edit; then that is put back."""
    lost, reason = [], ""
    while mistakes:
        actions = [
            _write(index, hit, each.before["_source"] if each.before else None) for hit, each in mistakes
        ]
        try:
            outcomes = list(stream_bulk(engine, actions, never_create=index))
        except RequestError as error:
            outcomes = [Outcome(action, 0, str(error).rstrip(".")) for action in actions]
        tried, mistakes = zip(mistakes, outcomes, strict=True), []
        for (hit, mistake), outcome in tried:
            if outcome.error is None and _displaced_another(outcome, mistake.after):
                mistakes.append((hit, outcome))
            # A conflict means that a higher version has come, which rightly stays.
            elif outcome.error and outcome.status != CONFLICT:
                lost.append(repr(hit["_id"]))
                reason = outcome.error
    if lost:
        raise EngineError(
            f"Changes to {', '.join(lost)} in {index} were overwritten and could not be put back ({reason}); "
            "write or delete those documents again."
        )


def _displaced_another(outcome: Outcome, expected: Revision | None) -> bool:
    # A look that failed is no sign of a deletion; only a write that found nothing to replace is.
    if outcome.before is None:
        return expected is not None and outcome.status == CREATED
    return revision(outcome.before) != expected


def _write(index: str, hit: Json, source: Verbatim | None) -> Action:
    metadata = Key.of(hit).metadata(index) | {"version": hit["_version"], "version_type": "external_gte"}
    if source is None:
        return Action("delete", metadata, look_first=True)
    return Action("index", metadata | {"pipeline": NO_PIPELINE}, source, look_first=True)
