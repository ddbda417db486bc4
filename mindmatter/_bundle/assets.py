"""A folder of files that a manifest lists by role, each with its checksum. Bundles and the linker are such folders."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, Field, StringConstraints, model_validator

from .._errors import InputError

MANIFEST = "manifest.json"
# The name under which each role's file is written. A new kind of asset is one more row.
FILE_NAMES = {
    "model": "model.onnx",
    "fast_model": "model-int8.onnx",
    "weights": "weights.bin",
    "tokenizer": "tokenizer.json",
    "scores": "scores.npy",
    "score_places": "score-places.npy",
    "own_scores": "own-scores.npy",
    "vectors": "vectors.npy",
    "vector_scales": "vector-scales.npy",
}
FileName = Annotated[str, StringConstraints(pattern=r"^\w[\w.-]*$")]


class Listing(BaseModel):
    format_version: int = Field(ge=1)
    id: str
    files: dict[FileName, str]  # each file's SHA-256
    roles: dict[str, FileName] = {}

    @model_validator(mode="after")
    def _every_role_has_a_file(self) -> Self:
        if not self.roles:  # format 1 gave each role's file its usual name
            self.roles = roles_of(self.files)
        if missing := {"model", "tokenizer"} - {role for role, name in self.roles.items() if name in self.files}:
            raise ValueError(f"no file is listed as the {min(missing)}")
        return self


@dataclass(frozen=True)
class Graphs:
    """One model's ONNX files. `exact` computes in fp32 on any device. `fast` is what a CPU runs."""

    exact: Path
    fast: Path
    per_token: bool = False  # an output row for each token, not one for each input
    outputs: int = 1  # how many of the graph's outputs to give, side by side


def graphs_in(folder: Path, roles: dict[str, str], per_token: bool = False) -> Graphs:
    return Graphs(folder / roles["model"], folder / roles.get("fast_model", roles["model"]), per_token)


def roles_of(files: dict[str, str]) -> dict[str, str]:
    return {role: name for role, name in FILE_NAMES.items() if name in files}


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def hash_files(folder: Path) -> dict[str, str]:
    return {name: file_hash(folder / name) for name in FILE_NAMES.values() if (folder / name).exists()}


def check_files(folder: Path, listing: Listing) -> None:
    for name in listing.roles.values():
        if file_hash(folder / name) != listing.files.get(name):
            raise InputError(f"{name} does not match its checksum")


def shipped(name: str) -> Path:
    """A folder that a wheel holds in the package, and a clone under models/."""
    package = Path(__file__).resolve().parent.parent
    return package / name if (package / name).is_dir() else package.parent / "models" / name
