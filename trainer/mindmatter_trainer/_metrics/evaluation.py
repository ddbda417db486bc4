"""Predictions against labels: precision, recall and F1 with bootstrap intervals, AUC and the worst errors."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_fscore_support, roc_auc_score

from mindmatter._classifier import Classifier
from mindmatter._errors import InputError
from mindmatter._lexicon.spelling import normalize

from .._data.labels import Item, Labelled, listing

_RESAMPLES = 1000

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


def bundle_predictions(
    classifier: Classifier, task: str, labelled: Sequence[Labelled], spelling_only: bool = False
) -> Predictions:
    planner = classifier._planner
    head = planner.head(task)
    rows = [None if spelling_only else one.item.row(head.task.pos) for one in labelled]
    live = {
        index: (normalize(one.item.word), "") if spelling_only else (one.item.word, one.item.gloss)
        for index, (one, row) in enumerate(zip(labelled, rows, strict=True))
        if row is None and (one.item.word if spelling_only else one.item.gloss)
    }
    known = {index: row for index, row in enumerate(rows) if row is not None}
    plans = planner.row_scores(list(known.values())), planner.live_scores(list(live.values()))
    scores = [classifier._run(plan) for plan in plans]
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


def class_scores(truth: np.ndarray, chosen: np.ndarray, count: int) -> np.ndarray:
    """Precision, recall and F1 (rows) of each class (columns)."""
    return np.array(precision_recall_fscore_support(truth, chosen, labels=range(count), zero_division=0)[:3])


def auc(predictions: Predictions) -> float | None:
    """The mean over classes of one against the rest."""
    present = np.unique(predictions.truth)
    if predictions.probabilities is None or len(present) < 2:
        return None
    shares = predictions.probabilities
    return round(float(np.mean([roc_auc_score(predictions.truth == n, shares[:, n]) for n in present])), 3)


def summary(predictions: Predictions) -> dict[str, Any]:
    truth, chosen, labels = predictions.truth, predictions.chosen, predictions.labels
    scores = class_scores(truth, chosen, len(labels))
    # Resampling rows is resampling the cells of the confusion matrix, whatever the number of rows.
    cells = np.zeros((len(labels), len(labels) + 1))
    np.add.at(cells, (truth, chosen), 1)
    samples = np.random.default_rng(0).multinomial(len(truth), cells.ravel() / len(truth), _RESAMPLES)
    samples = samples.reshape(-1, *cells.shape)
    hits, said, were = samples.diagonal(axis1=1, axis2=2), samples.sum(1)[:, :-1], samples.sum(2)
    resampled = [hits / said.clip(1), hits / were.clip(1), 2 * hits / (said + were).clip(1)]
    low, high = np.percentile(resampled, [2.5, 97.5], axis=1)
    classes = {
        label: {
            "count": int((truth == n).sum()),
            **{
                name: {k: round(float(v[m, n]), 3) for k, v in (("value", scores), ("low", low), ("high", high))}
                for m, name in enumerate(("precision", "recall", "f1"))
            },
        }
        for n, label in enumerate(labels)
    }
    return {
        "count": len(truth),
        "untagged": int((chosen < 0).sum()),
        "accuracy": round(float((truth == chosen).mean()), 3),
        "majority_baseline": round(float(np.bincount(truth).max() / len(truth)), 3),
        "macro_f1": round(float(scores[2, np.unique(truth)].mean()), 3),
        "auc": auc(predictions),
        "classes": classes,
    }


def by_pos(predictions: Predictions) -> dict[str, dict[str, Any]]:
    parts = np.array([item.pos or "" for item in predictions.items])
    names = sorted(set(parts) - {""})
    return {str(name): summary(predictions.where(parts == name)) for name in names} if len(names) > 1 else {}


def worst_errors(predictions: Predictions, count: int) -> list[dict[str, Any]]:
    """The wrong answers that gave the true label least probability."""
    p = predictions
    wrong = np.flatnonzero(p.truth != p.chosen).tolist()
    chance = {n: None if p.probabilities is None else round(float(p.probabilities[n, p.truth[n]]), 4) for n in wrong}
    return [
        {
            "item": str(p.items[n]),
            "label": p.labels[p.truth[n]],
            "tag": p.labels[p.chosen[n]] if p.chosen[n] >= 0 else None,
            "probability_of_label": chance[n],
        }
        for n in sorted(wrong, key=lambda n: chance[n] or 0)[:count]
    ]


def calibration(predictions: Predictions, share: float) -> dict[str, float]:
    """Platt scaling, with rows weighted so that the first label has its natural `share`."""
    if predictions.probabilities is None or len(predictions.labels) != 2 or not 0 < share < 1:
        raise InputError("--share is a number between 0 and 1, and needs two labels with probabilities.")
    first = predictions.truth == 0
    chance = predictions.probabilities[:, :1].clip(1e-4, 1 - 1e-4)
    weights = np.where(first, share / first.mean(), (1 - share) / (1 - first.mean()))
    fitted = LogisticRegression(C=1e6).fit(np.log(chance / (1 - chance)), first, sample_weight=weights)
    return {"scale": round(float(fitted.coef_[0, 0]), 3), "shift": round(float(fitted.intercept_[0]), 3)}


def summary_text(found: dict[str, Any]) -> str:
    lines = [
        "{count} rows. Accuracy {accuracy:.3f} (majority baseline {majority_baseline:.3f}), ".format(**found)
        + f"macro F1 {found['macro_f1']:.3f}"
        + ("." if found["auc"] is None else f", AUC {found['auc']:.3f}.")
    ]
    width = max(map(len, found["classes"]))
    lines.append(f"{'':{width}}  count  {'precision':16}  {'recall':16}  F1 (95% interval)")
    for label, scores in found["classes"].items():
        cells = ("{value:.2f} ({low:.2f}–{high:.2f})".format(**scores[name]) for name in ("precision", "recall", "f1"))
        lines.append("  ".join([f"{label:{width}}", f"{scores['count']:5}", *cells]))
    return "\n".join(lines)
