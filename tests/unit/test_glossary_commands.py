import json
import shutil

import pytest
from typer.testing import CliRunner

from spellout.cli.glossary import app
from spellout.corpus.base import FileCorpus
from spellout.errors import InputError
from spellout.inference.annotator import Annotator
from spellout.learning.learn import learn
from spellout.model.decisions import Decision, read_decisions, record_decisions
from tests.support.wiki import WIKI, write_rows

PATCHING = "Install the latest SP and reboot after the update."


@pytest.fixture
def model(wiki_model, tmp_path):
    return shutil.copytree(wiki_model, tmp_path / "model")


def glossary(model, *arguments):
    arguments = [*map(str, arguments), "--model", str(model)]
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return result


def listed(model, *arguments):
    entries = map(json.loads, glossary(model, "list", "--json", *arguments).stdout.splitlines())
    return {(entry["acronym"], entry["meaning"]): entry["state"] for entry in entries}


def meaning(model, text):
    [mention] = Annotator.load(model).annotate(text).mentions
    return mention.meaning


def test_list_shows_the_acronyms_in_use_unless_asked_for_more(model):
    assert listed(model)["SP", "service pack"] == "learned"
    assert "HTTP" not in {acronym for acronym, _ in listed(model)}
    assert "HTTP" in {acronym for acronym, _ in listed(model, "--all")}
    assert {acronym for acronym, _ in listed(model, "KPIs")} == {"KPI"}
    assert "key performance indicator" in glossary(model, "list", "kpi").stdout


def test_decisions_take_effect_at_once_and_survive_learning(model, tmp_path):
    assert meaning(model, PATCHING) == "service pack"
    glossary(model, "reject", "SP", "Service Pack")
    glossary(model, "add", "ZQX", "zonal queue export")
    for _ in range(2):
        assert meaning(model, PATCHING) != "service pack"
        assert meaning(model, "Run the ZQX now.") == "zonal queue export"
        learn(FileCorpus([write_rows(tmp_path / "wiki.jsonl", WIKI[:-1])]), model)
    assert listed(model)["SP", "service pack"] == "rejected"


def test_rejecting_an_acronym_silences_it_until_a_meaning_is_approved(model):
    glossary(model, "approve", "kpi")
    glossary(model, "reject", "KPI")
    assert meaning(model, "Review the KPI.") is None
    glossary(model, "approve", "KPI", "Key performance indicator")
    assert meaning(model, "Review the KPI.") == "key performance indicator"


def test_approve_asks_which_meaning_and_points_out_a_new_one(model):
    with pytest.raises(InputError, match="'SharePoint'"):
        glossary(model, "approve", "SP")
    assert "new meaning" in glossary(model, "approve", "SP", "servise pack").stderr
    assert "new meaning" not in glossary(model, "approve", "SP", "service pack").stderr


def test_a_draft_has_no_effect_and_needs_no_model(tmp_path):
    glossary(tmp_path / "new", "add", "ZQX", "zonal queue export", "--draft")
    assert listed(tmp_path / "new") == {("ZQX", "zonal queue export"): "draft"}
    assert meaning(tmp_path / "new", "Run the ZQX now.") is None


def test_import_reports_skipped_rows_and_keeps_rejections(model, tmp_path):
    file = tmp_path / "terms.csv"
    file.write_text("acronym,meaning\nSP,service pack\nAD,\nZQX,zonal queue export\n")
    glossary(model, "reject", "SP", "service pack")
    result = glossary(model, "import", file)
    assert "1 approved" in result.stdout
    assert "line 3: AD has no meaning" in result.stderr
    assert listed(model)["SP", "service pack"] == "rejected"
    glossary(model, "import", file, "--overwrite")
    assert listed(model)["SP", "service pack"] == "approved"


@pytest.mark.parametrize("format", ["csv", "json"])
def test_an_export_restores_the_decisions_and_approves_nothing_else(model, tmp_path, format):
    decisions = [
        Decision("SP", "SharePoint", "draft"),
        Decision("SP", "service pack (old)", "approved", "Café, fixes", "https://example.com"),
        Decision("SLA", "", "rejected"),
        Decision("KPI", "key performance indicator", "approved", always=True, section="sales"),
        Decision("ZQs", '=HYPERLINK("x")', "approved", "'+1"),
    ]
    record_decisions(model, decisions)
    exported = glossary(model, "export", "--format", format).stdout
    assert "key performance indicator" in exported
    assert format == "json" or "'=HYPERLINK" in exported
    (tmp_path / f"export.{format}").write_text(exported)
    glossary(tmp_path / "other", "import", tmp_path / f"export.{format}")
    assert read_decisions(tmp_path / "other") == read_decisions(model)


def test_synonym_rules_leave_out_what_is_ambiguous_rejected_or_an_ordinary_word(model):
    decisions = [
        Decision("SLA", "", "rejected"),
        Decision("IT", "information technology", "approved"),
        Decision("PoC", "proof of concept", "approved"),
        Decision("POC", "point of contact", "approved"),
        Decision("ZQ", "zonal queue", "draft"),
        Decision("PL", "profit, loss", "approved"),
    ]
    record_decisions(model, decisions)
    assert glossary(model, "export", "--format", "synonyms").stdout.splitlines() == [
        "KPI, key performance indicator",
        r"PL, profit\, loss",
    ]
