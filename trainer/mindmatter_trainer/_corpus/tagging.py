"""Sentences and part-of-speech tags, by NLTK."""

import html
import re
from collections.abc import Iterator
from functools import cache, lru_cache

import nltk
import numpy as np
from nltk.tag.perceptron import AveragedPerceptron, PerceptronTagger

from mindmatter._lexicon.lexicon import load_lexicon
from mindmatter._lexicon.pos import Pos
from mindmatter._text.markup import BREAK, MARKUP

from . import nltk_data

Tagged = list[tuple[str, str]]
_LONGEST_SENTENCE = 2000
_PIECE = 20_000
_MOSTLY = 4
_BREAK, _MARKUP = re.compile(BREAK, re.IGNORECASE), re.compile(MARKUP, re.IGNORECASE)
_NO_SPACE_AFTER_A_STOP = re.compile(r"(?<=[a-z]{2}[.!?])(?=[A-Z][a-z])")
_EMOJI = re.compile("[\u2190-\u2bff\ufe0f\U0001f000-\U0001faff]+")
_QUOTES = str.maketrans("’‘“”", "''\"\"")


class _MatrixPerceptron:
    """NLTK's model with its weights in a matrix: the same tags, in a third of the time."""

    def __init__(self, model: AveragedPerceptron) -> None:
        self._tags = sorted(model.classes, reverse=True)  # NLTK breaks a tie towards the later tag
        columns = {tag: number for number, tag in enumerate(self._tags)}
        self._rows = {feature: number for number, feature in enumerate(model.weights)}
        self._weights = np.zeros((len(self._rows), len(columns)))
        for row, weights in zip(self._weights, model.weights.values(), strict=True):
            for tag, weight in weights.items():
                row[columns[tag]] = weight

    def predict(self, features: dict[str, int], return_conf: bool = False) -> tuple[str, None]:
        rows = [row for row in map(self._rows.get, features) if row is not None]
        return self._tags[np.add.reduce(self._weights.take(rows, axis=0)).argmax()], None


@cache
def load_tagger() -> PerceptronTagger:
    for resource in nltk_data.TAGGER:
        nltk_data.require(resource)
    loaded = PerceptronTagger()
    loaded.model = _MatrixPerceptron(loaded.model)
    return loaded


def plain_text(text: str) -> str:
    """Without HTML, links or emoji. A line break stands where the markup ended a block."""
    text = _MARKUP.sub(" ", _BREAK.sub("\n", " ".join(text.split())))
    return _NO_SPACE_AFTER_A_STOP.sub(" ", _EMOJI.sub(" ", html.unescape(text))).translate(_QUOTES)


def sentences(document: str) -> Iterator[str]:
    load_tagger()
    for block in plain_text(document).split("\n"):
        for piece in _cut(block, _PIECE):
            for sentence in nltk.sent_tokenize(piece):
                yield from _cut(sentence, _LONGEST_SENTENCE)


def _cut(text: str, size: int) -> Iterator[str]:
    """Pieces of bounded size, so that NLTK's patterns stay linear on text with no full stops."""
    start = 0
    while len(text) - start > size:
        end = max(text.rfind(". ", start, start + size) + 1, start)
        end = end if end > start else text.rfind(" ", start + 1, start + size)
        end = end if end > start else start + size
        yield text[start:end]
        start = end
    yield text[start:]


def tag(sentence: str) -> Tagged:
    """In capitals, every word would be tagged as a name."""
    return load_tagger().tag(
        nltk.word_tokenize(sentence.lower() if sentence.isupper() else sentence, preserve_line=True)
    )


def repaired(tagged: Tagged) -> Tagged:
    """The tagger takes many adjectives, such as "chewy", for nouns or verbs. WordNet knows better."""
    mended = list(tagged)
    for place, (token, kind) in enumerate(tagged):
        is_mistaken = kind in ("NN", "NNS", "VB", "VBP", "RB") or (kind == "NNP" and place == 0)
        if (is_mistaken and _is_plain_adjective(token.lower())) or _is_adjective_at(tagged, place):
            mended[place] = token, "JJ"
        elif place and mended[place - 1][1] == "JJ" and _is_noun_at(tagged, place):
            mended[place] = token, "NN"
    return mended


@lru_cache(200_000)
def _is_plain_adjective(word: str) -> bool:
    """A word in use that is nothing else. One in -y, or one much used, may have another entry that is never used."""
    lexicon = load_lexicon()
    entries = lexicon.exact(word) + lexicon.inflected(word, ("noun", "verb"))
    adjectives = [row for row in entries if lexicon.pos[row] == "adj" and lexicon.in_wordnet(row)]
    others = [row for row in entries if lexicon.pos[row] != "adj"]
    if not adjectives or any(lexicon.uses[row] for row in others):
        return False
    return word.endswith("y") or lexicon.uses[adjectives[0]] > 0


def _is_adjective_at(tagged: Tagged, place: int) -> bool:
    """A word that is mostly an adjective, between an article and a noun: "a wet box"."""
    if [kind[:2] for _, kind in tagged[max(0, place - 1) : place + 2]] != ["DT", "NN", "NN"]:
        return False
    lexicon, token = load_lexicon(), tagged[place][0]
    uses = {lexicon.pos[row]: lexicon.uses[row] for row in lexicon.exact(token)}
    return uses.get("adj", 0) > _MOSTLY * (1 + uses.get("noun", 0))


def _is_noun_at(tagged: Tagged, place: int) -> bool:
    """A noun that the tagger took for an adjective or a past tense, with no noun after it: "a soggy middle"."""
    token, kind = tagged[place]
    following = tagged[place + 1][1] if place + 1 < len(tagged) else ""
    if kind not in ("JJ", "VBD") or following.startswith(("NN", "JJ", "CC", ",")):
        return False
    if kind == "VBD":
        return not load_lexicon().inflected(token, ("verb",)) and bool(load_lexicon().exact(token, ("noun",)))
    entry = load_lexicon().find(token)
    return entry is not None and load_lexicon().pos[entry] == "noun"


@lru_cache(200_000)
def lemma(token: str, pos: Pos) -> str | None:
    """WordNet's lemma for a token that is a whole word."""
    row = load_lexicon().find(token, (pos,)) if token[0].isalnum() and token[-1].isalnum() else None
    return load_lexicon().lemmas[row] if row is not None and load_lexicon().in_wordnet(row) else None
