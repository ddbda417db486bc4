"""The shipped bundle and its labels, against the human labels."""

import json

from mindmatter._bundle.bundle import default_path
from mindmatter._lexicon.lexicon import load_lexicon
from mindmatter_trainer._data.labels import read_items
from support import LABELS, rows_of


def test_it_beats_the_paper_on_the_papers_test_set(cli, shared):
    scores = json.loads(cli("evaluate", shared / "human/test_words.csv", "--format", "json").out)["classes"]
    assert scores["mental"]["f1"]["value"] > 0.72
    assert scores["physical"]["f1"]["value"] > 0.87


def test_no_labels_file_holds_a_test_or_dev_item(shared):
    lexicon, ours = load_lexicon(), read_items(sorted(LABELS.glob("*.csv")))
    human = read_items([shared / "human/test_words.csv", shared / "human/dev_words.csv"])
    held = {key for item in human for key in item.family()}
    assert [item for item in ours if held & item.family()] == []
    dev = {(row["pos"], row["gloss"]) for row in rows_of(shared / "human/dev_senses.csv")}
    senses = [lexicon.synset(item.row()) for item in ours if item.synset]
    assert len(senses) > 4000
    assert not dev & {(one.pos, "; ".join([one.gloss, *one.examples])) for one in senses}


def test_the_bundle_is_within_its_size():
    assert sum(path.stat().st_size for path in default_path().iterdir()) <= 40_000_000
