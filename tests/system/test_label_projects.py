"""`mindmatter label` without its page: the loop, the project file and spreadsheets."""

import json
import sqlite3
from contextlib import closing

import openpyxl
import pytest
from sklearn.metrics import cohen_kappa_score

from mindmatter_trainer._active.project import Project
from support import MENTAL, PHYSICAL, rows_of

TRUTH = dict.fromkeys(MENTAL, "mental") | dict.fromkeys(PHYSICAL, "physical")


@pytest.fixture
def label(cli, labels_file, tiny_base, tmp_path):
    (tmp_path / "quick.toml").write_text("min_steps = 0\nepochs = 1")
    new = ["--pool", labels_file, "--base", tiny_base, "--recipe", "quick.toml"]
    return lambda *options, name="p.db", **expected: cli("label", name, *new, *options, **expected)


def asked(path, purpose="train"):
    with Project.open(path, read_only=True) as project:
        return [
            (project.pool[ask.item].item.word, ask.iteration, ask.label)
            for ask in project.asks
            if ask.purpose == purpose
        ]


def fill(path, answer=TRUTH.get):
    words = [row["word"] for row in rows_of(path)]
    path.write_text("Word;Label\n" + "".join(f"{word};{answer(word).upper()}\n" for word in words))
    return words


@pytest.mark.parametrize("strategy", ["entropy", "coreset", "cal", "random"])
@pytest.mark.parametrize("learner", ["fast", "paper"])
def test_an_iteration_ends_when_its_quotas_are_full(label, cli, labels_file, tmp_path, strategy, learner):
    label("--simulate", labels_file, "--strategy", strategy, "--learner", learner, "--iterations", 2, "--quota", "2,3")
    asks = asked(tmp_path / "p.db")
    assert all(TRUTH[word] == answer for word, _, answer in asks)
    for iteration in (1, 2):
        answers = [answer for _, number, answer in asks if number == iteration]
        full = [some.count("mental") >= 2 and some.count("physical") >= 3 for some in (answers[:-1], answers)]
        assert full == [False, True]
    cli("export", "p.db.runs", "--out", "bundle", "--no-table")
    counts = json.loads((tmp_path / "bundle/manifest.json").read_text())["provenance"]["examples"]
    trained_on = counts["train"]["mental"] + counts["dev"]["mental"]
    assert trained_on in ((5, 10) if learner == "paper" else (len(asks),))


def test_over_quota_labels_are_kept(label, labels_file, tmp_path):
    label("--simulate", labels_file, "--iterations", 1, "--quota", "1,6", "--labels-out", "out.csv")
    rows = rows_of(tmp_path / "out.csv")
    assert [row["word"] for row in rows] == [word for word, _, _ in asked(tmp_path / "p.db")]
    assert len(rows) > 7
    assert {row["labelled_by"] for row in rows} == {"simulated (model)"}
    with Project.open(tmp_path / "p.db") as project:
        assert len(project.labels("train", within_quota=True)) == 7


def test_the_test_set_comes_first_and_is_never_trained_on(label, labels_file, tmp_path):
    outcome = label("--simulate", labels_file, "--test-size", 6)
    assert "pool is exhausted" in outcome.out
    tests, train = ({word for word, _, _ in asked(tmp_path / "p.db", purpose)} for purpose in ("test", "train"))
    assert (len(tests), len(train), tests | train) == (6, 18, set(TRUTH))


def test_a_missed_quota(label, labels_file):
    outcome = label("--simulate", labels_file, "--max-asks", 10, "--iterations", 1)
    assert "Iteration 1 missed its quota" in outcome.out
    assert "Expect a weak model" in outcome.err


def test_one_class_so_far(label, tmp_path):
    (tmp_path / "one.csv").write_text("word,label\n" + "".join(f"{word},mental\n" for word in TRUTH))
    label("--simulate", "one.csv", fails="only one class")
    assert len(asked(tmp_path / "p.db")) == len(TRUTH)
    assert "Only one class so far" in label("--status").out


def test_a_word_with_no_gloss(label, labels_file):
    labels_file.write_text(labels_file.read_text() + "zzxq,adj,mental\n")
    assert "no gloss in WordNet as adj or verb or noun or adv: 'zzxq'" in label("--status").err


def test_two_processes_on_one_project(label, tmp_path):
    label("--status")
    with Project.open(tmp_path / "p.db"):
        label("--batch-out", "batch.csv", fails="Another process has")


