"""label."""

import sys
import webbrowser
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from mindmatter._cli.options import Column, Encoding, InputFormat
from mindmatter._io.formats import File

from .._active.settings import LearnerName
from .._active.sheets import require_new
from .._active.strategies import STRATEGIES
from .._api.labelling import open_project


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
    strategy: Annotated[str | None, _loop(f"{', '.join(STRATEGIES)}. Default: margin; entropy for paper.")] = None,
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
    column: Column = None,
    input_format: InputFormat = None,
    encoding: Encoding = None,
) -> None:
    """Label words with active learning. Run it again to go on where you stopped."""
    for target in filter(None, (batch_out, labels_out, test_out)):
        require_new(target)
    writes, reads = batch_in or batch_out or simulate, status or labels_out or test_out
    with open_project(
        project,
        pool and File(pool, column, input_format, encoding),
        task=task,
        recipe=recipe,
        base=base,
        min_count=min_count,
        vectors=vectors,
        corpus=corpus and File(corpus, encoding=encoding),
        read_only=bool(reads and not writes),
        learner=learner,
        annotators=annotators,
        test_size=test_size,
        seed=seed,
        strategy=strategy,
        iterations=iterations,
        quota=quota,
        max_asks=max_asks,
    ) as opened:
        if batch_in:
            sheet = File(batch_in, encoding=encoding) if pool else File(batch_in, column, input_format, encoding)
            labelled, blank = opened.read_batch(sheet, annotator=annotator, by_model=by_model)
            print(f"Read {labelled} answers from {batch_in}." + (f" {blank} rows have no label yet." if blank else ""))
        if batch_out:
            print(f"Wrote {opened.write_batch(batch_out, batch_size, annotator=annotator)} words to {batch_out}.")
        if simulate:
            print(opened.ask(File(simulate, encoding=encoding), annotator=annotator or "simulated"))
        for path, test in ((labels_out, False), (test_out, True)):
            if path:
                print(f"Wrote {opened.write_labels(path, test=test)} labels to {path}.")
        if not (writes or reads):
            opened.serve(host, port, lambda url: _announce(url, browser))
        print(opened.status(), flush=True)
        if opened.complete:
            print(f"Next: mindmatter export {opened.finish()} --out BUNDLE")


def _announce(url: str, browser: bool) -> None:
    print(f"Label at {url} (Ctrl-C stops; every answer is already saved)", flush=True)
    if browser and sys.stdout.isatty():
        webbrowser.open(url)
