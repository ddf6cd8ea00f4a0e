"""Working through the review queue, with any keyboard and on any screen."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from spellout.model.decisions import Decision, read_decisions, record_decisions
from spellout.model.refreshes import Refresh, record
from spellout.service.browsing import ROWS_SHOWN
from tests.support.browser import confirm, enter_token, press, visit


def row(page, acronym):
    return page.locator(f"#queue > [data-acronym='{acronym}']")


def tab_to(page, name):
    for _ in range(40):
        page.keyboard.press("Tab")
        if (
            page.evaluate("() => document.activeElement.ariaLabel ?? document.activeElement.textContent")
            == name
        ):
            return
    pytest.fail(f"Tab does not reach {name}")


def test_rows_show_sentences_and_phrases_to_curators_only(page):
    visit(page, "review")
    expect(row(page, "QZX")).to_contain_text("Sign in to see sentences")
    assert "depot" not in page.content()
    press(page, "Sign in")
    enter_token(page)
    expect(row(page, "QZX").locator(".part blockquote mark")).to_have_text(["QZX"] * 3)
    expect(row(page, "QZX").locator("cite").first).to_have_text(re.compile(r"Note (\d+) · note-\1"))
    expect(row(page, "QZX")).to_contain_text("Quick Zone Export")


def test_the_queue_is_worked_by_keyboard_alone_and_no_key_lands_on_another_row(page, service):
    keys = page.keyboard
    tab_to(page, "Review")
    keys.press("Enter")
    expect(row(page, "QZX")).to_be_visible()
    order = page.locator("#queue summary b").all_text_contents()
    assert order[:2] == ["QZX", "WVT"]
    tab_to(page, "Add a meaning of QZX")
    keys.press("Enter")
    enter_token(page, "wrong")
    expect(page.get_by_text("That is not the token.")).to_be_visible()
    enter_token(page)
    expect(page.get_by_label("Meaning", exact=True)).to_be_focused()
    keys.type("quiet zone exit")
    expect(page.locator(".effect")).to_contain_text("becomes quiet zone exit")
    keys.press("Enter")

    expect(row(page, "QZX").get_by_text("Decided")).to_be_visible()
    expect(row(page, "QZX").locator(".row > summary")).to_be_focused()
    expect(page.locator("#queue summary b")).to_have_text(order)
    expect(page.locator("#coverage")).to_contain_text(
        re.compile(r"settle about [1-9]\d% of the mentions in doubt")
    )
    keys.press("Enter")
    keys.press("ArrowDown")
    tab_to(page, "Add a meaning of WVT")
    keys.press("Enter")
    expect(page.get_by_label("Meaning", exact=True)).to_have_value("")
    keys.press("Escape")
    tab_to(page, "Reject all meanings of WVT")
    keys.press("Enter")
    expect(page.locator(".effect h3")).to_be_visible()
    tab_to(page, "Reject all")
    keys.press("Enter")
    expect(row(page, "WVT").get_by_text("Decided", exact=True)).to_be_visible()
    assert read_decisions(service.model) == [
        Decision("QZX", "quiet zone exit", "approved"),
        Decision("WVT", "", "rejected"),
    ]


def test_filters_and_pages_are_in_the_address_and_a_decision_skips_no_row(curator, service):
    drafts = [Decision(f"D{number:02}X", "a draft", "draft") for number in range(ROWS_SHOWN + 2)]
    record_decisions(service.model, drafts)
    visit(curator, "review")
    expect(curator.get_by_label("Show")).to_contain_text(f"Drafts ({len(drafts)})")
    curator.get_by_label("Show").select_option("waiting")
    press(curator, "Approve D00X: a draft")
    confirm(curator, "Approve")
    curator.get_by_role("link", name="Next").click()
    expect(curator.locator("#queue summary b")).to_have_text([draft.acronym for draft in drafts[-2:]])
    curator.get_by_label("Filter by acronym").fill("d1")
    expect(curator.locator("#paging")).to_have_text("1–10 of 10")
    curator.go_back()
    expect(curator.locator("#queue summary b")).to_have_count(2)
    expect(curator.get_by_label("Filter by acronym")).to_have_value("")


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 320)])
def test_every_view_fits_the_screen_and_passes_axe(curator, service, scheme, width):
    def check():
        findings = Axe().run(curator)
        assert findings.violations_count == 0, findings.generate_report()
        overflowing = "[document.documentElement, ...document.querySelectorAll('dialog')]"
        assert not curator.evaluate(f"() => {overflowing}.some((box) => box.scrollWidth > box.clientWidth)")

    curator.emulate_media(color_scheme=scheme)
    curator.set_viewport_size({"width": width, "height": 800})
    paper = curator.evaluate("() => getComputedStyle(document.body).backgroundColor")
    assert (int(re.findall(r"\d+", paper)[0]) > 127) == (scheme == "light")
    decisions = [
        Decision("SP", "w" * 200, "approved", "Long", "https://example.com/" + "a" * 200),
        Decision("SP", "sales plan", "draft"),
        Decision("SP", "stored procedure", "rejected"),
    ]
    record_decisions(service.model, decisions)
    visit(curator, "acronym/SP")
    curator.get_by_role("textbox", name="Explain a text").fill("The KPI of the WVT.")
    expect(curator.locator(".reasons")).to_be_visible()
    curator.locator(".aside summary").click()
    check()
    press(curator, "Edit SP: service pack")
    expect(curator.locator(".effect h3")).to_be_visible()
    check()
    confirm(curator, "Save")
    visit(curator, "review")
    expect(curator.locator(".changes li")).to_have_count(2)
    expect(row(curator, "QZX")).to_be_visible()
    check()


def drafted(service, count=ROWS_SHOWN + 2):
    drafts = [Decision(f"D{number:02}X", "a draft", "draft") for number in range(count)]
    record_decisions(service.model, drafts)
    return [draft.acronym for draft in drafts]


def test_signing_in_brings_the_curators_own_list(page, service):
    [acronym] = drafted(service, 1)
    visit(page, "review")
    expect(row(page, "QZX")).to_be_visible()
    expect(row(page, acronym)).to_have_count(0)
    press(page, "Sign in")
    enter_token(page)
    expect(row(page, acronym)).to_be_visible()
    shown = page.locator("#queue > li").count()
    expect(page.locator("#paging")).to_have_text(f"1–{shown} of {shown}")


def test_undo_after_a_filter_and_a_reload_brings_the_row_back(curator):
    visit(curator, "review")
    press(curator, "Reject all meanings of QZX")
    confirm(curator, "Reject all")
    curator.get_by_label("Show").select_option("undefined")
    curator.reload()
    expect(row(curator, "WVT")).to_be_visible()
    expect(row(curator, "QZX")).to_have_count(0)
    press(curator, "Undo: QZX: every meaning is rejected")
    expect(row(curator, "QZX")).to_contain_text("in doubt")


def test_the_filter_says_which_list_has_the_row(page):
    visit(page, "review")
    page.get_by_label("Filter by acronym").fill("uint")
    expect(page.locator("#paging")).to_contain_text("“uint” is in another list")
    page.get_by_role("link", name="Look like identifiers").click()
    expect(row(page, "UINT32")).to_be_visible()


def test_a_page_that_failed_shows_no_old_rows_and_can_be_tried_again(curator, service):
    acronyms = drafted(service)
    visit(curator, "review?kind=waiting")
    expect(row(curator, acronyms[0])).to_be_visible()
    curator.route("**/page/queue", lambda route: route.abort(), times=1)
    curator.get_by_role("link", name="Next").click()
    expect(curator.locator("#rows")).to_have_text(re.compile("^The annotator does not answer"))
    press(curator, "Try again")
    expect(curator.locator("#queue summary b")).to_have_text(acronyms[-2:])


def test_a_row_or_a_page_that_is_opened_comes_into_view(curator, service):
    acronyms = drafted(service, 2 * ROWS_SHOWN)
    curator.set_viewport_size({"width": 400, "height": 400})
    visit(curator, "review?kind=waiting")
    curator.get_by_role("link", name="Next").click()
    expect(row(curator, acronyms[ROWS_SHOWN])).to_be_attached()
    expect(curator.get_by_role("heading", name="Review queue")).to_be_in_viewport()
    last = row(curator, acronyms[-1])
    last.locator("summary").first.click()
    expect(last.get_by_role("button", name="Add a meaning")).to_be_in_viewport()
    curator.reload()
    expect(last.get_by_role("button", name="Add a meaning")).to_be_in_viewport()


def test_a_decision_for_a_section_that_does_not_exist_is_no_progress(page, service):
    record_decisions(service.model, [Decision("QZX", "quiet zone exit", "approved", section="nobody")])
    visit(page, "review")
    expect(page.locator("#coverage")).to_contain_text("settle about 0% ")
    expect(row(page, "QZX")).to_contain_text("in doubt")


def test_each_new_model_leaves_an_account_and_only_curators_see_why_one_failed(page, service):
    changed = [["SP", "service pack", "<b>SharePoint</b>"]]
    record_decisions(service.model, [Decision("SP", "<b>SharePoint</b>", "approved")])
    record(service.model, Refresh("applied", counts={"changed": 1}, changed=changed, documents=1200))
    record(service.model, Refresh("failed", reason="The disk is full."))
    visit(page, "review")
    page.get_by_text("1 changed meaning").click()
    account = page.locator(".refreshes > li").first
    expect(account).to_contain_text(re.compile("SP: service pack → <b>SharePoint</b>.*1,200 documents"))
    expect(page.locator("#history")).not_to_contain_text("The disk is full.")
    press(page, "Sign in")
    enter_token(page)
    expect(account).to_contain_text("The disk is full.")
