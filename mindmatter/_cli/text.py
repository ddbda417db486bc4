"""classify-text."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .._classifier import Classifier
from .._io.documents import document_rows
from .._io.files import STDIN
from .._io.formats import File
from .._io.output import print_json, print_rows, sized_chunks, started, write_csv
from .._results import TextResult, TextWord
from .._text.linker import load_linker
from .._text.tagging import chosen_heads
from .options import Column, Encoding, InputFormat, Model, OutputFormat, Overrides, Paragraphs, file_unless_given

_CHUNK_CHARACTERS = 30_000
_FIELDS = ("start", "end", "word", "lemma", "pos", "synset", "offset", "sense_key", "confidence")


def classify_text(
    texts: Annotated[list[str] | None, Argument(help="Without texts or --file, standard input is read.")] = None,
    file: Annotated[Path | None, Option(help="A corpus: a table, JSON, plain text or a folder.")] = None,
    task: Annotated[list[str] | None, Option(help="Repeat for several. Default: the bundle's first.")] = None,
    format: OutputFormat = "table",
    model: Model = None,
    overrides: Overrides = None,
    column: Column = None,
    input_format: InputFormat = None,
    encoding: Encoding = None,
    paragraphs: Paragraphs = False,
) -> None:
    """Tag the words of sentences, each by the sense that it has there."""
    classifier = Classifier(model, overrides=overrides)
    labels = {head.task.name: head.labels for head in chosen_heads(classifier._scorer, task)}
    corpus = file_unless_given(texts, File(file or STDIN, column, input_format, encoding, paragraphs), "texts")
    given = (text for text, _ in document_rows(corpus)) if corpus else texts or []
    chunks = sized_chunks(given, _CHUNK_CHARACTERS, lambda text: len(text) + 30)
    results = started(result for chunk in chunks for result in classifier.classify_text(chunk, tasks=list(labels)))
    if format == "json":
        print_json({"model": classifier.model, "linker": load_linker().manifest.id}, results)
    elif format == "csv":
        columns = [column for name, some in labels.items() for column in (name, *(f"{name}_{x}" for x in some))]
        write_csv(sys.stdout, ["document", *_FIELDS, *columns], (_cells(*one, labels) for one in _numbered(results)))
    else:
        rows = ([n, one.word, one.synset, *(_shown(one, name) for name in labels)] for n, one in _numbered(results))
        print_rows(["text", "word", "sense", *labels], rows)


def _numbered(results: Iterable[TextResult]) -> Iterator[tuple[int, TextWord]]:
    return ((number, word) for number, result in enumerate(results, 1) for word in result.words)


def _cells(number: int, word: TextWord, labels: dict[str, tuple[str, ...]]) -> list[object]:
    cells = [number, *(getattr(word, field) for field in _FIELDS)]
    for task, some in labels.items():
        tag = word.tags.get(task)
        cells += [tag.label, *tag.probabilities.values()] if tag else [None] * (1 + len(some))
    return cells


def _shown(word: TextWord, task: str) -> str | None:
    tag = word.tags.get(task)
    return f"{tag.label} {tag.probabilities[tag.label]:.2f}" if tag else None
