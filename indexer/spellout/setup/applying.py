"""Carries a plan out: one run at a time in a cluster, and all of it or nothing."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from spellout.engine.connection import Engine
from spellout.engine.errors import NotFoundError
from spellout.errors import EngineError
from spellout.progress import Progress
from spellout.setup.detaching import plan_sweep
from spellout.setup.lock import locked
from spellout.setup.plan import Change, Plan

# A write that has looked up its pipeline fails if the pipeline is gone when its turn comes.
SECONDS_FOR_WRITES_IN_FLIGHT = 3.0


def carry_out(
    engine: Engine, target: str, make_plan: Callable[[], Plan], progress: Progress, *, dry_run: bool
) -> list[Change]:
    if dry_run:
        plan = _noted(make_plan(), progress)
        return (
            plan.changes + _noted(plan_sweep(engine, target, plan.released, plan.released), progress).changes
        )
    with locked(engine, progress):
        plan = _noted(make_plan(), progress)
        _make_all_or_none(engine, target, plan.changes, progress)
        made = list(plan.changes)
        try:
            if made:
                # A rollover in the meantime has made an index from the template as it was.
                late = make_plan()
                plan.released |= late.released
                made += _make(engine, [change for change in late.changes if change not in made])
            made += _sweep(engine, target, plan, progress)
        except EngineError as error:
            progress.note(f"The changes are made, but tidying up failed, so run this once more: {error}")
        return made


def _make_all_or_none(engine: Engine, target: str, changes: Sequence[Change], progress: Progress) -> None:
    begun: list[Change] = []
    try:
        for change in progress.track(changes, "Changing the cluster", len(changes)) if changes else ():
            begun.append(change)
            change.make(engine)
    except (EngineError, KeyboardInterrupt):
        _take_back(engine, target, begun, progress)
        raise


def _take_back(engine: Engine, target: str, begun: Sequence[Change], progress: Progress) -> None:
    """Goes on past a failure: the request that was refused may be refused again when it is undone."""
    failures = []
    for change in reversed(begun):
        try:
            with suppress(NotFoundError):
                _make(engine, change.undo)
        except EngineError as error:
            if change is not begun[-1]:
                failures.append(error)
        if change.after_undo:
            progress.note(change.after_undo)
    try:
        time.sleep(SECONDS_FOR_WRITES_IN_FLIGHT)
        _sweep(engine, target, Plan(), progress)
    except EngineError as error:
        failures.append(error)
    if failures:
        progress.note(f"Not all could be taken back, so run this again or `spellout teardown`: {failures[0]}")


def _sweep(engine: Engine, target: str, done: Plan, progress: Progress) -> Sequence[Change]:
    if done.released:
        time.sleep(SECONDS_FOR_WRITES_IN_FLIGHT)
    return _make(engine, _noted(plan_sweep(engine, target, done.released), progress).changes)


def _make(engine: Engine, changes: Sequence[Change]) -> Sequence[Change]:
    for change in changes:
        change.make(engine)
    return changes


def _noted(plan: Plan, progress: Progress) -> Plan:
    for note in dict.fromkeys(plan.notes):
        progress.note(note)
    return plan
