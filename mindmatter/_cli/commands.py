"""The commands that need only the core: classify, senses and tags."""

import sys
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack, redirect_stdout
from dataclasses import asdict
from itertools import chain, islice
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import orjson
import typer

from .._classifier import Classifier
from .._errors import InputError
from .._inference.paging import Level
from .._io.files import STDIN, replacing
from .._io.output import print_csv, print_table
from .._io.word_files import read_words, row_pos
from .._lexicon.pos import Pos
from .._results import result_fields

T = TypeVar("T")

Words = Annotated[list[str] | None, typer.Argument(help="Without words or --file, standard input is read.")]
File = Annotated[Path | None, typer.Option(help="A list with one word a line, or a CSV with a `word` column.")]
PosOption = Annotated[Pos | None, typer.Option(help="Only this part of speech.")]
TaskOption = Annotated[str | None, typer.Option(help="One of the bundle's tasks. Default: its first.")]
Model = Annotated[Path | None, typer.Option(envvar="MINDMATTER_MODEL", help="A bundle. Default: the shipped one.")]
Encoding = Annotated[str | None, typer.Option(help="The file's encoding, if it is not recognised.")]
Format = Annotated[Literal["table", "csv", "json"], typer.Option()]


def classify(
    words: Words = None,
    file: File = None,
    pos: PosOption = None,
    task: TaskOption = None,
    format: Format = "table",
    guess: Annotated[bool, typer.Option("--guess", help="Score words that WordNet lacks from their spelling.")] = False,
    explain: Annotated[bool, typer.Option("--explain", help="Show the glosses that the model reads.")] = False,
    model: Model = None,
    encoding: Encoding = None,
) -> None:
    """Tag words."""
    classifier = Classifier(model)
    results = _by_pos(
        _inputs(words, file, pos, encoding),
        lambda group, part: classifier.classify(group, part, task=task, guess=guess, explain=explain),
    )
    extra = ("glosses", "truncated") if explain else ()
    records = [result_fields(result, extra) for result in results]
    fields = ["word", "lemma", "pos", "label", "source", *extra]
    _print(classifier, task, format, records, records, fields)


def senses(
    words: Words = None,
    file: File = None,
    pos: PosOption = None,
    task: TaskOption = None,
    format: Format = "table",
    model: Model = None,
    encoding: Encoding = None,
) -> None:
    """Tag each sense of some words."""
    classifier = Classifier(model)
    results = _by_pos(
        _inputs(words, file, pos, encoding), lambda group, part: classifier.senses(group, part, task=task)
    )
    unknown = dict.fromkeys(["synset", "pos", "gloss", "label", "probabilities"])
    records = [
        {"word": result.word, **sense} for result in results for sense in [*map(asdict, result.senses)] or [unknown]
    ]
    _print(classifier, task, format, results, records, ["word", "synset", "pos", "gloss", "label"])


def tags(
    pos: PosOption = None,
    task: TaskOption = None,
    label: Annotated[str | None, typer.Option(help="Only entries with this label.")] = None,
    min_probability: Annotated[float, typer.Option(help="Only entries whose label is this likely.")] = 0,
    level: Annotated[Level, typer.Option(help="A row per word, or per synset.")] = "word",
    format: Annotated[Literal["csv", "jsonl"] | None, typer.Option(help="Default: by --out, else csv.")] = None,
    out: Annotated[Path | None, typer.Option(help="Default: standard output.")] = None,
    model: Model = None,
) -> None:
    """Write the whole tagged lexicon."""
    classifier = Classifier(model)
    found = classifier.tags(pos, task=task, label=label, min_probability=min_probability, level=level)
    found = chain(list(islice(found, 1)), found)  # a bad option fails before anything is written
    fields = ["synset", "pos", "gloss", "label"] if level == "sense" else ["lemma", "pos", "label"]
    with ExitStack() as stack:
        if out:
            stack.enter_context(redirect_stdout(stack.enter_context(replacing(out))))
        if format == "jsonl" or (format is None and out and out.suffix == ".jsonl"):
            sys.stdout.writelines(orjson.dumps(tag).decode() + "\n" for tag in found)
        else:
            records = ({name: getattr(tag, name) for name in [*fields, "probabilities"]} for tag in found)
            print_csv(records, fields, classifier.tasks[task or next(iter(classifier.tasks))])


def _inputs(
    words: list[str] | None, file: Path | None, pos: Pos | None, encoding: str | None
) -> list[tuple[str, Pos | None]]:
    if words and file:
        raise InputError("Give words or --file, not both.")
    if words and words != ["-"]:
        return [(word, pos) for word in words]
    if not words and file is None and sys.stdin.isatty():
        raise InputError("Give some words, a --file, or a list on standard input.")
    return [(row["word"], pos or row_pos(row)) for row in read_words(file or STDIN, encoding)]


def _by_pos(inputs: list[tuple[str, Pos | None]], call: Callable[[list[str], Pos | None], list[T]]) -> list[T]:
    """One call for each part of speech, with the results back in the order of `inputs`."""
    groups: dict[Pos | None, list[str]] = defaultdict(list, {} if inputs else {None: []})
    for word, pos in inputs:
        groups[pos].append(word)
    results = {pos: iter(call(group, pos)) for pos, group in groups.items()}
    return [next(results[pos]) for _, pos in inputs]


def _print(
    classifier: Classifier,
    task: str | None,
    format: str,
    results: list[Any],
    records: list[dict[str, Any]],
    fields: list[str],
) -> None:
    task = task or next(iter(classifier.tasks))
    if format == "json":
        print(orjson.dumps({"model": classifier.model, "task": task, "results": results}).decode())
    elif format == "csv":
        print_csv(records, fields, classifier.tasks[task])
    else:
        print_table(records, fields)
