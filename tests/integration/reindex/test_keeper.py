"""The keeper in this process, a round at a time."""

import json
import shutil
import time
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from spellout.cli.main import app
from spellout.engine.backoff import Backoff
from spellout.engine.connection import connect
from spellout.keeper import lease, rounds
from spellout.keeper.rounds import Keeper, Orders
from spellout.keeper.state import read_state
from spellout.model.decisions import Decision, record_decisions
from spellout.reindex import in_place, watch
from spellout.reindex.job import Job
from spellout.reindex.rewriting import Rewriter
from spellout.setup import nodes
from spellout.setup.commands import pause, resume
from tests.support.cluster import retouched
from tests.support.documents import load, stored, write
from tests.support.moving import fail
from tests.support.reindexing import (
    GOALS,
    KPI,
    NO_KPI,
    PAGES,
    PAIRS,
    PATCHING,
    SERVICE_PACK,
    before_writing,
    pairs,
    unannotated_index,
)

FILLER = {f"filler-{n}": PATCHING for n in range(60)}


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(watch, "SECONDS_BETWEEN_PASSES", 0)
    monkeypatch.setattr(rounds, "SECONDS_BETWEEN_COUNTS", 0)


@pytest.fixture
def fetched():
    """The ids of the documents that keepers have read."""
    return []


@pytest.fixture
def keeper(node, index_name, model, fetched):
    def new(folder=model, engine=None):
        real = engine or connect(node.url)

        def send(method, target, body, content_type):
            if "_mget" in target:
                fetched.extend(each["_id"] for each in json.loads(body)["docs"])
            return real.send(method, target, body, content_type)

        spy = replace(real, send=send)
        return Keeper(Orders(target=index_name, folder=folder, connect=lambda: spy, learn=fail, rate=10_000))

    return new


def settle(keeper):
    """The second round reads what the first wrote."""
    for _ in range(2):
        while keeper.do_round():
            pass
        assert keeper.state.problem is None


@pytest.mark.parametrize(
    ("decision", "body"),
    [
        (NO_KPI, "Both KPIs fell."),
        (Decision("ZQB", "zonal queue board", "approved"), "Ask the zonal queue boards."),
        (Decision("ZQB", "zonal queue board", "approved"), "Ask ZQB2."),
        (Decision("ZQB", "zonal queue board", "approved"), "See ZQB-1559."),
        (Decision("zqb", "zonal queue board", "approved"), "Ask the ZQB."),
        (Decision("Z&Q", "zones and queues", "approved"), "Ask Z&Q."),
    ],
    ids=["plural", "spelled out", "numbered", "a piece", "lower case", "with a sign"],
)
def test_a_decision_reads_only_the_documents_that_it_can_change(
    node, index_name, model, keeper, fetched, decision, body
):
    unannotated_index(node, index_name, FILLER | {"touched": {"body": body}}, number_of_shards=2)
    settle(keeper())
    before = stored(node, index_name)["touched"]
    fetched.clear()

    record_decisions(model, [decision])
    settle(keeper())  # Another, as after a restart.

    assert set(fetched) == {"touched"}
    assert stored(node, index_name)["touched"]["_source"] != before["_source"]
    assert in_place.reindex(Job(connect(node.url), model, verify=True), index_name, dry_run=True).written == 0


@pytest.mark.parametrize(
    ("decision", "body"),
    [
        (NO_KPI, "Both KPIs fell."),
        (Decision("IT", "", "rejected"), "Ask the IT department about the laptop."),
        (Decision("ZQB", "zonal queue board", "approved"), "Ask the zonal queue board."),
    ],
    ids=["rejection", "rejection of a word", "approval"],
)
def test_withdrawing_a_decision_puts_the_documents_back(node, index_name, model, keeper, decision, body):
    def annotation():
        settle(running)
        return node.sources(index_name, ["touched"])["touched"]["spellout"] | {"model": None}

    unannotated_index(node, index_name, {"touched": {"body": body}})
    running = keeper()
    before = annotation()
    record_decisions(model, [decision])
    assert annotation() != before
    (model / "glossary.csv").unlink()
    assert annotation() == before


