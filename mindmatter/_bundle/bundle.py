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
from .assets import MANIFEST, Graphs, Listing, check_files, graphs_in, shipped
from .inputs import InputRecipe
from .tasks import Task, heads_of

FORMAT_VERSION = 2
CARD = "README.md"
TABLE_SCALE = 65535

log = logging.getLogger("mindmatter")


class Manifest(Listing):
    tasks: list[Task] = Field(min_length=1)
    input: InputRecipe
    bare_shifts: dict[str, float] = Field(default_factory=dict)
    lexicon: str
    metrics: dict[str, Any]
    provenance: dict[str, Any]


@dataclass(frozen=True)
class ScoreTable:
    """The model's output for WordNet's entries and then its synsets, in 16 bits. Equal rows may be stored once."""

    scores: np.ndarray
    places: np.ndarray  # in `scores`, of each lexicon row. -1 for the supplement's

    def take(self, places: np.ndarray) -> np.ndarray:
        return self.scores.take(places, axis=0) / TABLE_SCALE


@dataclass(frozen=True)
class Bundle:
    path: Path
    manifest: Manifest

    def file(self, role: str) -> Path | None:
        name = self.manifest.roles.get(role)
        return self.path / name if name else None

    @property
    def graphs(self) -> Graphs:
        return graphs_in(self.path, self.manifest.roles)

    def tokenizer_json(self) -> str:
        return (self.path / self.manifest.roles["tokenizer"]).read_text("utf-8")

    def score_table(self, lexicon: Lexicon) -> ScoreTable | None:
        """None if the bundle has none for this lexicon."""
        if (path := self.file("scores")) is None:
            return None
        if self.manifest.lexicon != lexicon.fingerprint:
            log.warning(
                "The score table in %s was built for another lexicon, so every word is scored live. "
                "Export the model again to restore its speed.",
                self.path,
            )
            return None
        scores, places_file = np.load(path, allow_pickle=False), self.file("score_places")
        stored = np.load(places_file, allow_pickle=False) if places_file else np.arange(len(scores))
        places = np.full(lexicon.row_count, -1, np.int32)
        places[wordnet_rows(lexicon)] = stored
        return ScoreTable(scores, places)


def wordnet_rows(lexicon: Lexicon) -> np.ndarray:
    """The lexicon rows that a score table covers, in its order."""
    return np.r_[: lexicon.wordnet_entries, lexicon.entry_count : lexicon.entry_count + lexicon.wordnet_synsets]


def model_id(manifest: Manifest) -> str:
    """A hash of all that decides an answer. Its fields are spelt out so that later ones change no stored id."""
    tasks, recipe = manifest.tasks, manifest.input
    hashes = {role: manifest.files.get(name) for role, name in manifest.roles.items()}
    content: list[object] = [
        [[task.name, task.labels, task.pos, task.refines and task.refines.label] for task in tasks],
        [recipe.with_word, recipe.bare_senses, recipe.examples, recipe.sense_examples, recipe.max_tokens],
        sorted(manifest.bare_shifts.items()),
        [hashes["model"], hashes["tokenizer"]],
    ]
    if manifest.format_version > 1:
        content.append([recipe.from_senses, hashes.get("weights"), hashes.get("fast_model")])
    return f"{tasks[0].name}-{hashlib.sha256(json.dumps(content).encode()).hexdigest()[:12]}"


def open_bundle(path: str | os.PathLike[str] | None = None) -> Bundle:
    folder = shipped("default") if path is None else Path(path).expanduser().resolve()
    if not (folder / MANIFEST).is_file():
        raise BundleError(f"No bundle at {folder}: {MANIFEST} is missing. `mindmatter export` writes bundles.")
    try:
        manifest = _read_manifest(folder)
        if manifest.id != model_id(manifest):
            raise InputError(f"{MANIFEST} does not match the model's id")
        check_files(folder, manifest)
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
