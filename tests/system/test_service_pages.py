"""The service's pages, in Chromium."""

from playwright.sync_api import expect

from loadtests.processes import serving
from support import fits_a_phone


def test_it_opens_on_a_sentence_and_works_by_keyboard(server, page):
    page.goto(server.url)
    expect(page.locator("button.word", has_text="cold")).to_contain_text(["physical", "mental"])
    page.fill("#text", "😀 stale <img src=x onerror=fail()> bread")
    page.keyboard.press("Enter")
    expect(page.locator("button.word")).to_have_count(2)
    for _ in range(4):  # the task, the button, and two words
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".gloss")).to_contain_text("dough")
    assert page.locator("img").count() == 0
    assert fits_a_phone(page)


def test_a_list_of_words(server, page):
    page.goto(server.url)
    page.check("[value=words]")
    page.fill("#words", "ice cream\nfurious\nhapy")
    page.click("#classify")
    expect(page.locator("article h2")).to_contain_text(["ice cream, noun", "furious", "did you mean “happy”"])
    expect(page.locator("article").nth(1)).to_contain_text("emotion")
    page.select_option("#task", "attribute")
    expect(page.locator("article h2").nth(1)).to_contain_text("WordNet has it as: adjective")
    assert fits_a_phone(page)


def test_a_missing_key_and_a_stopped_service(tmp_path, page):
    with serving(tmp_path, api_key="sesame") as server:
        page.goto(server.url)
        expect(page.locator("#error")).to_contain_text("needs its API key")
        page.keyboard.type("sesame\n")
        expect(page.locator("button.word").first).to_be_visible()
    page.click("#classify")
    expect(page.locator("#error")).to_contain_text("does not answer")


def test_the_api_page_is_our_own(server, page):
    page.goto(f"{server.url}/docs")
    route = page.locator(".route", has_text="/classify-text")
    route.locator("summary").press("Enter")
    route.locator("button").press("Enter")
    expect(route.locator("pre")).to_contain_text("coffee.n.01")
    assert fits_a_phone(page)
