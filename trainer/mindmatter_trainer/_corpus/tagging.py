"""Sentences and part-of-speech tags, by NLTK."""

from collections.abc import Iterator
from functools import cache, lru_cache

import nltk
import numpy as np
from nltk.tag.perceptron import AveragedPerceptron, PerceptronTagger

from mindmatter._lexicon.lexicon import load_lexicon
from mindmatter._lexicon.pos import Pos

from . import nltk_data
from .documents import plain_text

Tagged = list[tuple[str, str]]
_LONGEST_SENTENCE = 2000
_PIECE = 20_000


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
def tagger() -> PerceptronTagger:
    for resource in nltk_data.TAGGER:
        nltk_data.require(resource)
    loaded = PerceptronTagger()
    loaded.model = _MatrixPerceptron(loaded.model)
    return loaded


def sentences(document: str) -> Iterator[str]:
    tagger()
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
    return tagger().tag(nltk.word_tokenize(sentence, preserve_line=True))


@lru_cache(200_000)
def lemma(token: str, pos: Pos) -> str | None:
    """WordNet's lemma for a token that is a whole word."""
    row = load_lexicon().find(token, (pos,)) if token[0].isalnum() and token[-1].isalnum() else None
    return None if row is None else load_lexicon().lemmas[row]
