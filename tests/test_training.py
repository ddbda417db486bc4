"""train and export, on a tiny real BERT."""

import json

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from loadtests.processes import COMMAND, eventually, running
from mindmatter import Classifier
from mindmatter._bundle.labels import Item
from mindmatter._lexicon.lexicon import load_lexicon
from mindmatter_trainer._data.definitions import load_recipe
from mindmatter_trainer._training import export
from mindmatter_trainer._training.distill import shown_rows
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
    write_onnx = export.write_onnx

    def write_wrongly(network, path):
        write_onnx(network, path)
        network.heads[0].bias.data += 1

    monkeypatch.setattr(export, "write_onnx", write_wrongly)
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


def test_the_student_never_sees_an_excluded_word():
    lexicon = load_lexicon()
    rows = [lexicon.find("walk", ["verb"]), lexicon.find("walk", ["noun"]), lexicon.find("blue"), lexicon.entry_count]
    assert shown_rows(rows, [Item("walked")]) == [2, 3]
