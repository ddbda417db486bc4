"""experiment."""

from itertools import product
from pathlib import Path
from typing import Annotated

import typer
from mindmatter._cli.commands import Encoding
from typer import Option

from mindmatter._bundle.bundle import file_hash
from mindmatter._bundle.labels import read_labels

from .._active.settings import Settings
from .._active.strategies import STRATEGIES
from .._corpus.documents import read_documents
from .._data.definitions import load_recipe, load_task, validated
from .._data.labels import require_two_classes
from .._studies.report import write_report
from .._studies.trials import Study, read_recorded, run_trials
from .options import Base, Scheduler

_GRID = list(product((1e-5, 2e-5, 1e-4), (32, 64, 128)))


def experiment(
    labels: Annotated[Path, typer.Argument(help="The pool, with the labels that the simulated annotator gives.")],
    test: Annotated[Path, Option(help="Labels to score on. Their words are kept out of the pool.")],
    out: Annotated[Path, Option(help="Repeat the command to resume.")] = Path("runs/experiment"),
    strategy: Annotated[list[str] | None, Option(help="Repeat for several. Default: all four.")] = None,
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
    encoding: Encoding = None,
) -> None:
    """Compare strategies, learners and recipes with a simulated annotator."""
    tag = load_task(task).model_copy(update={"refines": None})
    recorded = read_recorded(labels, tag, encoding) if replay else []
    answers = [one.answer for one in recorded] if replay else read_labels([labels], [tag], encoding)
    require_two_classes(answers, tag, str(labels))
    strategies = strategy or sorted({one.strategy for one in recorded}) or list(STRATEGIES)
    loop = {"iterations": iterations, "quota": quota.split(","), "max_asks": max_asks}
    trials = []
    for name in dict.fromkeys(learner or ["paper" if grid else "fast"]):
        plain = load_recipe(recipe or ("paper" if name == "paper" else "default")).changed(base=base)
        cells = [plain.changed(learning_rate=rate, batch_size=size) for rate, size in _GRID]
        for one, pick, seed in product(cells if grid and name == "paper" else [plain], strategies, range(seeds)):
            fields = {**loop, "recipe": one, "learner": name, "strategy": pick.lower(), "seed": seed}
            trials.append(validated(Settings, fields, "Settings"))
    study = Study(tag, answers, read_labels([test], [tag], encoding), recorded)
    source = vectors or corpus
    documents = read_documents(corpus, None, encoding) if corpus else ()
    results = run_trials(study, trials, out, scheduler, vectors, documents, file_hash(source) if source else "")
    print(write_report(trials, results, tag.labels, out, target))
    print(f"Wrote tables.md, results.csv and curves.png in {out}")
