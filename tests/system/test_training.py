"""train and export, on a tiny real BERT."""

import json
import shutil

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from scipy.special import logit
from sklearn.metrics import roc_auc_score
from transformers import AutoModel

from loadtests.processes import COMMAND, eventually, running
from mindmatter import Classifier
from mindmatter._bundle.labels import Item
from mindmatter._lexicon.lexicon import load_lexicon
from mindmatter_trainer._data.definitions import load_recipe, load_task
from mindmatter_trainer._training import export
from mindmatter_trainer._training.distill import shown_rows, taught_rows
from mindmatter_trainer._training.runs import load_run
from mindmatter_trainer._training.teacher_scores import save_scores
from support import MENTAL, PHYSICAL


@pytest.fixture
def train(cli, labels_file, tiny_base, tmp_path):
    (tmp_path / "recipe.toml").write_text("learning_rate = 0.01\nbatch_size = 8\nepochs = 12\nmin_steps = 0")
    (tmp_path / "task.toml").write_text('name = "mental"\nlabels = ["mental", "physical"]\npos = ["adj"]')
    arguments = ["train", labels_file, "--base", tiny_base, "--recipe", "recipe.toml", "--task", "task.toml"]

    def run(*options, **expected):
        return cli(*arguments, *options, **expected)

    run.arguments = arguments
    return run


def test_the_paper_recipe_is_the_papers():
    expected = {"pooling": "cls", "dropout": 0.3, "optimizer": "adam", "weight_decay": 0.001, "learning_rate": 2e-5}
    expected |= {"epochs": 20, "schedule": "step", "batch_size": 32, "dev_share": 0.2, "select": "accuracy"}
    assert load_recipe("paper").model_dump(include=set(expected)) == expected


def test_from_labels_to_a_bundle(train, cli, tmp_path, labels_file):
    (tmp_path / "dev.csv").write_text("word,label,gloss\nx,mental,feeling anger\ny,physical,made of wood")
    train("--out", "run", "--dev", "dev.csv")
    cli("export", "run", "--out", "bundle", "--report", labels_file)
    table, live = (Classifier("bundle", table=on).classify(MENTAL + PHYSICAL) for on in (True, False))
    shares = np.array([[one.probabilities["mental"] for one in results] for results in (table, live)])
    assert np.abs(shares[0] - shares[1]).max() < 1e-3
    assert shares[0, : len(MENTAL)].mean() > shares[0, len(MENTAL) :].mean()
    assert "labels.csv" in (tmp_path / "bundle/README.md").read_text()


@pytest.mark.parametrize("quantize", ["true", "false"])
def test_a_bundle_can_read_the_first_token_alone(train, cli, tmp_path, quantize):
    with (tmp_path / "recipe.toml").open("a") as recipe:
        recipe.write(f'\npooling = "cls"\nquantize = {quantize}')
    train("--out", "run")
    cli("export", "run", "--out", "bundle", "--no-table")
    network, _ = load_run(tmp_path / "run")
    pairs = [("x", "feeling anger"), ("y", "made of wood and of blue stone")]
    expected = network.probabilities([network.recipe.input.text(*one) for one in pairs], exact=True)[:, 0]
    found = [one.probabilities["mental"] for one in Classifier("bundle").classify_glosses(pairs)]
    assert found == pytest.approx(expected, abs=0.02)

    assert load_recipe("default").on_base("bundle").pooling == load_recipe({"base": "bundle"}).pooling == "cls"
    assert load_recipe({"base": "bundle", "pooling": "mean"}).pooling == "mean"


def test_a_killed_run_resumes_to_the_same_weights(train, tmp_path):
    train("--epochs", 60, "--out", "whole")
    with running([COMMAND, *train.arguments, "--epochs", 60, "--out", "killed"], tmp_path / "log") as process:
        eventually((tmp_path / "killed/last.ckpt").exists)
        process.kill()
        process.wait()
    assert "Resuming" in train("--epochs", 60, "--out", "killed").err
    torch.testing.assert_close(*(load_file(tmp_path / name / "best.safetensors") for name in ("whole", "killed")))


def test_another_run_is_not_overwritten(train):
    train("--epochs", 1, "--out", "run")
    train("--epochs", 1, "--out", "run", "--seed", 1, fails="holds a run with other seed")


def test_one_class(train, labels_file):
    labels_file.write_text("word,label\nangry,mental\nsad,mental\n")
    train(fails="only one class")


def test_export_takes_the_best_run_by_dev(train, cli, tmp_path):
    losses = {}
    for epochs in (1, 12):
        train("--epochs", epochs, "--out", f"runs/{epochs}")
        losses[epochs] = json.loads((tmp_path / f"runs/{epochs}/run.json").read_text())["dev"]["loss"]
    cli("export", "runs", "--out", "bundle", "--no-table")
    assert json.loads((tmp_path / "bundle/manifest.json").read_text())["metrics"]["dev"]["loss"] == min(losses.values())


def test_a_failed_export_leaves_the_previous_bundle(train, cli, tmp_path, monkeypatch):
    train("--epochs", 1, "--out", "run")
    cli("export", "run", "--out", "bundle", "--no-table")
    before = {path.name: path.read_bytes() for path in (tmp_path / "bundle").iterdir()}
    with running([COMMAND, "export", "run", "--out", "bundle"], tmp_path / "log") as process:
        eventually((tmp_path / ".bundle.partial/model.onnx").exists)
        process.kill()
        process.wait()
    write_graphs = export.write_graphs

    def write_wrongly(network, *others):
        write_graphs(network, *others)
        network.heads[0].bias.data += 1

    monkeypatch.setattr(export, "write_graphs", write_wrongly)
    cli("export", "run", "--out", "bundle", fails="differs from torch")
    assert {path.name: path.read_bytes() for path in (tmp_path / "bundle").iterdir()} == before


