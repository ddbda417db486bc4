"""graph and why: the released edges, the findings, their files and their page."""

import json
import random
import sqlite3
from contextlib import closing, suppress

import networkx as nx
import pandas as pd
import pytest
import rdflib
from playwright.sync_api import expect

from loadtests.processes import COMMAND, eventually, running
from mindmatter._io.documents import read_documents
from mindmatter_trainer import build_graph, why
from support import CARS, FIXTURES, fits_a_phone, rows_of

MARKUP = "=1+1 </script><img src=x> {{data}}"


@pytest.fixture
def graph(cli, tmp_path):
    def build(text, *options):
        (tmp_path / "corpus.txt").write_text(text)
        cli("graph", "corpus.txt", "--min-count", 1, *options)
        return nx.node_link_graph(json.loads((tmp_path / "graph/graph.json").read_text()), edges="edges")

    return build


def test_the_taffy_review(graph, shared):
    taffy = list(read_documents(shared / "reviews/fine_food_4999.csv"))[6]
    built = graph(taffy)
    assert all(built.has_edge(f"{a}.adj", f"{b}.verb") for a in ("soft", "chewy") for b in ("love", "recommend"))
    assert built.edges["soft.adj", "love.verb"]["category"] == "emotion"


def test_three_kinds_of_edge_in_every_format(graph, tmp_path, server):
    text = f"{CARS}\nThe candy is soft. We were happy.\nSoft candy \x01makes me happy."
    built = graph(text)
    edges = [("car.noun", "wheel.noun"), ("candy.noun", "soft.adj"), ("soft.adj", "happy.adj")]
    assert [built.edges[edge]["kind"] for edge in edges] == ["attribute", "adjective", "association"]
    assert built.edges[edges[2]]["count"] == 2
    assert "The candy is soft. […] We were happy." in built.edges[edges[2]]["examples"]
    assert not built.has_edge("car.noun", "majority.noun")
    assert set(nx.read_graphml(tmp_path / "graph/graph.graphml").edges) == set(built.edges)
    assert nx.utils.graphs_equal(graph(text, "--url", server.url), built)


@pytest.mark.parametrize(
    "denial", ["I am not happy", "I wasn't very happy", "I was never happy", "I am far from happy"]
)
def test_not_happy_is_no_evidence(graph, denial):
    built = graph(f"The candy is soft. {denial}, but I am curious.")
    assert "happy.adj" not in built
    assert built.has_edge("soft.adj", "curious.adj")


def test_names_of_things_are_no_evidence(graph):
    built = graph("My 2 year old ate a hot dog with green tea. The bun was soft, and we were happy.")
    assert [word for word, _, kind in built.in_edges("happy.adj", "kind") if kind == "association"] == ["soft.adj"]


def test_a_pasted_sentence_counts_but_does_not_raise_the_score(graph):
    text = "The soft candy made me happy.\nThe wet dog was angry.\n"
    once, often = (graph(text * times).edges["soft.adj", "happy.adj"] for times in (1, 5))
    assert (often["count"], often["score"]) == (5, once["score"])


def test_negations_as_people_type_them(graph):
    built = graph((FIXTURES / "cases/negations.txt").read_text())
    assert list(built.edges) == [("candy.noun", "soft.adj")]


def test_a_corpus_with_no_finding_says_why(cli, tmp_path):
    (tmp_path / "corpus.txt").write_text("It rains.")
    cli("graph", "corpus.txt", fails="none of its 1 documents")
    (tmp_path / "corpus.txt").write_text("The candy is soft.")
    said = cli("graph", "corpus.txt").err
    assert all(cause in said for cause in ("Lower --min-count", "no finding"))
    assert (len(rows_of(tmp_path / "graph/mentions.csv")), rows_of(tmp_path / "graph/findings.csv")) == (1, [])


def planted_reviews(count):
    """Soft is good of a bed and bad of a cracker. The lamp makes no difference."""
    draw, rows = random.Random(0), []
    for number in range(count):
        thing = ("bed", "cracker", "door")[number % 3]
        is_pleased = draw.random() < {"bed": 0.97, "cracker": 0.03, "door": 0.5}[thing]
        text = f"Visit {number}. The lamp was {draw.choice(['tall', 'small'])}. "
        text += f"The {thing} was {'heavy' if thing == 'door' else 'soft'}, &lt;/script&gt;&lt;img src=x&gt;. "
        text += "We were delighted." if is_pleased else "I was disappointed."
        rows.append({"id": f"{MARKUP}{number}", "stars": 5 if is_pleased else 1, "shop": number % 2, "text": text})
    return pd.DataFrame(rows)


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    out = tmp_path_factory.mktemp("planted")
    return out, build_graph(planted_reviews(150), out, id="id", rating="stars", group="shop")


