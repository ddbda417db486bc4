"""Each labelled item's tag, from a bundle or from a file of tags."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mindmatter._bundle.labels import Item, Labelled
from mindmatter._bundle.tasks import Task
from mindmatter._classifier import Classifier
from mindmatter._errors import InputError
from mindmatter._lexicon.lexicon import load_lexicon
from mindmatter._lexicon.spelling import normalize

from .._data.labels import listing

log = logging.getLogger("mindmatter")


@dataclass(frozen=True)
class Predictions:
    """`truth` and `chosen` index `labels`. A `chosen` of -1 is no answer, and counts as wrong."""

    labels: tuple[str, ...]
    items: list[Item]
    truth: np.ndarray
    chosen: np.ndarray
    probabilities: np.ndarray | None

    def where(self, keep: np.ndarray) -> "Predictions":
        items = [item for item, kept in zip(self.items, keep, strict=True) if kept]
        shares = None if self.probabilities is None else self.probabilities[keep]
        return Predictions(self.labels, items, self.truth[keep], self.chosen[keep], shares)

    def two_way(self, label: str) -> "Predictions":
        """One label against all the others."""
        if label not in self.labels:
            raise InputError(f"Unknown label {label!r}. The labels are {', '.join(self.labels)}.")
        n, shares = self.labels.index(label), self.probabilities
        chosen = np.where(self.chosen < 0, -1, self.chosen != n)
        shares = None if shares is None else np.column_stack([shares[:, n], 1 - shares[:, n]])
        return Predictions((label, f"not {label}"), self.items, (self.truth != n).astype(int), chosen, shares)


Answer = tuple[str | None, Sequence[float] | None]


def _predictions(
    labels: tuple[str, ...], task: str, labelled: Sequence[Labelled], answers: list[Answer]
) -> Predictions:
    if missing := [one.item for one, (label, _) in zip(labelled, answers, strict=True) if label is None]:
        if len(missing) == len(labelled):
            raise InputError(f"None of the {len(labelled)} labelled items has a tag: {listing(missing)}")
        log.warning("%d items have no tag and count as errors: %s", len(missing), listing(missing))
    graded = all(shares is not None for label, shares in answers if label is not None)
    flat = [1 / len(labels)] * len(labels)
    return Predictions(
        labels,
        [one.item for one in labelled],
        np.array([labels.index(one.labels[task]) for one in labelled]),
        np.array([-1 if label is None else labels.index(label) for label, _ in answers]),
        np.array([shares or flat for _, shares in answers]) if graded else None,
    )


def _is_covered(item: Item, task: Task) -> bool:
    row = item.row() if item.synset else None
    pos = item.pos if row is None else load_lexicon().synset(row).pos
    return pos is None or pos in task.pos


def bundle_predictions(
    classifier: Classifier, task: str, labelled: Sequence[Labelled], spelling_only: bool = False
) -> Predictions:
    scorer = classifier._scorer
    head = scorer.head(task)
    items = {index: one.item for index, one in enumerate(labelled) if _is_covered(one.item, head.task)}
    rows = {index: None if spelling_only else item.row(head.task.pos) for index, item in items.items()}
    live = {
        index: (normalize(item.word), "") if spelling_only else (item.word, item.gloss)
        for index, item in items.items()
        if rows[index] is None and (item.word if spelling_only else item.gloss)
    }
    known = {index: row for index, row in rows.items() if row is not None}
    scores = [classifier._run(plan) for plan in (scorer.rows(list(known.values())), scorer.texts(list(live.values())))]
    answers: list[Answer] = [(None, None)] * len(labelled)
    for index, shares, choice in zip([*known, *live], *head.decide(np.vstack(scores)), strict=True):
        answers[index] = (head.labels[choice], shares.tolist())
    return _predictions(head.labels, task, labelled, answers)


def file_predictions(
    tags: Sequence[Labelled], task: str, labels: tuple[str, ...], labelled: Sequence[Labelled]
) -> Predictions:
    """Each item's tag: by its word, else by its lemma. A side that gives no part of speech matches any."""
    by_key = {tag.item.key: tag for tag in tags}
    by_word, by_row = defaultdict(list), {}
    for tag in tags:
        by_word[normalize(tag.item.word)].append(tag)
        if tag.item.pos or tag.item.synset:
            by_row[tag.item.row()] = tag
    answers: list[Answer] = []
    for item in (one.item for one in labelled):
        loose = [tag for tag in by_word[normalize(item.word)] if item.word and not (tag.item.pos and item.pos)]
        row = item.row()
        found = by_key.get(item.key) or (None if row is None else by_row.get(row)) or next(iter(loose), None)
        answers.append((found.labels[task], found.shares.get(task)) if found else (None, None))
    return _predictions(labels, task, labelled, answers)
