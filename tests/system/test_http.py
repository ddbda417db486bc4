import json
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest

from loadtests.processes import serving
from mindmatter import Client
from mindmatter._results import result_fields


def test_plain_curl_gets_the_contracts_reply(server, classifier):
    form = {"content-type": "application/x-www-form-urlencoded"}
    reply = server.http.post("/classify", content='{"words": ["Sweeter", "zzxq"]}', headers=form).json()
    [sweet] = classifier.classify(["sweet"])
    known = {"lemma": "sweet", "pos": "adj", "label": sweet.label, "probabilities": sweet.probabilities}
    assert reply == {
        "model": classifier.model,
        "task": "mental",
        "results": [
            {"word": "Sweeter", **known, "source": "wordnet"},
            {"word": "zzxq", **dict.fromkeys(known), "source": "unknown"},
        ],
    }
    assert server.classify([]) == []


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b'{"words": [', "Invalid JSON"),
        (b"", "Invalid JSON"),
        (b'{"words": "angry"}', "words: Input should be a valid array"),
        (b'{"words": ["a", 3]}', "words.1"),
        (b'{"words": [], "colour": 1}', "colour: unknown field"),
        (b'{"words": [], "pos": "pronoun"}', "pos"),
        (b'{"words": [], "task": "colour"}', "unknown task"),
        (b'{"words": ["\\ud800"]}', "Invalid JSON"),
        (b'{"words": ["\xff"]}', "Invalid JSON"),
        pytest.param(b'{"words": ' + b"[" * 100_000, "recursion", id="deep"),
    ],
)
def test_a_bad_request_names_its_cause(server, body, cause):
    reply = server.http.post("/classify", content=body)
    assert (reply.status_code, reply.json()["error"]["type"]) == (400, "bad_request")
    assert cause in reply.json()["error"]["message"]


def test_a_repeated_word_is_answered_for_its_own_task_and_pos(server, classifier):
    words = ["love", "Love", "zzxq", "love"]
    for options in [{}, {"pos": "noun"}, {"task": "category"}, {"task": "attribute"}] * 2:
        assert server.classify(words, **options) == [*map(result_fields, classifier.classify(words, **options))]


def test_count_limits(server):
    assert len(server.classify(["a"] * 10_000)) == 10_000
    assert server.http.post("/classify", json={"words": ["a"] * 10_001}).status_code == 413
    entries = [{"word": "a", "gloss": "b"}] * 1001
    assert server.http.post("/classify-glosses", json={"entries": entries}).status_code == 413


def test_a_huge_body_is_refused_unread(server):
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as connection:
        connection.sendall(b"POST /classify HTTP/1.1\r\nHost: a\r\nContent-Length: 200000000\r\n\r\n")
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_a_chunked_body_has_the_same_limit(server):
    assert server.http.post("/classify", content=iter([b" " * 100_000] * 22)).status_code == 413


def test_a_disconnect_in_mid_upload_is_quiet(server):
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        connection.sendall(b'POST /classify HTTP/1.1\r\nHost: a\r\nContent-Length: 900\r\n\r\n{"words"')
    assert server.classify(["blue"])[0]["label"] == "physical"
    assert "Traceback" not in server.log.read_text()


def test_concurrent_callers_get_their_own_results(server, classifier):
    def entries(n):
        return [
            (f"w{n}", ["feeling sad", "made of iron", "a wish"][(n + k) % 3] + " very" * k) for k in range(n % 5 + 1)
        ]

    def ask(n):
        body = {"entries": [{"word": word, "gloss": gloss} for word, gloss in entries(n)]}
        return server.http.post("/classify-glosses", json=body).json()["results"]

    with ThreadPoolExecutor(16) as threads:
        replies = list(threads.map(ask, range(64)))
    for n, results in enumerate(replies):
        for result, expected in zip(results, classifier.classify_glosses(entries(n)), strict=True):
            shares = pytest.approx(expected.probabilities, abs=2e-4)
            assert result == result_fields(expected, ("truncated",)) | {"probabilities": shares}


