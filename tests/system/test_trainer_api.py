"""The trainer from Python, as in a notebook."""

import pandas as pd
import pytest
import spacy

import mindmatter_trainer as trainer
from mindmatter import Classifier, InputError
from support import FIXTURES, MENTAL, PHYSICAL

TEMPERATURE = {"name": "heat", "labels": ["hot", "cold"]}
HEAT = dict.fromkeys(["hot", "boiling", "scorching", "fiery", "sweltering", "burning"], "hot")
HEAT |= dict.fromkeys(["cold", "icy", "freezing", "chilly", "frosty", "wintry"], "cold")


def test_from_a_data_frame_to_a_scored_bundle(tmp_path, tiny_base):
    reviews = pd.DataFrame({"text": [f"It was a very {word} thing." for word in MENTAL + PHYSICAL]})
    pool = trainer.extract(reviews)
    labels = trainer.label(pool, lambda asked: "mental" if asked.word in MENTAL else "physical", base=str(tiny_base))
    assert {one.word for one in labels} == {row.word for row in pool}
    run = trainer.train(pd.DataFrame(labels), tmp_path / "run", base=str(tiny_base), epochs=1)
    bundle = trainer.export(run, tmp_path / "bundle", table=False)
    assert (Classifier(bundle).model, trainer.evaluate(labels, bundle).count) == (bundle.id, len(labels))
    with pytest.raises(InputError, match="name, a file or a mapping"):
        trainer.label(pool, labels, task=["mental"])


def test_a_head_is_added_to_the_shipped_bundle(tmp_path, classifier):
    run = trainer.train(HEAT, tmp_path / "run", task=TEMPERATURE, start_from="default")
    bundle = trainer.export(run, tmp_path / "bundle")
    table, live = Classifier(bundle), Classifier(bundle, table=False)
    for one in (table, live):
        assert [result.label for result in one.classify(["blazing", "frigid"], task="heat")] == ["hot", "cold"]
    for task in classifier.tasks:
        assert table.classify(MENTAL + PHYSICAL, task=task) == classifier.classify(MENTAL + PHYSICAL, task=task)
    built = trainer.build_graph(["The soup was icy."], tmp_path / "graph", model=bundle, task="heat", min_count=1)
    assert built.graph.nodes["icy.adj"]["heat"] == "cold"


def test_a_task_of_a_format_1_bundle_is_corrected(tmp_path):
    before = Classifier(FIXTURES / "bundle-1")
    run = trainer.train({"upward": "mental", "upwards": "mental"}, tmp_path / "run", start_from=FIXTURES / "bundle-1")
    after = Classifier(trainer.export(run, tmp_path / "bundle"))
    old, new = (one.classify(["upward"])[0].probabilities["mental"] for one in (before, after))
    assert new > old
    assert after.tasks == before.tasks


def test_the_spacy_component_is_found_by_its_name(classifier):
    nlp = spacy.blank("en")
    nlp.add_pipe("mindmatter", config={"tasks": ["mental", "property"]})
    doc = nlp("😀 The hot dog was salty.")
    [result] = classifier.classify_text([doc.text], tasks=["property"])
    assert [span.text for span in doc.spans["mindmatter"]] == ["hot dog", "salty"]
    labels = [word.tags["property"].label for word in result.words]
    assert [span._.tags["property"] for span in doc.spans["mindmatter"]] == labels
    assert [token._.synset for token in doc[1:4]] == [None, *[result.words[0].synset] * 2]
    assert spacy.tokens.Doc(nlp.vocab).from_bytes(doc.to_bytes())[5]._.mindmatter["pos"] == "adj"


def test_rare_labels_are_sought_from_their_names_alone(classifier):
    words = [tag.lemma for tag in classifier.tags("adj")][::12]
    kinds = {one.word: one.label for one in classifier.classify(words, "adj", task="property")}
    known = {word: kind if kind in ("taste", "texture") else "other" for word, kind in kinds.items()}
    task = {"name": "sense", "labels": ["taste", "texture", "other"], "pos": ["adj"]}
    labels = trainer.label(words, known, task=task, iterations=1, max_asks=60)
    in_pool = sum(label != "other" for label in known.values()) / len(known)
    assert sum(one.label != "other" for one in labels) / len(labels) > 3 * in_pool