def test_a_decision_reaches_a_field_that_is_not_indexed(node, index_name, model, keeper):
    hidden = {"properties": {"body": {"type": "text", "index": False}}}
    unannotated_index(node, index_name, {"long": {"body": "Ask the zonal queue board."}}, mappings=hidden)
    settle(running := keeper())
    record_decisions(model, [Decision("ZQB", "zonal queue board", "approved")])
    settle(running)
    assert node.sources(index_name, ["long"])["long"]["spellout"]["acronyms"] == ["ZQB"]


def test_new_work_goes_before_a_long_pass_which_outlasts_a_crash(
    node, index_name, model, keeper, fetched, monkeypatch
):
    monkeypatch.setattr(rounds, "ROUND_SECONDS", 1)
    unannotated_index(node, index_name, FILLER)

    def slow(**options):
        made = keeper(**options)
        made.orders = replace(made.orders, rate=25)
        return made

    assert slow().do_round()
    assert (len(fetched), read_state(model, index_name).stale) == (25, 35)

    cut_off = slow(engine=before_writing(connect(node.url), fail))
    load(node, index_name, {"new": GOALS})
    while cut_off.do_round():
        pass
    assert read_state(model, index_name).problem == "The line went dead."

    last = slow()
    last.do_round(), last.do_round()
    assert pairs(node, index_name)["new"] == KPI and last.state.stale
    settle(keeper())
    assert pairs(node, index_name) == dict.fromkeys(FILLER, SERVICE_PACK) | {"new": KPI}
    assert (read_state(model, index_name).pending, read_state(model, index_name).stale) == (0, 0)


def test_with_the_plugin_it_reads_only_what_the_plugin_missed(node, index_name, keeper, fetched):
    unannotated_index(node, index_name, plugin=True)
    settle(running := keeper())
    assert pairs(node, index_name) == PAIRS
    fetched.clear()

    load(node, index_name, FILLER)
    settle(running)
    assert fetched == []

    pause(connect(node.url), index_name)
    running.do_round()
    write(node, index_name, {"update": {"_id": "goals"}}, {"doc": PATCHING})
    load(node, index_name, {"new": GOALS})
    resume(connect(node.url), index_name)
    settle(running)
    assert (pairs(node, index_name)["goals"], pairs(node, index_name)["new"]) == (SERVICE_PACK, KPI)


def test_a_refresh_that_fails_on_a_shard_does_not_cost_a_pass(node, index_name, keeper, fetched):
    unannotated_index(node, index_name, FILLER)
    settle(keeper())
    fetched.clear()
    load(node, index_name, {"new": GOALS})

    keeper(engine=retouched(node, "_refresh", lambda answer: answer["_shards"].update(failed=1))).do_round()
    settle(keeper())
    assert set(fetched) == {"new"} and pairs(node, index_name)["new"] == KPI


def test_what_the_engine_refused_is_tried_again(node, index_name, keeper, monkeypatch):
    def refuse(rewriter, rewrites, tally):
        tally.failed += len(rewrites)

    monkeypatch.setattr(rounds, "RETRY_SECONDS", 0)
    titles = {"properties": {"title": {"type": "keyword"}}}
    unannotated_index(node, index_name, PAGES | {"picture": {"size": 1}}, mappings=titles)
    running = keeper()
    with monkeypatch.context() as refusing:
        refusing.setattr(Rewriter, "_write", refuse)
        running.do_round()
    assert running.state.pending == len(PAGES)
    settle(running)
    assert (pairs(node, index_name), running.state.pending) == (PAIRS | {"picture": None}, 0)


def test_with_the_plugin_one_with_another_model_than_the_nodes_writes_nothing(
    node, index_name, model, keeper, monkeypatch
):
    monkeypatch.setattr(nodes, "WHILE_IT_RELOADS", Backoff(retries=0, first_seconds=0, longest_seconds=0))
    unannotated_index(node, index_name, plugin=True)
    record_decisions(model, [NO_KPI])
    (other := keeper()).do_round()
    assert "annotator has the model" in other.state.problem
    assert pairs(node, index_name) == dict.fromkeys(PAGES)


