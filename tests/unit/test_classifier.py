import pickle
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindmatter import Classifier, InputError, Result
from mindmatter._text.linker import load_linker


def test_the_papers_examples(classifier):
    assert {one.label for one in classifier.classify(["interested", "angry", "clever"])} == {"mental"}
    assert {one.label for one in classifier.classify(["blue", "cold", "soft", "chewy"])} == {"physical"}


def test_one_result_per_word_in_order(classifier):
    sweeter, odd, again = classifier.classify(["Sweeter", "zzxq", "Sweeter"])
    assert (sweeter.word, sweeter.lemma, sweeter.pos, sweeter.source) == ("Sweeter", "sweet", "adj", "wordnet")
    assert odd == Result("zzxq", None, None, None, None, "unknown")
    assert again == sweeter
    assert classifier.classify([]) == []


@given(st.lists(st.text() | st.sampled_from(["angry", "ran", "Blue"]), max_size=8))
def test_no_word_changes_its_neighbours(classifier, words):
    results = classifier.classify(words)
    assert results == [classifier.classify([word])[0] for word in words]
    assert all(sum(one.probabilities.values()) == pytest.approx(1, abs=1e-3) for one in results if one.label)


@pytest.mark.parametrize(
    ("words", "options", "cause"),
    [
        ("angry", {}, "list of strings"),
        (["angry", None], {}, r"words\[1\] must be a string"),
        (["angry"], {"task": ["mental"]}, "one name"),
        (["\ud800"], {}, "invalid Unicode"),
        (["angry"], {"pos": "pronoun"}, "pronoun"),
        (["angry"], {"task": "colour"}, "unknown task"),
        (["angry"], {"task": "attribute", "pos": "adj"}, "use noun"),
    ],
)
def test_bad_arguments(classifier, words, options, cause):
    with pytest.raises(InputError, match=cause):
        classifier.classify(words, **options)


def test_the_table_agrees_with_the_live_model(classifier):
    rows = list(range(0, classifier._scorer.lexicon.row_count, 2999))
    live = Classifier(table=False)
    scores = [one._run(one._scorer.rows(rows)) for one in (classifier, live)]
    assert live._scorer.score_table is None
    assert np.abs(scores[0] - scores[1]).max() < 1e-3


@pytest.mark.parametrize("model", ["bundle", "linker"])
def test_a_score_does_not_depend_on_its_batch(classifier, model):
    texts = ["calm", "damp: slightly wet", "epic: " + "very long and winding " * 40, "wary: on one's guard"]
    ids, _ = classifier._scorer.tokens.encode(texts)
    engine = classifier._engine(classifier._scorer.bundle.graphs if model == "bundle" else load_linker().graphs)
    alone = np.vstack([engine.run([one])[0] for one in ids])
    assert np.abs(np.vstack(engine.run(ids)) - alone).max() < 1e-5


def test_padding_never_tips_an_8_bit_rounding(classifier):
    """That would happen to few inputs, so it takes many to show."""
    scorer = classifier._scorer
    ids, _ = scorer.tokens.encode([scorer.recipe.row_text(scorer.lexicon, row) for row in range(0, 100_000, 250)])
    engine = classifier._engine(scorer.bundle.graphs)
    padded = [output for start in range(0, len(ids), 10) for output in engine.run(ids[start : start + 10])]
    assert np.abs(np.array(padded) - [engine.run([one])[0] for one in ids]).max() < 1e-5


def test_a_classifier_can_be_pickled():
    classifier = Classifier(overrides=[{"word": "blue", "label": "mental"}])
    expected = classifier.classify(["blue", "unjoyfulish"], guess=True)
    assert pickle.loads(pickle.dumps(classifier)).classify(["blue", "unjoyfulish"], guess=True) == expected


def test_a_typo_gets_the_intended_words_tags(classifier):
    guessed = classifier.classify(["recieve", "dissapointed", "hapy"], guess=True)
    meant = classifier.classify(["receive", "disappointed", "happy"])
    assert [(one.lemma, one.probabilities) for one in guessed] == [(one.lemma, one.probabilities) for one in meant]
    assert {one.source for one in guessed} == {"guess"}


