"""train and export."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer
from mindmatter._cli.commands import Encoding

from mindmatter._bundle.labels import Item, Labelled, read_labels
from mindmatter._bundle.tasks import Task
from mindmatter._errors import InputError

from .._active.project import Project, is_project
from .._data.definitions import load_recipe, load_task
from .._data.labels import read_items, require_two_classes, without_families
from .options import Base, Seed


def train(
    labels: Annotated[list[Path], typer.Argument(help="Labels files, or one label project.")],
    out: Annotated[Path, typer.Option(help="The run's folder. Repeat the command to resume.")] = Path("runs/latest"),
    task: Annotated[
        list[str] | None, typer.Option(help="A built-in task or a task file; repeat for more heads. Default: mental.")
    ] = None,
    recipe: Annotated[str, typer.Option(help="default, paper, or a recipe file.")] = "default",
    base: Base = None,
    epochs: Annotated[int | None, typer.Option(help="Default: the recipe's.")] = None,
    dev: Annotated[
        Path | None, typer.Option(help="Labels that choose the best epoch. Default: a held-out share.")
    ] = None,
    exclude: Annotated[
        list[Path] | None, typer.Option(help="Keep this file's words and their inflections out of training.")
    ] = None,
    note: Annotated[str, typer.Option(help="A sentence for the model card, such as who made the labels.")] = "",
    seed: Seed = 0,
    encoding: Encoding = None,
) -> None:
    """Fine-tune an encoder on labels."""
    chosen = load_recipe(recipe).changed(base=base, epochs=epochs, min_steps=0 if epochs else None)
    tasks, labelled, held_out = _read(labels, task or [], recipe == "paper", encoding)
    held_out += read_items(exclude or [], encoding)
    dev_labels = without_families(read_labels([dev], tasks, encoding), held_out) if dev else []
    from .._training.train import train as fine_tune  # torch is slow to import: check the files first

    _, run = fine_tune(
        labelled,
        tasks,
        chosen,
        seed=seed,
        folder=out,
        dev=dev_labels,
        exclude=held_out,
        provenance={"labels": [path.name for path in labels], "note": note},
    )
    scores = run.dev or {}
    print(f"Best epoch {scores['epoch']:.0f}: dev loss {scores['loss']:.4f}, accuracy {scores['accuracy']:.3f}")
    print(f"Next: mindmatter export {out} --out BUNDLE")


def _read(
    paths: Sequence[Path], names: list[str], within_quota: bool, encoding: str | None
) -> tuple[list[Task], list[Labelled], list[Item]]:
    if any(map(is_project, paths)):
        if len(paths) > 1 or names:
            raise InputError("A label project has its own task: give it alone, without --task.")
        with Project.open(paths[0], read_only=True) as project:
            tasks, labelled = [project.task], project.labelled(project.labels("train", within_quota))
            held_out = [project.pool[ask.item].item for ask in project.asks if ask.purpose == "test"]
    else:
        tasks = [load_task(name) for name in names or ["mental"]]
        labelled, held_out = read_labels(paths, tasks, encoding), []
    for task in tasks:
        require_two_classes(labelled, task, ", ".join(map(str, paths)))
    return tasks, labelled, held_out


def export(
    run: Annotated[Path, typer.Argument(help="A run, or a folder of runs from which the best by dev is taken.")],
    out: Annotated[Path, typer.Option(help="The bundle's folder. A bundle already there is replaced.")],
    table: Annotated[bool, typer.Option(help="Score all of WordNet, so that known words need no model.")] = True,
    report: Annotated[list[Path] | None, typer.Option(help="Labels to score for the model card.")] = None,
) -> None:
    """Turn a training run into a bundle."""
    from .._training.export import export as export_run

    manifest = export_run(run, out, table, report or [])
    print(f"Wrote {manifest.id} to {out}\nNext: mindmatter serve --model {out}")
