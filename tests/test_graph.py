import json
from math import sqrt

import networkx as nx
import numpy as np
import pytest
from mindmatter_trainer._corpus.documents import read_documents
from playwright.sync_api import expect

from mindmatter._lexicon.lexicon import load_lexicon
from mindmatter_trainer._graph.association import t_scores
from mindmatter_trainer._graph.clustering import purity_and_entropy
from mindmatter_trainer._graph.evidence import PASSAGE_WORDS, passages
from support import rows_of

CARS = """The color of the car is red. The car's wheels were stolen. We paid for the repair of the car.
The driver of the car waved, and the majority of the cars left. The color of the car faded.
The dog's owner liked the color of the house."""


@pytest.fixture
def graph(cli, tmp_path):
    def build(text, *options):
        (tmp_path / "corpus.txt").write_text(text)
        cli("graph", "corpus.txt", "--min-count", 1, *options)
        return nx.node_link_graph(json.loads((tmp_path / "graph/graph.json").read_text()), edges="edges")

    return build


def test_t_score_by_hand():
    scores = t_scores({("car", "wheel"): 4, ("car", "rest"): 1, ("dog", "rest"): 5})
    assert scores["car", "wheel"] == pytest.approx((4 / 10 - 5 * 4 / 100) / sqrt(4 / 100))


def test_purity_and_entropy_by_hand():
    assert purity_and_entropy(list("aaaabb"), np.array([0, 0, 1, 1, 1, 1])) == pytest.approx((4 / 6, 4 / 6))


def test_attributes_are_harvested_and_classified(cli, tmp_path, scheduler):
    (tmp_path / "cars.txt").write_text(CARS)
    out = cli("attributes", "cars.txt", "Cars", "--format", "csv").out
    rows = rows_of(out)
    assert {row["attribute"]: (row["count"], row["label"]) for row in rows} == {
        "color": ("2", "quality"),
        "wheel": ("1", "part_or_object"),
        "repair": ("1", "activity"),
        "driver": ("1", "agent"),
        "majority": ("1", "non_attribute"),
    }
    assert [float(row["t_score"]) for row in rows] == sorted((float(row["t_score"]) for row in rows), reverse=True)
    assert cli("attributes", "cars.txt", "Cars", "--format", "csv", "--scheduler", scheduler).out == out
    assert [row["attribute"] for row in rows_of(cli("attributes", "cars.txt", "--strict", "--format", "csv").out)] == [
        "color"
    ]
    cli("attributes", "cars.txt", "teapot", fails="No candidate for teapot")


def test_concepts_cluster_by_their_attributes(cli, tmp_path):
    kinds = {"vehicle": ("car truck bus", "wheel driver"), "animal": ("dog cat horse", "tail fur")}
    lines = [f"I saw the {a} of the {c}." for cs, parts in kinds.values() for c in cs.split() for a in parts.split()]
    (tmp_path / "corpus.txt").write_text("\n".join(lines))
    rows = [f"{kind},{concept}" for kind, (concepts, _) in kinds.items() for concept in [*concepts.split(), ""]]
    (tmp_path / "concepts.csv").write_text("\n".join(["category,word", *rows, "animal,yak"]))
    report = json.loads(cli("cluster", "corpus.txt", "concepts.csv", "--format", "json").out)
    assert (report["concepts"], report["covered"]) == (7, 6)
    assert [report["results"][name]["purity"] for name in ("all", "filtered", "accepted")] == [1, 1, 1]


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
    assert set(built.predecessors("happy.adj")) == {"soft.adj"}


def test_a_pasted_sentence_counts_but_does_not_raise_the_score(graph):
    text = "The soft candy made me happy.\nThe wet dog was angry.\n"
    once, often = (graph(text * times).edges["soft.adj", "happy.adj"] for times in (1, 5))
    assert (often["count"], often["score"]) == (5, once["score"])


def test_an_enormous_review_is_cut_into_passages():
    lexicon = load_lexicon()
    found = passages([" ".join(f"It is {lexicon.lemmas[row]}." for row in lexicon.rows(["adj"])[::10])])
    assert sum(len(passage.words) for passage in found) > 10 * PASSAGE_WORDS
    assert max(len(passage.words) for passage in found) == PASSAGE_WORDS


@pytest.mark.parametrize(
    ("text", "cause"), [("Soft candy.", "Lower --min-count"), ("It rains.", "none of its 1 documents")]
)
def test_an_empty_graph_says_why(cli, tmp_path, text, cause):
    (tmp_path / "corpus.txt").write_text(text)
    cli("graph", "corpus.txt", fails=cause)


def test_the_page(graph, tmp_path, page):
    markup = "&lt;/script&gt;&lt;img src=x&gt; {{js}}"
    graph(f"The soft candy made me happy {markup}\nThe wet dog was angry.\n{CARS}")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "graph/graph.html").as_uri())
    page.fill("#search", "Soft")
    expect(page.locator("#edges summary")).to_contain_text(["soft → happy"])
    page.click("#edges summary")
    expect(page.locator("blockquote")).to_contain_text("</script><img src=x> {{js}}")
    page.fill("#search", "car")
    expect(page.locator("#kind")).to_have_value("attribute")
    page.click("svg text:text-is('color')")
    expect(page.locator("#edges")).to_contain_text("house → color")
    assert len(requests) == 1
