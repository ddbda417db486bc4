"""A bundle's score table: the model's reading of every WordNet row, and the words' scores that follow from it."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from rich.progress import track

from mindmatter._bundle.assets import FILE_NAMES, Graphs
from mindmatter._bundle.bundle import TABLE_SCALE, wordnet_rows
from mindmatter._bundle.inputs import WordAndGloss
from mindmatter._bundle.tasks import Task
from mindmatter._inference.engine import Engine
from mindmatter._inference.scorer import Scorer
from mindmatter._io.files import replacing
from mindmatter._lexicon.lexicon import load_lexicon

from .._progress import STDERR

_CHUNK = 4096


@dataclass(frozen=True)
class Readings:
    """The model's own scores and vectors for some inputs."""

    scores: np.ndarray
    vectors: np.ndarray


def covered_rows(tasks: Sequence[Task]) -> list[int]:
    """WordNet's entries and synsets in any part of speech that a task covers."""
    parts = [pos for task in tasks for pos in task.pos]
    return load_lexicon().rows(parts) + load_lexicon().rows(parts, senses=True)


def exact_engine(model: Path) -> Engine:
    """One that gives the vectors too."""
    return Engine(Graphs(model, model, outputs=2))


def read_inputs(scorer: Scorer, engine: Engine, inputs: Sequence[WordAndGloss]) -> Readings:
    ids, _ = scorer.tokens.encode([scorer.recipe.text(*one) for one in inputs])
    scores, vectors = np.hsplit(np.array(engine.run_sorted(ids)), [scorer.width])
    return Readings(scorer.calibrated(inputs, scores), vectors.astype(np.int8))


def read_rows(scorer: Scorer, engine: Engine, rows: Sequence[int], run_folder: Path) -> Readings:
    """Each chunk is kept in the run's folder, so that a killed export resumes."""
    cache = run_folder / "readings" / scorer.bundle.manifest.id
    for stale in set(cache.parent.glob("*")) - {cache}:
        shutil.rmtree(stale)
    scores, vectors = [], []
    for start in track(range(0, len(rows), _CHUNK), "Scoring WordNet", console=STDERR):
        if not (path := cache / f"{start}.npz").exists():
            inputs = [scorer.recipe.scored(scorer.lexicon, row) for row in rows[start : start + _CHUNK]]
            with replacing(path, "wb") as file:
                np.savez(file, **vars(read_inputs(scorer, engine, inputs)))
        with np.load(path) as stored:
            scores.append(stored["scores"])
            vectors.append(stored["vectors"])
    return Readings(np.vstack(scores), np.vstack(vectors))


def stored_readings(scorer: Scorer, read: Sequence[int]) -> Readings | None:
    """What `write_table` kept of the rows `read`, which are all that the bundle's tasks need."""
    table, vectors, own = scorer.score_table, scorer.bundle.file("vectors"), scorer.bundle.file("own_scores")
    if table is None or vectors is None:
        return None
    scores = table.take(table.places[read])
    if own:
        of_entries = np.load(own)
        scores[: len(of_entries)] = of_entries / TABLE_SCALE
    return Readings(scores, np.load(vectors))


def full_table(scorer: Scorer, rows: Sequence[int], read: Sequence[int], readings: Readings) -> np.ndarray:
    """A row of 16-bit scores for each lexicon row. One that no task covers holds zeros."""
    table = np.zeros((scorer.lexicon.row_count, scorer.width), np.uint16)
    table[rows] = np.rint(scorer.from_rows_read(rows, read, readings.scores) * TABLE_SCALE)
    return table


def write_table(scorer: Scorer, table: np.ndarray, read: Sequence[int], readings: Readings, folder: Path) -> None:
    distinct, places = np.unique(table[wordnet_rows(scorer.lexicon)], axis=0, return_inverse=True)
    arrays = {"scores": distinct, "score_places": places.ravel().astype(np.int32), "vectors": readings.vectors}
    if scorer.recipe.from_senses is not None:  # then the table has a word's blend, and a later head needs its own too
        entries = sum(not scorer.lexicon.is_sense(row) for row in read)
        arrays["own_scores"] = np.rint(readings.scores[:entries] * TABLE_SCALE).astype(np.uint16)
    for role, array in arrays.items():
        np.save(folder / FILE_NAMES[role], array)