def test_an_index_that_is_restored_in_place_is_read_again(node, index_name, model, keeper):
    unannotated_index(node, index_name)
    settle(running := keeper())
    repository = f"/_snapshot/{index_name}"
    node.call("PUT", repository, {"type": "fs", "settings": {"location": index_name}})
    node.call("PUT", f"{repository}/old", {"indices": index_name}, wait_for_completion="true")
    record_decisions(model, [NO_KPI])
    settle(running)

    node.call("POST", f"/{index_name}/_close")
    node.call("POST", f"{repository}/old/_restore", {"indices": index_name}, wait_for_completion="true")
    node.call("DELETE", repository)
    assert pairs(node, index_name)["goals"] == KPI
    settle(running)
    assert pairs(node, index_name)["goals"] == []


def test_of_two_with_folders_of_their_own_one_works(node, index_name, model, keeper, tmp_path, monkeypatch):
    unannotated_index(node, index_name, PAGES)
    settle(first := keeper())
    other = shutil.copytree(model, tmp_path / "other")
    record_decisions(other, [NO_KPI])
    second = keeper(other)
    for _ in range(2):
        settle(first), settle(second)
        assert pairs(node, index_name) == PAIRS

    monkeypatch.setattr(lease, "ABANDONED_SECONDS", 0)
    settle(second)
    assert pairs(node, index_name)["goals"] == []

    monkeypatch.setattr(lease, "ABANDONED_SECONDS", 40)
    monkeypatch.setattr(lease, "RENEWAL_SECONDS", 0)
    settle(first)
    assert pairs(node, index_name)["goals"] == []


def test_in_a_whole_pass_it_shows_life_and_gives_way_to_another(node, index_name, model, keeper, monkeypatch):
    def take_over():
        checked.append(read_state(model, index_name))
        node.call("PUT", f"/{lease.INDEX}/_doc/{index_name}", {"holder": "another"})

    monkeypatch.setattr(lease, "RENEWAL_SECONDS", 0)
    monkeypatch.setattr(watch, "read_seq_nos", lambda *_: None)
    unannotated_index(node, index_name, FILLER)
    checked, slow = [], keeper(engine=before_writing(connect(node.url), take_over))
    slow.orders = replace(slow.orders, rate=5)

    slow.do_round()

    assert "Another keeper has taken" in str(slow.state.problem) and None in pairs(node, index_name).values()
    assert checked[0].checked > 0


def test_status_tells_programs_and_names_a_keeper_that_has_stopped(node, index_name, model, keeper, cluster):
    def check():
        result = CliRunner().invoke(
            app, ["status", index_name, "--json", "--check", "--model", str(model), *cluster.address]
        )
        return result.exit_code, json.loads(result.stdout)

    unannotated_index(node, index_name)
    status, found = check()
    assert (status, found["ok"], found["problems"][0]["fix"]) == (1, False, f"spellout run {index_name}")

    settle(running := keeper())
    status, found = check()
    assert (status, found["problems"], found["targets"][0]["documents"]["ok"]) == (0, [], len(PAGES))

    replace(running.state, checked=time.time() - 3600).save(model)
    assert [problem["what"] for problem in check()[1]["problems"]] == [
        f"The keeper of {index_name} has stopped, or is waiting for the engine"
    ]


@pytest.mark.parametrize("dynamic", [True, False], ids=["mapped", "not mapped"])
def test_status_names_a_field_that_no_document_has(node, index_name, cluster, dynamic):
    unannotated_index(
        node, index_name, {"1": {"title": "KPI", "content": "An SLA."}}, mappings={"dynamic": dynamic}
    )
    printed = cluster.run("status", index_name).stdout
    assert "has the field 'body'" in printed and "has the field 'title'" not in printed
