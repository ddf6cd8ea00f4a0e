"""Fixtures for the glossary page: headless Chromium, and a real `spellout serve`."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browser import TOKEN, enter_token
from tests.support.curated_wiki import learn_pages
from tests.support.service import Service

FLAGS = ["--disable-gpu", "--disable-background-networking", "--disable-component-update", "--disable-sync"]

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)


@pytest.fixture(scope="session")
def learned(tmp_path_factory):
    return learn_pages(tmp_path_factory.mktemp("page"))


@pytest.fixture(scope="module")
def running(learned, tmp_path_factory):
    model = shutil.copytree(learned, tmp_path_factory.mktemp("served") / "model")
    with Service(model, token="node", curator_token=TOKEN) as service:
        yield service


@pytest.fixture
def service(running):
    for path in running.model.glob("glossary*"):
        path.unlink()
    return running


@pytest.fixture
def blank(browser):
    """A tab that fails its test on a script error, a breach of the policy or a request to anywhere else."""
    page = browser.new_context().new_page()
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    page.on("request", lambda sent: sent.url.startswith("http://127.0.0.1:") or faults.append(sent.url))
    yield page
    page.context.close()
    assert faults == []


@pytest.fixture
def page(blank, service):
    """A reader's tab."""
    blank.goto(service.url)
    expect(blank.get_by_role("heading", name="Most used")).to_be_visible()
    return blank


@pytest.fixture
def curator(page):
    page.get_by_role("button", name="Sign in").click()
    page.get_by_label("Your name").fill("tester")
    page.get_by_label("Token").focus()
    enter_token(page)
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
    return page
