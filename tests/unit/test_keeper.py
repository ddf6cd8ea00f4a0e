"""When the keeper learns, and what it keeps in the model folder. No engine is asked."""

import errno
import os
import shutil
import signal
import time
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import orjson
import pytest
from typer.testing import CliRunner

from spellout.cli.learn import _remembered_options, learn_again
from spellout.cli.main import app, command_tree
from spellout.cli.serve import _readable
from spellout.errors import EngineError, ModelError
from spellout.keeper import processes, rounds
from spellout.keeper.rounds import Keeper, Orders
from spellout.keeper.state import State, read_state, state_path
from spellout.model.folder import Readable, load, save
from spellout.model.refreshes import Refresh, read_refreshes, record
from spellout.reindex.watch import MOST_APART, Ledger, Position
from spellout.service.live_model import LiveModel

STORED = Path(__file__).parents[1] / "stored/format-3/kept"
ALL, OPEN, NARROW = (
    Readable("wiki", query) for query in (None, {"term": {"open": 1}}, {"term": {"open": 2}})
)
DAY = 86_400


class Learner:
    exitcode = None

    def __init__(self, work):
        self.readable = work.args[-1]

    def is_alive(self):
        return self.exitcode is None

    def kill(self):
        self.exitcode = -9

    def join(self):
        pass


@pytest.fixture
def folder(wiki_model, tmp_path):
    return shutil.copytree(wiki_model, tmp_path / "model")


@pytest.fixture
def learners(monkeypatch):
    started = []
    monkeypatch.setattr(processes, "start", lambda work: started.append(Learner(work)) or started[-1])
    return started


@pytest.fixture
def clock(monkeypatch):
    now = SimpleNamespace(ahead=0, time=lambda: time.time() + now.ahead, monotonic=time.monotonic)
    monkeypatch.setattr(rounds, "time", now)
    return now


def keeper(folder, **orders):
    def send(*_, **__):
        raise EngineError("There is no engine.")

    engine = SimpleNamespace(request=send)
    return Keeper(Orders(target="wiki", folder=folder, connect=lambda: engine, learn=None, rate=1, **orders))


def learned(folder, readable):
    save(load(folder)[1], folder, readable=readable)


def test_a_restart_neither_repeats_a_refresh_nor_puts_it_off(folder, learners, clock):
    learned(folder, ALL)
    for clock.ahead, every, started in ((DAY - 600, DAY, 0), (9 * DAY, None, 0), (DAY, DAY, 1)):
        keeper(folder, learn_every=every, readable=ALL).do_round()
        assert len(learners) == started


def test_learning_that_dies_is_recorded_and_tried_again_later(folder, learners, clock):
    learned(folder, ALL)
    running = keeper(folder, readable=OPEN)
    running.do_round()
    learners[0].kill()
    running.do_round()
    assert "status -9" in read_refreshes(folder)[0].reason and len(learners) == 1
    clock.ahead = rounds.RETRY_SECONDS
    running.do_round()
    assert [each.readable for each in learners] == [OPEN, OPEN]


def test_a_failed_refresh_does_not_wait_for_the_next_day(folder, learners, clock):
    record(folder, Refresh("failed", reason="The line went dead."))
    clock.ahead = rounds.RETRY_SECONDS
    keeper(folder, learn_every=DAY).do_round()
    assert len(learners) == 1


def test_an_option_left_in_a_unit_file_does_not_undo_a_later_query(folder, learners):
    learned(folder, OPEN)
    keeper(folder, readable=OPEN).do_round()
    learned(folder, NARROW)
    keeper(folder, readable=OPEN).do_round()
    assert learners == []
    assert _readable(folder, "wiki", None, all_readable=True) == NARROW


def test_a_refresh_under_way_does_not_undo_a_later_query(folder, learners, clock):
    learned(folder, ALL)
    clock.ahead, running = DAY, keeper(folder, learn_every=DAY, readable=ALL)
    running.do_round(), running.do_round()
    assert [each.is_alive() for each in learners] == [True]
    learned(folder, NARROW)
    running.do_round()
    assert not learners[0].is_alive()


@pytest.mark.parametrize("ordered", [ALL, OPEN], ids=["all", "another query"])
def test_an_order_that_is_yet_to_be_followed_does_not_undo_a_later_query(folder, learners, clock, ordered):
    orders = keeper(folder, learn_every=DAY, readable=ordered).orders
    learned(folder, NARROW)
    clock.ahead = DAY
    Keeper(orders).do_round()
    assert [each.readable for each in learners] == [None]


