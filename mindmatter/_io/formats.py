"""Every input is read here. Its ending, or --input-format, names one row of `READERS`."""

import os
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path, PurePath
from typing import IO, Any

from .._errors import InputError
from .binary import parquet_rows, workbook_rows
from .delimited import delimited_rows
from .files import UNPACKERS, AnyPath, name_of, open_bytes, read_lines
from .plain import format_by_start, list_rows, prose_rows
from .records import block_records, items_of, json_lines, json_records, record_rows
from .rows import START, Reading, Row, Wanted

MOST_ROWS_HELD = 1_000_000


@dataclass(frozen=True)
class File:
    """A path, and how to read it. `column` is a name, or a number from 1."""

    path: str | os.PathLike[str]
    column: str | int | None = None
    format: str | None = None
    encoding: str | None = None
    paragraphs: bool = False

    def __str__(self) -> str:
        return name_of(Path(self.path))


Data = File | str | os.PathLike[str] | Iterable[Any] | Mapping[str, Any]
Lines = Iterator[str]

READERS: dict[str, Callable[[Lines, Reading], Iterator[Row]]] = {
    "csv": delimited_rows,
    "tsv": lambda lines, reading: delimited_rows(lines, reading, "\t,;|"),
    "tsv-quoted": lambda lines, reading: delimited_rows(lines, reading, "\t", "quoted"),
    "tsv-plain": lambda lines, reading: delimited_rows(lines, reading, "\t", "plain"),
    "spaces": lambda lines, reading: delimited_rows(lines, reading, " "),
    "json": lambda lines, reading: record_rows(json_records(lines, reading), reading),
    "jsonl": lambda lines, reading: record_rows(json_lines(lines, reading), reading),
    "snap": lambda lines, reading: record_rows(block_records(lines), reading),
}
BINARY_READERS: dict[str, Callable[[IO[bytes], Reading], Iterator[Row]]] = {
    "xlsx": workbook_rows,
    "parquet": parquet_rows,
}
FORMATS = (*READERS, *BINARY_READERS, "text")
_OTHER_ENDINGS = {"ndjson": "jsonl", "tab": "tsv", "xlsm": "xlsx", "pq": "parquet"}
_NOT_READ = ("xml", "xls", "ods", "doc", "docx", "pdf", "rtf", "tar", "tgz", "7z", "xz", "zst", "numbers")


def as_file(data: Data) -> File | None:
    """None for data that is already in memory."""
    if isinstance(data, str | os.PathLike):
        return File(data)
    return data if isinstance(data, File) else None


def source_name(data: Data) -> str:
    return str(as_file(data) or "The data")


def read_rows(data: Data, wanted: Wanted, column: str | int | None = None) -> Iterator[Row]:
    """Stream the rows of a file, a folder, a list or a data frame. What is passed over is counted in a warning."""
    file = as_file(data)
    column = file.column if file and column is None else column
    reading = Reading(source_name(data), wanted, None if column is None else str(column))
    if file and file.format not in (None, *FORMATS):
        raise InputError(f"Unknown --input-format {file.format!r}. Use {', '.join(FORMATS)}.")
    if file:
        yield from _path_rows(Path(file.path), file, reading, in_folder=False)
    else:
        yield from record_rows(enumerate(items_of(data, reading), 1), reading)
    reading.report()


def held_rows(rows: Iterable[Row]) -> list[Row]:
    """For a command that needs all of its input at once."""
    held = list(islice(rows, MOST_ROWS_HELD + 1))
    if len(held) > MOST_ROWS_HELD:
        raise InputError(f"{held[0].source} has more than the {MOST_ROWS_HELD:,} rows that this command can hold.")
    return held


def _path_rows(path: AnyPath, file: File, reading: Reading, in_folder: bool) -> Iterator[Row]:
    if path.is_dir():
        members = _members(path)
        for member in members:
            yield from _path_rows(member, file, replace(reading, source=str(member)), in_folder or len(members) > 1)
    elif path.suffix.lower() == ".zip":
        with open_bytes(path) as content, zipfile.ZipFile(content) as archive:
            if any(member.flag_bits & 1 for member in archive.infolist()):
                raise InputError(f"{path} has a password. Unpack it first.")
            yield from _path_rows(zipfile.Path(archive), file, reading, in_folder)
    else:
        yield from _file_rows(path, file, reading, in_folder)


def _members(folder: AnyPath) -> list[Any]:
    shown = (one for one in folder.iterdir() if not one.name.startswith((".", "__MACOSX", "~$")))
    return sorted(shown, key=lambda one: one.name)


def _file_rows(path: AnyPath, file: File, reading: Reading, in_folder: bool) -> Iterator[Row]:
    format = file.format or _format_by_ending(path)
    if format in BINARY_READERS:
        with open_bytes(path) as content:
            yield from BINARY_READERS[format](content, reading)
        return
    _refuse_unread(format, reading)
    lines = read_lines(path, file.encoding)
    start = list(islice(lines, START))
    lines = chain(start, lines)
    may_be_a_list = format in ("csv", "tsv") and not (reading.wanted.prose or reading.column or file.format)
    if format is None or may_be_a_list:
        seen = format_by_start(start, reading)
        format = format if format and seen == "csv" else seen
        _refuse_unread(format, reading)
    if format in READERS:
        yield from READERS[format](lines, reading)
    elif not reading.wanted.prose:
        yield from list_rows(start, lines, reading)
    elif in_folder and not file.paragraphs:
        yield Row(reading.source, 1, {reading.wanted.keys[0]: "".join(lines).strip()})
    else:
        yield from prose_rows(lines, reading, file.paragraphs)


def _format_by_ending(path: AnyPath) -> str | None:
    name = PurePath(path.name.lower())
    ending = (name.with_suffix("") if name.suffix in UNPACKERS else name).suffix.lstrip(".")
    ending = _OTHER_ENDINGS.get(ending, ending)
    return ending if ending in (*FORMATS, *_NOT_READ) and ending != "text" else None


def _refuse_unread(format: str | None, reading: Reading) -> None:
    if format in _NOT_READ and format not in FORMATS:
        raise InputError(f"{reading.source} is {format.upper()}, which is not read. Save it as CSV or JSON Lines.")
