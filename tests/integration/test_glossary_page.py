"""The glossary page in headless Chromium, served by a real `spellout serve`."""

import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from spellout.model.decisions import DECISIONS_FILE, Decision, read_decisions, record_decisions
from spellout.service.page import MAX_TEXT_CHARACTERS
from tests.support.service import Service

TOKEN = "open sesame"
MARKUP = '<img src=x onerror="document.title=1"> & <b>co</b>'

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])


@pytest.fixture(scope="module")
def running(wiki_model, tmp_path_factory):
    with Service(
        shutil.copytree(wiki_model, tmp_path_factory.mktemp("page") / "model"),
        token="node",
        curator_token=TOKEN,
    ) as service:
        yield service


@pytest.fixture
def service(running):
    (running.model / DECISIONS_FILE).unlink(missing_ok=True)
    return running


@pytest.fixture
def blank(browser):
    """A tab that fails its test on a script error, a breach of the policy or a request to anywhere else."""
    page = browser.new_page()
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    page.on("request", lambda sent: sent.url.startswith("http://127.0.0.1:") or faults.append(sent.url))
    yield page
    page.close()
    assert faults == []


@pytest.fixture
def page(blank, service):
    blank.goto(service.url)
    expect(blank.locator("#queue li").first).to_be_visible()
    return blank


def enter_token(page, token=TOKEN):
    expect(page.get_by_label("Token", exact=True)).to_be_focused()
    page.keyboard.type(token)
    page.keyboard.press("Enter")


def look_up(page, query, acronym):
    page.get_by_role("searchbox").fill(query)
    expect(page.locator("#matches [aria-pressed=false]").nth(6)).to_have_count(0)
    expect(page.locator("#article h3")).to_have_text(acronym)


def meaning_row(page, meaning):
    return page.locator(".meanings > li").filter(has=page.get_by_text(meaning, exact=True))


def test_lookup_shows_meanings_shares_variants_and_context_words(page):
    look_up(page, "kpis", "KPI")
    look_up(page, "service pack", "SP")
    expect(meaning_row(page, "service pack").locator(".share")).to_have_text(re.compile(r"^[1-9]\d%$"))
    expect(meaning_row(page, "service pack").get_by_label("Context words")).to_contain_text("install")
    expect(meaning_row(page, "SharePoint").get_by_label("Context words")).to_contain_text("site")
    look_up(page, "purchase requisition", "PR")
    expect(meaning_row(page, "purchase requisition")).to_contain_text("Also written: purchase request")


def test_lookup_shows_descriptions_as_text_and_links_only_to_the_web(page, service):
    decisions = [
        Decision("SP", "service pack", "approved", MARKUP, "https://example.com/sp"),
        Decision("SP", "SharePoint", "draft", url="javascript:document.title=1"),
    ]
    record_decisions(service.model, decisions)
    look_up(page, "service pack", "SP")
    expect(page.locator(".description")).to_have_text([f"{MARKUP} https://example.com/sp", decisions[1].url])
    expect(page.locator("#article a")).to_have_attribute("href", "https://example.com/sp")


def test_a_pasted_text_is_explained_in_place_and_stays_text(page):
    page.get_by_role("textbox", name="Explain a text").fill(
        f"😀😀 Install the latest SP. {MARKUP}\n𝒜 KPIs, QZXV."
    )
    expect(page.locator("#passage .mention")).to_have_text(
        ["SP service pack", "KPIs key performance indicator", "QZXV ?"]
    )
    assert page.locator("#passage").text_content() == (
        f"😀😀 Install the latest SP service pack. {MARKUP}\n𝒜 KPIs key performance indicator, QZXV ?."
    )
    page.locator("#passage .mention").nth(1).press("Enter")
    expect(page.locator("#article h3")).to_have_text("KPI")


