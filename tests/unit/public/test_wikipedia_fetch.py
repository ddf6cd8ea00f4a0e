import os
import time
from contextlib import closing
from email.utils import formatdate
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from spellout.cli.main import app
from spellout.errors import InputError
from spellout.learning.wikipedia import api
from spellout.learning.wikipedia.api import Wiki, WikiError
from spellout.learning.wikipedia.fetch import fetch, is_expansion
from spellout.model.public import read_public
from tests.support.mediawiki import MediaWiki

CONTACT = "search-team@example.org"
STOP_WORDS = frozenset({"a", "and", "as", "of", "the"})
ARTICLES = {
    "TQ": "* [[Task queue]]\n* [[Tidal quay (harbours)|Tidal quay]]\n* [[Torquay]]\n{{disambiguation}}",
    "Task queue": f"Giraffe. {'x ' * 600}A '''task queue''' (TQ) feeds workers. {'y ' * 600}Zebra.",
    "Broker": "It fills the task queue, or TQ, with jobs.",
    "Scheduler": "The TQ is a task queue with priorities.",
    "Tidal quay (harbours)": "Boats moor at a tidal quay.",
    "Wine": "Vineyards set a tasting quota (TQ). They talk quietly.",
    "Lunar harvest board": "The lunar harvest board counts moon crops.",
}


@pytest.fixture
def server():
    server = MediaWiki(dict(ARTICLES), {"LHB": "Lunar harvest board"})
    yield server
    server.stop()


@pytest.fixture
def waits(monkeypatch):
    waits = []
    monkeypatch.setattr(api, "time", SimpleNamespace(time=time.time, sleep=waits.append))
    return waits


@pytest.fixture
def output(tmp_path):
    return tmp_path / "public.jsonl"


@pytest.fixture
def crawl(server, waits, tmp_path, output):
    def crawl(*acronyms, contact=CONTACT):
        with closing(Wiki(server.url, contact=contact, cache=tmp_path / "cache")) as wiki:
            return {found.meaning: found for found in fetch(wiki, acronyms, output, stop_words=STOP_WORDS)}

    return crawl


@pytest.mark.parametrize(
    ("acronym", "phrase", "fits"),
    [
        ("CSS", "Cascading Style Sheets", True),
        ("CSS", "content-scrambling_system", True),
        ("SEC", "Securities and Exchange Commission", True),
        ("POS", "point of sale", True),
        ("SaaS", "software as a service", True),
        ("R&D", "research & development", True),
        ("DO", "Department of Oceans", True),
        ("CSS", "Style Cascading Sheets", False),
        ("CSS", "Cascading Web Style Sheets", False),
        ("CSS", "Cascading Style Sheets of", False),
        ("CSS", "cats, snakes, spiders", False),
        ("GNU", "GNU not Unix", False),
        ("DB", "database", False),
        ("DB", "", False),
    ],
)
def test_the_three_rules(acronym, phrase, fits):
    assert is_expansion(acronym, phrase, STOP_WORDS) == fits


def test_the_command_prints_and_writes_what_it_finds(server, tmp_path, output):
    options = ["--api", server.url, "--cache", str(tmp_path / "cache"), "--output", str(output)]
    result = CliRunner().invoke(app, ["public", "fetch", "LHBs", "ZZZ", "--contact", CONTACT, *options])
    assert result.stdout == "LHB\t0.33\tLunar harvest board\n"
    assert "no expansion of ZZZ" in result.stderr
    assert "moon" in next(read_public(output)).context


def test_expansions_come_from_the_acronyms_page_and_from_search(crawl):
    shares = {meaning: found.popularity for meaning, found in crawl("TQ").items()}
    assert shares == pytest.approx(
        {"Task queue": 3.5 / 6.5, "tasting quota": 1.5 / 6.5, "Tidal quay": 0.5 / 6.5}
    )


def test_context_is_a_thousand_characters_each_side_on_every_page(crawl, server):
    context = crawl("TQ")["Task queue"].context
    assert {"workers", "jobs", "priorities"} <= context.keys()
    assert not {"giraffe", "zebra", "the", "boats"} & context.keys()
    assert any("rvcontinue" in request for request in server.requests)