def test_export_replaces_only_a_bundle(train, cli):
    train("--epochs", 1, "--out", "run")
    cli("export", "run", "--out", ".", fails="something other than a bundle")


def test_distillation_teaches_words_that_have_no_label(train, cli, tmp_path, tiny_base):
    (tmp_path / "task.toml").write_text('name = "mental"\nlabels = ["mental", "physical"]\npos = ["adv"]')
    teacher = f'{{ base = "{tiny_base}", learning_rate = 0.01, epochs = 12 }}'
    with (tmp_path / "recipe.toml").open("a") as file:
        file.write(f"\n[distill]\nteachers = [{teacher}]\nepochs = 2\nbatch_size = 64\nlearning_rate = 0.005")
    train("--out", "run")
    cli("export", "run", "--out", "bundle")
    student = [tag.probabilities["mental"] for tag in Classifier("bundle").tags()]
    assert np.corrcoef(student, np.load("run/teacher-1/scores.npy")[: len(student), 0])[0, 1] > 0.5


def test_a_smaller_student_learns_from_the_scores_that_teachers_left(train, cli, tmp_path, tiny_base):
    (tmp_path / "task.toml").write_text('name = "mental"\nlabels = ["mental", "physical"]\npos = ["adv"]')
    tasks, recipe = [load_task(tmp_path / "task.toml")], load_recipe("default")
    rows = taught_rows(tasks, recipe)
    is_long = np.array([len(recipe.input.row_text(load_lexicon(), row)) > 50 for row in rows])
    save_scores(tmp_path / "left.npz", np.column_stack([is_long, ~is_long]) * 0.9 + 0.05, rows, tasks)
    shutil.copytree(tiny_base, tmp_path / "deep")
    AutoModel.from_pretrained(tiny_base, num_hidden_layers=3).save_pretrained(tmp_path / "deep")
    with (tmp_path / "recipe.toml").open("a") as file:
        file.write('\n[distill]\nscores = "left.npz"\nlayers = 2\ndraws = 3000\n')
        file.write("epochs = 2\nbatch_size = 64\nlearning_rate = 0.005")
    train("--out", "run", "--base", "deep")
    assert json.loads((tmp_path / "run/config.json").read_text())["num_hidden_layers"] == 2
    cli("export", "run", "--out", "bundle")
    student = [tag.probabilities["mental"] for tag in Classifier("bundle").tags()]
    assert roc_auc_score(is_long[: len(student)], student) > 0.8

    (tmp_path / "task.toml").write_text('name = "mental"\nlabels = ["mental", "physical"]\npos = ["adj"]')
    train("--out", "other", fails="holds scores for other tasks")
    (tmp_path / "left.npz").write_text("no archive")
    train("--out", "other", fails="Cannot read teachers' scores")


def test_the_student_sees_no_excluded_word_nor_its_synsets():
    lexicon = load_lexicon()
    walk, blue = lexicon.find("walk", ["verb"]), lexicon.find("blue")
    rows = [walk, lexicon.find("walk", ["noun"]), lexicon.senses(walk)[0].row, blue, lexicon.senses(blue)[0].row]
    assert shown_rows(rows, [Item("walked")]) == [3, 4]


def test_excluded_words_are_not_trained_on_and_belong_to_the_run(train, tmp_path):
    (tmp_path / "held.txt").write_text("happier\nblue\n")
    train("--epochs", 1, "--out", "run", "--exclude", "held.txt")
    counts = json.loads((tmp_path / "run/run.json").read_text())["provenance"]["examples"]
    assert counts["train"]["mental"] + counts["dev"]["mental"] == len(MENTAL + PHYSICAL) - 2
    (tmp_path / "held.txt").write_text("angry\nwet\n")
    train("--epochs", 1, "--out", "run", "--exclude", "held.txt", fails="holds a run with other data")


def test_each_head_learns_its_own_task(train, cli, tmp_path, labels_file):
    length = {word: "long" if len(word) > 5 else "short" for word in MENTAL + PHYSICAL}
    rows = [f"{word},{'mental' if word in MENTAL else 'physical'},{size}" for word, size in length.items()]
    labels_file.write_text("\n".join(["word,label,length", *rows]))
    (tmp_path / "length.toml").write_text('name = "length"\nlabels = ["long", "short"]\npos = ["adj"]')
    (tmp_path / "dev.csv").write_text("gloss,label,length\nfeeling anger,mental,short\n")
    (tmp_path / "recipe.toml").write_text(
        "learning_rate = 0.01\nepochs = 40\nmin_steps = 0\nbatch_size = 8\ngloss_dropout = 0"
    )
    train("--task", "length.toml", "--dev", "dev.csv", "--out", "run")
    cli("export", "run", "--out", "bundle", "--no-table")
    classifier = Classifier("bundle")
    for task, label, words in (("mental", "mental", MENTAL), ("length", "long", [x for x in length if len(x) > 5])):
        shares = [one.probabilities[label] for one in classifier.classify(length, task=task)]
        assert roc_auc_score([word in words for word in length], shares) > 0.7


def test_calibration_scales_and_shifts_the_log_odds(train, cli, tmp_path):
    def log_odds(name):
        train("--epochs", 1, "--out", f"{name}-run")
        cli("export", f"{name}-run", "--out", name, "--no-table")
        return logit([one.probabilities["mental"] for one in Classifier(name).classify(MENTAL)])

    plain = log_odds("plain")
    with (tmp_path / "recipe.toml").open("a") as file:
        file.write("\n[calibration.mental]\nscale = 0.5\nshift = 1")
    assert log_odds("calibrated") == pytest.approx(0.5 * plain + 1, abs=0.01)
