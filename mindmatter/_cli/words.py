"""classify and senses."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Any, TypeVar

from typer import Argument, Option

from .._classifier import Classifier
from .._io.files import STDIN
from .._io.formats import File
from .._io.output import chunked, print_csv, print_json, print_table, started
from .._io.word_files import is_function_word, read_words, row_pos, warn_if_mostly_unknown
from .._lexicon.pos import ALL_POS
from .._results import Result, WordSenses, extra_fields, result_fields
from .options import Column, Encoding, Ids, InputFormat, Model, OutputFormat, Overrides, PosName, file_unless_given

R = TypeVar("R", Result, WordSenses)
Input = tuple[str, str | None]  # a word and its part of speech
_CHUNK = 2000
_FUNCTION_WORD = "function word"

Words = Annotated[list[str] | None, Argument(help="Without words or --file, standard input is read.")]
WordFile = Annotated[Path | None, Option(help="A list with one word a line, or a table with a `word` column.")]
TaskName = Annotated[str | None, Option(help="One of the bundle's tasks. Default: its first.")]


def classify(
    words: Words = None,
    file: WordFile = None,
    pos: PosName = None,
    task: TaskName = None,
    format: OutputFormat = "table",
    guess: Annotated[bool, Option("--guess", help="Mend typos, and score new words from their spelling.")] = False,
    explain: Annotated[bool, Option("--explain", help="Show the glosses that the model reads.")] = False,
    ids: Ids = False,
    model: Model = None,
    overrides: Overrides = None,
    column: Column = None,
    input_format: InputFormat = None,
    encoding: Encoding = None,
) -> None:
    """Tag words."""
    classifier, extra = Classifier(model, overrides=overrides), extra_fields(explain, ids)
    results = _results(
        _Request(classifier, task, pos, words, File(file or STDIN, column, input_format, encoding)),
        lambda some, part: classifier.classify(some, part, task=task, guess=guess, explain=explain, ids=ids),
    )
    records = (result_fields(result, extra) for result in results)
    _print(classifier, task, format, records, records, ["word", "lemma", "pos", "label", "source", *extra])


def senses(
    words: Words = None,
    file: WordFile = None,
    pos: PosName = None,
    task: TaskName = None,
    format: OutputFormat = "table",
    ids: Ids = False,
    model: Model = None,
    overrides: Overrides = None,
    column: Column = None,
    input_format: InputFormat = None,
    encoding: Encoding = None,
) -> None:
    """Tag each sense of some words."""
    classifier = Classifier(model, overrides=overrides)
    results = _results(
        _Request(classifier, task, pos, words, File(file or STDIN, column, input_format, encoding)),
        lambda some, part: classifier.senses(some, part, task=task, ids=ids),
    )
    fields = ["word", "synset", "pos", "gloss", "label", *extra_fields(False, ids)]
    no_sense = dict.fromkeys([*fields[1:], "probabilities"])
    records = ({"word": one.word, **sense} for one in results for sense in [*map(asdict, one.senses)] or [no_sense])
    _print(classifier, task, format, results, records, fields)


class _Request:
    def __init__(
        self, classifier: Classifier, task: str | None, pos: str | None, words: list[str] | None, file: File
    ) -> None:
        self.parts = classifier._scorer.head(task).parts(pos)
        self.pos, self.words, self.file = pos, words or [], file_unless_given(words, file, "words")

    def inputs(self) -> Iterator[Input]:
        if self.file is None:
            return ((word, self.pos) for word in self.words)
        rows = read_words(self.file)
        return ((row["word"], self.pos or (_FUNCTION_WORD if is_function_word(row) else row_pos(row))) for row in rows)


def _results(request: _Request, call: Callable[[list[str], str | None], list[R]]) -> Iterator[R]:
    def stream() -> Iterator[R]:
        for number, chunk in enumerate(chunked(request.inputs(), _CHUNK)):
            results = _by_pos(chunk, request, call)
            if number == 0 and request.file:
                unknown = [result.word for result in results if result.source == "unknown"]
                warn_if_mostly_unknown(str(request.file), len(results), unknown, request.parts != ALL_POS)
            yield from results

    return started(stream())


def _by_pos(inputs: list[Input], request: _Request, call: Callable[[list[str], str | None], list[R]]) -> list[R]:
    """One call for each part of speech, with the results back in the order of `inputs`."""
    groups: dict[str | None, list[str]] = defaultdict(list)
    for word, pos in inputs:
        groups[pos].append(word)
    results = {}
    for pos, words in groups.items():
        if pos in (request.pos, *request.parts):
            results[pos] = iter(call(words, pos))
        else:  # a row's own part of speech that the task does not cover leaves that word unknown
            [unknown] = call([""], None)
            results[pos] = iter([replace(unknown, word=word) for word in words])
    return [next(results[pos]) for _, pos in inputs]


def _print(
    classifier: Classifier,
    task: str | None,
    format: str,
    results: Iterable[Any],
    records: Iterable[dict[str, Any]],
    fields: list[str],
) -> None:
    task = task or next(iter(classifier.tasks))
    if format == "json":
        print_json({"model": classifier.model, "task": task}, results)
    elif format == "csv":
        print_csv(records, fields, classifier.tasks[task])
    else:
        print_table(records, fields)
