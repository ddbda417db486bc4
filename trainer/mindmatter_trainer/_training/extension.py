"""`train --from`: heads fitted on a bundle's frozen encoder. A new task gets one, and an old task's is corrected."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
from pydantic import BaseModel, ValidationError
from scipy.optimize import minimize
from scipy.special import log_softmax

from mindmatter._bundle.bundle import Bundle
from mindmatter._bundle.labels import Labelled
from mindmatter._bundle.tasks import Task, heads_of
from mindmatter._errors import InputError
from mindmatter._inference.scorer import Scorer
from mindmatter._io.files import replacing

from .._data.labels import require_two_classes, scarcity
from .._progress import say
from .examples import split, with_glosses
from .onnx_builder import Builder
from .score_table import Readings, covered_rows, exact_engine, read_inputs, stored_readings
from .stored_network import load_graph, stored_heads
from .vectors import PROBABILITIES, VECTORS, add_vectors, vector_basis

RECORD = "extension.json"
_SAMPLE = 1500
_PENALTY = 0.05
_KEPT_WEIGHT = 30  # all that a corrected task said before counts as much as this many labels
_DEV_SHARE, _FEWEST_FOR_DEV = 0.15, 20


class Extension(BaseModel):
    """A run of `train --from`. A head has a column for each label, and its biases in the last row."""

    format_version: int = 1
    origin: Path
    origin_id: str
    tasks: list[Task]  # all of the result's
    heads: dict[str, list[list[float]]]
    basis: list[list[float]] | None  # for a bundle whose graph gives no vectors
    counts: dict[str, dict[str, int]]
    dev: dict[str, float]
    note: str


def read_extension(folder: Path) -> Extension:
    try:
        return Extension.model_validate_json((folder / RECORD).read_bytes())
    except ValidationError:
        raise InputError(f"{folder / RECORD} is damaged, or was written by a newer release.") from None


def merged_tasks(bundle: Bundle, tasks: Sequence[Task]) -> list[Task]:
    merged = {task.name: task for task in bundle.manifest.tasks}
    for task in tasks:
        if merged.setdefault(task.name, task).labels != task.labels:
            raise InputError(f"The bundle has a task {task.name!r} with other labels. Give yours another name.")
    heads_of(list(merged.values()))
    return list(merged.values())


def graph_with_vectors(bundle: Bundle, role: str, basis: np.ndarray | None) -> tuple[Builder, str]:
    """A bundle's graph, and the name of its vectors. Format 1 has none, and gets them from `basis`."""
    graph = Builder(load_graph(bundle, role))
    if basis is None:
        return graph, next(node.input[0] for node in graph.graph.node if VECTORS in node.output)
    return graph, add_vectors(graph, _pooled(graph, bundle), basis)


def _pooled(graph: Builder, bundle: Bundle) -> str:
    return stored_heads(graph.model, bundle)[bundle.manifest.tasks[0].name].input


