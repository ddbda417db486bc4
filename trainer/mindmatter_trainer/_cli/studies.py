"""evaluate, cross-validate, agreement and sentiwordnet."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from mindmatter._bundle.labels import read_labels
from mindmatter._classifier import Classifier
from mindmatter._cli.options import Column, Encoding, InputFormat, Model, Overrides
from mindmatter._errors import InputError
from mindmatter._io.formats import File
from mindmatter._io.output import print_rows, printable

from .._api import evaluation as api
from .._data.definitions import load_recipe, task_on_its_own
from .._data.labels import require_two_classes
from .._data.pool import identity, read_pool
from .._metrics.agreement import agreement as agreement_of
from .._metrics.agreement import agreement_text
from .._metrics.evaluation import Evaluation, evaluation, summary_text
from .._metrics.text import TextEvaluation, text_summary
from .options import Base, Seed

Labels = Annotated[Path, Argument(help="A labels file.")]
Tags = Annotated[Path | None, Option(help="A file of tags to use instead of a bundle.")]
TaskName = Annotated[str, Option(help="A built-in task or a task file.")]
Format = Annotated[Literal["table", "json"], Option()]
TwoWay = Annotated[str | None, Option(help="Also report this label against all the others.")]


def evaluate(
    labels: Labels,
    model: Model = None,
    overrides: Overrides = None,
    tags: Tags = None,
    task: Annotated[str | None, Option(help="Default: the bundle's first, or mental for --tags.")] = None,
    guess: Annotated[bool, Option("--guess", help="Score from spelling alone, as for unknown words.")] = False,
    two_way: TwoWay = None,
    errors: Annotated[int, Option(min=0, help="How many of the worst errors to list.")] = 10,
    share: Annotated[float | None, Option(help="Fit a calibration to this natural share of the first label.")] = None,
    format: Format = "table",
    column: Column = None,
    input_format: InputFormat = None,
    encoding: Encoding = None,
) -> None:
    """Score a bundle, or a file of tags, against labelled words or texts with marked words."""
    found = api.evaluate(
        File(labels, column, input_format, encoding),
        None if tags else Classifier(model, overrides=overrides),
        tags=tags and File(tags, encoding=encoding),
        task=task,
        guess=guess,
        two_way=two_way,
        errors=errors,
        share=share,
    )
    if isinstance(found, TextEvaluation):
        print(json.dumps(asdict(found), indent=2) if format == "json" else text_summary(found))
    else:
        _report(found, format)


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
    column: Column = None,
    input_format: InputFormat = None,
    encoding: Encoding = None,
) -> None:
    """Cross-validate labels, by default with a head on a frozen encoder."""
    tag = task_on_its_own(task)
    labelled = read_labels([File(labels, column, input_format, encoding)], [tag])
    require_two_classes(labelled, tag, str(labels))
    from .._studies.folds import cross_validated  # imports torch

    predictions = cross_validated(labelled, tag, load_recipe("default").on_base(base), folds, seed, fine_tune)
    _report(evaluation(predictions, two_way, errors), format)


def _report(found: Evaluation, format: str) -> None:
    if format == "json":
        print(json.dumps(found.as_json(), indent=2))
        return
    print(summary_text(found))
    for name, part in (found.by_pos | ({"two-way": found.two_way} if found.two_way else {})).items():
        print(f"\n{name}: {summary_text(part)}")
    if worst := [asdict(mistake) for mistake in found.worst_errors]:
        print("\nWorst errors")
        print_rows(list(worst[0]), [[printable(cell)[:60] for cell in mistake.values()] for mistake in worst])
    if found.calibration:
        print(f"\ncalibration: {found.calibration}")


def agreement(
    first: Labels,
    second: Labels,
    task: TaskName = "mental",
    two_way: TwoWay = None,
    format: Format = "table",
    column: Column = None,
    input_format: InputFormat = None,
    encoding: Encoding = None,
) -> None:
    """Measure how far two labels files agree on the words that both have."""
    tag = task_on_its_own(task)
    one, other = (
        {identity(row.item, tag): row.labels[tag.name] for row in read_labels([file], [tag])}
        for file in (File(path, column, input_format, encoding) for path in (first, second))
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
    column: Column = None,
    input_format: InputFormat = None,
    encoding: Encoding = None,
) -> None:
    """Compare adjectives' tags with SentiWordNet's subjectivity."""
    from .._studies.subjectivity import KINDS, subjectivity  # imports NLTK

    if pool and tags:
        raise InputError("--pool needs a bundle, not --tags.")
    if tags:
        tag = task_on_its_own(task or "mental")
        given = read_labels([File(tags, column, input_format, encoding)], [tag])
        pairs = [(one.item.word, one.labels[tag.name]) for one in given if one.item.pos in (None, "adj")]
    else:
        classifier = Classifier(model)
        tag, lexicon = api.head_for(classifier, task).task, classifier._scorer.lexicon
        words = [lexicon.lemmas[row] for row in lexicon.rows(["adj"])]
        if pool:
            adjectives = tag.model_copy(update={"pos": ("adj",)})
            words = [one.item.word for one in read_pool(File(pool, column, input_format, encoding), adjectives)]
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
