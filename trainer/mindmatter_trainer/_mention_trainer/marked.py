"""The mention model's labels as examples. A corpus's sentences are stored by digest, since their text is not ours."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import nltk
import numpy as np
from pydantic import BaseModel
from spacy.tokens import Doc, Token

from mindmatter._io.documents import read_documents
from mindmatter._io.files import read_lines

from .._corpus import nltk_data
from .._data.sentences import digest
from .._mentions.cues import Cues, pair_cues, possible_things, possible_words, word_cues
from .._mentions.model import ROLES, SIGNS, pair_vectors, word_vectors
from .._mentions.prose import blocks
from .._mentions.rules import Role, ruled_opinions


class Marked(BaseModel):
    """Each word is its start, its sign and the starts of its things. Some have a role, by their start."""

    text: str = ""
    digest: str = ""
    words: list[tuple[int, Literal[1, 0, -1], list[int]]]
    roles: dict[int, Role] = {}


@dataclass
class Examples:
    cues: list[Cues] = field(default_factory=list)
    vectors: list[np.ndarray] = field(default_factory=list)
    classes: list[int] = field(default_factory=list)

    def add(self, cues: Iterable[Cues], vectors: np.ndarray, classes: Iterable[int]) -> None:
        self.cues += cues
        self.vectors += list(vectors)
        self.classes += classes


def _corpus_sentences(food_reviews: Path) -> Iterator[str]:
    for document in read_documents(food_reviews):
        for block in blocks(document):
            yield from nltk.sent_tokenize(block.text)
    for root in map(nltk_data.require, nltk_data.PRODUCT_REVIEWS):
        for name in nltk_data.files_in(root, r".*\.txt"):
            with root.join(name).open() as file:
                lines = file.read().decode("utf-8", "replace").splitlines()
            yield from (line.partition("##")[2].strip() for line in lines)  # the corpus's own marks go before it


def read_marked(labels: Path, food_reviews: Path) -> list[Marked]:
    """Those whose text is at hand."""
    texts = {digest(sentence): sentence for sentence in _corpus_sentences(food_reviews)}
    found = (Marked.model_validate_json(line) for line in read_lines(labels))
    return [one.model_copy(update={"text": text}) for one in found if (text := one.text or texts.get(one.digest))]


def _token_at(doc: Doc, start: int) -> Token:
    return next(token for token in reversed(doc) if token.idx <= start)


def to_examples(marked: Iterable[Marked], docs: Iterable[Doc]) -> dict[str, Examples]:
    """By the network's name."""
    of_words, of_roles, of_pairs = Examples(), Examples(), Examples()
    for one, doc in zip(marked, docs, strict=True):
        classes = {_token_at(doc, start): 1 + SIGNS.index(sign) for start, sign, _ in one.words}
        right = {(_token_at(doc, start), _token_at(doc, at)) for start, _, things in one.words for at in things}
        roles = {_token_at(doc, start): ROLES.index(role) for start, role in one.roles.items()}
        for sentence in doc.sents:
            ruled = ruled_opinions(sentence)
            if words := possible_words(sentence, ruled):
                of_words.add(word_cues(words, ruled), word_vectors(words), [classes.get(word, 0) for word in words])
            if known := [word for word in words if word in roles]:
                of_roles.add(word_cues(known, ruled), word_vectors(known), map(roles.__getitem__, known))
            for word in words:
                if word in classes and (things := possible_things(word)):
                    answers = [int((word, thing) in right) for thing in things]
                    of_pairs.add(pair_cues(word, things, ruled), pair_vectors(word, things), answers)
    return {"words": of_words, "roles": of_roles, "pairs": of_pairs}
