"""evaluate, cross-validate, agreement, sentiwordnet and experiment."""

import json

import pytest

from support import rows_of

TRUTH = "word,label\nangry,mental\nsad,mental\nwise,mental\nblue,physical\nwet,physical\n"
TAGS = "word,label,mental\nangry,mental,0.9\nsad,mental,0.6\nwise,physical,0.2\nblue,physical,0.1\nwet,physical,0.3\n"


@pytest.fixture
def report(cli, tmp_path):
    (tmp_path / "truth.csv").write_text(TRUTH)
    (tmp_path / "tags.csv").write_text(TAGS)
    return lambda *arguments: json.loads(cli(*arguments, "--format", "json").out)


def test_evaluate_by_hand(report, cli):
    found = report("evaluate", "truth.csv", "--tags", "tags.csv")
    mental = found["classes"]["mental"]
    assert [mental[name]["value"] for name in ("precision", "recall", "f1")] == [1, 0.667, 0.8]
    assert mental["f1"]["low"] < 0.8 < mental["f1"]["high"]
    assert (found["auc"], found["majority_baseline"]) == (0.833, 0.6)
    assert [error["item"] for error in found["worst_errors"]] == ["wise"]
    assert "0.80 (" in cli("evaluate", "truth.csv", "--tags", "tags.csv").out


def test_a_bundle_and_its_own_output_score_alike(report, cli, tmp_path):
    (tmp_path / "out.csv").write_text(cli("classify", "--file", "truth.csv", "--format", "csv").out)
    assert report("evaluate", "truth.csv", "--tags", "out.csv") == report("evaluate", "truth.csv")


def test_a_part_of_speech_that_the_task_lacks_gets_no_tag(cli, tmp_path):
    (tmp_path / "nouns.csv").write_text(
        "word,pos,label\ncolour,noun,quality\nwheel,noun,part_or_object\nangry,adj,quality\n"
    )
    assert "1 items have no tag and count as errors: 'angry'" in cli("evaluate", "nouns.csv", "--task", "attribute").err


def test_text_is_scored_and_a_word_left_out_is_wrong(report, tmp_path):
    words = [{"start": 4, "end": 10, "sense_keys": ["coffee%1:13:00::"]}, {"start": 0, "end": 3, "synset": "tea.n.01"}]
    (tmp_path / "marked.jsonl").write_text(json.dumps({"text": "The coffee was hot.", "words": words}))
    senses = report("evaluate", "marked.jsonl")["senses"]
    assert (senses["count"], senses["accuracy"], senses["left_out"]) == (2, 0.5, 1)


def test_the_released_tags_score_as_published(report, shared):
    found = report("evaluate", shared / "human/test_words.csv", "--tags", shared / "released_tags.json")
    assert [round(one["f1"]["value"], 2) for one in found["classes"].values()] == [0.71, 0.85]


def test_kappa_by_hand(report):
    found = report("agreement", "truth.csv", "tags.csv")
    assert (found["disagreement"], found["kappa"]) == (0.2, round((0.8 - 0.48) / (1 - 0.48), 3))


def test_sentiwordnet_gives_the_papers_table(report, shared):
    found = report("sentiwordnet", "--tags", shared / "released_tags.json")
    for label, published in {"mental": [0.28, 0.43, 0.29], "physical": [0.09, 0.74, 0.17]}.items():
        assert [found[label][kind] for kind in ("subjective", "objective", "dual")] == pytest.approx(
            published, abs=0.01
        )
    ours = report("sentiwordnet", "--pool", shared / "released_tags.json")
    assert ours["mental"]["subjective"] > ours["physical"]["subjective"]


def test_cross_validation(report, cli, labels_file):
    found = report("cross-validate", labels_file, "--folds", 4, "--two-way", "physical")
    assert (found["count"], found["majority_baseline"]) == (24, 0.5)
    assert found["two_way"]["accuracy"] == found["accuracy"] > 0.8
    cli("cross-validate", "truth.csv", fails="Lower --folds")


@pytest.fixture
def experiment(cli, report, labels_file, tiny_base, tmp_path):
    (tmp_path / "quick.toml").write_text("min_steps = 0\nepochs = 1")
    common = ["--test", "truth.csv", "--base", tiny_base, "--recipe", tmp_path / "quick.toml", "--quota", 2]
    return lambda *options: cli("experiment", labels_file, *common, "--iterations", 2, *options)


def test_an_experiment_resumes_and_is_the_same_on_dask(experiment, tmp_path, scheduler):
    options = ["--seeds", 2, "--learner", "fast", "--learner", "paper"]
    experiment(*options, "--out", "local", "--strategy", "cal")
    resumed = experiment(*options, "--out", "local")
    assert "24 trials, of which 20 are still to run" in resumed.err
    assert all(f"## {title}" in resumed.out for title in ("F1", "Precision", "Recall", "Words asked"))
    assert (tmp_path / "local/curves.png").read_bytes().startswith(b"\x89PNG")
    experiment(*options, "--out", "dask", "--scheduler", scheduler)
    assert rows_of(tmp_path / "dask/results.csv") == rows_of(tmp_path / "local/results.csv")


def test_the_grid(experiment, tmp_path):
    experiment("--grid", "--seeds", 1, "--strategy", "random", "--out", "grid")
    cells = {(float(row["rate"]), int(row["batch"])) for row in rows_of(tmp_path / "grid/results.csv")}
    assert cells == {(rate, size) for rate in (1e-5, 2e-5, 1e-4) for size in (32, 64, 128)}


def test_a_replay_asks_the_recorded_words_less_the_test_words(experiment, labels_file, tmp_path):
    words = {1: "happy proud angry salty heavy", 2: "happy honest bluer narrow", 3: "jealous purple"}
    rows = [
        f"{word},{'physical' if word in 'salty heavy bluer narrow purple' else 'mental'},entropy,{iteration}"
        for iteration, some in words.items()
        for word in some.split()
    ]
    labels_file.write_text("\n".join(["word,label,strategy,iteration", *rows]))
    experiment("--replay", "--seeds", 1, "--learner", "paper", "--out", "replay")
    assert [row["asked"] for row in rows_of(tmp_path / "replay/results.csv")] == ["4", "2"]
