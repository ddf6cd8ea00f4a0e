"""Runs of `reindex --to` that overlap, fail or are stopped, and the write block that they leave."""

import signal
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from spellout.cli import options
from spellout.cli.main import app
from spellout.engine.backoff import Backoff
from spellout.engine.connection import connect
from spellout.engine.scan import Slice
from spellout.errors import EngineError
from spellout.reindex import move as moving
from tests.support.cluster import Cluster, retouched
from tests.support.documents import load, stored, write
from tests.support.moving import before_sending, before_the_switch, fail
from tests.support.reindexing import (
    GOALS,
    SHARING,
    interrupted,
    own_fields,
    run,
)


@pytest.mark.parametrize(
    ("held_up", "part"),
    [(b"external_gte", Slice(1, 1)), (b"external_gte", Slice(1, 2)), (b'{"delete"', Slice(1, 1))],
    ids=["writes", "a slice's writes", "deletions"],
)
def test_a_request_that_is_held_up_while_another_run_switches_changes_nothing(node, wiki, held_up, part):
    pages = {str(n): GOALS for n in range(20)}
    wiki.make(pages | {"back": GOALS}, gc_deletes="-1")
    if b"delete" in held_up:
        wiki.move(pause_writes=False)
    write(node, wiki.old, {"delete": {"_id": "back"}})
    edited = {id: SHARING for id in pages if int(id) % 2} | {"back": SHARING}

    def switch_and_write():
        wiki.move()
        write(node, wiki.alias, *({"delete": {"_id": id}} for id in pages))
        load(node, wiki.alias, edited)

    with pytest.raises(EngineError, match="taken over"):
        wiki.move(before_sending(node, held_up, switch_and_write), pause_writes=False, part=part)

    assert own_fields(node, wiki.alias) == edited
    aliases = {wiki.old: {"aliases": {}}, wiki.new: {"aliases": {wiki.alias: {}}}}
    assert node.call("GET", f"/{wiki.alias}*/_alias") == aliases


def test_a_run_stops_when_its_copy_is_given_an_alias_by_hand(node, wiki):
    wiki.make()

    def put_into_use():
        node.call("PUT", f"/{wiki.new}/_alias/{wiki.alias}-mine")
        load(node, wiki.new, {"goals": SHARING})

    with pytest.raises(EngineError, match="gone into use"):
        wiki.move(interrupted(node, "scroll=", put_into_use))

    assert own_fields(node, wiki.new) == {"goals": SHARING}


def test_a_run_whose_pause_another_has_lifted_cannot_switch(node, wiki):
    wiki.make()

    def lift_and_write():
        wiki.move(pause_writes=False)
        load(node, wiki.alias, {"late": GOALS})

    with pytest.raises(EngineError):
        wiki.move(before_the_switch(node, lift_and_write))

    assert wiki.live == [wiki.old] and not wiki.is_blocked
    wiki.move()
    assert "late" in stored(node, wiki.alias)


def test_a_block_is_lifted_only_once_every_shard_has_confirmed_it(node, wiki, monkeypatch):
    monkeypatch.setattr(moving, "UNTIL_BLOCKED", Backoff(retries=2, first_seconds=0))
    wiki.make()

    def unconfirmed(times):
        answers = iter([False] * times)
        return retouched(node, "_block", lambda answer: answer.update(acknowledged=next(answers, True)))

    with pytest.raises(EngineError, match="could not be paused"):
        wiki.move(unconfirmed(3))
    assert not wiki.is_blocked

    with pytest.raises(EngineError, match="may still refuse writes"):
        wiki.move(unconfirmed(4))
    assert "refuses writes" in Cluster(node).run("status", wiki.alias).stdout
    wiki.move(pause_writes=False)
    load(node, wiki.alias, {"later": GOALS})


def test_a_failure_lifts_the_block(node, wiki):
    wiki.make()

    with pytest.raises(EngineError, match="went dead"):
        wiki.move(before_the_switch(node, fail))

    assert wiki.live == [wiki.old] and not wiki.is_blocked
    assert wiki.move().aliases == (wiki.alias,)


def test_a_rerun_lifts_the_block_that_a_dead_run_left(node, wiki, tmp_path):
    wiki.make()
    engine, requests = connect(node.url), []

    def dying(method, target, *rest):
        if any("_block" in earlier for earlier in requests):
            fail()
        requests.append(target)
        return engine.send(method, target, *rest)

    with pytest.raises(EngineError, match="may still refuse writes"):
        wiki.move(replace(engine, send=dying))
    assert wiki.is_blocked
    fix = f"Fix: spellout reindex {wiki.old} --to {wiki.new} --pause-writes\n"
    assert fix in Cluster(node).run("status", wiki.alias).stdout

    result = run(node, tmp_path / "no-such-model", wiki.alias, "--to", wiki.new)
    assert "Lifted the write block" in result.stderr
    assert fix not in Cluster(node).run("status", wiki.alias).stdout
    assert not wiki.is_blocked


@pytest.mark.one_of_each_kind
@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGHUP], ids=["terminated", "terminal closed"])
def test_a_signal_lifts_the_block(node, wiki, stop, monkeypatch):
    wiki.make()
    engine = before_the_switch(node, lambda: signal.raise_signal(stop))
    monkeypatch.setattr(options, "engine_for", lambda url: engine)
    before = signal.signal(stop, signal.SIG_DFL)
    try:
        arguments = ["reindex", wiki.alias, "--to", wiki.new, "--pause-writes", "--model", wiki.model]
        assert CliRunner().invoke(app, arguments).exit_code == 130
    finally:
        signal.signal(stop, before)
    assert wiki.live == [wiki.old] and not wiki.is_blocked


def test_a_block_that_was_there_before_stays(node, wiki):
    wiki.make()
    node.call("PUT", f"/{wiki.old}/_block/write")

    with pytest.raises(EngineError, match="went dead"):
        wiki.move(before_the_switch(node, fail))
    wiki.move(pause_writes=False)

    assert wiki.is_blocked
