"""The mention model's other half: a small BERT that reads the sentence itself, and knows nothing of its parse."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import onnx
from scipy.special import expit, softmax
from spacy.tokens import Span, Token
from tokenizers import Tokenizer

from mindmatter._bundle.assets import FILE_NAMES, shipped
from mindmatter._inference.engine import Engine
from mindmatter._text.linker import load_linker

from .._engines import token_engine

PATH = Path(__file__).parent.with_name("data") / "mentions.onnx"
EMBEDDINGS = "embeddings.word_embeddings."  # these are the linker's, and are not stored twice
MOST_PIECES = 256
REACH = 12  # pieces. A thing that is farther counts as this far
# A piece's output: its class; as an opinion, where and what its thing is; and what it is as a thing.
PARTS = (4, 2 * REACH + 1, 64, 64)


@dataclass(frozen=True)
class Encoded:
    """A token counts as its likeliest piece. For one past `MOST_PIECES`, the answer is None."""

    pieces: dict[int, range]  # by the token's place
    classes: np.ndarray
    things: np.ndarray  # for each piece as an opinion, the chance that it is said of each other piece

    def of_word(self, word: Token) -> np.ndarray | None:
        return min(self.classes[self.pieces[word.i]], key=lambda chances: chances[0], default=None)

    def of_pair(self, word: Token, thing: Token) -> float | None:
        if not (self.pieces[word.i] and self.pieces[thing.i]):
            return None
        likeliest = min(self.pieces[word.i], key=lambda piece: self.classes[piece, 0])
        return self.things[likeliest, self.pieces[thing.i]].max()


def distances(count: int) -> np.ndarray:
    """From each piece to each, as a place in the second of `PARTS`."""
    return np.clip(np.arange(count) - np.arange(count)[:, None], -REACH, REACH) + REACH


def encode(sentence: Span) -> Encoded:
    encoding, first = load_tokenizer().encode(sentence.text), sentence.start_char
    starts = [first + start for start, _ in encoding.offsets[1:-1]]
    pieces = {
        token.i: range(1 + bisect_left(starts, token.idx), 1 + bisect_left(starts, token.idx + len(token)))
        for token in sentence
    }
    [output] = load_encoder().run([encoding.ids])
    classes, by_distance, wanted, offered = np.split(output, np.cumsum(PARTS[:-1]), axis=1)
    fits = wanted @ offered.T + np.take_along_axis(by_distance, distances(len(output)), axis=1)
    return Encoded(pieces, softmax(classes, axis=1), expit(fits))


@cache
def load_tokenizer() -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(shipped("linker") / FILE_NAMES["tokenizer"]))
    tokenizer.no_padding()
    tokenizer.enable_truncation(MOST_PIECES)
    return tokenizer


@cache
def load_encoder() -> Engine:
    model, linker = onnx.load(PATH), onnx.load(load_linker().graphs.fast)
    model.graph.initializer.extend(one for one in linker.graph.initializer if one.name.startswith(EMBEDDINGS))
    return token_engine(model)
