"""What a sentence says of what."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindmatter._text.linker import load_linker
from mindmatter_trainer._mentions import model
from mindmatter_trainer._mentions.prose import LONGEST_BLOCK, blocks
from mindmatter_trainer._mentions.reading import read
from mindmatter_trainer._mentions.senses import sense_tagger
from support import FIXTURES, rows_of


@pytest.fixture(scope="module")
def mentions(classifier):
    tagger = sense_tagger(classifier, [])
    return lambda text: [one for sentence in read([text], tagger)[0].sentences for one in sentence.mentions]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("They sent stale crackers.", ["cracker stale property negative"]),
        (
            "The towels were clean and comfortable.",
            ["towel clean property positive", "towel comfortable property positive"],
        ),
        ("The bread and the rolls taste stale.", ["bread stale property negative", "roll stale property negative"]),
        ("The battery life is terrible.", ["battery life terrible reaction negative"]),
        ("We ordered the soup. It was too salty.", ["soup salty property negative"]),
        ("I ate some pieces of them. They were stale.", [" stale property negative"]),
        ("The boxes contained crackers. They were stale.", [" stale property negative"]),
        ("The chips were too darn salty.", ["chip salty property negative"]),
        ("We were hooked.", [" hooked reaction positive"]),
        ("I felt sad.", [" sad reaction negative"]),
        ("The room was far from clean.", ["room clean property negative"]),
        ("I am far from happy.", [" happy reaction negative"]),
        ("It was stale.", [" stale property negative"]),
        ("I was disappointed with the hotel.", ["hotel disappointed reaction negative"]),
        ("I will never buy this brand again.", ["brand buy reaction negative"]),
        ("My two year old ate a hot dog with green tea.", []),
        ("If you like strong coffee, read on.", []),
    ],
)
def test_who_says_what(mentions, text, expected):
    assert [f"{one.thing} {one.word} {one.role} {one.effect}" for one in mentions(text)] == expected


def test_the_end_of_a_sentence_longer_than_the_encoder_reads_is_not_lost(mentions):
    found = mentions(f"We ordered {'zqxjzqxjzqxj ' * 40}crackers and the bread was stale.")
    assert ("bread", "stale", "negative") in [(one.thing, one.word, one.effect) for one in found]


def test_the_mention_model_was_trained_with_the_shipped_linker():
    with np.load(model.PATH) as stored:
        assert stored["linker"] == load_linker().manifest.id, "Run `make mentions`."


def test_nine_in_ten_forms_are_right(mentions):
    cases = rows_of(FIXTURES / "forms.csv")
    wrong = [
        one for one in cases if (one["word"], one["form"]) not in {(x.word, x.form) for x in mentions(one["sentence"])}
    ]
    assert len(wrong) <= len(cases) / 10, wrong


def test_places_are_in_the_text_as_read(mentions):
    text = "😀 Caf&eacute;<br /><br />\r\nThe <b>bread</b>  wasn&#39;t <i>FRESH</i>."
    [fresh] = mentions(text)
    assert (text[fresh.start : fresh.end], fresh.form) == ("FRESH", "negated")
    assert fresh.quote[fresh.quote_start : fresh.quote_end] == "FRESH"


@given(
    st.lists(st.sampled_from(["ab", " ", "\n", "<br>", "<i>", "😀", "’", ". ", "x" * 2000]), max_size=12).map("".join)
)
def test_blocks_are_short_and_every_letter_knows_its_place(text):
    for block in blocks(text):
        assert len(block.text) <= 2 * LONGEST_BLOCK
        assert all(text[block.origin(at)] == letter for at, letter in enumerate(block.text) if letter.isalpha())
