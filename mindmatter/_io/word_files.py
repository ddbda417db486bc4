"""Files of words: a plain list, or a table with a `word` column."""

from contextlib import suppress
from pathlib import Path

from .._errors import InputError
from .._lexicon.lexicon import load_lexicon
from .._lexicon.pos import Pos
from .files import read_lines
from .tables import HEADER_WITHIN, SEPARATORS, Row, find_header, is_fence, rows_below, split_line

_WORD_COLUMNS = ("word", "words", "lemma")
_POS_NAMES: dict[Pos, tuple[str, ...]] = {
    "adj": ("adj", "adjective", "a", "s"),
    "verb": ("verb", "v"),
    "noun": ("noun", "n"),
    "adv": ("adv", "adverb", "r"),
}


def row_pos(row: Row) -> Pos | None:
    cell = row["pos"] or row["part_of_speech"] or row["word_class"]
    if not (name := cell.lower().rstrip(".")):
        return None
    for pos, names in _POS_NAMES.items():
        if name in names:
            return pos
    raise row.error(f"unknown pos {cell!r}. Use adj, verb, noun or adv.")


def read_words(path: Path, encoding: str | None = None, others: tuple[str, ...] = ()) -> list[Row]:
    """Rows with a `word` cell. A table's rows keep their other cells."""
    lines = list(read_lines(path, encoding))
    header = find_header(lines[:HEADER_WITHIN], _WORD_COLUMNS, ("pos", *others))
    if header and (len(header.columns) > 1 or not _has_words(lines[: header.index])):
        column = next(name for name in _WORD_COLUMNS if name in header.columns)
        rows = rows_below(path, lines, header, (column, "pos", *others))
        found = [Row(path, row.line, {**row.cells, "word": row[column]}) for row in rows]
        return found[:-1] if _ends_in_a_total(found) else found
    words = []
    for number, line in enumerate(lines, 1):
        if not (word := line.strip().strip(SEPARATORS + "\x1a")) or word.startswith("# ") or is_fence([word]):
            continue
        row = Row(path, number, {"word": word[1:-1] if word[0] == word[-1] == '"' else word})
        if any(len(split_line(word, mark)) > 1 for mark in SEPARATORS) and not _has_words([word]):
            raise row.error(
                f"{word[:60]!r} has several columns, but no header names one of them `word`. "
                "Add a header, or put one word on each line."
            )
        words.append(row)
    return words


def _ends_in_a_total(rows: list[Row]) -> bool:
    """A "total" is a word too, unless it stands last beside the sum of a column."""
    if len(rows) < 3 or rows[-1]["word"].lower().rstrip(":") not in ("total", "totals", "grand total", "sum"):
        return False
    for column in rows[-1].cells:
        with suppress(InputError):
            *parts, last = (row.whole_number(column) or 0 for row in rows)
            if last == sum(parts) > 0:
                return True
    return False


def _has_words(lines: list[str]) -> bool:
    """Below other words, "word" is one more of them. Below a title, it is the header."""
    return any(load_lexicon().find(line) is not None for line in lines)
