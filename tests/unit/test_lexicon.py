import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindmatter._lexicon.lexicon import load_lexicon
from mindmatter._lexicon.pos import ALL_POS
from mindmatter._lexicon.spelling import normalize

lexicon = load_lexicon()


def found(word, *parts):
    row = lexicon.find(word, *parts)
    return None if row is None else (lexicon.lemmas[row], lexicon.pos[row])


@pytest.mark.parametrize(
    ("word", "lemma", "pos"),
    [
        ("happier", "happy", "adj"),
        ("tastier", "tasty", "adj"),
        ("fresher", "fresh", "adj"),
        ("owner", "owner", "noun"),
        ("salt", "salt", "noun"),
        ("love", "love", "verb"),
        ("ran", "run", "verb"),
        ("amazing", "amazing", "adj"),
        ("well known", "well-known", "adj"),
        ("Well_Known", "well-known", "adj"),
        ("naïve", "naive", "adj"),
        (" ANGRY! ", "angry", "adj"),
        ("null", "null", "adj"),
        ("nan", "nan", "noun"),
        ("gave up", "give up", "verb"),
        ("hoping", "hope", "verb"),
        ("found", "find", "verb"),
        ("saw", "see", "verb"),
        ("fell", "fall", "verb"),
        ("flavour", "flavour", "noun"),
        ("chips", "chip", "noun"),
        ("hot dog", "hot dog", "noun"),
        ("e-mail", "e-mail", "noun"),
        ("re-use", "reuse", "verb"),
        ("co-operate", "cooperate", "verb"),
        ("over-priced", "overpriced", "adj"),
    ],
)
def test_look_up(word, lemma, pos):
    assert found(word) == (lemma, pos)


@pytest.mark.parametrize("word", ["lest", "happierer", "zzxq", ":D", "abandon*", "", "  ", "😀", "angry" + "!" * 200])
def test_unknown_words(word):
    assert found(word) is None


def test_only_the_part_of_speech_asked_for():
    assert found("love", ["noun"]) == ("love", "noun")
    assert found("fresher", ["noun"]) == ("fresher", "noun")
    assert found("angry", ["verb"]) is None


def test_every_synset_has_a_clean_gloss():
    glosses = [lexicon.synset(row).gloss for row in lexicon.rows(ALL_POS, senses=True)]
    assert len(glosses) == 117_659
    assert [gloss for gloss in glosses if not gloss or "; ;" in gloss or gloss.endswith(";")] == []
    assert [sense.gloss for sense in lexicon.senses(lexicon.find("weird"))][1] == "strikingly odd or unusual"


@given(st.integers(0, lexicon.entry_count - 1), st.sampled_from([str.upper, str.title, " {}? ".format]))
def test_case_and_outer_punctuation_do_not_matter(row, change):
    lemma = lexicon.lemmas[row]
    assert lexicon.find(change(lemma)) == lexicon.find(lemma) is not None


@given(st.text())
def test_any_text_has_a_key_with_single_spaces(text):
    assert normalize(text) == " ".join(normalize(text).split())
