"""Results on a terminal and as CSV."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

from .tables import write_csv

_BAR = 20
_PRETTY_ROWS = 1000  # Rich takes a millisecond a row


def print_csv(records: Iterable[Mapping[str, Any]], fields: Sequence[str], labels: Sequence[str]) -> None:
    """The fields, then a column of probabilities for each label."""

    def cells(record: Mapping[str, Any]) -> list[object]:
        shares = record["probabilities"] or {}
        return [*(_flat(record[field]) for field in fields), *(shares.get(label) for label in labels)]

    write_csv(sys.stdout, [*fields, *(f"p_{x}" if x in fields else x for x in labels)], map(cells, records))


def print_table(records: Sequence[Mapping[str, Any]], fields: Sequence[str]) -> None:
    """The fields, then the probability of the label chosen, with a bar on a terminal."""
    shares = [(record["probabilities"] or {}).get(record["label"]) for record in records]
    rows = [
        [*(printable(_flat(record[field])) for field in fields), "" if share is None else f"{share:.2f}"]
        for record, share in zip(records, shares, strict=True)
    ]
    header = [*fields, "probability"]
    if sys.stdout.isatty():
        for row, share in zip(rows, shares, strict=True):
            row[-1] += "" if share is None else " " + ("█" * round(share * _BAR)).ljust(_BAR, "░")
    print_rows(header, rows)


def print_rows(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    if not sys.stdout.isatty() or len(rows) > _PRETTY_ROWS:
        widths = [min(40, max(map(len, column))) for column in zip(header, *rows, strict=True)]
        for row in chain([header], rows):
            print("  ".join(map(str.ljust, row, widths)).rstrip())
        return
    from rich.console import Console
    from rich.table import Column, Table

    table = Table(*(Column(name, no_wrap=name == "probability", overflow="fold") for name in header), box=None)
    for row in rows:
        table.add_row(*row)
    Console(markup=False, highlight=False, emoji=False).print(table)


def printable(value: object) -> str:
    """Text without the control characters that a terminal would obey."""
    text = "-" if value is None else str(value)
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def _flat(value: object) -> object:
    return "; ".join(value) if isinstance(value, list) else value
