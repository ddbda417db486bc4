import json
import logging
import shutil

import pytest

from mindmatter import BundleError, Classifier
from support import FIXTURES


@pytest.fixture
def bundle(tmp_path):
    return shutil.copytree(FIXTURES / "bundle-1", tmp_path / "bundle")


def edit(bundle, **changes):
    path = bundle / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize("name", ["manifest.json", "model.onnx", "tokenizer.json", "scores.npy"])
def test_a_cut_or_missing_file_is_named(bundle, name):
    (bundle / name).write_bytes((bundle / name).read_bytes()[:-100])
    with pytest.raises(BundleError, match=f"damaged.*{name}"):
        Classifier(bundle)
    (bundle / name).unlink()
    with pytest.raises(BundleError, match=name):
        Classifier(bundle)


def test_a_newer_format_asks_for_an_upgrade(bundle):
    edit(bundle, format_version=3, tasks="in a new shape")
    with pytest.raises(BundleError, match="Upgrade mindmatter"):
        Classifier(bundle)


def test_swapped_labels_are_noticed(bundle):
    tasks = json.loads((bundle / "manifest.json").read_text())["tasks"]
    tasks[0]["labels"].reverse()
    edit(bundle, tasks=tasks)
    with pytest.raises(BundleError, match="does not match"):
        Classifier(bundle)


def test_a_bundle_outlives_its_lexicon(bundle, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("mindmatter"), "propagate", True)
    edit(bundle, lexicon="an earlier one")
    [live], [stored] = (Classifier(one).classify(["angrily"]) for one in (bundle, FIXTURES / "bundle-1"))
    assert "scored live" in caplog.text
    assert live.probabilities == pytest.approx(stored.probabilities, abs=1e-3)
