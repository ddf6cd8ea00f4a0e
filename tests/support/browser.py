"""Steps on the glossary page."""

from playwright.sync_api import expect

TOKEN = "open sesame"


def enter_token(page, token=TOKEN):
    expect(page.get_by_label("Token", exact=True)).to_be_focused()
    page.keyboard.type(token)
    page.keyboard.press("Enter")


def visit(page, place):
    page.goto(f"{page.url.partition('#')[0]}#/{place}")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def confirm(page, verb):
    page.locator("#deciding").get_by_role("button", name=verb, exact=True).click()
    expect(page.locator("#deciding")).to_be_hidden()


def meaning_row(page, meaning):
    return page.locator(".meaning:visible").filter(has=page.locator(".name").get_by_text(meaning, exact=True))
