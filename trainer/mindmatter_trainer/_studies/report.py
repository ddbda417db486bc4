"""An experiment's tables and learning curves."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from mindmatter._io.files import replacing
from mindmatter._io.output import write_csv

from .._active.settings import Settings
from .._metrics.markdown import markdown_table
from .trials import Point

Runs = list[list[Point]]  # one list of points for each seed
_COUNTS = (10, 50, 100, 200, 400)


def write_report(
    trials: Sequence[Settings], results: Runs, labels: Sequence[str], folder: Path, target: float | None
) -> str:
    """Write results.csv, tables.md and curves.png. Returns the tables."""
    varied = len({(one.recipe.learning_rate, one.recipe.batch_size) for one in trials if one.learner == "paper"}) > 1
    groups: dict[str, Runs] = defaultdict(list)
    rows = []
    for one, points in zip(trials, results, strict=True):
        tuned = (one.recipe.learning_rate, one.recipe.batch_size) if one.learner == "paper" else (None, None)
        cell = f", rate {tuned[0]:g}, batch {tuned[1]}" if varied and tuned[0] else ""
        groups[f"{one.learner} {one.strategy}{cell}"].append(points)
        rows += [[one.learner, one.strategy, one.seed, *tuned, *point.values()] for point in points]
    with replacing(folder / "results.csv") as file:
        write_csv(file, ["learner", "strategy", "seed", "rate", "batch", *results[0][0]], rows)
    tables = _tables(groups, labels, target)
    with replacing(folder / "tables.md") as file:
        file.write(tables)
    with replacing(folder / "curves.png", "wb") as file:
        _curves(groups, labels).savefig(file, format="png", dpi=110)
    return tables


def _by(runs: Runs, key: str) -> dict[int, list[Point]]:
    """The seeds' points by `iteration`, or those between iterations by `labels` as far as every seed got."""
    found = defaultdict(list)
    for point in (point for points in runs for point in points):
        if (point["iteration"] is None) == (key == "labels"):
            found[point[key]].append(point)
    return {step: points for step, points in sorted(found.items()) if key != "labels" or len(points) == len(runs)}


def _spread(points: Sequence[Point], name: str, digits: int) -> str:
    values = [point[name] for point in points]
    return f"{np.mean(values):.{digits}f}" + (f" ±{np.std(values, ddof=1):.{digits}f}" if len(values) > 1 else "")


def _tables(groups: dict[str, Runs], labels: Sequence[str], target: float | None) -> str:
    by_iteration = {name: _by(runs, "iteration") for name, runs in groups.items()}
    iterations = sorted({number for found in by_iteration.values() for number in found})
    measures = {
        f"{title}, {' / '.join(labels)}": ([f"{label} {title.lower()}" for label in labels], 2)
        for title in ("F1", "Precision", "Recall")
    } | {"Words asked": (["asked"], 0)}
    sections = ["Each cell is the mean over seeds, ± their standard deviation."]
    for title, (names, digits) in measures.items():
        rows = [
            [
                group,
                *(" / ".join(_spread(found[n], x, digits) for x in names) if n in found else "" for n in iterations),
            ]
            for group, found in by_iteration.items()
        ]
        sections += [f"## {title}", markdown_table(["Iteration", *map(str, iterations)], rows)]
    sections += _macro_f1_by_labels(groups, labels)
    if target is not None:
        needed = [[group, _labels_needed(runs, f"{labels[0]} f1", target)] for group, runs in groups.items()]
        sections += [
            f"## Labels until the mean {labels[0]} F1 reaches {target:g}",
            markdown_table(["", "Labels"], needed),
        ]
    return "\n\n".join(sections) + "\n"


def _macro_f1_by_labels(groups: dict[str, Runs], labels: Sequence[str]) -> list[str]:
    steps = {name: by_labels for name, runs in groups.items() if (by_labels := _by(runs, "labels"))}
    counts = [count for count in _COUNTS if steps and all(count in found for found in steps.values())]

    def cell(points: list[Point]) -> str:
        return _spread([{"macro": np.mean([one[f"{label} f1"] for label in labels])} for one in points], "macro", 3)

    rows = [[name, *(cell(found[count]) for count in counts)] for name, found in steps.items()]
    return ["## Macro F1", markdown_table(["Labels", *map(str, counts)], rows)] if counts else []


def _curve(runs: Runs, name: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Labels given, and the mean and standard deviation of a score."""
    steps = (_by(runs, "labels") or _by(runs, "iteration")).values()
    values = [[point[name] for point in points] for points in steps]
    counts = [np.mean([point["labels"] for point in points]) for points in steps]
    return np.array(counts), np.array([*map(np.mean, values)]), np.array([*map(np.std, values)])


def _labels_needed(runs: Runs, name: str, target: float) -> str:
    counts, means, _ = _curve(runs, name)
    return f"{counts[means >= target][0]:.0f}" if (means >= target).any() else f"over {counts[-1]:.0f}"


def _curves(groups: dict[str, Runs], labels: Sequence[str]) -> Figure:
    figure = Figure((4.5 * len(labels) + 2, 4), layout="constrained")
    for axes, label in zip(figure.subplots(1, len(labels), sharey=True), labels, strict=True):
        for name, runs in groups.items():
            counts, means, spread = _curve(runs, f"{label} f1")
            [line] = axes.plot(counts, means, "o--" if name.startswith("paper") else "-", markersize=4, label=name)
            axes.fill_between(counts, means - spread, means + spread, color=line.get_color(), alpha=0.12, linewidth=0)
        axes.set(title=f"{label} F1, mean ± s.d. over seeds", xlabel="Words labelled", ylim=(0, 1))
        axes.grid(alpha=0.3)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center", frameon=False)
    return figure
