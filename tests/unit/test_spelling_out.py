import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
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


def paragraphs(text):
    return text.split("\n\n")


def test_every_chunk_gets_the_meaning_that_its_page_defines(annotator):
    page = "Ask the Security Panel (SP).\n\nLunch is at noon.\n\nInstall the SP, and reboot the SP."
    assert "service pack" in annotator.spell_out(paragraphs(page)[-1])
    assert annotator.spell_out_chunks(page, paragraphs) == [
        "Ask the Security Panel (SP).",
        "Lunch is at noon.",
        "Install the SP (Security Panel), and reboot the SP.",
    ]


def test_a_title_can_define_an_acronym_for_the_chunks(annotator):
    chunks = annotator.spell_out_chunks("Ask the SP.", paragraphs, title="Security Panel (SP)")
    assert chunks == ["Ask the SP (Security Panel)."]


def test_equal_chunks_follow_the_definition_before_each(annotator):
    page = "The Security Panel (SP).\n\nSee the SP.\n\nThe sales plan (SP).\n\nSee the SP."
    chunks = annotator.spell_out_chunks(page, paragraphs)
    assert chunks[1::2] == ["See the SP (Security Panel).", "See the SP (sales plan)."]


def test_a_splitter_may_reword_its_chunks(annotator):
    def tidied(text):
        return [" ".join(part.split()) for part in paragraphs(text)]

    page = "The Security Panel (SP).\n\nAt  wiki/SP, ask\nthe SP."
    assert annotator.spell_out_chunks(page, tidied)[1] == "At wiki/SP, ask the SP (Security Panel)."
    two_ways = f"{page}\n\nThe sales plan (SP)."
    assert annotator.spell_out_chunks(two_ways, tidied)[1] == "At wiki/SP, ask the SP."


@settings(max_examples=40, derandomize=True, deadline=None)
@given(size=st.integers(1, 60), overlap=st.integers(0, 59))
def test_chunks_of_any_size_and_overlap_only_gain_meanings(annotator, size, overlap):
    page = "😀 The Security Panel (SP) meets. Each SP member reads the KPI list, and the SPs vote on a ZZQX."
    written = [page[start : start + size] for start in range(0, len(page), max(1, size - overlap))]
    chunks = annotator.spell_out_chunks(page, lambda _: written)
    assert [re.sub(r" \((Security Panel|key performance indicator)\)", "", c) for c in chunks] == written
