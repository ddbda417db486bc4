"""A run of `train --from` to a bundle: the origin's encoder and other tasks, with the new heads."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.special import softmax

from mindmatter._bundle.assets import FILE_NAMES
from mindmatter._bundle.bundle import Bundle, Manifest, open_bundle
from mindmatter._errors import InputError
from mindmatter._inference.scorer import Scorer
from mindmatter._io.formats import Data
from mindmatter._lexicon.lexicon import load_lexicon

from .extension import Extension, graph_with_vectors, read_extension
from .onnx_builder import save_sharing_weights
from .publish import listing_files, publish, read_reports
from .score_table import Readings, covered_rows, exact_engine, full_table, read_rows, stored_readings, write_table
from .staging import staged
from .stored_network import stored_heads
from .vectors import PROBABILITIES, VECTORS, add_head


def export_extension(run_folder: Path, out: Path, table: bool, report: Sequence[Data]) -> Manifest:
    run = read_extension(run_folder)
    origin, reports = open_bundle(run.origin), read_reports(report, run.tasks[0])
    if origin.manifest.id != run.origin_id:
        raise InputError(f"The bundle at {run.origin} has changed since this run. Repeat its `train --from` command.")
    with staged(out) as folder:
        _write_graphs(origin, run, folder)
        shutil.copyfile(origin.path / origin.manifest.roles["tokenizer"], folder / FILE_NAMES["tokenizer"])
        manifest = listing_files(_manifest(origin.manifest, run), folder)
        if table:
            _write_table(Scorer(origin), Scorer(Bundle(folder, manifest)), run, run_folder)
        return publish(manifest, folder, reports)


def _write_graphs(origin: Bundle, run: Extension, folder: Path) -> None:
    basis, models = None if run.basis is None else np.array(run.basis, np.float32), {}
    for role in (role for role in ("model", "fast_model") if origin.file(role)):
        graph, vectors = graph_with_vectors(origin, role, basis)
        outputs = {name: head.output for name, head in stored_heads(graph.model, origin).items()}
        for name, head in run.heads.items():
            outputs[name] = add_head(graph, vectors, np.array(head[:-1]).T, np.array(head[-1]))
        joined = graph.node("Concat", *(outputs[task.name] for task in run.tasks), axis=1)
        graph.set_outputs({PROBABILITIES: joined, VECTORS: vectors})
        models[folder / FILE_NAMES[role]] = graph.model
    save_sharing_weights(models, folder / FILE_NAMES["weights"])


def _manifest(origin: Manifest, run: Extension) -> Manifest:
    made = origin.provenance
    provenance = made | {
        "examples": {part: made["examples"][part] | counts for part, counts in run.counts.items()},
        "fitted_later": list(dict.fromkeys([*made.get("fitted_later", []), *run.heads])),
        "note": f"{made.get('note', '')} {run.note}".strip(),
    }
    changes = {
        "tasks": run.tasks,
        "lexicon": load_lexicon().fingerprint,
        "bare_shifts": {name: shift for name, shift in origin.bare_shifts.items() if name not in run.heads},
        "metrics": origin.metrics | ({"reports": {}} if run.tasks[0].name in run.heads else {}),
        "provenance": provenance,
    }
    return origin.model_copy(update=changes, deep=True)


def _write_table(origin: Scorer, result: Scorer, run: Extension, run_folder: Path) -> None:
    rows = covered_rows(run.tasks)
    read = result.rows_read(rows)
    stored = stored_readings(origin, read) if rows == covered_rows(origin.bundle.manifest.tasks) else None
    if stored is None or origin.score_table is None:
        readings = read_rows(result, exact_engine(result.bundle.graphs.exact), read, run_folder)
        return write_table(result, full_table(result, rows, read, readings), read, readings, result.bundle.path)
    scores = np.pad(stored.scores, [(0, 0), (0, result.width - origin.width)])
    for name, (*weights, bias) in run.heads.items():
        scores[:, result.heads[name].columns] = softmax(stored.vectors @ np.array(weights) + bias, axis=1)
    readings = Readings(scores, stored.vectors)
    table, before = full_table(result, rows, read, readings), origin.score_table
    for head in origin.heads.values():
        if not any(one.task.name in run.heads for one in head.lineage()):  # to the last digit as they were
            table[rows, head.columns] = before.scores[before.places[rows], head.columns]
    return write_table(result, table, read, readings, result.bundle.path)