class _Reader:
    """The origin's scores and vectors: stored ones where it has them, else from its encoder."""

    def __init__(self, scorer: Scorer) -> None:
        self._scorer, bundle = scorer, scorer.bundle
        self._read = scorer.rows_read(covered_rows(bundle.manifest.tasks))
        self._stored = stored_readings(scorer, self._read)
        self.basis = None
        if bundle.manifest.format_version > 1:
            self._engine = exact_engine(bundle.graphs.exact)
            return
        graph = Builder(load_graph(bundle))
        weights = [head.weight for head in stored_heads(graph.model, bundle).values()]
        self._open(graph, _pooled(graph, bundle))
        ids, _ = scorer.tokens.encode([scorer.recipe.text(*one) for one in self._sample_inputs()])
        self.basis = vector_basis(np.array(self._engine.run_sorted(ids))[:, scorer.width :], weights)
        self._open(*graph_with_vectors(bundle, "model", self.basis))

    def _open(self, graph: Builder, second_output: str) -> None:
        heads = stored_heads(graph.model, self._scorer.bundle).values()
        graph.set_outputs(
            {PROBABILITIES: graph.node("Concat", *(head.output for head in heads), axis=1), VECTORS: second_output}
        )
        with tempfile.TemporaryDirectory() as folder:
            onnx.save(graph.model, path := Path(folder) / "model.onnx")
            self._engine = exact_engine(path)

    def _sample_inputs(self) -> list[tuple[str, str]]:
        return [
            self._scorer.recipe.scored(self._scorer.lexicon, row) for row in self._read[:: len(self._read) // _SAMPLE]
        ]

    def sample(self) -> Readings:
        if self._stored:
            return Readings(self._stored.scores[::10], self._stored.vectors[::10])
        return read_inputs(self._scorer, self._engine, self._sample_inputs())

    def vectors(self, labelled: Sequence[Labelled], task: Task) -> np.ndarray:
        recipe, lexicon = self._scorer.recipe, self._scorer.lexicon
        stored = dict(zip(self._read, self._stored.vectors, strict=True)) if self._stored else {}
        rows = [one.item.row(task.pos) for one in labelled]
        found = [None if row is None else stored.get(recipe.read_as(lexicon, row)) for row in rows]
        inputs = [
            (one.item.word, one.item.gloss) if row is None else recipe.scored(lexicon, row)
            for one, row, vector in zip(labelled, rows, found, strict=True)
            if vector is None
        ]
        live = iter(read_inputs(self._scorer, self._engine, inputs).vectors if inputs else ())
        return np.array([next(live) if vector is None else vector for vector in found])


def extend(bundle: Bundle, labelled: Sequence[Labelled], tasks: Sequence[Task], seed: int, note: str) -> Extension:
    scorer, everything = Scorer(bundle), merged_tasks(bundle, tasks)
    reader, labelled = _Reader(scorer), with_glosses(labelled, tasks)
    sample = reader.sample()
    scale = float(np.linalg.norm(sample.vectors.astype(float), axis=1).mean())
    heads, counts, on_dev = {}, {"train": {}, "dev": {}}, []  # type: ignore[var-annotated]
    for task in tasks:
        own = [one for one in labelled if task.name in one.labels]
        old = scorer.heads.get(task.name)
        if old is None or not own:
            require_two_classes(own, task, "The training set")
        if old is None and (warning := scarcity(own, task)):
            say(warning)
        features, targets = _features(reader.vectors(own, task), scale), _targets(own, task)
        fitter = _Fitter(_features(sample.vectors, scale), sample.scores[:, old.columns] if old else None)
        held = _held_out(own, seed)
        if held.any():
            trial = fitter.fit(features[~held], targets[~held])
            on_dev += zip(log_softmax(features[held] @ trial, axis=1), targets[held], strict=True)
        head = fitter.fit(features, targets)
        head[:-1] /= scale
        heads[task.name], counts["train"][task.name], counts["dev"][task.name] = (
            head.tolist(),
            len(own),
            int(held.sum()),
        )
    losses, right = [-(target @ logs) for logs, target in on_dev], [x.argmax() == y.argmax() for x, y in on_dev]
    return Extension(
        origin=bundle.path,
        origin_id=bundle.manifest.id,
        tasks=everything,
        heads=heads,
        basis=None if reader.basis is None else reader.basis.tolist(),
        counts=counts,
        dev={"loss": float(np.mean(losses)), "accuracy": float(np.mean(right))} if on_dev else {},
        note=note,
    )


def write_extension(extension: Extension, folder: Path) -> None:
    if (folder / "run.json").exists():
        raise InputError(f"{folder} holds a fine-tuning run. Choose another --out, or delete it.")
    with replacing(folder / RECORD) as file:
        file.write(extension.model_dump_json())


def _features(vectors: np.ndarray, scale: float) -> np.ndarray:
    return np.column_stack([vectors / scale, np.ones(len(vectors))])


def _targets(labelled: Sequence[Labelled], task: Task) -> np.ndarray:
    hard = np.eye(len(task.labels))
    return np.array([one.shares.get(task.name) or hard[task.labels.index(one.labels[task.name])] for one in labelled])


def _held_out(labelled: Sequence[Labelled], seed: int) -> np.ndarray:
    """Only for the score that is reported. The head that is kept is fitted on every label."""
    dev = {one.item for one in split(labelled, _DEV_SHARE, seed)[1]} if len(labelled) >= _FEWEST_FOR_DEV else set()
    return np.array([one.item in dev for one in labelled])


class _Fitter:
    """`before` is what a task that is being corrected said of the sample. A new task has none."""

    def __init__(self, sample: np.ndarray, before: np.ndarray | None) -> None:
        self._sample, self._before = sample, before
        self._start = None if before is None else _softmax_regression(sample, before, None, _PENALTY / 50)

    def fit(self, features: np.ndarray, targets: np.ndarray) -> np.ndarray:
        if self._before is None:
            totals = targets.sum(axis=0)
            balance = np.sqrt(totals.mean() / totals.clip(1))[targets.argmax(axis=1), None]
            return _softmax_regression(features, targets * balance, None, _PENALTY)
        kept = self._before * _KEPT_WEIGHT / len(self._before)
        return _softmax_regression(
            np.vstack([features, self._sample]), np.vstack([targets, kept]), self._start, _PENALTY
        )


def _softmax_regression(
    features: np.ndarray, targets: np.ndarray, start: np.ndarray | None, penalty: float
) -> np.ndarray:
    """Graded targets, whose size is their weight, and a pull towards `start`: scikit-learn's offers neither."""
    centre = np.zeros((features.shape[1], targets.shape[1])) if start is None else start

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        change = flat.reshape(centre.shape)
        logs = log_softmax(features @ (centre + change), axis=1)
        slope = features.T @ (np.exp(logs) * targets.sum(axis=1, keepdims=True) - targets) + penalty * change
        return penalty * (change**2).sum() / 2 - (targets * logs).sum(), slope.ravel()

    found = minimize(loss, np.zeros(centre.size), jac=True, method="L-BFGS-B", options={"maxiter": 300})
    return centre + found.x.reshape(centre.shape)
