"""Plain text, and the signs that a file with no telling name is something else."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import dropwhile, groupby

from .._lexicon.lexicon import load_lexicon
from .delimited import SEPARATORS, best_layout, split_line
from .grids import is_fence
from .records import BLOCK_FIELD
from .rows import START, Reading, Row

_WORD_AND_COUNT = re.compile(r"\S+ +[\d.,]+|[\d.,]+ +\S+")


def format_by_start(start: Sequence[str], reading: Reading) -> str:
    """The format of `.txt` files and standard input, which is how all kinds get saved and piped."""
    filled = [line.strip() for line in start if line.strip()]
    first = filled[0] if filled else ""
    if re.match(r'\{\s*("|$)|\[\s*(\{|$|"[^"]*"\s*[,\]])', first):
        return "json"
    if first.startswith("<?xml"):
        return "xml"
    if sum(BLOCK_FIELD.match(line) is not None for line in filled) > max(1, len(filled) / 2):
        return "snap"
    if reading.column:
        return "spaces" if _are_counts(filled) else "csv"
    is_table = _is_table_of_prose(start, reading) if reading.wanted.prose else _is_table_of_words(start, reading)
    return "csv" if is_table else "text"


def _is_table_of_words(start: Sequence[str], reading: Reading) -> bool:
    """Below other words, "word" is one more of them. Below a title, it is the header."""
    layout, _ = best_layout(start, reading) or (None, None)
    return layout is not None and (len(layout.columns) > 1 or not any(map(_is_known, start[: layout.first - 1])))


def _is_table_of_prose(start: Sequence[str], reading: Reading) -> bool:
    """Read as lines, a table's ids and names would pass for text."""
    layout, _ = best_layout(start[:1], reading) or (None, None)
    if layout and len(layout.columns) > 1 and all(name.count("_") < 3 for name in layout.columns):
        return True
    return any(_has_columns(start, separator) for separator in SEPARATORS)


def _has_columns(start: Sequence[str], separator: str) -> bool:
    """Rows of one width, after any title."""
    rows = [cells for row in csv.reader(start, delimiter=separator) if any(cells := [cell.strip() for cell in row])]
    table = list(dropwhile(lambda row: sum(map(bool, row)) < 2, rows))
    whole = table[:-1] if len(start) == START else table  # the last row may be cut
    if len(whole) <= max(2, len(rows) / 2) or len(set(map(len, whole))) > 1:
        return False
    # Prose has commas too, so any mark but a tab needs a first row of short names, or a column of numbers.
    has_names = all(len(cell.split()) <= 3 and not cell.endswith(tuple(".!?")) for cell in whole[0])
    return separator == "\t" or has_names or all(row[0].isdecimal() for row in whole)


def _is_known(word: str) -> bool:
    return load_lexicon().find(word) is not None


def _are_counts(lines: Sequence[str]) -> bool:
    counted = [line for line in lines if _WORD_AND_COUNT.fullmatch(line) and not _is_known(line)]
    return len(counted) > len(lines) / 2


def prose_rows(lines: Iterator[str], reading: Reading, paragraphs: bool) -> Iterator[Row]:
    key = reading.wanted.keys[0]
    for blank, group in groupby(enumerate(lines, 1), lambda pair: pair[1].isspace()):
        if not blank and paragraphs:
            numbers, texts = zip(*group, strict=True)
            yield Row(reading.source, numbers[0], {key: " ".join(map(str.strip, texts))})
        elif not blank:
            yield from (Row(reading.source, number, {key: line.rstrip("\n")}) for number, line in group)


def list_rows(start: Sequence[str], lines: Iterator[str], reading: Reading) -> Iterator[Row]:
    """One word on each of `lines`, of which `start` is the first few."""
    key = reading.wanted.keys[0]
    if _are_counts([line.strip() for line in start if line.strip()]):
        raise reading.no_column("Its lines seem to hold a word and a count.")
    for number, line in enumerate(lines, 1):
        word = line.strip().strip(SEPARATORS + "\x1a") if line[0] not in ";|" else line.strip()
        if word.startswith("# "):
            reading.passed_over["with a comment"] += 1
        elif word.isalpha():
            yield Row(reading.source, number, {key: word})
        elif word.strip(SEPARATORS) and not is_fence([word]):
            if any(sum(map(bool, split_line(word, mark))) > 1 for mark in SEPARATORS) and not _is_known(word):
                raise reading.error(
                    number,
                    f"{word[:60]!r} has several columns, but no header names one of them `{key}`. "
                    "Name the column with --column, by name or by number, or put one word on each line.",
                )
            yield Row(reading.source, number, {key: word[1:-1] if word[0] == word[-1] == '"' else word})