def test_planted_effects_are_recovered(planted):
    rows = rows_of(planted[0] / "findings.csv")
    whole = {(row["thing"], row["property"], row["effect"]): row for row in rows if not row["group"]}
    assert set(whole) == {("bed", "soft", "positive"), ("cracker", "soft", "negative")}
    cracker = whole["cracker", "soft", "negative"]
    assert [cracker[name] for name in ("count", "kind", "need", "reactions", "emotions")] == [
        "50",
        "texture",
        "physiological",
        "disappointed",
        "sadness",
    ]
    assert float(cracker["mean_rating"]) < 2
    assert cracker["documents"].startswith(f"'{MARKUP}")
    assert {row["group"] for row in rows} == {"", "0", "1"}


def test_a_finding_is_a_path_in_every_format(planted):
    out, built = planted
    path = nx.shortest_path(built.graph, "cracker.noun", "reaction:disappointed")
    assert [built.graph.nodes[node]["label"] for node in path] == ["cracker", "soft", "physiological", "disappointed"]
    assert {built.graph.edges[edge]["effect"] for edge in nx.utils.pairwise(path)} == {"negative"}
    assert nx.is_path(nx.read_graphml(out / "graph.graphml"), path)
    assert {(row["source"], row["target"]) for row in rows_of(out / "edges.csv") if row["weight"]} == set(
        built.graph.edges
    )
    assert {row["id"] for row in rows_of(out / "nodes.csv")} == set(built.graph)
    senses = rdflib.Graph().parse(out / "graph.ttl").objects(rdflib.URIRef("urn:mindmatter:node:bed.noun"))
    assert rdflib.URIRef("http://wordnet-rdf.princeton.edu/wn30/02818832-n") in senses


def test_why(planted, cli):
    out, built = planted
    printed = cli("why", out, "Crackers", "--effect", "negative").out
    assert all(part in printed for part in ("cracker: soft → disappointed", "50 documents", "The cracker was soft"))
    assert why(out, "bed") == why(built, "beds") != why(built, "bed", effect="negative") == []
    cli("why", out, "teapot", fails="Try ")
    cli("why", "absent", "bed", fails="no graph at absent")


def test_a_killed_run_resumes_and_dask_agrees(cli, tmp_path, scheduler):
    def stored():
        with suppress(sqlite3.Error), closing(sqlite3.connect(f"file:{work}?mode=ro", uri=True)) as db:
            return db.execute("SELECT count(*) FROM documents").fetchone()[0]

    planted_reviews(1500).to_csv(tmp_path / "a.csv")
    work = tmp_path / "resumed/.graph.graphml.work"
    with running(
        [COMMAND, "graph", "a.csv", "--out", "resumed", "--workers", 1], tmp_path / "log", cwd=tmp_path
    ) as process:
        eventually(stored)
        process.kill()
        process.wait()
    assert "Going on after" in cli("graph", "a.csv", "--out", "resumed").err
    cli("graph", "a.csv", "--out", "dask", "--scheduler", scheduler)
    for name in ("mentions.csv", "findings.csv", "graph.json"):
        assert (tmp_path / "resumed" / name).read_text() == (tmp_path / "dask" / name).read_text()
    assert not work.exists()


def test_the_page_by_keyboard(planted, page):
    page.goto((planted[0] / "graph.html").as_uri())
    expect(page.locator(".card")).to_have_count(2)
    page.keyboard.press("Tab")
    page.keyboard.type("Crackers")
    expect(page.locator(".card")).to_contain_text(["Disliked soft"])
    for key in ("Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    chain = ["cracker", "soft", "physiological", "disappointed"]
    expect(page.locator(".box strong")).to_have_text(chain)
    expect(page.locator("blockquote").first.locator("mark")).to_have_text(["soft", "disappointed"])
    expect(page.locator("blockquote").first).to_contain_text(MARKUP)
    assert page.locator("img").count() == 0
    fits_a_phone(page)
    page.reload()
    expect(page.locator(".box strong")).to_have_text(chain)
    assert fits_a_phone(page)
    page.go_back()
    expect(page.locator("#search")).to_have_value("Crackers")
    page.select_option("#kind", "adjective")
    expect(page.locator("#edges summary")).to_contain_text(["cracker → soft"])
    page.fill("#search", "disappointed")
    expect(page.locator("#kind")).to_have_value("adjective")
    expect(page.locator("#status a")).to_have_text("Physical → Mental")
