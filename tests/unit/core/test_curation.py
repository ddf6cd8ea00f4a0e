"""Glossary decisions outrank the model, without learning again."""

import pytest

import spellout
from spellout import Annotator
from spellout.glossary.entries import glossary_entries, unresolved_acronyms
from spellout.indexed.fields import index_fields
from spellout.model.decisions import Decision, record_decisions
from spellout.model.public import PublicMeaning, write_public
from tests.unit.core.corpora import documents, learned, meaning_in

PATCHING = "Install the latest SP and reboot after the update."
SITES = "Upload files to the SP document library and set site permissions."
BARE = "What about the SP."


def decided(model, *decisions, **options):
    record_decisions(model, [Decision(*decision) for decision in decisions])
    return Annotator.load(model, **options)


def test_an_approved_meaning_wins_unless_the_context_is_clearly_a_rivals(model):
    annotator = decided(model, ("SP", "sales plan", "approved"))
    [mention] = annotator.annotate(BARE).mentions
    assert (mention.meaning, mention.source, mention.confidence) == ("sales plan", "glossary", 1)
    assert meaning_in(annotator, SITES) == "SharePoint"
    assert meaning_in(annotator, "The stored procedure (SP) is slow.") == "stored procedure"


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
    assert meaning_in(decided(model, *entries, min_confidence=0.99), texts[0]) is None


def test_a_well_known_runner_up_replaces_a_rejected_winner(tmp_path):
    write_public(tmp_path / "public", [PublicMeaning("QF", "quota forecast", 0.85, {})])
    pages = [f"Rinse the quartz filter (QF) on day {day}." for day in range(9)]
    learned(tmp_path, pages, public=[tmp_path / "public"])
    annotator = decided(tmp_path / "model", ("QF", "quartz filter", "rejected"))
    [mention] = annotator.annotate("Rinse the QF.").mentions
    assert (mention.meaning, mention.confidence, mention.source) == ("quota forecast", 0.85, "public")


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
    assert unresolved_acronyms(annotator) == [("ZZQX", 1)]
