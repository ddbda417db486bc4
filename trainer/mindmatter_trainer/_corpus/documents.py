"""A corpus as a stream of plain texts. Nothing but the text column is ever read out of a row."""

import csv
import html
import json
import re
from collections.abc import Iterator
from itertools import chain, dropwhile, groupby, islice
from pathlib import Path

from mindmatter._errors import InputError
from mindmatter._io.files import read_lines
from mindmatter._io.tables import HEADER_WITHIN, SEPARATORS, column_name, find_header, table_rows

TEXT_COLUMNS = ("text", "review", "review_text", "reviewtext", "review_body", "body", "content", "comment")

_CODE = re.compile(r"<(script|style)\b[^<>]*>[^<]*</\1\s*>", re.IGNORECASE)
_BREAK = re.compile(r"</?(?:br|p|div|li|tr|h\d)\b[^<>]*>", re.IGNORECASE)
_TAG_OR_LINK = re.compile(r"</?[a-zA-Z!][^<>]*>|https?://\S+")
_QUOTES = str.maketrans("’‘“”", "''\"\"")


def plain_text(text: str) -> str:
    """Without HTML or links. A line break stands where the markup ended a block."""
    text = _TAG_OR_LINK.sub(" ", _BREAK.sub("\n", _CODE.sub(" ", " ".join(text.split()))))
    return html.unescape(text).translate(_QUOTES)


def read_documents(
    path: Path, column: str | None = None, encoding: str | None = None, paragraphs: bool = False
) -> Iterator[str]:
    """The rows of a CSV, TSV or JSON Lines file, or the lines (or paragraphs) of any other."""
    columns = (column_name(column),) if column else TEXT_COLUMNS
    kind = Path(path.name.lower().removesuffix(".gz")).suffix
    lines = read_lines(path, encoding)
    start = list(islice(lines, HEADER_WITHIN))
    lines = chain(start, lines)
    if kind in (".jsonl", ".ndjson", ".json") or (start and start[0].startswith('{"')):
        texts = _from_json(path, lines, columns)
    elif kind in (".csv", ".tsv") or column or _has_header(start) or _has_columns(start):
        texts = _from_table(path, start, lines, columns)
    elif paragraphs:
        texts = (" ".join(group) for blank, group in groupby(lines, str.isspace) if not blank)
    else:
        texts = lines
    return (text for text in texts if text.strip())


def _has_header(start: list[str]) -> bool:
    """A table under another file name, as when Excel saves "Unicode text"."""
    header = find_header(start[:1], TEXT_COLUMNS)
    return header is not None and len(header.columns) > 1 and all(name.count("_") < 3 for name in header.columns)


def _has_columns(start: list[str]) -> bool:
    """Rows of one width, after any title. Read as lines, their ids and names would pass for text."""
    for separator in SEPARATORS:
        cells = ([cell.strip() for cell in row] for row in csv.reader(start, delimiter=separator))
        rows = list(filter(any, cells))
        table = list(dropwhile(lambda row: sum(map(bool, row)) < 2, rows))
        whole = table[:-1] if len(start) == HEADER_WITHIN else table  # the last row may be cut
        if len(whole) > max(2, len(rows) / 2) and len(set(map(len, whole))) == 1:
            # Prose has commas too, so any mark but a tab needs a first row of short names.
            names = all(len(cell.split()) <= 3 and not cell.endswith(tuple(".!?")) for cell in whole[0])
            if names or separator == "\t":
                return True
    return False


def _from_table(path: Path, start: list[str], lines: Iterator[str], columns: tuple[str, ...]) -> Iterator[str]:
    try:
        rows = table_rows(path, lines, columns, ())
    except InputError as error:
        advice = " Name the text column with --column." if any(map(str.strip, start)) else ""
        raise InputError(f"{error}{advice}") from None
    header = find_header(start, columns)
    column = next(name for name in columns if header and name in header.columns)
    for row in rows:
        if column not in row.cells:
            raise row.error(f"malformed row: it ends before the {column} column.")
        yield row[column]


def _from_json(path: Path, lines: Iterator[str], columns: tuple[str, ...]) -> Iterator[str]:
    column = None
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            fields = {column_name(name): value for name, value in json.loads(line).items()}
        except (ValueError, AttributeError, RecursionError):
            raise InputError(f"{path}, line {number}: malformed row. JSON Lines has one object on each line.") from None
        column = column or next((name for name in columns if name in fields), None)
        if column is None or not isinstance(text := fields.get(column, 0), str | None):
            raise InputError(
                f"{path}, line {number}: no text in a field named {column or ' or '.join(columns)}. "
                "Name the field with --column."
            )
        yield (text or "").encode(errors="replace").decode()
