"""The two promises: what was stored still opens, and what was public still works."""

import hashlib
import json
import shutil
from dataclasses import asdict

import pytest

import mindmatter
import surface
from mindmatter import Classifier
from mindmatter_service import classifier_pb2
from support import FIXTURES, rows_of

BUNDLE = FIXTURES / "bundle-1"
ANSWERS, PROJECT = (json.loads((FIXTURES / name).read_text()) for name in ("bundle-1.json", "project-1.json"))


def test_nothing_released_is_lost_or_newly_required(server):
    released = set((FIXTURES / "surface-f770239.txt").read_text().splitlines())
    now = {
        *surface.python_facts(mindmatter),
        *surface.command_facts(),
        *surface.http_facts(server.http.get("/docs.json").json()),
        *surface.proto_facts(classifier_pb2.DESCRIPTOR),
    }
    with_choices = {fact.split(" takes ")[0] for fact in now if " takes " in fact}
    lost = {fact for fact in released - now if not fact.endswith(" required")}
    assert {fact for fact in lost if " takes " not in fact or fact.split(" takes ")[0] in with_choices} == set()
    old_owners = {" ".join(fact.split()[: 3 if fact.startswith("http") else 2]) for fact in released}
    newly_required = {fact for fact in now - released if fact.endswith(" required")}
    assert {fact for fact in newly_required if any(fact.startswith(f"{one} ") for one in old_owners)} == set()


@pytest.mark.parametrize("task", ANSWERS["answers"])
def test_a_format_1_bundle_gives_its_stored_answers(task):
    classifier, stored = Classifier(BUNDLE), ANSWERS["answers"][task]
    assert (classifier.model, list(classifier.tasks[task])) == (ANSWERS["model"], ANSWERS["tasks"][task])
    results = classifier.classify([one["word"] for one in stored["words"]], task=task, guess=True)
    for result, expected in zip(results, stored["words"], strict=True):
        assert asdict(result) == expected | {"probabilities": pytest.approx(expected["probabilities"], abs=2e-4)}


@pytest.mark.parametrize(("query", "digest"), ANSWERS["tags_sha256"].items())
def test_a_format_1_bundles_tags_are_the_same_to_the_byte(cli, query, digest):
    task, level = query.split()
    written = cli("tags", "--model", BUNDLE, "--task", task, "--level", level).out
    assert hashlib.sha256(written.encode()).hexdigest() == digest


def test_a_format_1_project_opens_whole_and_goes_on(cli, tmp_path):
    shutil.copy(FIXTURES / "project-1.db", tmp_path / "p.db")
    status = cli("label", "p.db", "--labels-out", "labels.csv", "--test-out", "test.csv").out
    assert all(line in status for line in PROJECT["status"][:3])
    assert "10 words labelled twice. Disagreement 20.0%" in status
    for name in ("labels", "test"):
        assert (tmp_path / f"{name}.csv").read_text("utf-8-sig").splitlines() == PROJECT[name]
    cli("label", "p.db", "--iterations", 6, "--batch-out", "next.csv", "--annotator", "first")
    assert PROJECT["next"] in [row["word"] for row in rows_of(tmp_path / "next.csv")]
