"""Tasks and recipes: a built-in name, or the user's own TOML file."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from mindmatter._bundle.assets import MANIFEST
from mindmatter._bundle.bundle import open_bundle
from mindmatter._bundle.inputs import InputRecipe
from mindmatter._bundle.tasks import Task
from mindmatter._errors import InputError, describe
from mindmatter._io.files import read_lines

_BUILT_IN = Path(__file__).parent.with_name("data")
M = TypeVar("M", bound=BaseModel)


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Calibration(Strict):
    """The first label's log-odds x becomes scale * x + shift, plus `bare_shift` for an input with no word."""

    scale: float = Field(1, gt=0)
    shift: float = 0
    bare_shift: float = 0


class Teacher(Strict):
    base: str
    learning_rate: float = Field(gt=0)
    epochs: int = Field(ge=1)


class Distillation(Strict):
    teachers: tuple[Teacher, ...] = ()
    scores: str | None = None
    draws: int | None = Field(None, ge=1)
    epochs: int = Field(ge=1)
    batch_size: int = Field(ge=1)
    learning_rate: float = Field(gt=0)
    sense_weight: float = Field(0, ge=0, le=1)
    layers: int | None = Field(None, ge=1)

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if bool(self.teachers) == bool(self.scores):
            raise ValueError("give either teachers, or the scores that earlier ones left")
        return self


class Recipe(Strict):
    """docs/training.md explains each field."""

    base: str
    pooling: Literal["mean", "cls"]
    dropout: float = Field(ge=0, lt=1)
    optimizer: Literal["adam", "adamw"]
    learning_rate: float = Field(gt=0)
    weight_decay: float = Field(ge=0)
    schedule: Literal["linear", "step"]
    epochs: int = Field(ge=1)
    min_steps: int = Field(ge=0)
    batch_size: int = Field(ge=1)
    dev_share: float = Field(gt=0, lt=1)
    select: Literal["loss", "accuracy"]
    graded: bool
    sort_batches: bool
    head_rate_factor: float = Field(gt=0)
    clip: float = Field(ge=0)
    quantize: bool
    balanced: bool = False
    embedding_rate_factor: float = Field(1, gt=0)
    rehearse: int | None = Field(None, ge=0)
    gloss_dropout: float = Field(0, ge=0, lt=1)
    word_dropout: float = Field(0, ge=0, lt=1)
    input: InputRecipe
    calibration: dict[str, Calibration] = {}
    distill: Distillation | None = None

    def changed(self, **changes: object) -> "Recipe":
        """A copy with the changes that are not None."""
        given = {name: value for name, value in changes.items() if value is not None}
        return validated(Recipe, {**self.model_dump(), **given}, "Recipe")

    def on_base(self, base: str | None) -> "Recipe":
        return self.changed(base=base, **_inherited(base))


def is_bundle(base: str) -> bool:
    return (Path(base) / MANIFEST).is_file()


def _inherited(base: object) -> dict[str, str]:
    """A bundle's encoder and heads were trained for one pooling, so what goes on from them keeps it."""
    made = open_bundle(base).manifest.provenance.get("recipe", {}) if isinstance(base, str) and is_bundle(base) else {}
    return {"pooling": made["pooling"]} if "pooling" in made else {}


# A built-in name, a TOML file, or the file's fields as a mapping.
Definition = str | os.PathLike[str] | Mapping[str, Any]


def load_task(given: Definition) -> Task:
    return validated(Task, _read("task", given), "Task" if isinstance(given, Mapping) else str(given))


def task_on_its_own(given: Definition) -> Task:
    """Without the task that it refines, whose other labels become its own."""
    task = load_task(given)
    outer = load_task(task.refines.task).labels if task.refines else ()
    rest = [label for label in outer if task.refines and label != task.refines.label]
    return task.model_copy(update={"labels": (*task.labels, *rest), "refines": None})


def load_recipe(name: Definition) -> Recipe:
    """A recipe file states only where it differs from `default`."""
    default, own = _read("recipe", "default"), _read("recipe", name)
    if name == "paper":
        default = {}
    elif isinstance(own.get("input"), dict):
        own["input"] = {**default["input"], **own["input"]}
    fields = {**default, **_inherited(own.get("base")), **own}
    return validated(Recipe, fields, "Recipe" if isinstance(name, Mapping) else str(name))


def validated(model: type[M], fields: dict[str, Any], source: str) -> M:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        raise InputError(f"{source}: {describe(error.errors())}") from None


def _read(kind: str, given: Definition) -> dict[str, Any]:
    if isinstance(given, Mapping):
        return dict(given)
    if not isinstance(given, str | os.PathLike):
        raise InputError(f"A {kind} is a name, a file or a mapping, not a {type(given).__name__}.")
    name = os.fspath(given)
    built_in = {path.stem: path for path in sorted((_BUILT_IN / f"{kind}s").iterdir())}
    path = built_in.get(name, Path(name))
    if not path.is_file():
        raise InputError(f"No {kind} {name!r}: give a TOML file, or one of {', '.join(built_in)}.")
    return read_toml(path)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads("".join(read_lines(path)))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None
