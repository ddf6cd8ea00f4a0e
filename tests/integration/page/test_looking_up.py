"""Looking something up on the glossary page."""

import re

from playwright.sync_api import expect

from spellout.model.decisions import Decision, read_decisions, record_decisions
from spellout.service.browsing import MAX_TEXT_CHARACTERS
from tests.support.browser import confirm, enter_token, meaning_row, press, visit
from tests.support.curated_wiki import MARKUP


def look_up(page, query, heading):
    page.get_by_role("searchbox").fill(query)
    expect(page.locator("#found .entry h2")).to_have_text(heading)


def test_an_entry_shows_meanings_shares_and_context_words(page):
    look_up(page, "VMs", "VM")
    look_up(page, "service packs", "SP")
    expect(meaning_row(page, "service pack")).to_contain_text(re.compile(r"[1-9]\d% of uses.*Seen with"))
    expect(meaning_row(page, "SharePoint")).to_contain_text("Defined in 2 documents")
    expect(page.locator("blockquote")).to_have_count(0)


def test_an_unknown_acronym_is_said_to_be_so_and_added_under_its_own_name(page, service):
    look_up(page, "VM", "VM")
    look_up(page, "ibu", "“ibu” is not in the glossary")
    press(page, "Add IBU")
    enter_token(page)
    page.get_by_label("Meaning", exact=True).fill(MARKUP)
    confirm(page, "Add")
    expect(meaning_row(page, MARKUP)).to_contain_text("Approved")
    assert page.locator("main img").count() == 0
    assert read_decisions(service.model) == [Decision("IBU", MARKUP, "approved")]
    assert service.annotate("The IBU is late.")[0]["pairs"] == [f"IBU: {MARKUP}"]


def test_an_unknown_phrase_is_added_under_an_acronym_that_is_asked_for(curator, service):
    look_up(curator, "blue heron unit", "“blue heron unit” is not in the glossary")
    press(curator, "Add an acronym")
    curator.get_by_label("Acronym", exact=True).fill("bhu")
    confirm(curator, "Add")
    expect(curator.locator("#found .entry h2")).to_have_text("BHU")
    assert service.annotate("The BHU is late.")[0]["pairs"] == ["BHU: blue heron unit"]


def test_an_entry_has_an_address_and_back_works(page, service):
    record_decisions(service.model, [Decision("R&D/X+", "odd name", "approved")])
    look_up(page, "odd name", "R&D/X+")
    page.get_by_role("link", name="R&D/X+").click()
    page.reload()
    expect(page).to_have_title("R&D/X+ · Glossary")
    look_up(page, "k", "“k” is not in the glossary")
    look_up(page, "kpi", "KPI")
    page.get_by_role("link", name="Review").click()
    expect(page.get_by_role("heading", name="Review queue")).to_be_visible()
    for heading, typed in (("KPI", "kpi"), ("R&D/X+", "R&D/X+")):
        page.go_back()
        expect(page.locator("#found .entry h2")).to_have_text(heading)
        expect(page.get_by_role("searchbox")).to_have_value(typed)
    visit(page, "acronym/%E0%A4")
    expect(page.locator("#found")).to_contain_text("is not in the glossary")


def test_descriptions_stay_text_and_only_web_addresses_are_links(page, service):
    decisions = [
        Decision("SP", "service pack", "approved", MARKUP, "https://example.com/sp"),
        Decision("SP", "SharePoint", "approved", url="javascript:document.title=1"),
    ]
    record_decisions(service.model, decisions)
    look_up(page, "SP", "SP")
    expect(meaning_row(page, "service pack")).to_contain_text(f"{MARKUP} https://example.com/sp")
    expect(meaning_row(page, "SharePoint")).to_contain_text(decisions[1].url)
    expect(page.locator(".description a")).to_have_attribute("href", "https://example.com/sp")


def test_a_pasted_text_is_explained_in_place_and_stays_text(page):
    page.get_by_role("textbox", name="Explain a text").fill(
        "😀😀 Install the latest SP. 1 < 2 & 3\n𝒜 KPIs, QZXV."
    )
    expect(page.locator(".passage")).to_have_text(
        "😀😀 Install the latest SP service pack. 1 < 2 & 3 𝒜 KPIs key performance indicator, QZXV ?."
    )
    page.locator(".mention").nth(1).press("Enter")
    expect(page.locator("#found .entry h2")).to_have_text("KPI")


def test_an_abstention_shows_its_candidates(page):
    page.get_by_role("textbox", name="Explain a text").fill("SP")
    expect(page.locator(".reasons summary")).to_have_text("SP left unresolved")
    for candidate in ("service pack", "SharePoint"):
        expect(page.locator(".reasons ol").get_by_text(candidate)).to_be_visible()


def test_too_long_a_text_is_refused_with_the_limit(page):
    page.get_by_role("textbox", name="Explain a text").fill("word " * (MAX_TEXT_CHARACTERS // 5 + 1))
    expect(page.get_by_role("alert").filter(has_text="50,000 characters")).to_be_visible()


def test_through_a_proxy_nothing_shows_before_a_token_or_after_signing_out(blank, service):
    blank.set_extra_http_headers({"X-Forwarded-For": "192.0.2.1"})
    blank.goto(f"{service.url}/#/acronym/SP")
    enter_token(blank)
    expect(blank.locator("blockquote").first).to_be_visible()
    press(blank, "Sign out")
    expect(blank.get_by_role("dialog")).to_be_visible()
    assert "service pack" not in blank.content()


def test_the_browser_refuses_markup_from_strings(page):
    attempt = "() => { try { document.body.innerHTML = '<p>' } catch (error) { return error.name } }"
    assert page.evaluate(attempt) == "TypeError"


def test_an_exact_match_comes_first_and_a_plural_is_said_to_be_one(page):
    for query, acronym in (("https", "HTTPS"), ("SP?", "SP"), ("nas", "NAS"), ("(SP)", "SP")):
        look_up(page, query, acronym)
        expect(page.locator("#found")).not_to_contain_text("plural")
    look_up(page, "kpis", "KPI")
    expect(page.locator("#found")).to_contain_text("“kpis” was read as the plural of KPI.")


def test_back_passes_no_entry(page):
    for query in ("SP", "KPI", "SLA"):
        look_up(page, query, query)
    for query in ("KPI", "SP"):
        page.go_back()
        expect(page.locator("#found .entry h2")).to_have_text(query)


def test_a_failed_request_leaves_no_old_answer_and_no_uncaught_error(page):
    look_up(page, "SP", "SP")
    page.route("**/page/search", lambda route: route.abort(), times=1)
    page.get_by_role("searchbox").fill("KPI")
    expect(page.locator("#found")).to_have_text(re.compile("^The annotator does not answer"))
    press(page, "Try again")
    expect(page.locator("#found .entry h2")).to_have_text("KPI")


def test_an_entry_clicked_in_a_long_text_comes_into_view_each_time(page):
    page.set_viewport_size({"width": 400, "height": 500})
    page.get_by_role("textbox", name="Explain a text").fill("Some words.\n" * 60 + "Review the KPI.")
    for _ in range(2):
        page.locator(".mention").click()
        expect(page.locator("#found .entry h2")).to_have_text("KPI")
        expect(page.locator("#found .entry h2")).to_be_in_viewport()
