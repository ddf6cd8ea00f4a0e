"""`reindex --watch`, a poll at a time."""

from dataclasses import replace

import pytest

from spellout.engine.connection import connect
from spellout.engine.scan import Slice
from spellout.model.decisions import record_decisions
from spellout.reindex import watch
from spellout.reindex.watch import keep_annotated
from spellout.setup.commands import set_up
from tests.support.documents import create, load, write
from tests.support.moving import fail
from tests.support.reindexing import (
    GOALS,
    KPI,
    NO_KPI,
    PAGES,
    PAIRS,
    PATCHING,
    SERVICE_PACK,
    SHAREPOINT,
    SHARING,
    SPELLED,
    SPELLED_MAPPINGS,
    Notes,
    before_writing,
    pairs,
    put_text,
    stored_text,
    unannotated_index,
    versions,
)


@pytest.fixture(autouse=True)
def no_pause(monkeypatch):
    monkeypatch.setattr(watch, "POLL_SECONDS", 0)


def edit_keeping_our_object(node, index):
    """A partial update, and a read followed by a write of the whole document."""
    write(node, index, {"update": {"_id": "goals"}}, {"doc": {"body": "[redacted]"}})
    write(node, index, {"index": {"_id": "sharing"}}, node.sources(index, ["sharing"])["sharing"] | GOALS)
    return {"goals": [], "sharing": KPI}


def test_it_follows_new_documents_new_models_and_a_rollover(node, index_name, model, job):
    create(node, f"{index_name}-000001", aliases={index_name: {"is_write_index": True}})
    load(node, index_name, PAGES | {"picture": {"size": 1}})
    set_up(connect(node.url), index_name, plugin=False)
    progress = Notes()
    rounds = keep_annotated(job(progress=progress), index_name)

    assert next(rounds).written == len(PAGES)

    node.call("POST", f"/{index_name}/_rollover")
    load(node, index_name, {"new": SHARING})
    assert next(rounds).written == 1

    load(node, index_name, {"late": GOALS | {"spellout": {"status": "~spellout_pending"}}})
    assert next(rounds).written == 1

    record_decisions(model, [NO_KPI])
    assert next(rounds).written == 2

    (model / "glossary.csv").write_bytes(b"\xff\x00 not a glossary")
    load(node, index_name, {"last": PATCHING})
    assert next(rounds).written == 1
    assert "Still watching" in progress.notes[-1]
    later = {"picture": None, "new": SHAREPOINT, "late": [], "goals": [], "last": SERVICE_PACK}
    assert pairs(node, index_name) == PAIRS | later


def test_it_reads_exactly_the_documents_that_changed(node, index_name, job, engine):
    unannotated_index(node, index_name, mappings=SPELLED_MAPPINGS, number_of_shards=3, refresh_interval="-1")
    rounds = keep_annotated(job(engine), index_name)
    assert [next(rounds).read for _ in range(3)] == [len(PAGES), len(PAGES), 0]

    edited = edit_keeping_our_object(node, index_name)
    write(node, index_name, {"update": {"_id": "lunch"}}, {"doc": {"views": 1}})
    put_text(node, index_name, "spelled", SPELLED, version=7, version_type="external")
    tally = next(rounds)

    assert (tally.read, tally.written) == (4, 3)
    assert pairs(node, index_name) == PAIRS | edited | {"spelled": KPI}
    assert (stored_text(node, index_name, "spelled"), versions(node, index_name)["spelled"]) == (SPELLED, 7)


def test_it_starts_over_when_the_setup_changes(node, index_name, job):
    unannotated_index(node, index_name)
    rounds = keep_annotated(job(), index_name)
    next(rounds), next(rounds)

    set_up(connect(node.url), index_name, ["title"], plugin=False)
    next(rounds)

    assert pairs(node, index_name) == {id: [] for id in PAGES}


def test_a_poll_that_fails_loses_no_change(node, index_name, job):
    unannotated_index(node, index_name)
    progress = Notes()
    rounds = keep_annotated(
        job(before_writing(connect(node.url), lambda: None, fail), progress=progress), index_name
    )
    next(rounds)

    edited = edit_keeping_our_object(node, index_name)
    next(rounds)

    assert progress.notes == ["Still watching: The line went dead."]
    assert pairs(node, index_name) == PAIRS | edited


def test_slices_share_the_changes_out(node, index_name, job):
    unannotated_index(node, index_name, number_of_shards=2)
    watchers = [keep_annotated(job(part=Slice(n, 2)), index_name) for n in (1, 2)]
    assert sum(next(rounds).written for rounds in watchers) == len(PAGES)

    load(node, index_name, {str(n): GOALS for n in range(40)})
    written = [next(rounds).written for rounds in watchers]

    assert sum(written) == 40 and all(written)


@pytest.mark.parametrize(("step", "status"), [("_stats", 410), ("_stats", 403), ("_refresh", 403)])
def test_without_checkpoints_it_takes_new_documents_at_once_and_edits_in_passes(
    node, index_name, job, monkeypatch, step, status
):
    class Clock:
        now = 0

        def monotonic(self):
            return self.now

        def sleep(self, seconds):
            node.call("POST", f"/{index_name}/_refresh")

    monkeypatch.setattr(watch, "time", clock := Clock())
    unannotated_index(node, index_name)
    engine, progress = connect(node.url), Notes()

    def send(method, target, *rest):
        return (status, {}) if step in target else engine.send(method, target, *rest)

    rounds = keep_annotated(job(replace(engine, send=send), progress=progress), index_name)
    next(rounds)
    edited = edit_keeping_our_object(node, index_name)
    load(node, index_name, {"new": GOALS})

    assert next(rounds).read == 1
    clock.now += watch.SECONDS_BETWEEN_PASSES
    assert next(rounds).written == 2
    assert pairs(node, index_name) == PAIRS | edited | {"new": KPI}
    assert len(progress.notes) == 1 and "from time to time" in progress.notes[0]
