"""Making decisions on the glossary page, and taking them back."""

import shutil
from dataclasses import replace

from playwright.sync_api import expect

from spellout.model.decisions import DECISIONS_FILE, Decision, read_decisions, record_decisions
from spellout.model.decisions.history import read_history
from tests.support.browser import TOKEN, confirm, enter_token, meaning_row, press, visit
from tests.support.service import Service


def test_approving_offers_both_choices_and_shows_their_effect_before_saving(curator, service):
    visit(curator, "acronym/SP")
    press(curator, "Approve SP: service pack")
    sharing = curator.locator(".effect li").filter(has_text="Ask the SP site owner")
    expect(curator.get_by_role("radio", name="One meaning among others")).to_be_checked()
    expect(sharing).to_contain_text("Stays SharePoint")
    curator.get_by_role("radio", name="Always this meaning").check()
    expect(sharing).to_contain_text("Was SharePoint, becomes service pack")
    assert read_decisions(service.model) == []
    confirm(curator, "Approve")
    assert read_decisions(service.model) == [Decision("SP", "service pack", "approved", always=True)]
    expect(meaning_row(curator, "service pack")).to_contain_text("Always")


def test_reject_all_asks_first_and_undo_brings_everything_back(curator, service):
    decisions = [Decision("SP", "service pack", "approved", "Fixes", "https://example.com", always=True)]
    record_decisions(service.model, decisions)
    visit(curator, "acronym/SP")
    press(curator, "Reject all meanings of SP")
    expect(curator.locator(".effect")).to_contain_text("becomes unresolved")
    curator.keyboard.press("Enter")
    expect(curator.locator("#deciding")).to_be_hidden()
    assert read_decisions(service.model) == decisions

    press(curator, "Reject all meanings of SP")
    confirm(curator, "Reject all")
    expect(curator.get_by_text("It was decided that SP gets no meaning.")).to_be_visible()
    curator.get_by_role("status").get_by_role("button", name="Undo").click()
    expect(meaning_row(curator, "service pack")).to_contain_text("Always")
    assert read_decisions(service.model) == decisions


def test_a_meaning_is_edited_withdrawn_and_restored_from_the_history(curator, service):
    visit(curator, "acronym/SP")
    press(curator, "Edit SP: service pack")
    curator.get_by_label("Meaning", exact=True).fill("servicing pack")
    confirm(curator, "Save")
    patching = "Install the latest SP and reboot."
    press(curator, "Withdraw SP: servicing pack")
    assert service.annotate(patching)[0]["pairs"] == ["SP: servicing pack"]
    confirm(curator, "Withdraw")
    expect(meaning_row(curator, "service pack")).to_contain_text("From your documents")

    curator.get_by_role("link", name="Review").click()
    expect(curator.locator(".changes li").first).to_contain_text("tester")
    press(curator, "Undo: SP: servicing pack is no longer approved")
    expect(curator.locator(".changes li")).to_have_count(3)
    assert [decision.meaning for decision in read_decisions(service.model)] == ["servicing pack"]


def test_a_stale_tab_is_told_of_the_conflict_and_overwrites_nothing(curator, service):
    visit(curator, "acronym/SP")
    press(curator, "Reject SP: service pack")
    save = curator.locator("#deciding").get_by_role("button", name="Reject")
    expect(save).to_be_enabled()
    newer = [Decision("SP", "service pack", "approved")]
    record_decisions(service.model, newer)
    save.click()
    expect(curator.locator("#deciding .notice")).to_contain_text("SP: service pack is approved")
    assert read_decisions(service.model) == newer
    confirm(curator, "Reject")
    assert [decision.state for decision in read_decisions(service.model)] == ["rejected"]


def test_a_decision_outlasts_a_restart_with_another_token(blank, learned, tmp_path):
    model = shutil.copytree(learned, tmp_path / "model")
    with Service(model, token="node", curator_token=TOKEN) as service:
        blank.goto(f"{service.url}/#/acronym/QZX")
        press(blank, "Add a meaning of QZX")
        enter_token(blank, "node")
        expect(blank.get_by_text("That token only reads")).to_be_visible()
        enter_token(blank)
        blank.get_by_label("Meaning", exact=True).fill("quiet zone exit")
        expect(blank.locator(".effect")).to_contain_text("becomes quiet zone exit")
        service.kill()
        service.curator_token = "another"
        service.start()
        press(blank, "Add")
        enter_token(blank, "another")
        expect(meaning_row(blank, "quiet zone exit")).to_contain_text("Approved")
        assert read_decisions(model) == [Decision("QZX", "quiet zone exit", "approved")]


def test_a_broken_glossary_file_is_shown_and_left_as_it_is(curator, service):
    broken = "acronym,meaning,state\nSP,service pack,perhaps\n"
    (service.model / DECISIONS_FILE).write_text(broken)
    visit(curator, "acronym/SP")
    curator.reload()
    expect(curator.locator("#problem")).to_contain_text("line 2")
    press(curator, "Approve SP: SharePoint")
    expect(curator.locator("#deciding .fault")).to_contain_text("line 2")
    expect(curator.get_by_role("button", name="Approve", exact=True)).to_be_disabled()
    assert (service.model / DECISIONS_FILE).read_text() == broken


