"""`spellout.model` changes with all that can change an answer, so that `reindex` finds stale documents."""

import shutil
from pathlib import Path

import pytest

from spellout import Annotator
from spellout.inference import identity, scores
from spellout.text import look_alikes
from tests.support import answers


def test_the_id_changes_with_the_least_confidence(wiki_model):
    ids = [Annotator.load(wiki_model, min_confidence=least).model_id for least in (None, 0.6, 0.9, 1, 1.0)]
    assert ids[0] == ids[1] != ids[2] != ids[3] == ids[4]


def test_the_id_changes_with_the_version_of_the_rules(wiki_model, monkeypatch):
    today = Annotator.load(wiki_model).model_id
    monkeypatch.setattr(identity, "RULES_VERSION", identity.RULES_VERSION + 1)
    assert Annotator.load(wiki_model).model_id != today


def test_nothing_else_in_a_release_changes_the_id(monkeypatch):
    monkeypatch.setattr(identity, "RULES_VERSION", 1)
    assert identity.model_id("37f3252bcbf7", [], 0.6) == "37f3252bcbf7+17a46a"


def test_answers_change_only_with_the_version_of_the_rules():
    was = answers.recorded()
    remedy = "Raise RULES_VERSION if answers changed, then run python -m tests.support.answers"
    assert answers.changes(was, answers.present(was[1])) == [], remedy
    assert was[0]["rules"] == identity.RULES_VERSION, remedy


@pytest.mark.parametrize(
    "change",
    [
        lambda patch: patch.delitem(look_alikes.LOOK_ALIKES, "PM"),
        lambda patch: patch.setattr(scores, "_MAX_LOG_ODDS", 1),
    ],
    ids=["in reading", "in scoring"],
)
def test_the_record_is_not_renewed_without_a_new_version(monkeypatch, tmp_path, change):
    monkeypatch.setattr(answers, "RECORD", Path(shutil.copy(answers.RECORD, tmp_path)))
    change(monkeypatch)
    with pytest.raises(SystemExit, match="Raise RULES_VERSION"):
        answers.renew()
