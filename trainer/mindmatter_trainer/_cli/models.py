"""train and export."""

from pathlib import Path
from typing import Annotated

import typer

from mindmatter._cli.options import Column, Encoding, InputFormat
from mindmatter._io.formats import File

from .._api import models
from .options import Base, Seed


def train(
    labels: Annotated[list[Path], typer.Argument(help="Labels files, or one label project.")],
    out: Annotated[Path, typer.Option(help="The run's folder. Repeat the command to resume.")] = Path("runs/latest"),
    task: Annotated[
        list[str] | None, typer.Option(help="A built-in task or a task file; repeat for more heads. Default: mental.")
    ] = None,
    start_from: Annotated[
        str | None, typer.Option("--from", help="Add or correct heads of this bundle, or of `default`, in seconds.")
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
    column: Column = None,
    input_format: InputFormat = None,
    encoding: Encoding = None,
) -> None:
    """Fine-tune an encoder on labels."""
    run = models.train(
        [File(path, column, input_format, encoding) for path in labels],
        out,
        task=task or (),
        start_from=start_from,
        recipe=recipe,
        base=base,
        epochs=epochs,
        dev=dev and File(dev, encoding=encoding),
        exclude=[File(path, encoding=encoding) for path in exclude] if exclude else None,
        note=note,
        seed=seed,
    )
    if run.loss is not None:
        stage = f"Best epoch {run.epoch}" if run.epoch else "Fitted"
        print(f"{stage}: dev loss {run.loss:.4f}, accuracy {run.accuracy:.3f}")
    print(f"Next: mindmatter export {out} --out BUNDLE")


def export(
    run: Annotated[Path, typer.Argument(help="A run, or a folder of runs from which the best by dev is taken.")],
    out: Annotated[Path, typer.Option(help="The bundle's folder. A bundle already there is replaced.")],
    table: Annotated[bool, typer.Option(help="Score all of WordNet, so that known words need no model.")] = True,
    report: Annotated[list[Path] | None, typer.Option(help="Labels to score for the model card.")] = None,
) -> None:
    """Turn a training run into a bundle."""
    bundle = models.export(run, out, table=table, report=report or None)
    print(f"Wrote {bundle.id} to {out}\nNext: mindmatter serve --model {out}")
