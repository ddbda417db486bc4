"""experiment."""

from itertools import product
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from mindmatter._bundle.assets import file_hash
from mindmatter._bundle.labels import read_labels
from mindmatter._cli.options import Column, Encoding, InputFormat
from mindmatter._io.documents import read_documents
from mindmatter._io.formats import File

from .._active.opening import labelling_task, new_settings
from .._active.strategies import STRATEGIES
from .._data.labels import require_two_classes
from .._studies.report import write_report
from .._studies.trials import Study, read_recorded, run_trials
from .options import Base, Scheduler

_GRID: list[tuple[float | None, int | None]] = list(product((1e-5, 2e-5, 1e-4), (32, 64, 128)))


def experiment(
    labels: Annotated[Path, typer.Argument(help="The pool, with the labels that the simulated annotator gives.")],
    test: Annotated[Path, Option(help="Labels to score on. Their words are kept out of the pool.")],
    out: Annotated[Path, Option(help="Repeat the command to resume.")] = Path("runs/experiment"),
    strategy: Annotated[list[str] | None, Option(help="Repeat for several. Default: all.")] = None,
    learner: Annotated[list[str] | None, Option(help="fast or paper; repeat for both. Default: fast.")] = None,
    seeds: Annotated[int, Option(min=1, max=1000)] = 3,
    iterations: Annotated[int, Option(help="T.")] = 5,
    quota: Annotated[str, Option(help="K, as 20 or 20,30.")] = "20",
    max_asks: Annotated[int, Option(help="M.")] = 120,
    task: str = "mental",
    recipe: Annotated[str | None, Option(help="Default: `default` for fast, `paper` for paper.")] = None,
    base: Base = None,
    grid: Annotated[
        bool, Option("--grid", help="Run the paper learner at each of the paper's rates and batches.")
    ] = False,
    replay: Annotated[
        bool, Option("--replay", help="Ask the words in LABELS by its strategy and iteration columns.")
    ] = False,
    target: Annotated[float | None, Option(help="Report the labels needed for this F1 of the first label.")] = None,
    vectors: Annotated[Path | None, Option(help="fastText vectors for coreset and cal.")] = None,
    corpus: Annotated[Path | None, Option(help="Without --vectors, they are trained on this and the glosses.")] = None,
    scheduler: Scheduler = None,
    warm_start: Annotated[bool, Option(help="The fast learner starts from the labels' names and guideline.")] = True,
    column: Column = None,
    input_format: InputFormat = None,
    encoding: Encoding = None,
) -> None:
    """Compare strategies, learners and recipes with a simulated annotator."""
    tag, file = labelling_task(task), File(labels, column, input_format, encoding)
    recorded = read_recorded(file, tag) if replay else []
    answers = [one.answer for one in recorded] if replay else read_labels([file], [tag])
    require_two_classes(answers, tag, str(labels))
    strategies = strategy or sorted({one.strategy for one in recorded}) or list(STRATEGIES)
    loop = {"iterations": iterations, "quota": quota, "max_asks": max_asks} | (
        {} if warm_start else {"warm_start": False}
    )
    trials = []
    for name in dict.fromkeys(learner or ["paper" if grid else "fast"]):
        cells = _GRID if grid and name == "paper" else [(None, None)]
        for (rate, size), pick, seed in product(cells, strategies, range(seeds)):
            settings = new_settings({**loop, "learner": name, "strategy": pick, "seed": seed}, recipe, base)
            tuned = settings.recipe.changed(learning_rate=rate, batch_size=size)
            trials.append(settings.model_copy(update={"recipe": tuned}))
    study = Study(tag, answers, read_labels([File(test, encoding=encoding)], [tag]), recorded)
    source = vectors or corpus
    documents = read_documents(File(corpus, encoding=encoding)) if corpus else ()
    results = run_trials(study, trials, out, scheduler, vectors, documents, file_hash(source) if source else "")
    print(write_report(trials, results, tag.labels, out, target))
    print(f"Wrote tables.md, results.csv and curves.png in {out}")
