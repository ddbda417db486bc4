"""The teachers' mean scores for WordNet, as a file from which any number of students can learn."""

import zipfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mindmatter._bundle.tasks import Task, heads_of
from mindmatter._errors import InputError
from mindmatter._io.files import replacing
from mindmatter._lexicon.lexicon import load_lexicon

_FORMAT_VERSION = 1
_STEPS = 127  # of a probability's square root, so that small ones stay apart


def _header(rows: Sequence[int], tasks: Sequence[Task]) -> list[str]:
    columns = [f"{task.name}: {label}" for task in tasks for label in task.labels]
    return [str(_FORMAT_VERSION), load_lexicon().fingerprint, str(len(rows)), *columns]


def save_scores(path: Path, scores: np.ndarray, rows: Sequence[int], tasks: Sequence[Task]) -> None:
    with replacing(path, "wb") as file:
        steps = np.rint(np.sqrt(scores) * _STEPS).astype(np.uint8, order="F")
        np.savez_compressed(file, header=_header(rows, tasks), steps=steps)


def load_scores(path: Path, rows: Sequence[int], tasks: Sequence[Task]) -> np.ndarray:
    try:
        with np.load(path) as stored:
            header, steps = stored["header"].tolist(), stored["steps"]
    except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(f"Cannot read teachers' scores from {path}. A run with teachers leaves them.") from error
    if header != _header(rows, tasks):
        raise InputError(f"{path} holds scores for other tasks, inputs or words than this run's.")
    scores = np.square(steps, dtype=np.float32, order="C")
    for head in heads_of(tasks).values():
        scores[:, head.columns] /= scores[:, head.columns].sum(axis=1, keepdims=True)
    return scores
