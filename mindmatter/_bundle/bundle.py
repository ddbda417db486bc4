"""A bundle: the folder that holds one trained model. docs/bundles.md gives the format."""

import hashlib
import json
import logging
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from .._errors import BundleError, InputError, describe
from .._lexicon.lexicon import Lexicon
from .inputs import InputRecipe
from .tasks import Task, heads_of

FORMAT_VERSION = 1
MANIFEST, MODEL, TOKENIZER, TABLE, CARD = ("manifest.json", "model.onnx", "tokenizer.json", "scores.npy", "README.md")
TABLE_SCALE = 65535

log = logging.getLogger("mindmatter")


class Manifest(BaseModel):
    format_version: int = Field(ge=1)
    id: str
    tasks: list[Task] = Field(min_length=1)
    input: InputRecipe
    bare_shifts: dict[str, float] = {}
    lexicon: str
    files: dict[str, str]
    metrics: dict[str, Any]
    provenance: dict[str, Any]


@dataclass(frozen=True)
class Bundle:
    path: Path
    manifest: Manifest

    def table(self, lexicon: Lexicon) -> np.ndarray | None:
        """The 16-bit scores of every lexicon row, if the bundle has them for this lexicon."""
        if TABLE not in self.manifest.files:
            return None
        if self.manifest.lexicon != lexicon.fingerprint:
            log.warning(
                "The score table in %s was built for another lexicon, so every word is scored live. "
                "Export the model again to restore its speed.",
                self.path,
            )
            return None
        return np.load(self.path / TABLE, allow_pickle=False)


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def model_id(tasks: list[Task], recipe: InputRecipe, bare_shifts: dict[str, float], files: dict[str, str]) -> str:
    """A hash of all that decides an answer. Its fields are spelt out so that later ones change no stored id."""
    content = [
        [[task.name, task.labels, task.pos, task.refines and task.refines.label] for task in tasks],
        [recipe.with_word, recipe.bare_senses, recipe.examples, recipe.sense_examples, recipe.max_tokens],
        sorted(bare_shifts.items()),
        [files.get(MODEL), files.get(TOKENIZER)],
    ]
    return f"{tasks[0].name}-{hashlib.sha256(json.dumps(content).encode()).hexdigest()[:12]}"


def default_path() -> Path:
    package = Path(__file__).resolve().parent.parent
    return package / "default" if (package / "default").is_dir() else package.parent / "models" / "default"


def open_bundle(path: str | os.PathLike[str] | None = None) -> Bundle:
    folder = default_path() if path is None else Path(path).expanduser().resolve()
    if not (folder / MANIFEST).is_file():
        raise BundleError(f"No bundle at {folder}: {MANIFEST} is missing. `mindmatter export` writes bundles.")
    try:
        manifest = _read_manifest(folder)
        if manifest.id != model_id(manifest.tasks, manifest.input, manifest.bare_shifts, manifest.files):
            raise InputError(f"{MANIFEST} does not match the model's id")
        for name in {MODEL, TOKENIZER, TABLE} & set(manifest.files):
            if file_hash(folder / name) != manifest.files[name]:
                raise InputError(f"{name} does not match its checksum")
    except (OSError, ValueError) as error:
        cause = f"{MANIFEST}: {describe(error.errors())}" if isinstance(error, ValidationError) else error
        raise BundleError(f"The bundle at {folder} is damaged ({cause}). Copy or export it again.") from error
    return Bundle(folder, manifest)


class _Versioned(BaseModel):
    format_version: int


def _read_manifest(folder: Path) -> Manifest:
    content = (folder / MANIFEST).read_bytes()
    version = _Versioned.model_validate_json(content).format_version
    if version > FORMAT_VERSION:
        raise BundleError(
            f"The bundle at {folder} has format version {version}, newer than the {FORMAT_VERSION} "
            "that this release reads. Upgrade mindmatter."
        )
    manifest = Manifest.model_validate_json(content)
    heads_of(manifest.tasks)
    return manifest
