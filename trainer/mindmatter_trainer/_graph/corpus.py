"""A corpus with the columns that name, rate and group its documents."""

import re
from collections.abc import Iterator

from mindmatter._io.documents import rows_with_text
from mindmatter._io.formats import Data
from mindmatter._io.rows import Row, column_name

from .store import Document

Column = str | int | None
_RATING = re.compile(r"([-+]?\d{1,3}(?:[.,]\d+)?)(?: ?/ ?\d+| out of \d+)?(?: stars?)?", re.IGNORECASE)
_NO_RATING = ("", "na", "n/a", "nan", "none", "null", "-")


def read_corpus(corpus: Data, column: Column, id: Column, rating: Column, group: Column) -> Iterator[Document]:
    others = tuple(column_name(str(one)) for one in (id, rating, group) if one is not None)
    is_first = True
    for number, text, row in rows_with_text(corpus, column, others):
        name, stars, kind = (
            _cell(row, *one, is_first) for one in (("--id", id), ("--rating", rating), ("--group", group))
        )
        yield Document(number, name or str(number), text, _rating(row, stars), kind)
        is_first = False


def _cell(row: Row, option: str, column: Column, must_exist: bool) -> str:
    if column is None:
        return ""
    if (cell := row.named(str(column))) is None and must_exist:
        raise row.error(f"there is no column {column} for {option}. The columns are {', '.join(row.cells)}.")
    return (cell or "").strip()


def _rating(row: Row, cell: str) -> float | None:
    if cell.lower() in _NO_RATING:
        return None
    if not (match := _RATING.fullmatch(cell)):
        raise row.error(f"the rating must be a number, not {cell[:40]!r}.")
    return float(match[1].replace(",", "."))
