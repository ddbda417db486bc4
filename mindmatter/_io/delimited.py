"""CSV and TSV, with any common separator."""

import csv
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Literal

from .grids import Cells, Layout, count_titles, find_layout, grid_rows
from .rows import START, Reading, Row

Quotes = Literal["quoted", "plain"]

SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"  # under a lone column, a comma is text
_LONGEST_HEADER = 20_000
_MOST_LINES_IN_A_CELL = 10_000

csv.field_size_limit(64 << 20)


def split_line(line: str, separator: str) -> Cells:
    return next(csv.reader([line.rstrip("\n")], delimiter=separator, skipinitialspace=True), [])


def best_layout(start: Sequence[str], reading: Reading, separators: str = SEPARATORS) -> tuple[Layout, str] | None:
    """The layout of a file that begins with these lines, and its separator."""
    found = []
    for separator in separators:
        grid = [split_line(line[:_LONGEST_HEADER], separator) for line in start]
        if layout := find_layout(grid, reading):
            found.append((layout, separator if len(layout.columns) > 1 else _NO_SEPARATOR))
    return max(found, key=lambda pair: pair[0].merit, default=None)


def delimited_rows(
    lines: Iterator[str], reading: Reading, separators: str = SEPARATORS, quotes: Quotes | None = None
) -> Iterator[Row]:
    """On a tie, the first of `separators` wins."""
    start = list(islice(lines, START))
    found = best_layout(start, reading, separators)
    if found is None:
        first = next((line.strip() for line in start if line.strip()), "")
        raise reading.no_column(f"It begins with {first[:100]!r}." if first else "It is empty.")
    layout, separator = found
    count_titles([split_line(line, separator) for line in start], layout, reading)
    below = (line.rstrip("\n\x1a") + "\n" for line in chain(start[layout.first :], lines))
    if separator == "\t" and quotes != "quoted":
        grid = _tabbed_cells(below, layout, reading, quotes == "plain")
    else:
        grid = _quoted_cells(below, layout, reading, separator)
    return grid_rows(_with_one_separator(grid, len(layout.columns), separator, reading), layout, reading)


def _trimmed(line: str, separator: str, is_within_a_cell: bool) -> str:
    """Spaces after a row's closing quote would be an error. Any others may lie within a cell, and are kept."""
    if not (line.endswith(" \n") and (trimmed := line.rstrip(" \n")).endswith('"')):
        return line
    try:
        next(csv.reader(['"' * is_within_a_cell + trimmed], delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:  # the row does not end here
        return line
    return trimmed + "\n"


def _quoted_cells(
    lines: Iterator[str], layout: Layout, reading: Reading, separator: str
) -> Iterator[tuple[int, Cells]]:
    line = layout.first + 1  # on which the row being read begins
    trimmed = (_trimmed(text, separator, number > line) for number, text in enumerate(lines, line))
    reader = csv.reader(trimmed, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            yield line, cells
            line = layout.first + 1 + reader.line_num
    except csv.Error as error:
        raise reading.error(line, f"malformed row ({error}). Check its quotes.") from None


def _tabbed_cells(lines: Iterator[str], layout: Layout, reading: Reading, plain: bool) -> Iterator[tuple[int, Cells]]:
    """Spreadsheets put quotes around a TSV's cells, and most programs do not: each row is tried both ways."""
    width, number = len(layout.columns), layout.first + 1
    ahead: deque[str] = deque()
    while line := (ahead.popleft() if ahead else next(lines, "")):
        cells, taken = line.rstrip("\n").split("\t"), [line]
        if not plain and any(cell.lstrip().startswith('"') for cell in cells):
            quoted = _quoted_row(taken, ahead, lines)
            all_fit = all(one.count("\t") == width - 1 for one in taken if one.strip())
            if quoted is not None and len(taken) > 1 and all_fit and len(quoted) == width:
                raise reading.error(
                    number,
                    f"a quote here may begin a cell that ends on line {number + len(taken) - 1}, or be plain text. "
                    "Choose --input-format tsv-quoted or --input-format tsv-plain.",
                )
            if quoted is not None and not (all_fit and len(quoted) != width):
                cells = quoted
            else:
                ahead.extendleft(reversed(taken[1:]))
                taken = [line]
        yield number, cells
        number += len(taken)


def _quoted_row(taken: list[str], ahead: deque[str], lines: Iterator[str]) -> Cells | None:
    """The row that begins with `taken`, if its quotes are well formed. Each further line read is added to `taken`."""

    def following() -> Iterator[str]:
        yield _trimmed(taken[0], "\t", False)
        while len(taken) < _MOST_LINES_IN_A_CELL and (line := ahead.popleft() if ahead else next(lines, "")):
            taken.append(line)
            yield _trimmed(line, "\t", True)

    try:
        return next(csv.reader(following(), delimiter="\t", skipinitialspace=True, strict=True))
    except csv.Error:
        return None


def _with_one_separator(
    grid: Iterator[tuple[int, Cells]], width: int, separator: str, reading: Reading
) -> Iterator[tuple[int, Cells]]:
    for line, cells in grid:
        is_whole_row = len(cells) == 1 < width and any(cells[0].count(other) == width - 1 for other in SEPARATORS)
        if is_whole_row and cells[0].strip(SEPARATORS) and not cells[0].startswith("#"):
            raise reading.error(
                line, f"malformed row: its cells are not separated by {separator!r}, as the header's are."
            )
        yield line, cells
