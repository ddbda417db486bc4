"""fastText vectors of the pool's words, for CORESET and CAL."""

import re
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import fasttext
import numpy as np

from mindmatter._errors import InputError
from mindmatter._io.files import read_lines
from mindmatter._lexicon.spelling import normalize


def _token(word: str) -> str:
    return normalize(word).replace(" ", "-")


def train_vectors(words: Sequence[str], texts: Iterable[str]) -> np.ndarray:
    with tempfile.TemporaryDirectory() as folder:
        corpus = Path(folder) / "corpus.txt"
        with corpus.open("w", encoding="utf-8") as file:
            file.writelines(" ".join(re.findall(r"\w+(?:-\w+)*", text.lower())) + "\n" for text in texts)
        # More threads would make the vectors, and so the run, differ from one time to the next.
        model = fasttext.train_unsupervised(
            str(corpus), dim=64, epoch=5, minCount=1, bucket=100_000, thread=1, verbose=0
        )
    return _checked(np.array([model.get_word_vector(_token(word)) for word in words]), "The trained vectors")


def read_vectors(words: Sequence[str], path: Path) -> np.ndarray:
    """From a fastText model (.bin, .ftz) or its text form (.vec). A word that the text lacks gets the mean."""
    if path.suffix in (".bin", ".ftz"):
        try:
            model = fasttext.load_model(str(path))
        except (ValueError, MemoryError) as error:
            raise InputError(f"{path} is not a fastText model: {error}") from None
        return _checked(np.array([model.get_word_vector(_token(word)) for word in words]), str(path))
    wanted = {_token(word) for word in words}
    found: dict[str, np.ndarray] = {}
    for number, line in enumerate(read_lines(path), 1):
        word, *rest = line.split(maxsplit=1) or [""]
        values = rest[0].split() if rest and (token := _token(word)) in wanted else []
        # Two numbers on the first line are the header. An exact spelling beats an earlier variant.
        if values and not (number == 1 and len(values) == 1) and (token not in found or word == token):
            try:
                found[token] = np.array(values, np.float32)
            except ValueError:
                raise InputError(f"{path}, line {number}: expected a word and then numbers.") from None
            if len(values) != len(next(iter(found.values()))):
                raise InputError(f"{path}, line {number}: this vector's length differs from the others'.")
    if len(found) < len(wanted) / 2:
        raise InputError(f"{path} has vectors for only {len(found)} of the pool's {len(wanted)} words.")
    mean = np.mean(list(found.values()), axis=0)
    return _checked(np.array([found.get(_token(word), mean) for word in words]), str(path))


def _checked(vectors: np.ndarray, source: str) -> np.ndarray:
    if not np.isfinite(vectors).all() or not vectors.any():
        raise InputError(f"{source}: all zeros, or not all numbers.")
    return vectors
