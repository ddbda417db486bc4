"""A run: the folder in which one training keeps its checkpoint, and then its best model."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import filelock
import torch
import transformers
from pydantic import BaseModel, ValidationError
from safetensors import SafetensorError
from safetensors.torch import load_model, save_model

from mindmatter._bundle.labels import Item
from mindmatter._bundle.tasks import Task, heads_of
from mindmatter._errors import InputError
from mindmatter._io.files import replacing

from .._data.definitions import Recipe
from .._progress import say
from .examples import Examples
from .fit import fit, merit
from .lightning import CHECKPOINT
from .network import Network, new_network

_RECORD, _WEIGHTS = "run.json", "best.safetensors"


class Run(BaseModel):
    format_version: int = 1
    tasks: list[Task]
    recipe: Recipe
    seed: int
    data: str
    provenance: dict[str, Any]
    dev: dict[str, float] | None = None  # set when the run is finished


def fingerprint(*parts: Examples, unseen: Iterable[Item] = ()) -> str:
    """Of what a run learns from. `unseen` is what its student is kept from."""
    digest = hashlib.sha256("".join(sorted(repr(item.key) for item in unseen)).encode())
    for examples in parts:
        digest.update(repr(examples.inputs).encode() + examples.targets.tobytes())
    return digest.hexdigest()[:16]


@contextmanager
def claimed(folder: Path, run: Run) -> Iterator[Run]:
    """Hold the folder for this run, and yield what it has stored of it."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(folder / ".lock").acquire(timeout=0)
    except filelock.Timeout:
        raise InputError(f"Another process is training in {folder}.") from None
    with lock:
        if not (folder / _RECORD).exists():
            _write(folder, run)
        stored = _read(folder)
        if changed := [name for name, value in _essentials(run).items() if _essentials(stored)[name] != value]:
            raise InputError(
                f"{folder} holds a run with other {' and '.join(changed)}. Choose another --out, or delete it."
            )
        yield stored


def _essentials(run: Run) -> dict[str, object]:
    tasks = [task.model_dump(exclude={"guideline", "seeds"}) for task in run.tasks]  # training reads neither
    return {"tasks": tasks, "recipe": run.recipe, "seed": run.seed, "data": run.data}


def train_once(
    folder: Path | None, run: Run, train: Examples, dev: Examples, recipe: Recipe | None = None
) -> tuple[Network, Run]:
    """Fine-tune from the base, by `recipe` if it differs from the run's, and store the best epoch."""
    torch.manual_seed(run.seed)
    network = new_network(run.tasks, recipe or run.recipe)
    run = run.model_copy(update={"dev": fit(network, train, dev, run.seed, folder)})
    if folder:
        network.encoder.config.save_pretrained(folder)
        network.tokenizer.save_pretrained(folder)
        save_model(network, str(folder / _WEIGHTS))
        _write(folder, run)
        (folder / CHECKPOINT).unlink(missing_ok=True)
    return network, run


def best_run(folder: Path) -> Path:
    """The run in `folder`, or else the best by dev of the runs directly under it."""
    if (folder / _RECORD).exists():
        return folder
    runs = {path.parent: _read(path.parent) for path in sorted(folder.glob(f"*/{_RECORD}"))}
    merits = {path: merit(run.dev, run.recipe.select) for path, run in runs.items() if run.dev}
    if not merits:
        raise InputError(f"No finished training run in {folder}. `mindmatter train --out` makes one.")
    best = max(reversed(merits), key=merits.__getitem__)
    say(f"Best by dev: {best}")
    return best


def load_run(folder: Path) -> tuple[Network, Run]:
    run = _read(folder)
    if run.dev is None:
        raise InputError(f"The run in {folder} is not finished. Repeat its `mindmatter train` command to resume it.")
    try:
        encoder = transformers.AutoModel.from_config(transformers.AutoConfig.from_pretrained(folder))
        network = Network(encoder, transformers.AutoTokenizer.from_pretrained(folder), run.tasks, run.recipe)
        load_model(network, folder / _WEIGHTS)
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise InputError(f"The run in {folder} is damaged ({error}). Delete it and train again.") from error
    return network.eval(), run


def label_counts(examples: Examples, tasks: Sequence[Task]) -> dict[str, int]:
    return {name: int(examples.targets[:, head.columns].any(1).sum()) for name, head in heads_of(tasks).items()}


def _read(folder: Path) -> Run:
    try:
        run = Run.model_validate_json((folder / _RECORD).read_bytes())
    except ValidationError:
        run = None
    if run is None or run.format_version > 1:
        raise InputError(f"{folder / _RECORD} is damaged, or was written by a newer release.")
    return run


def _write(folder: Path, run: Run) -> None:
    with replacing(folder / _RECORD) as file:
        file.write(run.model_dump_json(indent=2))
