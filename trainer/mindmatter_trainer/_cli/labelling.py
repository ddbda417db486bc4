"""label."""

import getpass
import sys
import webbrowser
from collections import deque
from pathlib import Path
from typing import Annotated, Any

import typer
from mindmatter._cli.commands import Encoding
from typer import Option

from mindmatter._bundle.labels import read_labels
from mindmatter._errors import InputError

from .._active import sheets
from .._active.loop import Finished, Loop
from .._active.project import Project, runs_folder
from .._active.session import Session
from .._active.settings import LearnerName, Settings
from .._active.simulated import simulate as answer_from
from .._active.status import progress_text
from .._active.strategies import StrategyName
from .._active.web import serve_page
from .._corpus.documents import read_documents
from .._data.definitions import load_recipe, load_task, validated
from .._data.pool import read_pool

_ADJUSTABLE = ("strategy", "iterations", "quota", "max_asks")


def _new(help: str) -> Any:
    return Option(help=help, rich_help_panel="A new project")


def _loop(help: str) -> Any:
    return Option(help=help, rich_help_panel="The loop")


def _instead(help: str, *names: str) -> Any:
    return Option(*names, help=help, rich_help_panel="Instead of the page")


def label(
    project: Annotated[Path, typer.Argument(help="The project's file. It is created if --pool is given.")],
    pool: Annotated[Path | None, _new("The words to choose from: a list, or what `extract` wrote.")] = None,
    task: Annotated[str | None, _new("A task file, or a built-in task. Default: mental.")] = None,
    learner: Annotated[LearnerName | None, _new("Default: fast.")] = None,
    recipe: Annotated[str | None, _new("For fine-tuning. Default: `default`, or `paper` for that learner.")] = None,
    base: Annotated[str | None, _new("The encoder. Default: the recipe's.")] = None,
    annotators: Annotated[int | None, _new("With 2, two people label each word and a third settles.")] = None,
    test_size: Annotated[int | None, _new("Random words to label first, as a test set.")] = None,
    min_count: Annotated[int | None, _new("Leave out rarer words. Default: 2 for coreset, else 1.")] = None,
    seed: Annotated[int | None, _new("Default: 0.")] = None,
    strategy: Annotated[StrategyName | None, _loop("Default: entropy.")] = None,
    iterations: Annotated[int | None, _loop("T. Default: 5.")] = None,
    quota: Annotated[str | None, _loop("K: labels an iteration wants of each class, as 20 or 20,30.")] = None,
    max_asks: Annotated[int | None, _loop("M: the most words asked in an iteration. Default: 120.")] = None,
    vectors: Annotated[Path | None, _loop("fastText vectors (.bin or .vec) for coreset and cal.")] = None,
    corpus: Annotated[Path | None, _loop("Without --vectors, they are trained on this and the glosses.")] = None,
    batch_out: Annotated[Path | None, _instead("Write words to label to a .xlsx or .csv file.")] = None,
    batch_size: Annotated[int, Option(min=1, rich_help_panel="Instead of the page")] = 50,
    batch_in: Annotated[Path | None, _instead("Read a labelled batch.")] = None,
    annotator: Annotated[str | None, _instead("Who labels the batch. Default: your login name.")] = None,
    by_model: Annotated[bool, _instead("A model labelled the batch, not a person.", "--by-model")] = False,
    simulate: Annotated[Path | None, _instead("Answer from this labels file, then train.")] = None,
    labels_out: Annotated[Path | None, _instead("Write the training labels.")] = None,
    test_out: Annotated[Path | None, _instead("Write the test labels.")] = None,
    status: Annotated[bool, _instead("Only print the progress.", "--status")] = False,
    host: str = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535)] = 8765,
    browser: Annotated[bool, Option(help="Open the page in a browser.")] = True,
    encoding: Encoding = None,
) -> None:
    """Label words with active learning. Run it again to go on where you stopped."""
    options = {
        "learner": learner,
        "annotators": annotators,
        "test_size": test_size,
        "seed": seed,
        "strategy": strategy,
        "iterations": iterations,
        "quota": quota.split(",") if quota else None,
        "max_asks": max_asks,
    }
    given = {name: value for name, value in options.items() if value is not None}

    def new() -> Project:
        tag = load_task(task or "mental").model_copy(update={"refines": None})
        chosen = load_recipe(recipe or ("paper" if learner == "paper" else "default")).changed(base=base)
        settings = validated(Settings, {"recipe": chosen, **given}, "Settings")
        floor = min_count or (2 if strategy == "coreset" else 1)
        made = Project.in_memory(tag, settings, read_pool(pool or Path(), tag, floor, encoding))
        Loop(made).prepare(vectors, documents)  # a base that will not load then leaves no project behind
        return made

    for target in filter(None, (batch_out, labels_out, test_out)):
        sheets.require_new(target)
    documents = read_documents(corpus, None, encoding) if corpus else ()
    existed, batches = project.exists(), batch_in or batch_out or simulate
    read_only = bool(status or labels_out or test_out) and existed and not (batches or given)
    with Project.open(project, read_only, new if pool else None) as opened:
        if existed:
            _adjust(opened, given, task, base)
        loop = Loop(opened, runs_folder(project))
        if not read_only:
            loop.prepare(vectors if existed else None, documents)
        name = annotator or getpass.getuser()
        if batch_in:
            labelled, blank = sheets.read_batch(loop, batch_in, name, "model" if by_model else "person", encoding)
            print(f"Read {labelled} answers from {batch_in}." + f" {blank} rows have no label yet." * bool(blank))
        if batch_out:
            print(f"Wrote {sheets.write_batch(loop, batch_out, name, batch_size)} words to {batch_out}.")
        if simulate:
            _simulate(loop, simulate, annotator or "simulated", encoding)
        for path, purpose in ((labels_out, "train"), (test_out, "test")):
            if path:
                print(f"Wrote {sheets.write_labels(opened, path, purpose)} labels to {path}.")  # type: ignore[arg-type]
        if not (batches or status or labels_out or test_out):
            serve_page(Session(loop), host, port, lambda url: _announce(url, browser))
        if not simulate:
            print(progress_text(loop))


def _adjust(project: Project, given: dict[str, Any], task: str | None, base: str | None) -> None:
    stored = project.settings
    settings = validated(Settings, {**stored.model_dump(), **given}, "Settings")
    fixed = [name for name in given if name not in _ADJUSTABLE and getattr(settings, name) != getattr(stored, name)]
    fixed += ["task"] * bool(task and load_task(task).labels != project.task.labels)
    fixed += ["base"] * bool(base and base != stored.recipe.base)
    if fixed:
        raise InputError(
            f"This project was made with another --{fixed[0].replace('_', '-')}. Start a new one for that."
        )
    if settings != stored:
        project.change_settings(settings)


def _simulate(loop: Loop, path: Path, annotator: str, encoding: str | None) -> None:
    [reason] = deque(answer_from(loop, read_labels([path], [loop.project.task], encoding), annotator), maxlen=1)
    print(reason, progress_text(loop), sep="\n", flush=True)
    if isinstance(reason, Finished) and all(ask.settled for ask in loop.project.asks):
        loop.learner.finish()
        print(f"Next: mindmatter export {loop.learner.folder} --out BUNDLE")


def _announce(url: str, browser: bool) -> None:
    print(f"Label at {url} (Ctrl-C stops; every answer is already saved)", flush=True)
    if browser and sys.stdout.isatty():
        webbrowser.open(url)
