"""A corpus as a stream of texts. No column is read but the text's, and those that the user names."""

import logging
from collections.abc import Iterator

from .formats import Data, read_rows
from .rows import Row, Wanted

TEXT_COLUMNS = ("text", "review", "review_text", "reviewtext", "review_body", "body", "content", "comment")

log = logging.getLogger("mindmatter")


def document_rows(
    data: Data, column: str | int | None = None, others: tuple[str, ...] = ()
) -> Iterator[tuple[str, Row]]:
    """Each row's text, which may be empty, and the row."""
    for row in read_rows(data, Wanted(TEXT_COLUMNS, others, prose=True), column):
        if (text := row.first(TEXT_COLUMNS)) is None:
            raise row.error("malformed row: it ends before the text column.")
        yield text, row


def rows_with_text(
    data: Data, column: str | int | None = None, others: tuple[str, ...] = ()
) -> Iterator[tuple[int, str, Row]]:
    """As `document_rows`, numbered from 1, less those with no text."""
    empty, source = 0, ""
    for number, (text, row) in enumerate(document_rows(data, column, others), 1):
        if text.strip():
            yield number, text, row
        else:
            empty, source = empty + 1, row.source
    if empty:
        log.warning("%s: passed over %d %s with no text.", source, empty, "row" if empty == 1 else "rows")


def read_documents(data: Data, column: str | int | None = None) -> Iterator[str]:
    return (text for _, text, _ in rows_with_text(data, column))
