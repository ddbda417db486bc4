"""The labelling page and its server, in Chromium and under `kill -9`."""

import re
from contextlib import contextmanager

import httpx
import pytest
from playwright.sync_api import expect

from loadtests.processes import COMMAND, eventually, free_ports, running
from support import MENTAL, fits_a_phone, rows_of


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


def test_labelling_by_keys_through_to_a_model(labelling, page, cli):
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
        page.locator("#finish").press("Enter")
        expect(page.locator("#plan")).to_contain_text("Train on 20 labels?")
        page.keyboard.press("Enter")
        expect(page.locator("#message")).to_contain_text("mindmatter export", timeout=300_000)
        assert fits_a_phone(page)
    cli("export", "p.db.runs", "--out", "bundle", "--no-table")
    [row] = rows_of(cli("classify", "angry", "--model", "bundle", "--format", "csv").out)
    assert float(row["mental"]) + float(row["physical"]) == pytest.approx(1, abs=1e-3)


def test_any_answer_can_be_changed_and_a_double_click_is_one_answer(labelling, page):
    with labelling("p.db") as (_, url):
        first, *_ = answer(url, 16)
        page.goto(f"{url}?annotator=a")
        page.locator("#choices button").first.dblclick(delay=100)
        expect(page.locator("#summary")).to_contain_text("17 labels")
        page.fill("#search", first)
        expect(page.locator("#history select")).to_have_count(1)
        page.select_option("#history select", "")
        expect(page.locator("#summary")).to_contain_text("16 labels")


def test_an_old_tab_cannot_label_another_project(labelling, page):
    [port] = free_ports(1)
    with labelling("old.db", "--port", port) as (_, url):
        page.goto(f"{url}?annotator=a")
        expect(page.locator("#glosses li").first).to_be_visible()
    with labelling("new.db", "--port", port) as (_, url):
        post(url, "state")
        page.keyboard.press("1")
        expect(page.locator("#error")).to_contain_text("Another project")
        assert post(url, "state")["progress"]["labels"] == 0


def test_cancelled_training_keeps_the_earlier_model(labelling, tmp_path):
    def outcome():
        return eventually(lambda: not (state := post(url, "state"))["training"] and state["message"], 300)

    with labelling("p.db") as (_, url):
        answer(url, 14)
        post(url, "finish")
        assert "is trained" in outcome()
        [model] = tmp_path.glob("p.db.runs/*/best.safetensors")
        answer(url, 1)
        post(url, "finish")
        post(url, "cancel")
        assert "cancelled" in outcome()
        assert model.exists()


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
        page.reload()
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
