"""Glossary decisions are part of the one pipeline, and need no learning again."""

import pytest

import spellout
from spellout import Annotator, Document
from spellout.glossary.entries import glossary_entries
from spellout.indexed.fields import index_fields
from spellout.model.decisions import Decision, record_decisions
from spellout.model.public import PublicMeaning, write_public
from tests.unit.core.corpora import COMMON_WORDS, documents, filler, learned, meaning_in

PATCHING = "Install the latest SP and reboot after the update."
SITES = "Upload files to the SP document library and set site permissions."
BARE = "What about the SP."
DOUBTFUL = "Oil the slow lift pump (SP)."


def decided(model, *decisions, **options):
    record_decisions(model, [Decision(*decision) for decision in decisions])
    return Annotator.load(model, **options)


def always(acronym, meaning, **more):
    return Decision(acronym, meaning, "approved", always=True, **more)


@pytest.fixture(scope="module")
def plain(wiki_model):
    return Annotator.load(wiki_model)


@pytest.mark.parametrize("meaning", ["service pack", "sales plan"])
@pytest.mark.parametrize("text", [SITES, "Ask the SP owner for access."])
def test_an_approval_never_overturns_a_confident_rival(plain, meaning, text):
    [before] = plain.annotate(text).mentions
    [after] = plain.with_decisions([Decision("SP", meaning, "approved")]).annotate(text).mentions
    assert before.meaning == after.meaning == "SharePoint"
    assert after.confidence == pytest.approx(before.confidence, abs=0.02)


def test_an_approval_adds_evidence_but_invents_no_certainty(plain):
    [before] = plain.annotate(BARE).mentions
    [after] = plain.with_decisions([Decision("SP", "service pack", "approved")]).annotate(BARE).mentions
    assert before.confidence < after.confidence < 0.9


def test_an_approval_is_the_answer_where_only_the_public_means_something_else(plain):
    annotator = plain.with_decisions([Decision("PDF", "product development fund", "approved")])
    [mention] = annotator.annotate("What about the PDF?").mentions
    assert (mention.meaning, mention.source, mention.confidence) == (
        "product development fund",
        "glossary",
        1,
    )
    assert meaning_in(annotator, "Print the document, or export the file as a PDF.") != mention.meaning


@pytest.mark.parametrize("meaning", ["sales plan", "service pack"])
def test_a_description_is_context_for_a_new_or_a_learned_meaning(plain, meaning):
    text = "The SP names each territory and its quotas."
    bare, described = (Decision("SP", meaning, "approved", d) for d in ("", "a quota for every territory"))
    [without], [given] = (plain.with_decisions([d]).annotate(text).mentions for d in (bare, described))
    assert given.meaning == meaning
    assert given.confidence > max(0.9, without.confidence)


def test_an_approval_without_rivals_is_the_answer_unless_a_long_document_is_unlike_it(tmp_path):
    learned(tmp_path, ["Rinse the quartz filter (QF) daily.", *filler(5), " ".join(COMMON_WORDS)])
    annotator = decided(tmp_path / "model", ("QF", "quartz filter", "approved"))
    assert meaning_in(annotator, "What about the QF?") == "quartz filter"
    assert meaning_in(annotator, " ".join(["QF", *COMMON_WORDS * 3])) is None


def test_only_a_sound_definition_beats_an_approval_for_always(plain):
    annotator = plain.with_decisions([always("SP", "sales plan")])
    assert [meaning_in(annotator, text) for text in (BARE, SITES, PATCHING)] == ["sales plan"] * 3
    assert meaning_in(annotator, "The stored procedure (SP) is slow.") == "stored procedure"
    assert meaning_in(annotator, "Install the service pack (SP).") == "service pack"
    assert meaning_in(plain, DOUBTFUL) == "slow lift pump"
    assert meaning_in(annotator, DOUBTFUL) == "sales plan"


def test_a_doubtful_definition_yields_to_what_the_corpus_is_sure_of(plain):
    assert (
        meaning_in(plain, f"{DOUBTFUL} Upload files to the document library and set site permissions.")
        == "SharePoint"
    )


def test_a_decision_for_a_section_holds_only_there_and_outranks_the_others(plain):
    decisions = [
        always("SP", "service pack"),
        always("SP", "sales plan", section="sales"),
        Decision("SP", "", "rejected", section="legal"),
    ]
    pages = [Document("", {"body": SITES}, section) for section in (None, "it", "sales", "legal")]
    given = [a.mentions[0].meaning for a in plain.with_decisions(decisions).annotate_documents(pages)]
    assert given == ["service pack", "service pack", "sales plan", None]
    assert meaning_in(plain.with_decisions(decisions[1:]), SITES) == "SharePoint"


