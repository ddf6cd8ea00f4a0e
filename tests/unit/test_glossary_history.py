"""Taking decisions back, editing them, and the record of both."""

import errno
import getpass
import json
import os
import shutil

import pytest
from typer.testing import CliRunner

from spellout.cli.glossary import app
from spellout.errors import InputError, InstallError
from spellout.model.decisions import DECISIONS_FILE, Decision, read_decisions, record_decisions
from spellout.model.decisions.history import HISTORY_FILE


@pytest.fixture
def model(wiki_model, tmp_path):
    return shutil.copytree(wiki_model, tmp_path / "model")


@pytest.fixture
def glossary(model):
    def run(*arguments):
        result = CliRunner().invoke(app, [*map(str, arguments), "--model", model], catch_exceptions=False)
        assert result.exit_code == 0, result.stderr
        return result.stdout

    return run


def files(model):
    return {path.name: path.read_bytes() for path in model.glob("*glossary*") if path.suffix != ".lock"}


def test_undo_walks_back_through_every_kind_of_change(glossary, model, tmp_path):
    (tmp_path / "terms.csv").write_text("acronym,meaning\nZQX,zonal queue export\nAD,advert\n")
    changes = [
        ("add", "SP", "sales plan", "--description", "targets", "--link", "https://example.com", "--always"),
        ("approve", "SP", "service pack", "--always"),
        ("reject", "SP"),
        ("import", tmp_path / "terms.csv"),
        ("edit", "AD", "advert", "--to", "advertisement"),
        ("withdraw", "SP"),
    ]
    states = []
    for change in changes:
        states.append(read_decisions(model))
        untouched = files(model)
        glossary(*change, "--dry-run")
        assert files(model) == untouched
        glossary(*change)
        assert read_decisions(model) != states[-1]
    for state in reversed(states):
        glossary("undo", "--dry-run")
        glossary("undo")
        assert read_decisions(model) == state
    with pytest.raises(InputError, match="no change left"):
        glossary("undo")


def test_history_says_what_when_and_by_whom_and_an_undo_can_be_undone(glossary, model):
    glossary("approve", "KPI")
    glossary("reject", "SP", "SharePoint", "--section", "it")
    assert glossary("undo", 1) == "KPI: key performance indicator is no longer approved.\n"
    undo, rejection, approval = map(json.loads, glossary("history", "--json").splitlines())
    assert (undo["undoes"], approval["undone"], rejection["by"]) == (1, True, getpass.getuser())
    assert glossary("history", "sp").splitlines() == [
        f"2  {rejection['time']}  {getpass.getuser()}",
        "    SP: SharePoint (in it) is rejected",
    ]
    with pytest.raises(InputError, match="undone already"):
        glossary("undo", 1)
    glossary("undo", 3)
    assert [decision.acronym for decision in read_decisions(model)] == ["KPI", "SP"]


def test_undo_keeps_what_was_edited_in_a_spreadsheet(glossary, model):
    glossary("approve", "KPI")
    glossary("add", "AD", "advert")
    path = model / DECISIONS_FILE
    path.write_text(
        path.read_text().replace("indicator,approved,", "indicator,approved,Goals") + "X1,x,draft\n"
    )
    glossary("undo")
    with pytest.raises(InputError, match="KPI: key performance indicator was changed since"):
        glossary("undo")
    assert [(d.acronym, d.description) for d in read_decisions(model)] == [("KPI", "Goals"), ("X1", "")]


def test_undo_never_leaves_two_meanings_for_always(glossary):
    glossary("approve", "SP", "SharePoint", "--always")
    glossary("withdraw", "SP")
    glossary("approve", "SP", "service pack", "--always")
    with pytest.raises(InputError, match="SP: service pack was changed since"):
        glossary("undo", 2)


def test_withdraw_takes_one_meaning_one_section_or_all(glossary, model):
    general, local = Decision("SP", "SharePoint", "approved"), Decision("SP", "", "rejected", section="it")
    record_decisions(model, [general, local, Decision("SP", "service pack", "rejected")])
    glossary("withdraw", "SP", "Service Pack")
    assert set(read_decisions(model)) == {general, local}
    glossary("withdraw", "SPs", "--section", "it")
    assert read_decisions(model) == [general]
    glossary("withdraw", "sp")
    with pytest.raises(InputError, match="Nothing was decided about SP"):
        glossary("withdraw", "SP")


def test_a_typo_is_mended_in_place(glossary, model):
    glossary("add", "ZQX", "zonal qeue export", "--description", "nightly", "--link", "https://a.example")
    glossary("edit", "ZQX", "zonal qeue export", "--to", "zonal queue export", "--link", "")
    assert read_decisions(model) == [Decision("ZQX", "zonal queue export", "approved", "nightly")]
    with pytest.raises(InputError, match="has no meaning 'zonal qeue export'"):
        glossary("edit", "ZQX", "zonal qeue export", "--to", "x")


def test_a_learned_meaning_keeps_its_origin_through_rewording(glossary, model):
    glossary("edit", "SP", "service pack", "--to", "servicing pack")
    glossary("edit", "SP", "servicing pack", "--to", "servicing package")
    assert read_decisions(model) == [Decision("SP", "servicing package", "approved", replaces="service pack")]
    glossary("edit", "SP", "servicing package", "--to", "SharePoint")
    assert read_decisions(model) == [Decision("SP", "SharePoint", "approved")]


def test_a_decision_on_the_capitals_replaces_one_in_lower_case(model):
    record_decisions(model, [Decision("zqx", "zonal queue export", "approved", "nightly")])
    record_decisions(model, [Decision("ZQX", "zonal queue export", "rejected")])
    assert read_decisions(model) == [Decision("ZQX", "zonal queue export", "rejected", "nightly")]


def test_an_import_does_not_weaken_an_approval_for_always(glossary, model, tmp_path):
    glossary("add", "AD", "advert", "--always")
    (tmp_path / "terms.csv").write_text("acronym,meaning\nAD,advert\n")
    glossary("import", tmp_path / "terms.csv")
    assert [decision.always for decision in read_decisions(model)] == [True]


@pytest.mark.parametrize("files_that_fit", [0, 1])
def test_a_full_disk_is_named_and_loses_nothing(glossary, model, monkeypatch, files_that_fit):
    glossary("approve", "KPI")
    before, room = files(model), iter(range(files_that_fit))

    def fsync(descriptor):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(InstallError, match="was not changed, because the disk is full"):
        glossary("reject", "KPI")
    assert files(model) == before


@pytest.mark.parametrize(
    ("line", "message"), [("{", "line 2 is damaged"), ('{"format": 2}', "newer release")]
)
def test_a_history_that_cannot_be_read_is_never_overwritten(glossary, model, line, message):
    glossary("approve", "KPI")
    with (model / HISTORY_FILE).open("a") as history:
        history.write(line)
    before = files(model)
    with pytest.raises(InputError, match=message):
        glossary("reject", "KPI")
    assert files(model) == before


def test_a_new_folder_is_closed_to_other_users(tmp_path):
    record_decisions(tmp_path / "new", [Decision("AD", "advert", "approved")])
    assert (tmp_path / "new").stat().st_mode & 0o077 == 0
