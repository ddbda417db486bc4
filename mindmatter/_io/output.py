"""Results on a terminal, as CSV and as JSON. Each is printed as it comes, so that memory stays flat."""

import csv
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import IO, Any, TypeVar

import orjson

from .grids import FORMULA_STARTS

T = TypeVar("T")
_BAR = 20
_PRETTY_ROWS = 1000  # Rich takes a millisecond a row
_WIDEST = 120


def chunked(items: Iterable[T], size: int) -> Iterator[list[T]]:
    stream = iter(items)
    while chunk := list(islice(stream, size)):
        yield chunk


def sized_chunks(items: Iterable[T], size: int, size_of: Callable[[T], int]) -> Iterator[list[T]]:
    """Each chunk ends with the item that brings it to `size`."""
    chunk, total = [], 0
    for item in items:
        chunk.append(item)
        if (total := total + size_of(item)) >= size:
            yield chunk
            chunk, total = [], 0
    if chunk:
        yield chunk


def started(items: Iterable[T]) -> Iterator[T]:
    """The same items, with the first already made: a bad option or file then fails before anything is written."""
    stream = iter(items)
    return chain(list(islice(stream, 1)), stream)


def write_csv(file: IO[str], header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a CSV in which a spreadsheet finds no formula."""
    writer = csv.writer(file, lineterminator="\n")
    for row in chain([header], rows):
        writer.writerow([_guard(cell) if isinstance(cell, str) else cell for cell in row])


def _guard(cell: str) -> str:
    return f"'{cell}" if cell.startswith(FORMULA_STARTS) or cell.lstrip().startswith(FORMULA_STARTS) else cell


def print_json(fields: Mapping[str, Any], results: Iterable[Any]) -> None:
    """One object: the fields, then `results`."""
    sys.stdout.write(orjson.dumps({**fields, "results": []}).decode().removesuffix("]}"))
    for number, result in enumerate(results):
        sys.stdout.write("," * bool(number) + orjson.dumps(result).decode())
    print("]}")


def print_csv(records: Iterable[Mapping[str, Any]], fields: Sequence[str], labels: Sequence[str]) -> None:
    """The fields, then a column of probabilities for each label."""

    def cells(record: Mapping[str, Any]) -> list[object]:
        shares = record["probabilities"] or {}
        return [*(_flat(record[field]) for field in fields), *(shares.get(label) for label in labels)]

    write_csv(sys.stdout, [*fields, *(f"p_{x}" if x in fields else x for x in labels)], map(cells, records))


def print_table(records: Iterable[Mapping[str, Any]], fields: Sequence[str]) -> None:
    """The fields, then the probability of the label chosen, with a bar on a terminal."""
    with_bars = sys.stdout.isatty()

    def cells(record: Mapping[str, Any]) -> list[object]:
        share = (record["probabilities"] or {}).get(record["label"])
        shown = "" if share is None else f"{share:.2f}"
        if with_bars and share is not None:
            shown += " " + ("█" * round(share * _BAR)).ljust(_BAR, "░")
        return [*(_flat(record[field]) for field in fields), shown]

    print_rows([*fields, "probability"], map(cells, records))


def print_rows(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """The first rows set the columns' widths."""
    texts = ([printable(cell) for cell in row] for row in rows)
    start = list(islice(texts, _PRETTY_ROWS + 1))
    if not sys.stdout.isatty() or len(start) > _PRETTY_ROWS:
        widths = [min(_WIDEST, max(map(len, column))) for column in zip(header, *start, strict=True)]
        for row in chain([header], start, texts):
            print("  ".join(map(str.ljust, row, widths)).rstrip())
        return
    from rich.console import Console
    from rich.table import Column, Table

    table = Table(*(Column(name, no_wrap=name == "probability", overflow="fold") for name in header), box=None)
    for row in start:
        table.add_row(*row)
    Console(markup=False, highlight=False, emoji=False).print(table)


def printable(value: object) -> str:
    """Text without the control characters that a terminal would obey."""
    text = "-" if value is None else str(value)
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def _flat(value: object) -> object:
    return "; ".join(value) if isinstance(value, list) else value