def test_a_meaning_has_context_though_no_page_holds_its_acronym(crawl):
    assert "boats" in crawl("TQ")["Tidal quay"].context


def test_every_request_names_the_operator_and_yields_to_load(crawl, server):
    crawl("TQ")
    (agent,) = server.agents
    assert agent.startswith("spellout/") and f"({CONTACT})" in agent
    assert {request["maxlag"] for request in server.requests} == {"5"}


def test_a_second_run_asks_nothing(crawl, server):
    first = crawl("TQ")
    server.requests.clear()
    assert crawl("TQ") == first
    assert server.requests == []


@pytest.mark.parametrize("spoil", [lambda path: os.utime(path, (0, 0)), lambda path: path.write_text("{")])
def test_old_or_damaged_answers_are_asked_for_again(crawl, server, tmp_path, spoil):
    crawl("LHB")
    for path in (tmp_path / "cache").iterdir():
        spoil(path)
    server.articles["Lunar harvest board"] += " It was abolished."
    assert "abolished" in crawl("LHB")["Lunar harvest board"].context


def test_a_later_fetch_adds_to_the_file(crawl, output):
    for acronym in ("LHB", "TQ", "LHB"):
        crawl(acronym)
    assert [found.acronym for found in read_public(output)] == ["TQ", "TQ", "TQ", "LHB"]


def test_it_waits_at_least_as_long_as_it_is_told(crawl, server, waits):
    server.scripted = [
        (429, {"Retry-After": "7"}, ""),
        (200, {"Retry-After": "3"}, '{"error": {"code": "maxlag", "info": "Waiting"}}'),
        (503, {"Retry-After": formatdate(time.time() + 300, usegmt=True)}, ""),
        (502, {}, "<html>"),
    ]
    assert list(crawl("LHB")) == ["Lunar harvest board"]
    assert waits == [7, 10, pytest.approx(300, abs=30), 40]


def test_lag_that_lasts_minutes_is_waited_out(crawl, server, waits):
    server.scripted = [(200, {"Retry-After": "5"}, '{"error": {"code": "maxlag", "info": "Waiting"}}')] * 6
    assert list(crawl("LHB")) == ["Lunar harvest board"]
    assert sum(waits) > 300


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        ([(503, {}, "")] * api.ATTEMPTS, "still busy"),
        ([(429, {"Retry-After": "3600"}, "")], "pause of 60 minutes"),
        ([(403, {}, "")], "status 403"),
        ([(200, {}, "<html>")], "not a MediaWiki API"),
        ([(200, {}, '{"error": {"code": "readapidenied", "info": "Log in"}}')], "Log in"),
    ],
)
def test_a_failure_loses_nothing_and_the_next_run_goes_on(crawl, server, output, answers, message):
    crawl("LHB")
    before = output.read_bytes()
    server.requests.clear()
    server.scripted = [None, *answers]
    with pytest.raises(WikiError, match=message):
        crawl("TQ")
    assert output.read_bytes() == before
    assert len(crawl("TQ")) == 3
    assert server.requests.count(server.requests[0]) == 1


def test_an_unreachable_wiki_is_named(crawl, server):
    server.stop()
    with pytest.raises(WikiError, match=r"Cannot reach http://127\.0\.0\.1"):
        crawl("TQ")


@pytest.mark.parametrize("contact", ["", "me", "me@example.org\r\nX-Other: 1"])
def test_nothing_is_sent_without_a_contact(crawl, server, contact):
    with pytest.raises(InputError, match="--contact"):
        crawl("TQ", contact=contact)
    assert server.requests == []


@pytest.mark.parametrize("text", ["our merger plan", "notes.txt", "TQ|LHB", ""])
def test_nothing_is_sent_unless_every_argument_is_an_acronym(crawl, server, text):
    with pytest.raises(InputError, match="not written like an acronym"):
        crawl("TQ", text)
    assert server.requests == []
