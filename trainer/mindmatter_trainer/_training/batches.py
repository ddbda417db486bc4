"""Training batches. They depend only on the seed and the epoch, so a resumed run sees the same ones."""

import math
from collections.abc import Callable, Iterator

import numpy as np
import torch

from mindmatter._bundle.tasks import heads_of
from mindmatter._inference.engine import pad

from .examples import Examples
from .network import Network

_SORTED_TOGETHER = 50


class Batches:
    def __init__(self, network: Network, examples: Examples, seed: int, epoch: Callable[[], int]) -> None:
        self._recipe = recipe = network.recipe
        self._targets, self._seed, self._epoch = examples.targets, seed, epoch
        self._always, self._rehearsed = _split_for_rehearsal(network, examples)
        self._count = len(self._always) + min(len(self._rehearsed), recipe.rehearse or 0)
        # Without its gloss an input teaches `guess`; without its word, bare definitions.
        forms = [
            (1 - recipe.gloss_dropout - recipe.word_dropout, examples.inputs),
            (recipe.gloss_dropout, [(word.split(", ")[0], "") if word else ("", g) for word, g in examples.inputs]),
            (recipe.word_dropout, [("", gloss) if gloss else (word, "") for word, gloss in examples.inputs]),
        ]
        self._chances = [chance for chance, _ in forms if chance > 0]
        self._ids = [
            network.tokens.encode([recipe.input.text(*one) for one in inputs])[0]
            for chance, inputs in forms
            if chance > 0
        ]

    def __len__(self) -> int:
        return math.ceil(self._count / self._recipe.batch_size)

    def _rows_of_epoch(self) -> np.ndarray:
        """Each epoch rehearses other rows, until all have had a turn."""
        some = self._count - len(self._always)
        shuffled = np.random.default_rng(self._seed).permutation(self._rehearsed)
        return np.concatenate([self._always, np.roll(shuffled, -some * self._epoch())[:some]])

    def __iter__(self) -> Iterator[dict[str, torch.Tensor]]:
        random = np.random.default_rng([self._seed, self._epoch()])
        count, size = len(self._targets), self._recipe.batch_size
        forms = random.choice(len(self._ids), count, p=np.array(self._chances) / sum(self._chances))
        ids = [self._ids[form][index] for index, form in enumerate(forms)]
        order = random.permutation(self._rows_of_epoch()).tolist()
        if self._recipe.sort_batches:
            span = size * _SORTED_TOGETHER
            spans = (sorted(order[i : i + span], key=lambda j: len(ids[j])) for i in range(0, len(order), span))
            order = [index for one in spans for index in one]
        for start in random.permutation(range(0, len(order), size)):
            chosen = order[start : start + size]
            arrays = {**pad([ids[index] for index in chosen]), "targets": self._targets[chosen]}
            yield {name: torch.from_numpy(array) for name, array in arrays.items()}


def _split_for_rehearsal(network: Network, examples: Examples) -> tuple[np.ndarray, np.ndarray]:
    """The rows that every epoch shows, and those that only remind the base of tasks that it has already."""
    new = [head for name, head in heads_of(network.tasks).items() if name not in network.inherited]
    teaches = np.full(len(examples), network.recipe.rehearse is None or not new)
    for head in new:
        teaches |= examples.targets[:, head.columns].any(axis=1)
    return np.flatnonzero(teaches), np.flatnonzero(~teaches)