def test_a_full_disk_does_not_end_the_keeper(tmp_path, learners, monkeypatch, caplog):
    def save(state, folder):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(State, "save", save)
    keeper(tmp_path, readable=ALL).do_round()
    assert str(tmp_path) in caplog.text and "No space left" in caplog.text


def test_a_keeper_that_is_told_to_stop_finishes_its_round(folder, monkeypatch):
    steps = []

    def do_round(_):
        os.kill(os.getpid(), signal.SIGTERM)
        steps.append("put back")
        return True

    monkeypatch.setattr(Keeper, "do_round", do_round)
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        rounds.keep(keeper(folder).orders)
    finally:
        signal.signal(signal.SIGTERM, before)
    assert steps == ["put back"]


def test_it_starts_on_what_a_killed_first_learn_left(folder):
    pointer = (folder / "model.json").rename(folder.parent / "unwritten")
    (folder / "glossary.csv").write_text("acronym,meaning,state,description,url,format\n")
    live = LiveModel(folder, required=False)
    assert live.problem
    pointer.rename(folder / "model.json")
    live.refresh()
    assert (live.problem, live.annotator.model_id.partition("+")[0]) == (None, load(folder)[0])


def test_until_the_first_model_a_meaning_can_be_approved(tmp_path, learners):
    keeper(tmp_path, readable=ALL).do_round()
    approved = CliRunner().invoke(app, ["glossary", "approve", "CEO", "--model", str(tmp_path)])
    assert "chief executive officer" in approved.stdout


def test_agents_follow_a_folder_that_awaits_its_first_model(tmp_path, learners, monkeypatch):
    agents, followed = pytest.importorskip("spellout.service.agents"), []
    server = SimpleNamespace(run=lambda: None)
    monkeypatch.setattr(agents, "create_server", lambda live, *_: followed.append(live.folder) or server)
    keeper(tmp_path, readable=ALL).do_round()
    CliRunner().invoke(app, ["mcp", "--model", str(tmp_path)])
    assert followed == [tmp_path]


@pytest.mark.parametrize("stored", ["{", "[]", '{"format": 1}', '{"format": 2, "options": []}'])
def test_options_that_cannot_be_repeated_are_refused_by_their_files_name(folder, stored):
    (folder / "learn-options.json").write_text(stored)
    with pytest.raises(ModelError, match=r"learn-options\.json is damaged or from a newer release"):
        learn_again("wiki", folder, "not a URL", ALL)


def test_until_the_first_model_other_commands_use_the_starter_glossary(tmp_path, learners):
    keeper(tmp_path, readable=ALL).do_round()
    assert [each.readable for each in learners] == [ALL]
    explained = CliRunner().invoke(app, ["explain", "Ask the CEO.", "--model", str(tmp_path)])
    assert "chief executive officer" in explained.stdout


@pytest.mark.parametrize("every", ["daily", "0h", "24", "-1h"])
def test_a_period_that_is_none_is_refused(folder, every):
    refusal = CliRunner().invoke(app, ["run", "wiki", "--model", str(folder), f"--learn-every={every}"])
    assert "write it like 30m" in str(refusal.exception)


def test_writes_that_outrun_the_keeper_leave_few_stretches_and_no_gap():
    position = Position("")
    for last in range(1, 2000, 2):
        position.go_on(0, last, {"match_all": {}})
    assert len(position.stretches) == MOST_APART + 1
    assert [n for each in position.stretches for n in range(each.first, each.last + 1)] == list(range(2000))


def test_a_stored_state_and_account_open_whole():
    state = read_state(STORED, "wiki")
    ledger = Ledger.from_json(state.ledger)
    written = orjson.dumps(replace(state, ledger=ledger), option=orjson.OPT_NON_STR_KEYS)
    assert orjson.loads(written) == orjson.loads(state_path(STORED, "wiki").read_bytes())
    assert ledger.decisions and ledger.positions["wiki"].stretches
    assert [each.outcome for each in read_refreshes(STORED)] == ["refused", "applied"]


def test_stored_options_still_mean_what_they_did():
    options = _remembered_options(STORED / "learn-options.json")
    given = command_tree().commands["learn"].make_context("learn", options).params
    assert (given["no_public"], given["language"]) == (True, "en")


@pytest.mark.parametrize("ledger", [None, [], {"positions": {"wiki": {"setup": "", "checkpoints": 1}}}])
def test_a_damaged_state_only_costs_a_pass(tmp_path, ledger):
    State("wiki", ledger=ledger).save(tmp_path)
    assert Ledger.from_json(read_state(tmp_path, "wiki").ledger) == Ledger()
    state_path(tmp_path, "wiki").write_text("{")
    assert read_state(tmp_path, "wiki") is None
