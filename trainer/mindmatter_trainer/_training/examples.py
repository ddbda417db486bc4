"""Labelled items as the model sees them, split so that no lemma is on both sides."""

import hashlib
import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import networkx as nx
import numpy as np

from mindmatter._bundle.labels import Item, Labelled
from mindmatter._bundle.tasks import Task, heads_of
from mindmatter._errors import InputError

from .._data.definitions import Recipe
from .._data.labels import listing

log = logging.getLogger("mindmatter")


@dataclass(frozen=True)
class Examples:
    """(word, gloss) inputs, and targets with a column per label. A task without a label has zeros."""

    inputs: list[tuple[str, str]]
    targets: np.ndarray

    def __len__(self) -> int:
        return len(self.inputs)


def with_glosses(labelled: Sequence[Labelled], tasks: Sequence[Task]) -> list[Labelled]:
    """Drop, with a warning, the words that the model would have nothing to read about."""
    known = [bool(one.item.gloss) or one.item.row(_covered(one, tasks)) is not None for one in labelled]
    if missing := [one.item for one, found in zip(labelled, known, strict=True) if not found]:
        log.warning(
            "Left out %d words with no gloss in WordNet in their part of speech, or the task's: %s. "
            "A `gloss` column can supply one.",
            len(missing),
            listing(missing),
        )
    return [one for one, found in zip(labelled, known, strict=True) if found]


def _covered(one: Labelled, tasks: Sequence[Task]) -> tuple:
    return next(task.pos for task in tasks if task.name in one.labels)


def to_examples(labelled: Sequence[Labelled], tasks: Sequence[Task], recipe: Recipe) -> Examples:
    heads = heads_of(tasks)
    targets = np.zeros((len(labelled), sum(len(task.labels) for task in tasks)), np.float32)
    for target, one in zip(targets, labelled, strict=True):
        for name, label in one.labels.items():
            hard = [label == other for other in heads[name].task.labels]
            target[heads[name].columns] = one.shares.get(name, hard) if recipe.graded else hard
    for head in heads.values() if recipe.balanced else ():
        own = targets[:, head.columns]  # a target's size is its weight in the loss
        counts = own.sum(axis=0)
        weights = counts.sum() / max(1, np.count_nonzero(counts)) / counts.clip(1e-9)
        own *= weights[own.argmax(axis=1), None]
    inputs = [one.item.shown(recipe.input, _covered(one, tasks)) or (one.item.word, "") for one in labelled]
    return Examples(inputs, targets)


def lemma_groups(items: Sequence[Item]) -> list[str]:
    """A name for each item, shared by all that are linked through a lemma."""
    families = [item.family() for item in items]
    linked = nx.utils.UnionFind()
    for family in families:
        linked.union(*family)
    names = {linked[min(group)]: min(group) for group in linked.to_sets()}
    return [names[linked[min(family)]] for family in families]


def split(labelled: Sequence[Labelled], dev_share: float, seed: int) -> tuple[list[Labelled], list[Labelled]]:
    """Train and dev, stratified by label. Hashing keeps most of dev the same as labels are added."""
    groups = lemma_groups([one.item for one in labelled])
    strata: dict[str, tuple[str, str]] = {}
    for group, one in zip(groups, labelled, strict=True):
        strata.setdefault(group, next(iter(one.labels.items())))
    room = {key: max(1, round(n * dev_share)) if n > 1 else 0 for key, n in Counter(strata.values()).items()}
    chosen = set()
    for group in sorted(strata, key=lambda name: hashlib.sha256(f"{seed} {name}".encode()).digest()):
        if room[strata[group]] > 0:
            room[strata[group]] -= 1
            chosen.add(group)
    train = [one for group, one in zip(groups, labelled, strict=True) if group not in chosen]
    dev = [one for group, one in zip(groups, labelled, strict=True) if group in chosen]
    if not train or not dev:
        raise InputError(f"{len(labelled)} labels are too few to train on: give at least two words of each label.")
    return train, dev
