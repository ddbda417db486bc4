"""A grid of cells as people lay it out: a title above the header, blank rows, any letter case, or no header."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from .rows import Reading, Row, column_name, is_number

Cells = list[str]

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_USUAL_NAMES = {"id", "count", "freq", "frequency", "label", "note", "notes", "pos", "upos", "token", "term", "rating"}

log = logging.getLogger("mindmatter")


@dataclass(frozen=True)
class Layout:
    """The data begins at `first`, counted from 0. Of two layouts, the one with more `merit` is the likelier."""

    first: int
    columns: list[str]
    has_header: bool
    merit: tuple[int, int]


def find_layout(start: Sequence[Cells], reading: Reading) -> Layout | None:
    if reading.place is None:
        return _under_a_header(start, reading, set(reading.keys))
    named = _under_a_header(start, reading, set(reading.wanted.keys))
    return named if named and len(named.columns) > 1 else _by_width(start)


def _under_a_header(start: Sequence[Cells], reading: Reading, keys: set[str]) -> Layout | None:
    """The header is the row that names one of `keys`, and most of the columns that we know."""
    layouts = []
    for index, cells in enumerate(start):
        columns = [column_name(cell) for cell in cells]
        known = set(columns) & {*keys, *reading.wanted.others, *_USUAL_NAMES}
        if known & keys and (len(known) > 1 or not _is_data(start, index)):
            layouts.append(Layout(index + 1, columns, True, (len(known), len(columns) > 1)))
    return max(layouts, key=lambda layout: layout.merit, default=None)


def _is_data(start: Sequence[Cells], index: int) -> bool:
    """Whether a row that holds "word" or "text" is like those above it, and so no header."""
    cells, above = start[index], [_filled(row) for row in start[:index]]
    if any(above) and any(map(is_number, cells)):
        return True
    return bool(above) and _filled(cells) > 1 and all(count == _filled(cells) for count in above)


def _by_width(start: Sequence[Cells]) -> Layout | None:
    """With no known header, the table begins at the first row of the commonest width."""
    widths = [len(cells) for cells in start if any(cells)]
    if not widths:
        return None
    width = max(sorted(set(widths), reverse=True), key=widths.count)
    rows = [
        (index, cells) for index, cells in enumerate(start) if len(cells) == width and _filled(cells) >= min(2, width)
    ]
    if not rows:
        return None
    (index, top), below = rows[0], [cells for _, cells in rows[1:]]
    over_numbers = any(all(map(is_number, column)) for column in zip(*below, strict=True))
    names = [column_name(cell) for cell in top]
    is_header = not any(map(is_number, top)) and (over_numbers or not _USUAL_NAMES.isdisjoint(names))
    merit = (0, widths.count(width) if width > 1 else 0)
    return Layout(index + is_header, names if is_header else [""] * width, is_header, merit)


def _filled(cells: Cells) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def count_titles(start: Sequence[Cells], layout: Layout, reading: Reading) -> None:
    above = start[: layout.first - layout.has_header]
    if titles := sum(_filled(cells) > 0 and not is_fence(cells) for cells in above):
        reading.passed_over["above the table"] += titles


def grid_rows(grid: Iterable[tuple[int, Cells]], layout: Layout, reading: Reading) -> Iterator[Row]:
    """The rows of (line, cells) pairs that lie below the header."""
    for name in (*reading.keys, *reading.wanted.others):
        if layout.columns.count(name) > 1:
            other_names = ' ("part of speech" and "word class" count as pos)' * (name == "pos")
            raise reading.error(layout.first, f"two columns are named {name}{other_names}. Rename one.")
    columns = reading.with_key(layout.columns)
    if not layout.has_header:
        log.warning("%s has no header that is known here, so its first row is read as data.", reading.source)
    for line, raw in grid:
        cells = [_unguard(cell.strip()) for cell in raw]
        if not any(cells) or is_fence(cells):
            continue
        if len(columns) > 1 and _is_furniture(cells, layout.columns):
            reading.passed_over["with a comment or the header again"] += 1
        elif any(cells[len(columns) :]):
            raise reading.error(
                line,
                f"malformed row: {len(cells)} cells under {len(columns)} columns. "
                "Put quotes around a cell that holds the separator.",
            )
        else:
            yield Row(reading.source, line, dict(zip(columns, cells, strict=False)), cells)


def is_fence(cells: Sequence[str]) -> bool:
    """The line around a table that was copied from Markdown."""
    return len(cells) == 1 and re.fullmatch(r"```\w*", cells[0]) is not None


def _is_furniture(cells: Cells, columns: list[str]) -> bool:
    if cells[0].startswith("#") and not any(cells[1:]):
        return True
    return len(cells) == len(columns) and all(column_name(a) == b for a, b in zip(cells, columns, strict=True))


def _unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS) else cell
