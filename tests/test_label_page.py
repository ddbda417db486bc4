"""The labelling page and its server, in Chromium and under `kill -9`."""

import re
from contextlib import contextmanager

import httpx
import pytest
from playwright.sync_api import expect

from loadtests.processes import COMMAND, eventually, running
from support import MENTAL


@pytest.fixture
def labelling(tmp_path, labels_file, tiny_base):
    @contextmanager
    def start(name, *options):
        (log := tmp_path / f"{name}.log").write_text("")
        arguments = [COMMAND, "label", tmp_path / name, "--pool", labels_file, "--base", tiny_base, "--port", 0]
        with running([*arguments, *options], log) as process:
            found = eventually(lambda: re.search(r"http://127.0.0.1:\d+/", log.read_text()) or process.poll())
            assert process.poll() is None, log.read_text()
            yield process, found[0]

    return start


def post(url, action, **fields):
    return httpx.post(f"{url}api/{action}", json={"annotator": "a", **fields}, timeout=120).raise_for_status().json()


def answer(url, count):
    words = []
    for _ in range(count):
        ask = post(url, "state")["ask"]
        post(url, "answer", ask=ask["id"], label="mental" if ask["word"] in MENTAL else "physical")
        words.append(ask["word"])
    return words


def press(page, key):
    """Answer the word in view, and wait for the next."""
    word = page.inner_text("#word")
    with page.expect_response(re.compile("answer|undo")):
        page.keyboard.press(key)
    page.wait_for_function("(word) => card.hidden || document.getElementById('word').textContent !== word", arg=word)
    return word


def test_a_killed_run_goes_on_as_it_would_have(labelling):
    with labelling("whole.db", "--quota", 2) as (_, url):
        expected = answer(url, 12)
    with labelling("killed.db", "--quota", 2) as (process, url):
        words = answer(url, 7)
        process.kill()
        process.wait()
    with labelling("killed.db") as (_, url):
        assert post(url, "state")["progress"]["labels"] == 7
        assert words + answer(url, 5) == expected


def test_labelling_by_keys_through_to_a_model(labelling, page):
    with labelling("p.db") as (_, url):
        page.goto(url)
        page.fill("[name=annotator]", "a")
        page.keyboard.press("Enter")
        expect(page.locator("#glosses li").first).to_be_visible()
        first = press(page, "s")
        press(page, "u")
        expect(page.locator("#word")).to_have_text(first)
        for _ in range(20):
            press(page, "1" if page.inner_text("#word") in MENTAL else "2")
        expect(page.locator("#summary")).to_contain_text("20 labels")
        expect(page.locator("#extent")).to_have_text("20 labels")
        page.click("#finish")
        expect(page.locator("#message")).to_contain_text("mindmatter export", timeout=120_000)


def test_a_third_person_settles_and_markup_stays_text(labelling, labels_file, page):
    markup = "<script>fail()</script><img src=x>"
    labels_file.write_text(f"word,gloss,examples\n{markup},{markup},{markup}\n")
    with labelling("p.db", "--annotators", 2) as (_, url):
        for name, key in (("a", "1"), ("b", "2")):
            page.goto(f"{url}?annotator={name}")
            expect(page.locator("#word")).to_have_text(markup)
            expect(page.locator("#votes")).to_be_empty()
            assert page.locator("img").count() == 0
            press(page, key)
        page.goto(f"{url}?annotator=c")
        expect(page.locator("#message")).to_contain_text("exhausted")
        page.check("#settling")
        expect(page.locator("#votes")).to_have_text("a said mental. b said physical.")
        press(page, "2")
        expect(page.locator("#agreement")).to_contain_text("physical 100%")


def test_another_site_cannot_post_a_label(labelling, page, server):
    with labelling("p.db") as (_, url):
        body = {"annotator": "a", "ask": post(url, "state")["ask"]["id"], "label": "mental"}
        page.goto(f"{server.url}/info")  # another origin, with no policy of its own that would stop the requests
        page.evaluate(
            """async ([url, body]) => {
                const plain = {method: "POST", body: JSON.stringify(body)};
                await fetch(url, {...plain, mode: "no-cors"});
                await fetch(url, {...plain, headers: {"Content-Type": "application/json"}}).catch(() => {});
            }""",
            [f"{url}api/answer", body],
        )
        rebound = {"host": "other.example", "origin": "http://other.example"}
        assert httpx.post(f"{url}api/answer", json=body, headers=rebound).status_code == 403
        assert post(url, "state")["progress"]["labels"] == 0
