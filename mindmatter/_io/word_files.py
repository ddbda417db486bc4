"""Files of words: a plain list, or a table with a `word` column."""

import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from .._errors import InputError
from .._lexicon.pos import Pos, is_function_tag, pos_named
from .formats import Data, read_rows
from .rows import Row, Wanted, is_number

_WORD_COLUMNS = ("word", "words", "lemma")
_POS_COLUMNS = ("pos", "upos", "xpos")
_TOTALS = ("total", "totals", "grand total", "sum")
_MOSTLY, _ENOUGH_TO_TELL = 0.9, 3

log = logging.getLogger("mindmatter")


def is_function_word(row: Row) -> bool:
    """Tagged as an article, a pronoun or the like, which no task covers."""
    return bool(cell := row.first(_POS_COLUMNS)) and is_function_tag(cell or "")


def row_pos(row: Row) -> Pos | None:
    if not (cell := row.first(_POS_COLUMNS)):
        return None
    if pos := pos_named(cell):
        return pos
    raise row.error(f"unknown pos {cell!r}. Use adj, verb, noun or adv, or their Penn, Universal or WordNet tags.")


def read_words(data: Data, others: tuple[str, ...] = ()) -> Iterator[Row]:
    """Rows with a `word` cell. A table's rows keep their other cells."""
    sums: Counter[str] = Counter()
    total = None  # a "total" is a word too, unless it stands last beside the sum of a column
    for count, found in enumerate(
        read_rows(data, Wanted((*_WORD_COLUMNS, *(name for name in others if name == "synset")), ("pos", *others)))
    ):
        row = found if "word" in found.cells else Row(found.source, found.line, _with_word(found))
        if total:
            yield total
        numbers = _numbers(row) if len(row.cells) > 1 else {}
        is_sum = any(number == sums[column] > 0 for column, number in numbers.items())
        total = row if is_sum and count > 1 and row["word"].lower().rstrip(":") in _TOTALS else None
        sums.update(numbers)
        if not total:
            yield row
    if total:
        log.warning("%s: passed over 1 row with a total.", total.source)


def _with_word(row: Row) -> dict[str, str]:
    return {**row.cells, "word": row.first(_WORD_COLUMNS) or ""}


def _numbers(row: Row) -> dict[str, int]:
    numbers = {}
    for column, cell in row.cells.items():
        if cell[:1].isdigit():
            with suppress(InputError):
                numbers[column] = row.whole_number(column) or 0
    return numbers


def warn_if_mostly_unknown(source: str, count: int, unknown: list[str], narrowed: bool) -> None:
    """`unknown` is among the first `count` words. `narrowed` says that only some parts of speech were searched."""
    if count < _ENOUGH_TO_TELL or len(unknown) < _MOSTLY * count:
        return
    causes = [
        (is_number, "they are numbers. Name the words' column with --column"),
        (lambda word: not word, "their cells are empty. Name the words' column with --column"),
        (lambda word: len(word.split()) > 2, "they are sentences. Use `mindmatter classify-text`"),
        (lambda word: not word.isascii(), "they are not English, or the file needs its --encoding"),
        (
            lambda word: not word.replace(" ", "").isalpha(),
            "they hold more than a word. See --column and --input-format",
        ),
        (lambda _: narrowed, "they are of another part of speech than --pos or the task covers"),
    ]
    fitting = (cause for fits, cause in causes if 2 * sum(map(fits, unknown)) > len(unknown))
    cause = next(fitting, "they are not English words. See --column and --guess")
    log.warning("%s: nearly every word is unknown, such as %r. Most likely %s.", source, unknown[0][:40], cause)
