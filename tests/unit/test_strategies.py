"""Each strategy on a case worked by hand."""

from math import log

import numpy as np
import pytest

from mindmatter import InputError
from mindmatter_trainer._active.heads import smoothed
from mindmatter_trainer._active.strategies import State, cal, coreset, entropy, margin, random, rare
from mindmatter_trainer._active.vectors import read_vectors, train_vectors


def state(probabilities=(), vectors=(), labelled=(), seed=0, counts=()):
    candidates = [n for n in range(max(len(probabilities), len(vectors))) if n not in labelled]
    arrays = map(np.array, (candidates, labelled, probabilities, vectors))
    return State(*arrays, np.random.default_rng(seed), np.array(counts))


def test_entropy():
    assert entropy(state([[0.9, 0.1], [0.45, 0.55], [0.3, 0.7]])).argmax() == 1
    three = entropy(state([[0.5, 0.5, 0], [1 / 3] * 3, [1, 0, 0]]))
    assert three == pytest.approx([log(2), log(3), 0])


def test_margin_takes_the_closest_race():
    assert margin(state([[0.4, 0.3, 0.3], [0.48, 0.47, 0.05]])).argmax() == 1


def test_rare_seeks_the_label_with_no_answer():
    assert rare(state([[0.5, 0.5, 0], [0.5, 0.1, 0.4]], counts=[99, 99, 0])).argmax() == 1


def test_coreset_takes_the_distance_to_the_nearest_labelled_word():
    points = [[0, 0], [10, 0], [3, 4], [10, 1], [5, 0.0]]
    assert coreset(state(vectors=points, labelled=[0, 1])) == pytest.approx([5, 1, 5])


def test_cal_takes_kl_from_the_nearest_labelled_words():
    shares = [[0.8, 0.1, 0.1], [0.2, 0.4, 0.4], [0.1, 0.1, 0.8], [0.2, 0.4, 0.4]]
    found = cal(state(shares, [[0], [1], [50], [0.4]], labelled=[0, 1, 2]), neighbours=2)
    assert found == pytest.approx([(0.8 * log(0.8 / 0.2) + 0.2 * log(0.1 / 0.4) + 0) / 2])


def test_random_follows_its_seed():
    picks = [random(state(vectors=[[0]] * 500, seed=seed)).argmax() for seed in (1, 1, 2)]
    assert picks[0] == picks[1] != picks[2]


def test_trained_vectors_repeat_and_know_spelling():
    texts = ["the soft candy is softer", "an angry owner"] * 20
    first, second = (train_vectors(["soft", "softer", "angry"], texts) for _ in range(2))
    assert (first == second).all()
    assert first[0] @ first[1] > first[0] @ first[2]


def test_a_vectors_file(tmp_path):
    (path := tmp_path / "words.vec").write_text("3 2\nSoft 9 9\nsoft 1 0\nangry 0 3\n")
    assert read_vectors(["soft", "angry", "rare"], path).tolist() == [[1, 0], [0, 3], [0.5, 1.5]]
    with pytest.raises(InputError, match="vectors for only 1"):
        read_vectors(["soft", "red", "rare"], path)


def test_smoothing_draws_a_cluster_together():
    sides = np.repeat([1, -1], 500)
    vectors = np.random.default_rng(0).normal(size=(1000, 8)) + 2 * sides[:, None] * np.eye(8)[0]
    before = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    assert (smoothed(vectors)[:, 0] * sides).mean() > (before[:, 0] * sides).mean()
