"""evaluate, cross-validate, agreement and sentiwordnet."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal

from mindmatter._cli.commands import Encoding, Model
from typer import Argument, Option

from mindmatter._bundle.labels import read_labels
from mindmatter._bundle.tasks import Task
from mindmatter._classifier import Classifier
from mindmatter._errors import InputError
from mindmatter._io.output import print_rows, printable

from .._data.definitions import load_recipe, load_task
from .._data.labels import require_two_classes
from .._data.pool import identity, read_pool
from .._metrics import evaluation
from .._metrics.agreement import agreement as agreement_of
from .._metrics.agreement import agreement_text
from .options import Base, Seed

Labels = Annotated[Path, Argument(help="A labels file.")]
Tags = Annotated[Path | None, Option(help="A file of tags to use instead of a bundle.")]
TaskName = Annotated[str, Option(help="A built-in task or a task file.")]
Format = Annotated[Literal["table", "json"], Option()]
TwoWay = Annotated[str | None, Option(help="Also report this label against all the others.")]


def _tagger(model: Path | None, tags: Path | None, task: str | None) -> tuple[Classifier | None, Task]:
    """The bundle, unless there is a file of tags, and the task with every label that it can answer."""
    if tags:
        own = load_task(task or "mental")
        rest = [x for x in load_task(own.refines.task).labels if x != own.refines.label] if own.refines else []
        return None, own.model_copy(update={"labels": (*own.labels, *rest)})
    classifier = Classifier(model)
    head = classifier._scorer.head(load_task(task).name if task and task.endswith(".toml") else task)
    return classifier, head.task.model_copy(update={"labels": head.labels})


def evaluate(
    labels: Labels,
    model: Model = None,
    tags: Tags = None,
    task: Annotated[str | None, Option(help="Default: the bundle's first, or mental for --tags.")] = None,
    guess: Annotated[bool, Option("--guess", help="Score from spelling alone, as for unknown words.")] = False,
    two_way: TwoWay = None,
    errors: Annotated[int, Option(min=0, help="How many of the worst errors to list.")] = 10,
    share: Annotated[float | None, Option(help="Fit a calibration to this natural share of the first label.")] = None,
    format: Format = "table",
    encoding: Encoding = None,
) -> None:
    """Score a bundle, or a file of tags, against labels."""
    if guess and tags:
        raise InputError("--guess needs a bundle, not --tags.")
    classifier, tag = _tagger(model, tags, task)
    labelled = read_labels([labels], [tag], encoding)
    if classifier:
        predictions = evaluation.bundle_predictions(classifier, tag.name, labelled, guess)
    else:
        given = read_labels([tags or Path()], [tag], encoding)
        predictions = evaluation.file_predictions(given, tag.name, tag.labels, labelled)
    extra = {"calibration": evaluation.calibration(predictions, share)} if share is not None else {}
    _report(predictions, two_way, errors, format, extra)


def cross_validate(
    labels: Labels,
    task: TaskName = "mental",
    folds: Annotated[int, Option(min=2)] = 10,
    base: Base = None,
    fine_tune: Annotated[bool, Option("--fine-tune", help="Fine-tune for each fold, which is slow.")] = False,
    two_way: TwoWay = None,
    errors: Annotated[int, Option(min=0, help="How many of the worst errors to list.")] = 0,
    seed: Seed = 0,
    format: Format = "table",
    encoding: Encoding = None,
) -> None:
    """Cross-validate labels, by default with a head on a frozen encoder."""
    _, tag = _tagger(None, labels, task)
    labelled = read_labels([labels], [tag], encoding)
    require_two_classes(labelled, tag, str(labels))
    from .._studies.folds import cross_validated  # imports torch

    predictions = cross_validated(
        labelled,
        tag.model_copy(update={"refines": None}),
        load_recipe("default").changed(base=base),
        folds,
        seed,
        fine_tune,
    )
    _report(predictions, two_way, errors, format, {})


def _report(
    predictions: evaluation.Predictions, two_way: str | None, errors: int, format: str, extra: dict[str, Any]
) -> None:
    whole, parts = evaluation.summary(predictions), evaluation.by_pos(predictions)
    binary = {"two_way": evaluation.summary(predictions.two_way(two_way))} if two_way else {}
    worst = evaluation.worst_errors(predictions, errors)
    if format == "json":
        print(json.dumps({**whole, "by_pos": parts, **binary, "worst_errors": worst, **extra}, indent=2))
        return
    print(evaluation.summary_text(whole))
    for name, found in (parts | binary).items():
        print(f"\n{name.replace('_', '-')}: {evaluation.summary_text(found)}")
    if worst:
        print("\nWorst errors")
        print_rows(list(worst[0]), [[printable(cell)[:60] for cell in error.values()] for error in worst])
    for name, value in extra.items():
        print(f"\n{name}: {value}")


def agreement(
    first: Labels,
    second: Labels,
    task: TaskName = "mental",
    two_way: TwoWay = None,
    format: Format = "table",
    encoding: Encoding = None,
) -> None:
    """Measure how far two labels files agree on the words that both have."""
    _, tag = _tagger(None, first, task)
    one, other = (
        {identity(row.item, tag): row.labels[tag.name] for row in read_labels([path], [tag], encoding)}
        for path in (first, second)
    )
    if not (common := [key for key in one if key in other]):
        raise InputError(f"{first} and {second} have no word in common.")
    if two_way and two_way not in tag.labels:
        raise InputError(f"Unknown label {two_way!r}. The labels are {', '.join(tag.labels)}.")
    sides = [[labels[key] for key in common] for labels in (one, other)]
    found = agreement_of(*sides)
    binary = two_way and agreement_of(*([x if x == two_way else f"not {two_way}" for x in side] for side in sides))
    if format == "json":
        print(json.dumps(found | ({"two_way": binary} if binary else {}), indent=2))
    else:
        print(agreement_text(found) + (f"\nTwo-way: {agreement_text(binary)}" if binary else ""))


def sentiwordnet(
    model: Model = None,
    tags: Tags = None,
    pool: Annotated[Path | None, Option(help="With a bundle, only these words. Default: every adjective.")] = None,
    task: Annotated[str | None, Option(help="Default: the bundle's first, or mental for --tags.")] = None,
    format: Format = "table",
    encoding: Encoding = None,
) -> None:
    """Compare adjectives' tags with SentiWordNet's subjectivity."""
    from .._studies.subjectivity import KINDS, subjectivity  # imports NLTK

    if pool and tags:
        raise InputError("--pool needs a bundle, not --tags.")
    classifier, tag = _tagger(model, tags, task)
    if classifier is None:
        given = read_labels([tags or Path()], [tag], encoding)
        pairs = [(one.item.word, one.labels[tag.name]) for one in given if one.item.pos in (None, "adj")]
    else:
        lexicon = classifier._scorer.lexicon
        words = [lexicon.lemmas[row] for row in lexicon.rows(["adj"])]
        if pool:
            words = [one.item.word for one in read_pool(pool, tag.model_copy(update={"pos": ("adj",)}), 1, encoding)]
        pairs = [(result.word, result.label or "") for result in classifier.classify(words, "adj", task=tag.name)]
    if not (counts := subjectivity(pairs)):
        raise InputError("None of the tagged words is an adjective in WordNet.")
    shares = {
        x: {"words": n.total(), **{kind: round(n[kind] / n.total(), 3) for kind in KINDS}} for x, n in counts.items()
    }
    if format == "json":
        print(json.dumps(shares, indent=2))
    else:
        rows = [[label, str(row["words"]), *(f"{row[kind]:.1%}" for kind in KINDS)] for label, row in shares.items()]
        print_rows(["label", "words", *KINDS], rows)
