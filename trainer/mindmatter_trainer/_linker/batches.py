"""Marked sentences as the linker sees them, in batches that depend only on the recipe."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
import torch

from mindmatter._inference.engine import length_batches, pad
from mindmatter._lexicon.lexicon import load_lexicon
from mindmatter._text.candidates import ENTRY, LENGTH, NO_WORD, SENSE, Candidates, Finder
from mindmatter._text.pieces import Pieces
from mindmatter._text.words import windows

from .recipe import LinkerRecipe, Stage
from .sources import Document, Truth

# These give every sense its turn, so they say nothing of how common one is.
_SENSE_BY_SENSE = ("examples", "contrasts")
_SORTED_TOGETHER = 4000


@dataclass(frozen=True)
class Question:
    place: int  # among the window's ids
    candidates: Candidates
    right: np.ndarray  # none is, if the word is not marked
    by_sense: bool
    taught: np.ndarray | None = None  # a teacher's score for each candidate


@dataclass(frozen=True)
class Example:
    ids: list[int]
    questions: list[Question]
    states: np.ndarray | None = None  # each id's, after the frozen layers


def to_examples(documents: Iterable[Document], finder: Finder, pieces: Pieces) -> dict[str, list[Example]]:
    """The windows that have a word, by source."""
    found = defaultdict(list)
    as_in_wordnet = cache(finder.candidates_of)
    for document in documents:
        # With its own uses in the counts, a sense that is right once would look like a safe bet.
        candidates_of = cache(partial(finder.candidates_of, discount=document.counted))
        candidates_of = candidates_of if document.counted else as_in_wordnet
        for sentence in document.sentences:
            for window in windows(sentence.text):
                ids, starts = pieces.encode(window)
                questions = []
                for place, phrases in finder.phrases(window):
                    candidates = candidates_of(phrases)
                    right = _right(candidates, sentence.truths.get(window[place].start))
                    by_sense = document.source in _SENSE_BY_SENSE and bool(right.any())
                    questions.append(Question(starts[place], candidates, right, by_sense))
                if questions:
                    found[document.source].append(Example(ids, questions))
    return found


def only_marked(examples: Iterable[Example]) -> list[Example]:
    kept = (replace(one, questions=[asked for asked in one.questions if asked.right.any()]) for one in examples)
    return [one for one in kept if one.questions]


def _right(candidates: Candidates, truth: Truth | None) -> np.ndarray:
    choices, parts = candidates.choices, load_lexicon().pos
    if truth is None:
        return np.zeros(len(choices), bool)
    if isinstance(truth, int):
        return choices[:, SENSE] == truth
    in_pos = np.array([entry != NO_WORD and parts[entry] == truth for entry in choices[:, ENTRY]])
    return in_pos & (choices[:, LENGTH] == 1)


def schedule(examples: dict[str, list[Example]], recipe: LinkerRecipe, stage: Stage) -> list[list[Example]]:
    """Every batch of a stage, with each source spread evenly through it."""
    random, timed = np.random.default_rng(recipe.seed), []
    for source, passes in stage.passes.items():
        some = examples[source]
        order = np.concatenate([random.permutation(len(some)) for _ in range(int(passes) + 1)])
        order = order[: int(passes * len(some))]
        timed += [(place / len(order), some[index]) for place, index in enumerate(order)]
    stream = [example for _, example in sorted(timed, key=lambda pair: pair[0])]
    batches = []
    for start in range(0, len(stream), _SORTED_TOGETHER):
        span = stream[start : start + _SORTED_TOGETHER]
        groups = list(length_batches([len(example.ids) for example in span], recipe.batch_tokens))
        batches += [[span[index] for index in groups[number]] for number in random.permutation(len(groups))]
    return batches


def tensors(batch: Sequence[Example]) -> dict[str, torch.Tensor]:
    asked = [(number, question) for number, example in enumerate(batch) for question in example.questions]
    senses = np.concatenate([question.candidates.choices[:, SENSE] for _, question in asked])
    arrays = {
        **pad([example.ids for example in batch]),
        "places": np.array([(number, question.place) for number, question in asked]),
        "by_sense": np.array([question.by_sense for _, question in asked], np.int64),
        "owners": np.repeat(np.arange(len(asked)), [len(question.right) for _, question in asked]),
        "senses": np.where(senses == NO_WORD, NO_WORD, senses - load_lexicon().entry_count).astype(np.int64),
        "features": np.vstack([question.candidates.features for _, question in asked], dtype=np.float32),
        "right": np.concatenate([question.right for _, question in asked]),
    }
    if taught := [question.taught for _, question in asked if question.taught is not None]:
        arrays["taught"] = np.concatenate(taught)
    if states := [example.states for example in batch if example.states is not None]:
        longest = arrays["input_ids"].shape[1]
        arrays["states"] = np.stack([np.pad(some, ((0, longest - len(some)), (0, 0))) for some in states])
    return {name: torch.from_numpy(array) for name, array in arrays.items()}


class Rounds:
    """The schedule in rounds of equal length. Lightning takes each for an epoch, and saves after it."""

    def __init__(self, batches: list[list[Example]], size: int) -> None:
        self._batches, self._size = batches, min(size, len(batches))
        self.count, self.current = len(batches) // self._size, lambda: 0

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[dict[str, torch.Tensor]]:
        start = self.current() * self._size
        yield from map(tensors, self._batches[start : start + self._size])