@pytest.mark.parametrize("level", ["word", "sense"])
def test_pages_of_tags_join_up(server, classifier, level):
    query, found, after = {"pos": "adv", "label": "mental", "level": level, "limit": 300}, [], ""
    while after is not None:
        page = server.http.get("/tags", params=query | {"after": after}).json()
        found += [tag.get("lemma") or tag["synset"] for tag in page["results"]]
        after = page["next"]
    expected = classifier.tags("adv", label="mental", level=level)
    assert found == [tag.lemma if level == "word" else tag.synset for tag in expected]
    assert len(found) > 300


@pytest.mark.parametrize("query", ["limit=0", "after=x", "label=red", "min_probability=nan", "pos=adj&pos=adv", "a=1"])
def test_a_bad_tags_query(server, query):
    assert server.http.get(f"/tags?{query}").status_code == 400


def test_request_ids(server):
    assert server.http.get("/info", headers={"x-request-id": "mine-1"}).headers["x-request-id"] == "mine-1"
    made = {server.http.get("/info", headers={"x-request-id": "<b> b"}).headers["x-request-id"] for _ in range(2)}
    assert len(made - {"<b> b"}) == 2


def test_without_the_table_the_answers_are_the_same(server, tmp_path):
    words = ["angry", "run", "Wheels", "zzxq"]
    with serving(tmp_path, "--no-table", "--max-batch-tokens", 1, "--device", "cpu") as live:
        info = live.http.get("/info").json()
        assert (info["table"], info["provider"]) == (False, "CPUExecutionProvider")
        for ours, theirs in zip(live.classify(words), server.classify(words), strict=True):
            assert ours == theirs | {"probabilities": pytest.approx(theirs["probabilities"], abs=1e-3)}
        assert live.metric("mindmatter_batch_size_count") == live.metric("mindmatter_batch_size_sum") >= 3


def test_schemathesis_finds_no_error_and_no_reply_outside_the_schema(server, tmp_path):
    checks = "not_a_server_error,status_code_conformance,response_schema_conformance"
    options = ["--checks", checks, "--max-examples", "30", "--seed", "1", "--phases", "examples,coverage,fuzzing"]
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/docs.json", *options]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 0, done.stdout[-4000:]
    assert {"/classify", "/senses", "/tags"} <= set(json.loads(server.http.get("/docs.json").text)["paths"])


def test_text_is_answered_as_the_library_does(server, classifier, cli):
    texts, tasks = ["The coffee was bitter. 😀 A bitter man!", "", "soft towels " * 3000], ["mental", "emotion"]
    assert Client(server.url).classify_text(texts, tasks=tasks) == classifier.classify_text(texts, tasks=tasks)
    printed = json.loads(cli("classify-text", texts[0], "--format", "json").out)
    assert printed == server.http.post("/classify-text", json={"texts": texts[:1]}).json()
    assert server.http.post("/classify-text", json={"texts": [""] * 1001}).status_code == 413


def test_the_client_ignores_fields_that_it_does_not_know(server, classifier, monkeypatch):
    parse = httpx.Response.json

    def from_a_newer_service(response):
        reply = parse(response)
        return reply | {"results": [one | {"novel": 1} for one in reply.get("results", [])]}

    monkeypatch.setattr(httpx.Response, "json", from_a_newer_service)
    assert Client(server.url).classify(["blue"], ids=True) == classifier.classify(["blue"], ids=True)


def test_overrides_reach_the_service(tmp_path):
    (tmp_path / "fixes.csv").write_text("word,label\nblue,mental\n")
    with serving(tmp_path, overrides="fixes.csv") as server:
        assert [(one["label"], one["source"]) for one in server.classify(["blue"])] == [("mental", "override")]
