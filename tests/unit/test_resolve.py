import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spellout import Annotator, Document, InputError, learn
from spellout.model.decisions import Decision
from tests.support.wiki import WIKI


@pytest.fixture(scope="module")
def annotator(wiki_model):
    return Annotator.load(wiki_model)


def candidates(annotator, text, **options):
    (acronym,) = annotator.resolve(text, **options).acronyms
    return {each.meaning: each for each in acronym.candidates}


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("Install the SP and reboot", "Install the SP (service pack) and reboot"),
        ("😀 upload to the sp library", "😀 upload to the sp (SharePoint) library"),
        ("our kpis?", "our kpis (key performance indicator)?"),
        ("Sp install and reboot", "Sp (service pack) install and reboot"),
        ("install and reboot for Sp Jones", "install and reboot for Sp Jones"),
        ("who is it for", "who is it for"),
        ("see sp.example.com", "see sp.example.com"),
        ("", ""),
    ],
)
def test_a_question_is_spelled_out_as_it_was_typed(annotator, typed, expected):
    assert annotator.resolve(typed).text == expected


def test_a_bare_acronym_gets_no_meaning_but_both_candidates(annotator):
    (bare,) = annotator.resolve("sp").acronyms
    assert (bare.acronym, bare.start, bare.end, bare.meaning) == ("SP", 0, 2, None)
    first, second, *_ = bare.candidates
    assert {first.meaning, second.meaning} == {"service pack", "SharePoint"}
    assert bare.confidence == first.probability >= second.probability > 0.2


def test_an_unknown_acronym_has_no_candidates(annotator):
    assert candidates(annotator, "ask the ZZQX") == {}


def test_a_meaning_that_is_written_out_names_its_acronym(annotator):
    resolution = annotator.resolve("latest service packs")
    (named,) = resolution.acronyms
    assert (named.acronym, named.start, named.end, named.meaning) == ("SP", 7, 20, "service pack")
    assert named.is_written_out and resolution.text == "latest service packs"


def test_the_glossary_gives_descriptions_and_links_and_holds_by_section(annotator):
    curated = annotator.with_decisions(
        [
            Decision("SP", "sales plan", "approved", "This year's.", "https://wiki/plan", True, "sales"),
            Decision("SP", "secret project", "draft"),
            Decision("SP", "SharePoint", "rejected"),
        ]
    )
    (plan,) = candidates(curated, "the sp", section="sales").values()
    assert (plan.source, plan.description, plan.url) == ("glossary", "This year's.", "https://wiki/plan")
    elsewhere = candidates(curated, "the sp")
    assert "service pack" in elsewhere and not {"sales plan", "secret project", "SharePoint"} & {*elsewhere}
    assert curated.resolve("the sales plan").acronyms == []
    assert candidates(curated, "the sales plan", section="sales")


def test_a_learned_meaning_is_cited_only_when_asked(annotator):
    assert candidates(annotator, "kpi")["key performance indicator"].defined_in is None
    citation = candidates(annotator, "kpi", cite=True)["key performance indicator"].defined_in
    (page,) = (page for page in WIKI if page["id"] == citation.document_id)
    assert citation.title == page["title"] == "Quarterly goals"
    assert citation.sentence == "Each goal has a key performance indicator (KPI)."
    assert candidates(annotator, "vpn", cite=True)["virtual private network"].defined_in is None


def test_a_meaning_with_commas_or_an_ampersand_is_cited(tmp_path):
    sentences = {"ZQB": "We zip, queue, and bind (ZQB) mail.", "WV&K": "Wages, Vans & Keys (WV&K) is here."}
    learn([Document(acronym, {"body": sentence}) for acronym, sentence in sentences.items()], tmp_path)
    for acronym, sentence in sentences.items():
        (reading,) = candidates(Annotator.load(tmp_path), acronym, cite=True).values()
        assert reading.defined_in.sentence == sentence


def test_a_model_without_its_evidence_still_answers(wiki_model, tmp_path):
    folder = shutil.copytree(wiki_model, tmp_path / "model", ignore=shutil.ignore_patterns("evidence*"))
    assert (
        candidates(Annotator.load(folder), "kpi", cite=True)["key performance indicator"].defined_in is None
    )


def test_a_question_must_be_text(annotator):
    with pytest.raises(InputError):
        annotator.resolve(None)


PIECES = ["sp", "SP", "kpis", "service pack", "(", ")", " ", " ", "<b>", "İß", "\ud83d", "\0", "&amp;", "'s"]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_offsets_and_probabilities_hold_for_any_text(annotator, text):
    resolution = annotator.resolve(text)
    assert len(resolution.text) >= len(text)
    for each in resolution.acronyms:
        chances = [candidate.probability for candidate in each.candidates]
        assert chances == sorted(chances, reverse=True) and sum(chances) <= 1.005
        assert 0 <= each.start < each.end <= len(text)
        if each.meaning:
            assert each.candidates[0].meaning == each.meaning
