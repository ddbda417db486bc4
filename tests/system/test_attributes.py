"""attributes and cluster."""

import json
from math import sqrt

import numpy as np
import pytest

from mindmatter_trainer._graph.association import t_scores
from mindmatter_trainer._graph.clustering import purity_and_entropy
from support import CARS, rows_of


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
