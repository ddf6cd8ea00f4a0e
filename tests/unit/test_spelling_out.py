import json

import pytest
from typer.testing import CliRunner

from spellout import Annotator, Document
from spellout.cli.main import app
from tests.support.wiki import write_rows


@pytest.fixture(scope="module")
def annotator(wiki_model):
    return Annotator.load(wiki_model)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "😀 Install the SP, reboot, and check the SP.",
            "😀 Install the SP (service pack), reboot, and check the SP.",
        ),
        ("Upload to the SP site library.", "Upload to the SP (SharePoint) site library."),
        ("The KPI's target.", "The KPI's (key performance indicator) target."),
        ("KPIs and the ZZQX.", "KPIs (key performance indicator) and the ZZQX."),
    ],
)
def test_the_first_mention_of_each_resolved_acronym_is_spelled_out_once(annotator, text, expected):
    assert annotator.spell_out(text) == expected
    assert annotator.spell_out(expected) == expected


@pytest.mark.parametrize(
    "text",
    ["", "Our service level agreements (SLAs) hold. The SLA is short.", "ZQB (zonal queue board) meets."],
)
def test_what_the_author_spelled_out_is_left_alone(annotator, text):
    assert annotator.spell_out(text) == text


def test_each_field_is_spelled_out_by_the_context_of_the_whole_document(annotator):
    document = Document("7", {"title": "The SP", "body": "Install the SP and reboot."}, "it")
    fields = {"title": "The SP (service pack)", "body": "Install the SP (service pack) and reboot."}
    assert list(annotator.spell_out_documents([document])) == [Document("7", fields, "it")]


def test_annotate_adds_the_text_only_when_asked(wiki_model, tmp_path):
    file = write_rows(tmp_path / "rows.jsonl", [{"id": "1", "body": "Review the KPI."}])
    plain, spelled = (
        json.loads(CliRunner().invoke(app, ["annotate", str(file), "--model", str(wiki_model), *more]).stdout)
        for more in ([], ["--spell-out"])
    )
    assert spelled == plain | {"text": {"body": "Review the KPI (key performance indicator)."}}
    assert "text" not in plain
