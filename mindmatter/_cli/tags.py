"""tags."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, redirect_stdout
from pathlib import Path
from typing import Annotated, Any, Literal

import orjson
from typer import Option

from .._classifier import Classifier
from .._errors import InputError
from .._inference.paging import Level
from .._io.binary import write_parquet
from .._io.files import replacing
from .._io.output import started, write_csv
from .._results import Sense, Tag, extra_fields
from .options import Ids, Model, Overrides, PosName

TableFormat = Literal["csv", "jsonl", "parquet"]
_BY_ENDING: dict[str, TableFormat] = {".jsonl": "jsonl", ".parquet": "parquet"}


def tags(
    pos: PosName = None,
    task: Annotated[list[str] | None, Option(help="Repeat for several in one table. Default: the first.")] = None,
    label: Annotated[str | None, Option(help="Only entries with this label, in the first task.")] = None,
    min_probability: Annotated[float, Option(help="Only entries whose label is this likely.")] = 0,
    level: Annotated[Level, Option(help="A row per word, or per synset.")] = "word",
    format: Annotated[TableFormat | None, Option(help="Default: by --out, else csv.")] = None,
    out: Annotated[Path | None, Option(help="Default: standard output.")] = None,
    ids: Ids = False,
    model: Model = None,
    overrides: Overrides = None,
) -> None:
    """Write all of WordNet with its tags."""
    classifier = Classifier(model, overrides=overrides)
    names = list(dict.fromkeys(task or [next(iter(classifier.tasks))]))
    format = format or _BY_ENDING.get(out.suffix.lower() if out else "", "csv")
    fields = [*(["synset", "pos", "gloss"] if level == "sense" else ["lemma", "pos"]), *extra_fields(False, ids)]
    query: dict[str, Any] = {"label": label, "min_probability": min_probability, "level": level, "ids": ids}
    if len(names) == 1:
        found = started(classifier.tags(pos, task=names[0], **query))
        labels = classifier.tasks[names[0]]
        header = [*fields, "label", *(f"p_{one}" if one in (*fields, "label") else one for one in labels)]
        rows: Iterator[list[Any]] = ([*(getattr(tag, field) for field in fields), *_cells(tag)] for tag in found)
    else:
        header, rows = _joined(classifier, names, fields, pos, query)
    if format == "parquet":
        if out is None:
            raise InputError("Parquet needs a file. Name one with --out.")
        numbers = {f"{name}_{one}" for name in names for one in classifier.tasks[name]}
        write_parquet(out, header, header[len(fields) + 1 :] if len(names) == 1 else numbers, rows)
        return
    with ExitStack() as stack:
        if out:
            stack.enter_context(redirect_stdout(stack.enter_context(replacing(out))))
        if format == "csv":
            write_csv(sys.stdout, header, rows)
        else:
            objects = found if len(names) == 1 else (dict(zip(header, row, strict=True)) for row in rows)
            sys.stdout.writelines(orjson.dumps(one).decode() + "\n" for one in objects)


def _cells(tag: Tag | Sense) -> list[Any]:
    return [tag.label, *tag.probabilities.values()]


def _joined(
    classifier: Classifier, names: Sequence[str], fields: Sequence[str], pos: str | None, query: dict[str, Any]
) -> tuple[list[str], Iterator[list[Any]]]:
    """The first task chooses the rows. Another's cells are empty where it does not cover the part of speech."""
    first, *others = (classifier._scorer.head(name) for name in names)
    header = [*fields]
    for head in (first, *others):
        header += [head.task.name, *(f"{head.task.name}_{label}" for label in head.labels)]
    streams = [classifier.tags(task=head.task.name, level=query["level"]) for head in others]

    def row(tag: Tag | Sense) -> list[Any]:
        cells = [*(getattr(tag, field) for field in fields), *_cells(tag)]
        for head, stream in zip(others, streams, strict=True):
            if tag.pos in head.task.pos:  # the streams share one order, so its row lies ahead
                cells += _cells(next(one for one in stream if (getattr(one, fields[0]), one.pos) == tuple(cells[:2])))
            else:
                cells += [None] * (1 + len(head.labels))
        return cells

    return header, map(row, started(classifier.tags(pos, task=first.task.name, **query)))