def test_other_files_and_newer_projects_are_left_alone(label, labels_file, tmp_path):
    label("--status", name=labels_file, fails="is not a label project")
    label("--status")
    with closing(sqlite3.connect(tmp_path / "p.db")) as db:
        db.execute("PRAGMA user_version = 3")
    label("--status", fails="Upgrade mindmatter")


def test_a_wrong_row_records_nothing(label, tmp_path):
    (tmp_path / "batch.csv").write_text("word,label\nangry,mental\nblue,colour\n")
    label("--batch-in", "batch.csv", fails="line 3: unknown label")
    assert asked(tmp_path / "p.db") == []


def test_words_outside_the_pool_are_all_named(label, tmp_path):
    (tmp_path / "batch.csv").write_text("word,label\npeppery,physical\nangry,mental\nrubbery,physical\n")
    label("--batch-in", "batch.csv", fails="pool: 'peppery', 'rubbery'")
    assert asked(tmp_path / "p.db") == []


def test_a_changed_answer_is_reported(label, tmp_path):
    for answer, reported in (("mental", False), ("mental", False), ("physical", True)):
        (tmp_path / "batch.csv").write_text(f"word,label\nangry,{answer}\n")
        assert ("earlier answers for 'angry'" in label("--batch-in", "batch.csv").err) == reported


@pytest.mark.parametrize("option", ["--batch-out", "--labels-out", "--test-out"])
def test_a_filled_sheet_is_never_replaced(label, tmp_path, option):
    (tmp_path / "batch.csv").write_text("kept")
    label(option, "batch.csv", fails="may hold labels")
    label(option, "p.db", fails="may hold labels")
    assert (tmp_path / "batch.csv").read_text() == "kept"
    assert "0 labels" in label("--status").out


def test_two_label_blind_and_a_third_settles(label, tmp_path):
    label("--annotators", 2, "--batch-out", "a.csv", "--batch-size", 10, "--annotator", "a")
    words = fill(tmp_path / "a.csv")
    label("--batch-in", "a.csv", "--annotator", "a")
    label("--batch-out", "b.csv", "--batch-size", 10, "--annotator", "b")
    assert {row["label"] for row in rows_of(tmp_path / "b.csv")} == {""}
    other = {"mental": "physical", "physical": "mental"}
    assert fill(tmp_path / "b.csv", lambda word: other[TRUTH[word]] if word == words[0] else TRUTH[word]) == words
    assert "Disagreement 10.0%" in label("--batch-in", "b.csv", "--annotator", "b").out
    label("--batch-out", "c.csv", "--annotator", "c")
    assert fill(tmp_path / "c.csv") == words[:1]
    assert "10 labels" in label("--batch-in", "c.csv", "--annotator", "c").out
    assert [answer for _, _, answer in asked(tmp_path / "p.db")] == [TRUTH[word] for word in words]


def test_a_workbook_holds_no_formula_and_comes_back(label, labels_file, tmp_path):
    labels_file.write_text("word,gloss,examples\n=1+1,a sum,=2+2\nblue,,\n")
    label("--batch-out", "batch.xlsx")
    book = openpyxl.load_workbook(tmp_path / "batch.xlsx")
    assert "f" not in {cell.data_type for row in book.active for cell in row}
    for row in book.active.iter_rows(min_row=2):
        row[1].value = "Physical" if row[0].value == "blue" else "mental"
    book.save(tmp_path / "batch.xlsx")
    label("--batch-in", "batch.xlsx")
    assert sorted(asked(tmp_path / "p.db")) == [("=1+1", 1, "mental"), ("blue", 1, "physical")]


def test_kappa_pairs_answers_by_person_whoever_was_first(label, tmp_path):
    label("--annotators", 2, "--status")
    keys = {"a": "1112221111" * 2, "b": "1112222222" * 2}
    with Project.open(tmp_path / "p.db") as project:
        for number in range(20):
            ask = project.add_ask(number, 1)
            for name in "ab" if number < 10 else "ba":
                project.answer(ask, name, "model", project.task.labels[int(keys[name][number]) - 1])
    assert f"kappa {cohen_kappa_score(list(keys['a']), list(keys['b'])):.3f}" in label("--status").out


def test_another_recipe_is_refused_and_an_edited_guideline_is_taken(label, cli, tmp_path):
    label("--status")
    cli("label", "p.db", "--recipe", "paper", "--status", fails="another --recipe")
    (tmp_path / "task.toml").write_text('name = "mental"\nlabels = ["mental", "physical"]\nguideline = "Be bold."')
    assert "edited guideline" in label("--task", "task.toml", "--status").err
    with Project.open(tmp_path / "p.db") as project:
        assert project.task.guideline == "Be bold."