def test_with_no_token_for_curators_the_page_says_how_to_set_one(blank, wiki_model):
    with Service(wiki_model) as service:
        blank.goto(f"{service.url}/#/acronym/SP")
        press(blank, "Add a meaning of SP")
        expect(blank.get_by_role("dialog")).to_contain_text("export SPELLOUT_CURATOR_TOKEN=")
        assert service.http.post("/page/decide", json={}).status_code == 403
        assert service.http.post("/page/queue", json={}, headers={"Host": "wiki.example"}).status_code == 403


APPROVAL = Decision("SP", "service pack", "approved", "Fixes", "https://example.com/sp")


def test_saving_an_edit_from_an_older_tab_keeps_the_notes_that_another_saved(curator, service):
    visit(curator, "acronym/SP")
    expect(meaning_row(curator, "service pack")).to_be_visible()
    record_decisions(service.model, [APPROVAL])
    press(curator, "Edit SP: service pack")
    expect(curator.get_by_label("Description")).to_have_value("Fixes")
    curator.get_by_label("Meaning", exact=True).fill("servicing pack")
    confirm(curator, "Save")
    assert read_decisions(service.model) == [
        replace(APPROVAL, meaning="servicing pack", replaces="service pack")
    ]


def test_a_conflict_during_typing_keeps_the_focus_and_shows_what_would_be_replaced(curator, service):
    visit(curator, "acronym/SP")
    press(curator, "Edit SP: service pack")
    expect(curator.locator(".effect h3")).to_be_visible()
    record_decisions(service.model, [APPROVAL])
    curator.get_by_label("Description").fill("Bundled")
    expect(curator.locator("#deciding .notice")).to_contain_text("Their description is “Fixes”")
    curator.keyboard.type(" patches")
    confirm(curator, "Save")
    assert read_decisions(service.model) == [replace(APPROVAL, description="Bundled patches")]


def test_another_tab_does_not_take_over_the_curators_name(curator, service):
    other = curator.context.new_page()
    other.goto(service.url)
    press(other, "Sign in")
    other.get_by_label("Your name").fill("another")
    other.get_by_label("Token").focus()
    enter_token(other)
    expect(other.get_by_role("button", name="Sign out")).to_be_visible()
    visit(curator, "acronym/SP")
    press(curator, "Approve SP: service pack")
    confirm(curator, "Approve")
    assert [change.by for change in read_history(service.model)] == ["tester"]


def test_withdrawing_reject_all_brings_back_the_approvals_and_no_other_rejection(curator, service):
    earlier = [APPROVAL, Decision("SP", "SharePoint", "rejected")]
    record_decisions(service.model, earlier)
    record_decisions(service.model, [Decision("SP", "", "rejected")])
    visit(curator, "acronym/SP")
    press(curator, "Withdraw SP: every meaning")
    confirm(curator, "Withdraw")
    assert read_decisions(service.model) == earlier


def test_approving_with_the_description_cleared_clears_it(curator, service):
    record_decisions(service.model, [replace(APPROVAL, meaning="sales plan", state="draft")])
    visit(curator, "acronym/SP")
    press(curator, "Approve SP: sales plan")
    curator.get_by_text("Description and link").click()
    curator.get_by_label("Description").fill("")
    confirm(curator, "Approve")
    assert read_decisions(service.model) == [replace(APPROVAL, meaning="sales plan", description="")]


def test_a_near_copy_of_an_approved_meaning_makes_no_second_entry(curator, service):
    record_decisions(service.model, [APPROVAL])
    visit(curator, "acronym/SP")
    press(curator, "Add a meaning of SP")
    curator.get_by_label("Meaning", exact=True).fill("Service-Packs")
    confirm(curator, "Add")
    assert read_decisions(service.model) == [APPROVAL]


def test_enter_saves_before_the_preview_arrives(curator, service):
    curator.route("**/page/preview", lambda route: None)
    visit(curator, "acronym/QZX")
    press(curator, "Add a meaning of QZX")
    curator.get_by_label("Meaning", exact=True).fill("quiet zone exit")
    curator.keyboard.press("Enter")
    expect(meaning_row(curator, "quiet zone exit")).to_contain_text("Approved")


def test_an_annotator_that_stops_with_a_request_out_is_no_script_error(blank, learned, tmp_path):
    model = shutil.copytree(learned, tmp_path / "model")
    record_decisions(model, [APPROVAL])
    with Service(model, curator_token=TOKEN) as service:
        blank.goto(f"{service.url}/#/review")
        press(blank, "Sign in")
        enter_token(blank)
        expect(blank.locator(".changes li")).to_have_count(1)
    press(blank, "Undo: SP: service pack is approved")
    expect(blank.get_by_role("status")).to_contain_text("does not answer")


def test_readers_get_no_history(service):
    record_decisions(service.model, [Decision("SP", "secret plan", "rejected")])
    assert service.http.post("/page/history", json={}).json()["changes"] == []