def test_too_long_a_text_is_refused_with_the_limit(page):
    page.get_by_role("textbox", name="Explain a text").fill("word " * (MAX_TEXT_CHARACTERS // 5 + 1))
    expect(page.get_by_role("alert").filter(has_text="50,000 characters")).to_be_visible()


def test_the_queue_is_worked_through_by_keyboard_alone(page, service):
    subjects = [
        tuple(subject.split(" ", 1)) for subject in page.locator("#queue .subject").all_text_contents()
    ]
    for _ in range(50):
        page.keyboard.press("Tab")
        if page.locator("#queue .to-approved:focus").count():
            break
    page.keyboard.press("Enter")
    enter_token(page, "wrong")
    expect(page.get_by_text("That is not the token.")).to_be_visible()
    assert read_decisions(service.model) == []
    enter_token(page)

    expect(page.get_by_role("button", name="Approve {}: {}".format(*subjects[1])).last).to_be_focused()
    for key in ("ArrowDown", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("status")).to_have_text("Rejected {}: {}".format(*subjects[2]))
    assert set(read_decisions(service.model)) == {
        Decision(*subjects[0], "approved"),
        Decision(*subjects[2], "rejected"),
    }


def test_a_meaning_added_by_hand_stays_text_and_reaches_the_pipeline(page, service):
    page.keyboard.press("/")
    page.keyboard.type("qzxv")
    expect(page.get_by_text("Nothing is known about “qzxv”")).to_be_visible()
    page.get_by_label("New meaning").fill(MARKUP)
    page.keyboard.press("Enter")
    enter_token(page)
    expect(meaning_row(page, MARKUP).locator(".state")).to_have_text("approved")
    assert page.locator("main img").count() == 0
    assert service.annotate("The QZXV is late.")[0]["pairs"] == [f"QZXV: {MARKUP}"]


def test_an_acronym_left_without_meanings_is_queued_to_be_defined_or_silenced(page, service):
    queue = page.locator("#queue")
    queue.get_by_label("Reject KPI: key performance indicator").click()
    enter_token(page)
    queue.get_by_label("Define KPI").click()
    expect(page.get_by_label("New meaning")).to_be_focused()
    page.keyboard.type("known product issue\n")
    expect(queue).not_to_contain_text("KPI")
    assert service.annotate("One KPI.")[0]["pairs"] == ["KPI: known product issue"]

    page.get_by_label("Reject all for KPI").click()
    expect(page.get_by_text("It was decided that this gets no meaning.")).to_be_visible()
    assert service.annotate("One KPI.")[0]["pairs"] == []


def test_a_broken_glossary_file_is_shown_and_left_as_it_is(page, service):
    broken = "acronym,meaning,state\nSP,service pack,perhaps\n"
    (service.model / DECISIONS_FILE).write_text(broken)
    page.reload()
    expect(page.locator("#problem")).to_contain_text("line 2")
    page.locator("#queue .to-approved").first.click()
    enter_token(page)
    expect(page.get_by_role("status")).to_contain_text("line 2")
    assert (service.model / DECISIONS_FILE).read_text() == broken


def test_with_no_token_set_the_page_says_how_to_set_one(blank, wiki_model):
    with Service(wiki_model) as service:
        blank.goto(service.url)
        blank.locator("#queue .to-approved").first.click()
        expect(blank.get_by_role("dialog")).to_contain_text("export SPELLOUT_CURATOR_TOKEN=")
        change = {"acronym": "SP", "meaning": "", "state": "rejected"}
        guess = {"Authorization": "Bearer None"}
        assert service.http.post("/page/decide", json=change, headers=guess).status_code == 403
        assert (
            service.http.post("/page/queue", json={}, headers={"Host": "rebound.example"}).status_code == 403
        )


def test_through_a_proxy_nothing_shows_before_the_token(blank, service):
    blank.set_extra_http_headers({"X-Forwarded-For": "192.0.2.1"})
    blank.goto(service.url)
    expect(blank.get_by_role("dialog")).to_be_visible()
    expect(blank.locator("#queue li")).to_have_count(0)
    enter_token(blank)
    expect(blank.locator("#queue")).to_contain_text("service pack")
    blank.get_by_role("button", name="Lock", exact=True).click()
    expect(blank.get_by_role("dialog")).to_be_visible()
    expect(blank.locator("#queue li")).to_have_count(0)


def test_the_browser_refuses_markup_from_strings(page):
    attempt = "() => { try { document.body.innerHTML = '<p>' } catch (error) { return error.name } }"
    assert page.evaluate(attempt) == "TypeError"


def test_it_follows_the_colour_scheme_and_fits_a_phone(page):
    def paper_brightness(scheme):
        page.emulate_media(color_scheme=scheme)
        return int(
            re.findall(r"\d+", page.evaluate("() => getComputedStyle(document.body).backgroundColor"))[0]
        )

    assert paper_brightness("dark") < 50 < 200 < paper_brightness("light")
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("() => document.documentElement.scrollWidth") == 360
