"""A finished run to a bundle, checked against torch and put in place only when it is whole."""

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

import numpy as np
import torch

from mindmatter._bundle.assets import FILE_NAMES, hash_files
from mindmatter._bundle.bundle import FORMAT_VERSION, Bundle, Manifest
from mindmatter._errors import InputError, MindmatterError
from mindmatter._inference.engine import Engine
from mindmatter._inference.scorer import Scorer
from mindmatter._io.formats import Data
from mindmatter._lexicon.lexicon import load_lexicon

from .._progress import say
from .network import Network
from .onnx_graph import round_weights, write_graphs
from .publish import listing_files, publish, read_reports
from .runs import Run, best_run, load_run
from .score_table import covered_rows, exact_engine, full_table, read_rows, write_table
from .staging import staged
from .vectors import vector_basis

_TOLERANCE = 1e-4
_CHECKED, _SAMPLED = 200, 1200


def export(run_folder: Path, out: Path, table: bool = True, report: Sequence[Data] = ()) -> Manifest:
    """`report` holds labels whose scores go in the manifest and the model card."""
    run_folder = best_run(run_folder)
    network, run = load_run(run_folder)
    reports, rows = read_reports(report, run.tasks[0]), covered_rows(run.tasks)
    sample = [run.recipe.input.row_text(load_lexicon(), row) for row in rows[:: len(rows) // _SAMPLED]]
    checked = sample[:: _SAMPLED // _CHECKED]
    _calibrate(network)
    trained = network.probabilities(checked, exact=True)
    if run.recipe.quantize:
        round_weights(network)
    with staged(out) as folder:
        pooled = network.embeddings(sample if table else checked, exact=True)
        write_graphs(
            network, vector_basis(pooled, [next(head.parameters()).detach().numpy() for head in network.heads]), folder
        )
        (folder / FILE_NAMES["tokenizer"]).write_text(network.tokenizer.backend_tokenizer.to_str(), "utf-8")
        scorer = Scorer(Bundle(folder, listing_files(_manifest(run, folder), folder)))
        manifest, graphs = scorer.bundle.manifest, scorer.bundle.graphs
        engine, (ids, _) = exact_engine(graphs.exact), scorer.tokens.encode(checked)
        exported = np.array(engine.run_sorted(ids))[:, : scorer.width]
        if not (gap := _gap(exported, network.probabilities(checked, exact=True))) <= _TOLERANCE:
            raise MindmatterError(f"The ONNX model differs from torch by {gap:.2g}, so nothing was exported.")
        say(f"ONNX agrees with torch to {gap:.1g} on {len(checked)} inputs.")
        fast = np.array(Engine(graphs, "cpu").run_sorted(ids))
        manifest.metrics |= {"onnx_gap": gap, "int8_gap": _gap(exported, trained), "fast_gap": _gap(exported, fast)}
        if table:
            read = scorer.rows_read(rows)
            readings = read_rows(scorer, engine, read, run_folder)
            write_table(scorer, full_table(scorer, rows, read, readings), read, readings, folder)
        return publish(manifest, folder, reports)


def _gap(first: np.ndarray, second: np.ndarray) -> float:
    return float(np.abs(first - second).max())


def _manifest(run: Run, folder: Path) -> Manifest:
    recipe = run.recipe
    made = {"recipe": recipe.model_dump(exclude={"input"}), "seed": run.seed, "mindmatter": version("mindmatter")}
    return Manifest(
        format_version=FORMAT_VERSION,
        id="",
        files=hash_files(folder),
        tasks=run.tasks,
        input=recipe.input,
        bare_shifts={name: one.bare_shift for name, one in recipe.calibration.items() if one.bare_shift},
        lexicon=load_lexicon().fingerprint,
        metrics={"dev": run.dev},
        provenance=run.provenance | made,
    )


@torch.no_grad()
def _calibrate(network: Network) -> None:
    heads = {task.name: head for task, head in zip(network.tasks, network.heads, strict=True)}
    for name, calibration in network.recipe.calibration.items():
        if name not in heads or heads[name].out_features != 1:
            raise InputError(f"The recipe calibrates {name!r}, which is not a two-label task of this run.")
        weight, bias = heads[name].parameters()
        weight.mul_(calibration.scale)
        bias.mul_(calibration.scale).add_(calibration.shift)
