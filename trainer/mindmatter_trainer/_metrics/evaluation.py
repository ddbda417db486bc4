"""Predictions against labels: precision, recall and F1 with bootstrap intervals, AUC and the worst errors."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_fscore_support, roc_auc_score

from mindmatter._errors import InputError

from .predictions import Predictions

_RESAMPLES = 1000


@dataclass(frozen=True)
class Estimate:
    """With its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class LabelScores:
    count: int
    precision: Estimate
    recall: Estimate
    f1: Estimate


@dataclass(frozen=True)
class Summary:
    count: int
    untagged: int
    accuracy: float
    majority_baseline: float
    macro_f1: float
    auc: float | None
    classes: dict[str, LabelScores]

    def as_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None or name == "auc"}


@dataclass(frozen=True)
class Mistake:
    item: str
    label: str
    tag: str | None
    probability_of_label: float | None


@dataclass(frozen=True)
class Evaluation(Summary):
    by_pos: dict[str, Summary] = field(default_factory=dict)
    two_way: Summary | None = None
    worst_errors: list[Mistake] = field(default_factory=list)
    calibration: dict[str, float] | None = None


def evaluation(predictions: Predictions, two_way: str | None, errors: int, share: float | None = None) -> Evaluation:
    return Evaluation(
        **vars(summary(predictions)),
        by_pos=by_pos(predictions),
        two_way=summary(predictions.two_way(two_way)) if two_way else None,
        worst_errors=worst_errors(predictions, errors),
        calibration=None if share is None else calibration(predictions, share),
    )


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


def summary(predictions: Predictions) -> Summary:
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
    estimates = np.stack([scores, low, high], axis=-1).round(3).tolist()  # by measure, then by label
    classes = {
        label: LabelScores(int((truth == n).sum()), *(Estimate(*measure[n]) for measure in estimates))
        for n, label in enumerate(labels)
    }
    return Summary(
        count=len(truth),
        untagged=int((chosen < 0).sum()),
        accuracy=round(float((truth == chosen).mean()), 3),
        majority_baseline=round(float(np.bincount(truth).max() / len(truth)), 3),
        macro_f1=round(float(scores[2, np.unique(truth)].mean()), 3),
        auc=auc(predictions),
        classes=classes,
    )


def by_pos(predictions: Predictions) -> dict[str, Summary]:
    parts = np.array([item.pos or "" for item in predictions.items])
    names = sorted(set(parts) - {""})
    return {str(name): summary(predictions.where(parts == name)) for name in names} if len(names) > 1 else {}


def worst_errors(predictions: Predictions, count: int) -> list[Mistake]:
    """The wrong answers that gave the true label least probability."""
    labels, truth, shares = predictions.labels, predictions.truth, predictions.probabilities
    mistakes = [
        Mistake(
            item=str(predictions.items[n]),
            label=labels[truth[n]],
            tag=labels[predictions.chosen[n]] if predictions.chosen[n] >= 0 else None,
            probability_of_label=None if shares is None else round(float(shares[n, truth[n]]), 4),
        )
        for n in np.flatnonzero(truth != predictions.chosen)
    ]
    return sorted(mistakes, key=lambda one: one.probability_of_label or 0)[:count]


def calibration(predictions: Predictions, share: float) -> dict[str, float]:
    """Platt scaling, with rows weighted so that the first label has its natural `share`."""
    if predictions.probabilities is None or len(predictions.labels) != 2 or not 0 < share < 1:
        raise InputError("--share is a number between 0 and 1, and needs two labels with probabilities.")
    first = predictions.truth == 0
    chance = predictions.probabilities[:, :1].clip(1e-4, 1 - 1e-4)
    weights = np.where(first, share / first.mean(), (1 - share) / (1 - first.mean()))
    fitted = LogisticRegression(C=1e6).fit(np.log(chance / (1 - chance)), first, sample_weight=weights)
    return {"scale": round(float(fitted.coef_[0, 0]), 3), "shift": round(float(fitted.intercept_[0]), 3)}


def summary_text(found: Summary) -> str:
    with_auc = "" if found.auc is None else f", AUC {found.auc:.3f}"
    width = max(map(len, found.classes))
    lines = [
        f"{found.count} rows. Accuracy {found.accuracy:.3f} (majority baseline {found.majority_baseline:.3f}), "
        f"macro F1 {found.macro_f1:.3f}{with_auc}.",
        f"{'':{width}}  count  {'precision':16}  {'recall':16}  F1 (95% interval)",
    ]
    for label, scores in found.classes.items():
        cells = (
            f"{one.value:.2f} ({one.low:.2f}–{one.high:.2f})" for one in (scores.precision, scores.recall, scores.f1)
        )
        lines.append("  ".join([f"{label:{width}}", f"{scores.count:5}", *cells]))
    return "\n".join(lines)
