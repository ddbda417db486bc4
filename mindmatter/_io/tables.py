"""Tables as people save them: any common separator, a title above the header, blank rows, any letter case."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import IO

from .._errors import InputError
from .files import read_lines

SEPARATORS = ",;\t|"
HEADER_WITHIN = 50
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")

csv.field_size_limit(64 << 20)


@dataclass(frozen=True)
class Row:
    path: Path
    line: int
    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def whole_number(self, column: str) -> int | None:
        """None for an empty cell."""
        cell = re.sub(r"[.,]0{1,2}$", "", self[column])
        if re.fullmatch(r"\d(\.\d+)?[eE]\+?0?\d", cell) and float(cell).is_integer():
            return int(float(cell))
        # The number is whole, so a mark before three digits can only be grouping them.
        if cell and not re.fullmatch(r"\d{1,15}|\d{1,3}([,.'’\s]\d{3}){1,4}", cell):
            raise self.error(f"{column} must be a whole number, not {self[column]!r}.")
        return int(re.sub(r"\D", "", cell)) if cell else None

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.path}, line {self.line}: {problem}")


@dataclass(frozen=True)
class Header:
    index: int
    separator: str
    columns: list[str]


def column_name(cell: str) -> str:
    return "_".join(cell.strip().strip("#'\"").lower().replace("_", " ").replace("-", " ").split())


def split_line(line: str, separator: str) -> list[str]:
    return next(csv.reader([line.rstrip("\n")], delimiter=separator, skipinitialspace=True), [])


def find_header(lines: Sequence[str], keys: Collection[str], others: Collection[str] = ()) -> Header | None:
    """The line that names one of `keys`, and most of the columns that we know."""
    best, most = None, (0, False)
    for index, line in enumerate(lines):
        if len(line) > 20_000:
            continue
        for separator in SEPARATORS:
            columns = [column_name(cell) for cell in split_line(line, separator)]
            known = (len(set(columns) & {*keys, *others}), len(columns) > 1)
            if known > most and set(columns) & set(keys):
                # Under a lone column, a comma is text.
                best, most = Header(index, separator if len(columns) > 1 else "\x1f", columns), known
    return best


def read_table(
    path: Path, keys: Sequence[str], others: Collection[str] = (), encoding: str | None = None
) -> Iterator[Row]:
    """The rows of a table that has at least one of the columns `keys`."""
    lines = read_lines(path, encoding)
    return table_rows(path, lines, keys, others)


def table_rows(path: Path, lines: Iterator[str], keys: Sequence[str], others: Collection[str]) -> Iterator[Row]:
    start = list(islice(lines, HEADER_WITHIN))
    header = find_header(start, keys, others)
    if header is None:
        first = next((line.strip() for line in start if line.strip()), "")
        seen = f"It begins with {first[:100]!r}." if first else "It is empty."
        raise InputError(f"{path} has no header with a column named {' or '.join(keys)}. {seen}")
    return rows_below(path, chain(start, lines), header, [*keys, *others])


def rows_below(path: Path, lines: Iterable[str], header: Header, used: Collection[str]) -> Iterator[Row]:
    columns = header.columns
    for name in used:
        if columns.count(name) > 1:
            raise InputError(f"{path}, line {header.index + 1}: two columns are named {name}. Rename one.")
    below = (line.rstrip(" \n\x1a") + "\n" for line in islice(lines, header.index + 1, None))
    reader = csv.reader(below, delimiter=header.separator, skipinitialspace=True, strict=True)
    while True:
        line = header.index + 2 + reader.line_num
        try:
            cells = [_unguard(cell.strip()) for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            raise Row(path, line, {}).error(f"malformed row ({error}). Check its quotes.") from None
        if not any(cells) or is_fence(cells) or (len(columns) > 1 and _is_furniture(cells, columns)):
            continue
        row = Row(path, line, dict(zip(columns, cells, strict=False)))
        if any(cells[len(columns) :]):
            raise row.error(
                f"malformed row: {len(cells)} cells under {len(columns)} columns. "
                f"Put quotes around a cell that holds {header.separator!r}."
            )
        if len(cells) == 1 < len(columns) and any(cells[0].count(s) == len(columns) - 1 for s in SEPARATORS):
            raise row.error(f"malformed row: its cells are not separated by {header.separator!r}, as the header's are.")
        yield row


def is_fence(cells: Sequence[str]) -> bool:
    """The line around a table that was copied from Markdown."""
    return len(cells) == 1 and re.fullmatch(r"```\w*", cells[0]) is not None


def _is_furniture(cells: list[str], columns: list[str]) -> bool:
    """A comment, or the header again where two files were joined."""
    if cells[0].startswith("#") and not any(cells[1:]):
        return True
    return len(cells) == len(columns) and all(column_name(a) == b for a, b in zip(cells, columns, strict=True))


def _unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA_STARTS) else cell


def write_csv(file: IO[str], header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a CSV in which a spreadsheet finds no formula."""
    writer = csv.writer(file, lineterminator="\n")
    for row in chain([header], rows):
        writer.writerow([_guard(cell) if isinstance(cell, str) else cell for cell in row])


def _guard(cell: str) -> str:
    return f"'{cell}" if cell.startswith(_FORMULA_STARTS) or cell.lstrip().startswith(_FORMULA_STARTS) else cell