def test_spellings_of_one_word_have_one_tag(classifier):
    for pair in (["savor", "savour"], ["color", "colour"], ["realize", "realise"]):
        first, second = classifier.classify(pair)
        assert first.probabilities == second.probabilities


def test_the_supplement_has_what_wordnet_lacks(classifier):
    [crunchy] = classifier.classify(["crunchy"], task="property", ids=True)
    assert (crunchy.label, crunchy.source, crunchy.offset) == ("texture", "supplement", None)


def test_ids_are_wordnets(classifier):
    [coffee] = classifier.classify(["coffee"], ids=True)
    assert (coffee.offset, coffee.sense_key) == ("07929519-n", "coffee%1:13:00::")
    assert classifier.senses(["coffee"], ids=True)[0].senses[1].sense_key == "coffee%1:20:00::"
    assert not hasattr(classifier.classify(["coffee"])[0], "offset")


def test_an_override_wins_everywhere():
    rows = [{"word": "blue", "label": "mental"}, {"synset": "coffee.n.01", "valence": "negative"}]
    corrected = Classifier(overrides=rows)
    blue, red = corrected.classify(["Blue", "red"])
    assert (blue.label, blue.source, red.source) == ("mental", "override", "wordnet")
    assert {sense.label for sense in corrected.senses(["blue"])[0].senses} == {"mental"}
    assert "blue" in [tag.lemma for tag in corrected.tags("adj", label="mental", min_probability=1)]
    words = corrected.classify_text(["I drank coffee from a blue cup."], tasks=["mental", "valence"])[0].words
    tags = {word.word: word.tags for word in words}
    assert (tags["blue"]["mental"].label, tags["coffee"]["valence"].label) == ("mental", "negative")
    assert tags["coffee"]["valence"].source == "override"


def test_guess(classifier):
    sad, emoji, known = classifier.classify(["unjoyfulish", "😀", "blue"], guess=True)
    assert (sad.source, sad.label, sad.lemma) == ("guess", "mental", None)
    assert (emoji.source, known.source) == ("unknown", "wordnet")


def test_explain(classifier):
    chewy, run = classifier.classify(["chewy", "run"], explain=True)
    assert chewy.glosses[0] == "requiring much chewing"
    assert (chewy.truncated, run.truncated) == (False, True)


def test_own_glosses(classifier):
    entries = [("zorp", "feeling sad and lonely"), ("zorp", "made of wet clay; " * 50), ("zorp", " ")]
    assert [(one.label, one.source, one.truncated) for one in classifier.classify_glosses(entries)] == [
        ("mental", "gloss", False),
        ("physical", "gloss", True),
        (None, "unknown", False),
    ]


def test_cold_has_a_physical_and_a_mental_sense(classifier):
    cold, odd = classifier.senses(["cold", "zzxq"])
    assert [(sense.synset, sense.label) for sense in cold.senses[:2]] == [
        ("cold.a.01", "physical"),
        ("cold.a.02", "mental"),
    ]
    assert odd.senses == []


def test_category_never_contradicts_mental(classifier):
    for coarse, fine in zip(classifier.tags("adj"), classifier.tags("adj", task="category"), strict=True):
        assert (coarse.label == "physical") == (fine.label == "physical")
        assert coarse.probabilities["physical"] == fine.probabilities["physical"]
    assert [one.label for one in classifier.classify(["angry", "logical"], task="category")] == ["emotion", "reasoning"]


def test_attributes(classifier):
    results = classifier.classify(["colour", "wheel", "repair", "driver"], task="attribute")
    assert [one.label for one in results] == ["quality", "part_or_object", "activity", "agent"]


def test_tags_can_be_filtered(classifier):
    every = list(classifier.tags("adv"))
    sure = list(classifier.tags("adv", label="mental", min_probability=0.8))
    assert sure == [tag for tag in every if tag.probabilities["mental"] >= 0.8] != []
    assert all(sense.synset for sense in islice(classifier.tags(level="sense"), 5))