def test_an_approval_in_lower_case_applies_to_the_capitals(plain):
    assert (
        meaning_in(plain.with_decisions([Decision("xq", "xenon quill", "approved")]), "An XQ.")
        == "xenon quill"
    )


def test_explain_shows_the_candidates_where_it_abstains_but_none_that_is_rejected(plain):
    [explanation] = plain.with_decisions([Decision("SP", "service pack", "rejected")]).explain(PATCHING)
    meanings = [candidate.meaning for candidate in explanation.candidates]
    assert explanation.meaning is None
    assert "SharePoint" in meanings and "service pack" not in meanings


def test_a_rejected_meaning_is_never_given_nor_replaced_by_a_guess(model):
    annotator = decided(model, ("SP", "Service Packs", "rejected"))
    assert meaning_in(annotator, PATCHING) is None
    assert meaning_in(annotator, "Install the service pack (SP).") is None
    assert meaning_in(annotator, SITES) == "SharePoint"


def test_a_rejected_acronym_has_no_meaning(model):
    annotator = decided(model, ("SP", "", "rejected"))
    texts = (PATCHING, SITES, "The stored procedure (SP) is slow.")
    assert [meaning_in(annotator, text) for text in texts] == [None] * 3


@pytest.mark.parametrize("name", ["Service-Packs", "Service Pack"])
def test_approving_another_spelling_renames_the_meaning(model, name):
    annotator = decided(model, ("SP", "service pack", "rejected"), ("SP", name, "approved"))
    assert meaning_in(annotator, PATCHING) == name
    assert meaning_in(annotator, "Install the service pack (SP).") == name


def test_a_rejected_spelling_is_not_indexed(tmp_path):
    learned(tmp_path, ["Ask the Certificate Authority (CA).", "Call the Cert Auth (CA)."])
    annotator = decided(
        tmp_path / "model", ("CA", "Cert Auth", "rejected"), ("CA", "Certificate Authority", "approved")
    )
    used, spelled = index_fields(annotator, documents(["Ask the CA.", "Ask the cert auth."]))
    assert (used["meanings"], spelled["acronyms"]) == (["Certificate Authority"], [])


def test_among_meanings_added_by_hand_their_descriptions_choose(model):
    entries = [
        ("XQ", "xenon quill", "approved", "ink and paper"),
        ("XQ", "xylem quota", "approved", "trees and water"),
    ]
    annotator = decided(model, *entries)
    texts = ("Dip the XQ in ink.", "The XQ limits water.", "Ask about the XQ.")
    assert [meaning_in(annotator, text) for text in texts] == ["xenon quill", "xylem quota", None]


def test_a_rival_of_a_rejected_meaning_is_given_where_its_own_context_speaks(tmp_path):
    write_public(
        tmp_path / "public", [PublicMeaning("QF", "quota forecast", 0.85, {"sales": 1, "quarter": 1})]
    )
    pages = [f"Rinse the quartz filter (QF) on day {day}." for day in range(9)]
    learned(tmp_path, pages, public=[tmp_path / "public"])
    annotator = decided(tmp_path / "model", ("QF", "quartz filter", "rejected"))
    texts = ("Rinse the QF.", "Rinse the sales QF for this quarter.")
    assert [meaning_in(annotator, text) for text in texts] == [None, "quota forecast"]


def test_a_draft_changes_nothing_and_a_decision_changes_the_id(model):
    before = Annotator.load(model)
    drafted = decided(model, ("SP", "sales plan", "draft"))
    assert (drafted.model_id, drafted.annotate(BARE)) == (before.model_id, before.annotate(BARE))
    assert decided(model, ("SP", "sales plan", "approved")).model_id != before.model_id


def test_decisions_work_before_any_model_and_survive_learning(tmp_path):
    assert meaning_in(decided(tmp_path, ("XQ", "xenon quill", "approved")), "An XQ.") == "xenon quill"
    spellout.learn(documents(["An XQ, and a ZZQX.", "A quartz filter (QF)."]), tmp_path, starter=False)
    annotator = Annotator.load(tmp_path)
    assert meaning_in(annotator, "An XQ.") == "xenon quill"
    assert [(entry.acronym, entry.state, entry.documents) for entry in glossary_entries(annotator)] == [
        ("QF", "learned", 1),
        ("XQ", "approved", 1),
    ]
