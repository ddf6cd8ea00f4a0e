"""The gate before a new model, and the account of each refresh."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from typer.testing import CliRunner

from spellout.cli.main import app
from spellout.corpus.base import FileCorpus
from spellout.errors import ModelError
from spellout.learning import learn as learning
from spellout.model.folder import Readable, load, read_readable, save
from spellout.model.refreshes import Refresh, RefusedError, promote, read_refreshes, record
from tests.support.wiki import WIKI, write_rows

PUBLIC = Readable("wiki", {"term": {"open": True}})


@pytest.fixture
def folder(wiki_model, tmp_path):
    return shutil.copytree(wiki_model, tmp_path / "model")


@pytest.fixture
def learn(folder, tmp_path):
    def learn(rows, *options):
        file = write_rows(tmp_path / "rows.jsonl", rows)
        return CliRunner().invoke(app, ["learn", str(file), "--model", str(folder), *options])

    return learn


def without(model, *acronyms):
    """The model as if those acronyms meant something else."""
    senses = [
        sense._replace(meaning=f"other {n}", spellings=(f"other {n}",))
        if sense.acronym in acronyms
        else sense
        for n, sense in enumerate(model.lexicon.senses)
    ]
    return replace(model, lexicon=replace(model.lexicon, senses=senses))


def test_a_model_of_half_the_documents_is_kept_aside_unless_forced(folder, learn):
    served, _ = load(folder)

    refusal = learn(WIKI[6:]).exception
    assert isinstance(refusal, RefusedError) and "lacks 2 of the 4 meanings" in str(refusal)
    assert load(folder)[0] == served
    account = read_refreshes(folder)[0]
    assert (account.outcome, account.reason) == ("refused", str(refusal))
    assert account.model == load(folder / "refused")[0]

    assert learn(WIKI[6:], "--force").exit_code == 0
    assert load(folder)[0] == account.model
    assert [row[0] for row in read_refreshes(folder)[0].lost] == ["SP"]
    assert not (folder / "refused").exists()


def test_the_account_names_what_is_new_and_the_options_are_kept(folder, learn, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    Path("terms.csv").write_text("acronym,meaning\nKPI,key performance indicator\n")
    rows = [*WIKI, {"id": "new", "body": "Ask the zonal queue board (ZQB). The ZQB meets daily."}]

    learn(rows, "--glossary", "terms.csv", "--no-public", "--sample-mb", "5")
    account = read_refreshes(folder)[0]
    assert (account.outcome, account.new, account.lost) == ("applied", [["ZQB", "zonal queue board"]], [])
    assert "1 new (ZQB), 0 changed, 0 lost" in account.summary
    kept = json.loads((folder / "learn-options.json").read_text())["options"]
    assert sorted(kept) == [f"--glossary={tmp_path / 'terms.csv'}", "--no-public", "--sample-mb=5.0"]

    learn(rows, *kept)
    assert read_refreshes(folder)[0].outcome == "unchanged"


def test_a_loss_is_weighed_by_the_present_models_counts(folder):
    _, model = load(folder)
    promote(without(model, "SLA"), folder)
    assert [row[:2] for row in read_refreshes(folder)[0].changed] == [["SLA", "service level agreement"]]

    save(replace(model, lexicon=replace(model.lexicon, usage={**model.lexicon.usage, "SLA": 50})), folder)
    with pytest.raises(RefusedError, match="lacks 1 of the 4 meanings"):
        promote(without(model, "SLA"), folder)


def test_another_query_passes_and_names_nothing_of_the_old_model(folder):
    _, model = load(folder)
    promote(without(model, "SP", "SLA"), folder, readable=PUBLIC)
    assert len(read_refreshes(folder)) == 1
    assert "service" not in (folder / "refreshes.json").read_text()

    with pytest.raises(RefusedError):
        promote(model, folder, readable=PUBLIC)


def test_a_damaged_model_or_account_is_no_obstacle(folder):
    id, model = load(folder)
    (folder / "versions" / id / "senses.json").write_text("[")
    (folder / "refreshes.json").write_text("[")
    assert promote(model, folder) == id


def test_only_the_latest_accounts_are_kept(folder):
    for time in range(40):
        record(folder, Refresh("failed", time=2e9 + time))
    assert [each.time - 2e9 for each in read_refreshes(folder)] == list(range(39, 9, -1))


def test_a_slow_learn_does_not_undo_a_query_that_was_narrowed_meanwhile(folder, tmp_path):
    everything, (served, model) = Readable("wiki", None), load(folder)
    save(model, folder, readable=everything)

    class Slow(FileCorpus):
        def scan(self):
            save(model, folder, readable=PUBLIC)
            return super().scan()

    corpus = Slow([write_rows(tmp_path / "rows.jsonl", WIKI[1:])])
    with pytest.raises(ModelError, match="who may read"):
        learning.learn(corpus, folder, readable=everything)
    assert (read_readable(folder), load(folder)[0]) == (PUBLIC, served)
