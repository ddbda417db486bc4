"""A finished run to a bundle, checked against torch and put in place only when it is whole."""

import ctypes
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

import filelock
import numpy as np
import torch
from rich.progress import track

from mindmatter._bundle import bundle
from mindmatter._classifier import Classifier
from mindmatter._errors import InputError, MindmatterError
from mindmatter._inference.engine import Engine
from mindmatter._inference.planner import Planner
from mindmatter._lexicon.lexicon import load_lexicon

from .._data.labels import read_labels
from .._metrics.evaluation import bundle_predictions, summary
from .._progress import STDERR, say
from .card import model_card
from .distill import covered_rows
from .network import Network
from .onnx_graph import round_weights, write_onnx
from .runs import best_run, load_run

_TOLERANCE = 1e-4
_FILES = {bundle.MANIFEST, bundle.MODEL, bundle.TOKENIZER, bundle.TABLE, bundle.CARD}


def export(run_folder: Path, out: Path, table: bool = True, report: Sequence[Path] = ()) -> bundle.Manifest:
    """`report` names labels files whose scores go in the manifest and the model card."""
    network, run = load_run(best_run(run_folder))
    reports = {path.name: read_labels([path], run.tasks[:1]) for path in report}
    lexicon, recipe, rows = load_lexicon(), run.recipe, covered_rows(run.tasks)
    sample = [recipe.input.row_text(lexicon, row) for row in rows[:: len(rows) // 200]]
    _calibrate(network)
    trained = network.probabilities(sample, exact=True)
    if recipe.quantize:
        round_weights(network)
    with _staged(out) as folder:
        write_onnx(network, folder / bundle.MODEL)
        (folder / bundle.TOKENIZER).write_text(network.tokenizer.backend_tokenizer.to_str(), "utf-8")
        engine = Engine(folder, network.tokens)
        exported = engine.score(sample)
        if not (gap := float(np.abs(exported - network.probabilities(sample, exact=True)).max())) <= _TOLERANCE:
            raise MindmatterError(f"The ONNX model differs from torch by {gap:.2g}, so nothing was exported.")
        say(f"ONNX agrees with torch to {gap:.1g} on {len(sample)} inputs.")
        files = {path.name: bundle.file_hash(path) for path in sorted(folder.iterdir())}
        shifts = {name: one.bare_shift for name, one in recipe.calibration.items() if one.bare_shift}
        manifest = bundle.Manifest(
            format_version=bundle.FORMAT_VERSION,
            id=bundle.model_id(run.tasks, recipe.input, shifts, files),
            tasks=run.tasks,
            input=recipe.input,
            bare_shifts=shifts,
            lexicon=lexicon.fingerprint,
            files=files,
            metrics={"dev": run.dev, "onnx_gap": gap, "int8_gap": float(np.abs(exported - trained).max())},
            provenance={
                **run.provenance,
                "recipe": recipe.model_dump(exclude={"input"}),
                "seed": run.seed,
                "mindmatter": version("mindmatter"),
            },
        )
        if table:
            np.save(folder / bundle.TABLE, _score_table(Planner(bundle.Bundle(folder, manifest)), engine, rows))
            manifest.files[bundle.TABLE] = bundle.file_hash(folder / bundle.TABLE)
        (folder / bundle.MANIFEST).write_text(manifest.model_dump_json(), "utf-8")
        classifier = Classifier(folder)
        manifest.metrics["reports"] = {
            name: summary(bundle_predictions(classifier, run.tasks[0].name, labelled))
            for name, labelled in reports.items()
        }
        (folder / bundle.MANIFEST).write_text(manifest.model_dump_json(indent=2) + "\n", "utf-8")
        (folder / bundle.CARD).write_text(model_card(manifest, classifier), "utf-8")
    return manifest


def _score_table(planner: Planner, engine: Engine, rows: list[int]) -> np.ndarray:
    scores = np.zeros((planner.lexicon.row_count, engine.width), np.uint16)
    for start in track(range(0, len(rows), 4096), "Scoring WordNet", console=STDERR):
        chunk = rows[start : start + 4096]
        plan = planner.row_scores(chunk)
        scores[chunk] = np.rint(plan.finish(engine.score(plan.texts)) * bundle.TABLE_SCALE)
    return scores


@torch.no_grad()
def _calibrate(network: Network) -> None:
    heads = {task.name: head for task, head in zip(network.tasks, network.heads, strict=True)}
    for name, calibration in network.recipe.calibration.items():
        if name not in heads or heads[name].out_features != 1:
            raise InputError(f"The recipe calibrates {name!r}, which is not a two-label task of this run.")
        weight, bias = heads[name].parameters()
        weight.mul_(calibration.scale)
        bias.mul_(calibration.scale).add_(calibration.shift)


@contextmanager
def _staged(out: Path) -> Iterator[Path]:
    """A folder to fill, which then takes the place of `out`."""
    out = out.resolve()
    if out.exists() and (out.is_file() or not {path.name for path in out.iterdir()} <= _FILES or _foreign(out)):
        raise InputError(f"{out} holds something other than a bundle. Choose another --out.")
    staging, lock_file = out.with_name(f".{out.name}.partial"), out.with_name(f".{out.name}.lock")
    out.parent.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(lock_file).acquire(timeout=0)
    except filelock.Timeout:
        raise InputError(f"Another process is exporting to {out}.") from None
    with lock:
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir()
        try:
            yield staging
            for path in staging.iterdir():
                with path.open("rb") as file:
                    os.fsync(file.fileno())
            _swap(staging, out)
        finally:
            shutil.rmtree(staging, ignore_errors=True)
            lock_file.unlink(missing_ok=True)


def _foreign(folder: Path) -> bool:
    return any(folder.iterdir()) and not (folder / bundle.MANIFEST).exists()


def _swap(new: Path, out: Path) -> None:
    """Linux exchanges two folders in one step. Elsewhere the old bundle is `NAME.previous` for an instant."""
    if not out.exists():
        new.rename(out)
        return
    exchange = getattr(ctypes.CDLL(None), "renameat2", None)
    here, rename_exchange = -100, 2
    if exchange is None or exchange(here, os.fsencode(new), here, os.fsencode(out), rename_exchange) != 0:
        previous = out.rename(out.with_name(f"{out.name}.previous"))
        new.rename(out)
        previous.rename(new)
