"""How far two labellings agree."""

from collections.abc import Sequence
from typing import Any

from sklearn.metrics import cohen_kappa_score


def agreement(first: Sequence[str], second: Sequence[str], settled: Sequence[str | None] = ()) -> dict[str, Any]:
    """Cohen's kappa and the disagreement rate.

    A pair counts under its `settled` label where there is one, and otherwise under each label that it was given.
    """
    pairs = list(zip(first, second, settled or [None] * len(first), strict=True))
    labels = sorted({*first, *second})
    by_class = {}
    for label in labels:
        if differ := [a != b for a, b, final in pairs if label in ((final,) if final else (a, b))]:
            by_class[label] = round(sum(differ) / len(differ), 3)
    return {
        "count": len(pairs),
        "disagreement": round(sum(a != b for a, b, _ in pairs) / len(pairs), 3) if pairs else None,
        "by_class": by_class,
        "kappa": round(float(cohen_kappa_score(first, second)), 3) if len(labels) > 1 else None,
    }


def agreement_text(found: dict[str, Any]) -> str:
    classes = ", ".join(f"{label} {rate:.0%}" for label, rate in found["by_class"].items())
    kappa = "undefined with one class" if found["kappa"] is None else f"{found['kappa']:.3f}"
    return (
        f"{found['count']} words labelled twice. Disagreement {found['disagreement']:.1%} ({classes}). "
        f"Cohen's kappa {kappa}."
    )
