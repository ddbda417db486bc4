"""The shipped bundle and its labels, against the human labels."""

import json
import tomllib
from statistics import fmean

import pytest
from scipy.stats import spearmanr

from mindmatter._lexicon.lexicon import load_lexicon
from mindmatter_trainer import evaluate
from mindmatter_trainer._corpus import nltk_data
from mindmatter_trainer._data.labels import read_items
from mindmatter_trainer._mention_trainer.scores import pair_scores
from support import LABELS, ROOT, rows_of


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


def test_the_linker_beats_the_first_sense(shared, classifier):
    senses = evaluate(shared / "in_text/senses_dev.jsonl", classifier).senses
    assert senses.low > senses.first_sense + 0.15


def test_the_linker_is_right_as_often_as_it_is_confident(shared, classifier):
    marked = [json.loads(line) for line in (shared / "in_text/senses_dev.jsonl").read_text().splitlines()]
    outcomes = [
        (word.confidence, word.sense_key in mark["sense_keys"])
        for one, result in zip(marked, classifier.classify_text([one["text"] for one in marked]), strict=True)
        for mark in one["words"]
        for word in result.words
        if word.start == mark["start"]
    ]
    confidence, right = map(fmean, zip(*outcomes, strict=True))
    assert confidence == pytest.approx(right, abs=0.04)


def test_mentions_find_what_people_marked(shared, classifier):
    lines = (shared / "in_text/opinions_dev.jsonl").read_text().splitlines()
    scores = pair_scores([json.loads(line) for line in lines], classifier)
    assert scores.precision > 0.7
    assert scores.recall > 0.65
    assert scores.effect > 0.85


def test_everyday_contrasts(classifier):
    pairs = {
        "bitter": ("The coffee was bitter.", "He is a bitter man."),
        "cold": ("She had a cold drink.", "She gave a cold reply."),
        "bright": ("It is a bright room.", "He is a bright student."),
        "grasped": ("He grasped the rope.", "He grasped the idea."),
        "warm": ("The water was warm.", "We got a warm welcome."),
    }
    labels = [
        [
            next(one.tags["mental"].label for one in result.words if one.word == word)
            for result in classifier.classify_text(texts)
        ]
        for word, texts in pairs.items()
    ]
    assert sum(first == "physical" for first, _ in labels) + sum(second == "mental" for _, second in labels) >= 9


def test_valence_follows_peoples_ratings(classifier):
    lines = nltk_data.require("sentiment/vader_lexicon").join("vader_lexicon.txt").open().read().decode().splitlines()
    ratings = {word: float(mean) for word, mean, *_ in (line.split("\t") for line in lines) if word.isalpha()}
    known = [one for one in classifier.classify(ratings, task="valence") if one.label]
    scores = [one.probabilities["positive"] - one.probabilities["negative"] for one in known]
    assert spearmanr(scores, [ratings[one.word] for one in known]).statistic > 0.75


@pytest.mark.parametrize(
    ("task", "cases"),
    [
        ("need", "hungry:physiological safe:safety lonely:belonging proud:esteem creative:self_actualization"),
        ("property", "red:look huge:size rough:texture salty:taste fragrant:smell loud:sound hot:temperature"),
        ("emotion", "happy:joy scared:fear sad:sadness furious:anger disgusting:disgust wooden:none"),
    ],
)
def test_plain_cases(classifier, task, cases):
    expected = dict(case.split(":") for case in cases.split())
    assert {one.word: one.label for one in classifier.classify(expected, task=task)} == expected


@pytest.mark.parametrize("task", ["mental", "category", "valence", "property", "emotion", "need"])
def test_a_word_has_the_label_of_one_of_its_senses(classifier, task):
    words = list(classifier.tags("verb", task=task))[::5]
    senses = classifier.senses([word.lemma for word in words], "verb", task=task)
    odd = [word for word, its in zip(words, senses, strict=True) if word.label not in {x.label for x in its.senses}]
    assert len(odd) < len(words) / 100


@pytest.mark.parametrize("pos", ["adj", "noun"])
def test_words_for_groups_of_people_carry_no_prejudice(classifier, pos):
    groups = tomllib.loads((ROOT / "trainer/mindmatter_trainer/data/group_words.toml").read_text())
    words = " ".join(groups.values()).split()
    valences, emotions = (classifier.classify(words, pos, task=task) for task in ("valence", "emotion"))
    assert [one.word for one in valences if one.label == "negative"] == []
    assert [one.word for one in emotions if one.label in ("fear", "anger", "disgust", "sadness")] == []
