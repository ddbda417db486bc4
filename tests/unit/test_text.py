"""Words in their sentences."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindmatter import Classifier, InputError
from support import FIXTURES, rows_of

PIECES = [
    "cold ",
    "coffee",
    "hot dog",
    " gave up ",
    "😀",
    "é",
    "e\u0301",
    "\r\n",
    "<br />",
    "<b>",
    "&amp;",
    ".",
    "-",
    "'s",
]


def words_of(classifier, text, **options):
    return classifier.classify_text([text], **options)[0].words


def test_the_contracts_example(classifier):
    coffee, bitter = words_of(classifier, "The coffee was bitter.", tasks=["mental", "valence"])
    assert (coffee.start, coffee.end, coffee.synset, coffee.pos) == (4, 10, "coffee.n.01", "noun")
    assert (coffee.offset, coffee.sense_key) == ("07929519-n", "coffee%1:13:00::")
    assert (list(bitter.tags), bitter.tags["mental"].label) == (["mental", "valence"], "physical")


def test_compounds_are_one_word_and_function_words_none(classifier):
    found = words_of(classifier, "He can eat a hot dog in a minute, but she gave up.")
    assert [word.lemma for word in found] == ["eat", "hot dog", "minute", "give up"]


@pytest.mark.parametrize(
    ("text", "word", "lemma"),
    [
        ("We ordered two sandwhiches there.", "sandwhiches", "sandwich"),
        ("This delicous tea was dissapointing.", "delicous", "delicious"),
        ("We met Mr Delicous there.", "Delicous", None),
        ("They washed themselves.", "themselves", None),
        ("Nosotros queremos comer chocolates deliciosos e importantes.", "importantes", None),
    ],
)
def test_a_misspelling_is_read_as_the_word_meant_but_no_name_or_foreign_word(classifier, text, word, lemma):
    assert {one.word: one.lemma for one in words_of(classifier, text)}.get(word) == lemma


def test_a_task_is_absent_where_it_does_not_apply(classifier):
    soft, bed = words_of(classifier, "It is a soft bed.", tasks=["attribute"])
    assert (list(soft.tags), list(bed.tags)) == ([], ["attribute"])
    with pytest.raises(InputError, match="unknown task"):
        classifier.classify_text([], tasks=["colour"])


@given(st.lists(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=12).map("".join), max_size=3))
def test_words_are_slices_in_order_whatever_is_beside_them(classifier, texts):
    for text, result in zip(texts, classifier.classify_text(texts), strict=True):
        assert all(text[word.start : word.end] == word.word for word in result.words)
        places = [place for word in result.words for place in (word.start, word.end)]
        assert places == sorted(places)
        assert [word.synset for word in result.words] == [word.synset for word in words_of(classifier, text)]


@pytest.mark.parametrize("text", ["😀 <p>The\r\n<b>stale</b> bread</p>", "THE STALE BREAD", "the stale bread " * 300])
def test_any_text_is_read_whole(classifier, text):
    assert sum(word.lemma == "stale" for word in words_of(classifier, text)) == text.lower().count("stale")


def test_a_stored_bundle_reads_text_too():
    [angrily] = [word for word in words_of(Classifier(FIXTURES / "bundle-1"), "She spoke angrily.") if word.tags]
    assert (angrily.lemma, angrily.tags["mental"].label) == ("angrily", "mental")


def test_the_command(cli, tmp_path):
    (tmp_path / "a.csv").write_text("id,text\n1,\n2,The soup was salty.\n")
    rows = rows_of(cli("classify-text", "--file", "a.csv", "--task", "property", "--format", "csv").out)
    assert [(row["document"], row["word"], row["property"]) for row in rows] == [
        ("2", "soup", "thing"),
        ("2", "salty", "taste"),
    ]
    assert json.loads(cli("classify-text", "", "Blue sky", "--format", "json").out)["results"][0] == {"words": []}
