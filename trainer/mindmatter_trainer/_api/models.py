"""train and export."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from mindmatter._bundle.assets import shipped
from mindmatter._bundle.bundle import Bundle, open_bundle
from mindmatter._bundle.labels import Item, Labelled, read_labels
from mindmatter._bundle.tasks import Task
from mindmatter._errors import InputError
from mindmatter._io.formats import Data, as_file, source_name

from .._active.project import Project, is_project
from .._data.definitions import Definition, load_recipe, load_task
from .._data.labels import read_items, require_two_classes, without_families
from .._training.extension import RECORD, extend, write_extension
from .arguments import PathLike, several, sources_in


@dataclass(frozen=True)
class TrainedRun:
    """A run's folder, with its scores on dev. They are None if the labels were too few to hold any out."""

    path: Path
    loss: float | None
    accuracy: float | None
    epoch: int | None = None

    def __fspath__(self) -> str:
        return str(self.path)


@dataclass(frozen=True)
class ExportedBundle:
    """It serves as a path: `Classifier(bundle)`."""

    path: Path
    id: str
    tasks: tuple[str, ...]

    def __fspath__(self) -> str:
        return str(self.path)


def train(
    labels: Data,
    out: PathLike,
    *,
    task: Definition | Iterable[Definition] = (),
    start_from: PathLike | None = None,
    recipe: Definition = "default",
    base: str | None = None,
    epochs: int | None = None,
    dev: Data | None = None,
    exclude: Data | None = None,
    note: str = "",
    seed: int = 0,
) -> TrainedRun:
    """Fine-tune an encoder, resuming in `out`. With `start_from`, only fit heads on that bundle, in seconds."""
    if start_from is not None and (recipe != "default" or base or epochs or dev is not None):
        raise InputError(
            "--from keeps the bundle's encoder, so --recipe, --base, --epochs and --dev do not apply. "
            "To fine-tune a bundle's encoder, give it as --base."
        )
    chosen = load_recipe(recipe).on_base(base).changed(epochs=epochs, min_steps=0 if epochs else None)
    origin = None if start_from is None else _origin(start_from)
    sources, folder = sources_in(labels), Path(out)
    tasks, labelled, held_out = _read(sources, _tasks(several(task), origin), within_quota=recipe == "paper")
    held_out += read_items([] if exclude is None else sources_in(exclude))
    if origin:
        extension = extend(origin, without_families(labelled, held_out), tasks, seed, note)
        write_extension(extension, folder)
        return TrainedRun(folder, extension.dev.get("loss"), extension.dev.get("accuracy"))
    if (folder / RECORD).exists():
        raise InputError(f"{folder} holds a run of `train --from`. Choose another --out, or delete it.")
    names = [source_name(source) for source in sources]
    for one in tasks:
        require_two_classes(labelled, one, ", ".join(names))
    dev_labels = [] if dev is None else without_families(read_labels([dev], tasks), held_out)
    from .._training.train import train as fine_tune  # torch is slow to import: check the files first

    made = {"labels": [Path(name).name for name in names], "note": note}
    _, run = fine_tune(
        labelled, tasks, chosen, seed=seed, folder=folder, dev=dev_labels, exclude=held_out, provenance=made
    )
    scores = run.dev or {}
    return TrainedRun(folder, scores["loss"], scores["accuracy"], int(scores["epoch"]))


def _origin(path: PathLike) -> Bundle:
    return open_bundle(shipped("default") if path == "default" and not Path(path).exists() else path)


def _tasks(given: list[Definition], origin: Bundle | None) -> list[Task]:
    """A bare name means the bundle's task, if it has one of that name."""
    own = {task.name: task for task in origin.manifest.tasks} if origin else {}
    return [own[one] if isinstance(one, str) and one in own else load_task(one) for one in given]


def _read(
    sources: Sequence[Data], tasks: list[Task], within_quota: bool
) -> tuple[list[Task], list[Labelled], list[Item]]:
    projects = [Path(file.path) for file in map(as_file, sources) if file and is_project(Path(file.path))]
    if not projects:
        tasks = tasks or [load_task("mental")]
        return tasks, read_labels(sources, tasks), []
    if len(sources) > 1 or tasks:
        raise InputError("A label project has its own task: give it alone, without --task.")
    with Project.open(projects[0], read_only=True) as project:
        tests = [project.pool[ask.item].item for ask in project.asks if ask.purpose == "test"]
        return [project.task], project.labelled(project.labels("train", within_quota)), tests


def export(run: PathLike, out: PathLike, *, table: bool = True, report: Data | None = None) -> ExportedBundle:
    """Turn a run into a bundle. `report` holds labels to score for the model card."""
    if (Path(run) / RECORD).exists():
        from .._training.export_extension import export_extension as write
    else:
        from .._training.export import export as write
    manifest = write(Path(run), Path(out), table, [] if report is None else sources_in(report))
    return ExportedBundle(Path(out), manifest.id, tuple(task.name for task in manifest.tasks))
