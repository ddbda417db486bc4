"""Workbooks and Parquet, each by its library."""

import zipfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from .._errors import InputError, MindmatterError
from .files import replacing
from .grids import Cells, count_titles, find_layout, grid_rows
from .output import chunked
from .records import record_rows
from .rows import START, Reading, Row


def workbook_rows(file: IO[bytes], reading: Reading) -> Iterator[Row]:
    import openpyxl

    try:
        book = openpyxl.load_workbook(file, read_only=True, data_only=True)
    except (zipfile.BadZipFile, KeyError, ValueError) as error:
        raise InputError(f"{reading.source} is not an Excel workbook ({error}). Name its --input-format.") from None
    tables = []
    for sheet in book:
        grid = ([_text(cell) for cell in row] for row in sheet.values)
        start: list[Cells] = list(islice(grid, START))
        if layout := find_layout(start, reading):
            tables.append((sheet.title, start, grid, layout))
    if not tables:
        raise reading.no_column(f"Its sheets are {', '.join(book.sheetnames)}.")
    if len(tables) > 1:
        titles = ", ".join(table[0] for table in tables)
        raise InputError(f"{reading.source} has that column in {len(tables)} sheets ({titles}). Keep one of them.")
    [(_, start, grid, layout)] = tables
    count_titles(start, layout, reading)
    return grid_rows(enumerate(chain(start[layout.first :], grid), layout.first + 1), layout, reading)


def _text(cell: Any) -> str:
    if isinstance(cell, bool):  # Excel makes these of the words "true" and "false"
        return str(cell).lower()
    return "" if cell is None else str(cell)


def load_parquet() -> Any:
    try:
        import pyarrow.parquet
    except ImportError:
        raise MindmatterError(
            "Parquet needs pyarrow: `pip install pyarrow`, or the extra mindmatter[parquet]."
        ) from None
    return pyarrow


def parquet_rows(file: IO[bytes], reading: Reading) -> Iterator[Row]:
    pyarrow = load_parquet()
    try:
        batches = pyarrow.parquet.ParquetFile(file).iter_batches(1000)
        yield from record_rows(enumerate((record for batch in batches for record in batch.to_pylist()), 1), reading)
    except pyarrow.ArrowException as error:
        raise InputError(f"{reading.source} is not a whole Parquet file: {error}") from None


def write_parquet(path: Path, header: Sequence[str], numbers: Collection[str], rows: Iterable[Sequence[Any]]) -> None:
    """The columns named in `numbers` hold floats, and the rest text."""
    pyarrow = load_parquet()
    schema = pyarrow.schema([(name, pyarrow.float64() if name in numbers else pyarrow.string()) for name in header])
    with replacing(path, "wb") as file, pyarrow.parquet.ParquetWriter(file, schema) as writer:
        for chunk in chunked(rows, 20_000):
            writer.write_table(pyarrow.table(list(map(list, zip(*chunk, strict=True))), schema=schema))
