"""What every reader gives: rows of named cells."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from .._errors import InputError

START = 50  # the lines in which a header, or a record with the wanted field, must appear
_OTHER_NAMES = {"part_of_speech": "pos", "word_class": "pos"}

log = logging.getLogger("mindmatter")


def plain_name(text: str) -> str:
    return "_".join(text.strip().strip("#'\"").lower().replace("_", " ").replace("-", " ").split())


def column_name(cell: str) -> str:
    name = plain_name(cell)
    return _OTHER_NAMES.get(name, name)


def is_number(cell: str) -> bool:
    return re.fullmatch(r"[-+]?\d[\d.,]*%?", cell.strip()) is not None


@dataclass(frozen=True)
class Wanted:
    """The columns that a command reads. A table must have one of `keys`."""

    keys: tuple[str, ...]
    others: tuple[str, ...] = ()
    prose: bool = False  # a line of plain text may hold commas, and a text file in a folder is one row


@dataclass(frozen=True)
class Row:
    source: str
    line: int
    cells: dict[str, str]
    in_order: Sequence[str] = ()  # every cell, also those under no name

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def first(self, columns: tuple[str, ...]) -> str | None:
        """The cell of the first of these columns that the row has."""
        return next((self.cells[column] for column in columns if column in self.cells), None)

    def named(self, column: str) -> str | None:
        """The cell of a column that a user gave, by name or by number from 1."""
        if not column.isdecimal():
            return self.cells.get(column_name(column))
        return self.in_order[int(column) - 1] if 0 < int(column) <= len(self.in_order) else None

    def whole_number(self, column: str) -> int | None:
        """None for an empty cell."""
        cell = re.sub(r"[.,]0{1,2}$", "", self[column])
        if re.fullmatch(r"\d(\.\d+)?[eE]\+?0?\d", cell) and float(cell).is_integer():
            return int(float(cell))
        # The number is whole, so a mark before three digits can only be grouping them.
        if cell and not re.fullmatch(r"\d{1,15}|\d{1,3}([,.'’\s]\d{3}){1,4}", cell):
            raise self.error(f"{column} must be a whole number, not {self[column]!r}.")
        return int(re.sub(r"\D", "", cell)) if cell else None

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.source}, line {self.line}: {problem}")


@dataclass(frozen=True)
class Reading:
    """One pass over one source. `column` is the user's name or number for the first of the wanted keys."""

    source: str
    wanted: Wanted
    column: str | None = None
    passed_over: Counter[str] = field(default_factory=Counter)

    @property
    def place(self) -> int | None:
        """Of a column that was given by number, from 0."""
        return int(self.column) - 1 if self.column and self.column.isdecimal() else None

    @property
    def keys(self) -> tuple[str, ...]:
        return (column_name(self.column),) if self.column else self.wanted.keys

    def with_key(self, names: list[str]) -> list[str]:
        """The columns' names, with the user's column under the name that the command reads."""
        if not self.column:
            return names
        chosen = names.index(self.keys[0]) if self.place is None else self.place
        if not 0 <= chosen < len(names):
            raise InputError(f"{self.source} has {len(names)} columns, counted from 1, so no column {self.column}.")
        key = self.wanted.keys[0]
        return [key if place == chosen else "" if name == key else name for place, name in enumerate(names)]

    def no_column(self, seen: str) -> InputError:
        return InputError(
            f"{self.source} has no header with a column named {' or '.join(self.keys)}. {seen} "
            f"Name the {self.wanted.keys[0]} column with --column, by name or by number (such as --column 1)."
        )

    def error(self, line: int, problem: str) -> InputError:
        return Row(self.source, line, {}).error(problem)

    def report(self) -> None:
        for kind, count in self.passed_over.items():
            log.warning("%s: passed over %d %s %s.", self.source, count, "row" if count == 1 else "rows", kind)
