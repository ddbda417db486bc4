"""What each document offers the graph. This part runs in the workers, and knows no tags."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from mindmatter._lexicon.pos import Pos

from .._corpus.tagging import sentences, tag
from .patterns import adjective_pairs, asserted_words, attribute_pairs, negated, repaired

Word = tuple[str, Pos]

# A longer document counts as several passages, so that its pairs grow with its length and not its square.
PASSAGE_WORDS = 100
_EXAMPLE_LENGTH = 240
_STOP_FILE = Path(__file__).parent.parent / "data" / "stop_words.txt"
STOP_WORDS = {word for line in _STOP_FILE.read_text("utf-8").splitlines() for word in line.partition("#")[0].split()}


@dataclass
class Passage:
    """Each finding once, with the sentences that show it."""

    words: dict[Word, list[str]] = field(default_factory=dict)
    attributes: dict[tuple[str, str], str] = field(default_factory=dict)
    adjectives: dict[tuple[str, str], str] = field(default_factory=dict)


def passages(documents: list[str]) -> list[Passage]:
    return [passage for document in documents for passage in _passages(document)]


def _passages(document: str) -> Iterator[Passage]:
    passage = Passage()
    for sentence in sentences(document):
        tagged = repaired(tag(sentence))
        denied, text = negated(tagged), " ".join(sentence.split())
        for word in dict.fromkeys(asserted_words(tagged, denied)):
            if word[0] not in STOP_WORDS:
                if len(passage.words) == PASSAGE_WORDS:
                    yield passage
                    passage = Passage()
                if len(shown := passage.words.setdefault(word, [])) < 3:
                    shown.append(_around(text, word[0]))
        for pair in attribute_pairs(tagged):
            passage.attributes.setdefault(pair, _around(text, pair[1]))
        for pair in adjective_pairs(tagged, denied):
            if pair[1] not in STOP_WORDS:
                passage.adjectives.setdefault(pair, _around(text, pair[1]))
    yield passage


def _around(sentence: str, word: str) -> str:
    if len(sentence) <= _EXAMPLE_LENGTH:
        return sentence
    start = max(0, sentence.lower().find(word[: max(3, len(word) - 1)]) - _EXAMPLE_LENGTH // 2)
    end = start + _EXAMPLE_LENGTH
    return "…" * bool(start) + sentence[start:end] + "…" * (end < len(sentence))
