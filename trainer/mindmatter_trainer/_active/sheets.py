"""Batches out to a spreadsheet and back, and a project's labels as a file."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import openpyxl
from openpyxl.worksheet.datavalidation import DataValidation

from mindmatter._bundle.labels import label_in, row_item
from mindmatter._errors import InputError
from mindmatter._io.files import replacing
from mindmatter._io.formats import Data, held_rows, read_rows, source_name
from mindmatter._io.output import printable, write_csv
from mindmatter._io.rows import Row, Wanted
from mindmatter._lexicon.spelling import normalize

from .._data.labels import listing
from .._data.pool import identity
from .._progress import say
from .loop import Loop, NoWord
from .project import Ask, Kind, Project, Purpose
from .status import glosses_of

_SKIP = "skip"
_COLUMNS = ("label", "pos", "synset", "gloss")


def require_new(path: Path) -> None:
    if path.is_file():
        raise InputError(f"{path} exists, and may hold labels. Name a new file.")


def write_batch(loop: Loop, path: Path, annotator: str, size: int) -> int:
    project = loop.project
    asks = (loop.open_asks(annotator, settling=True) or loop.open_asks(annotator))[:size]
    try:
        while len(asks) < size and not any(ask.disputed for ask in asks):
            # What the next iteration asks depends on this one's answers.
            if asks and 0 < asks[-1].iteration < loop.iteration:
                break
            asks.append(loop.draw())
    except NoWord as reason:
        if not asks:
            raise
        say(str(reason))
    header, rows = _item_cells(project, asks)
    for row, ask in zip(rows, asks, strict=True):
        row += ["; ".join(glosses_of(project, ask)), project.pool[ask.item].examples]
    _write(path, [*header, "definitions", "examples"], rows, [*project.task.labels, _SKIP])
    return len(asks)


def write_labels(project: Project, path: Path, purpose: Purpose) -> int:
    asks = project.labels(purpose)
    header, rows = _item_cells(project, asks)
    for row, ask in zip(rows, asks, strict=True):
        row[1] = ask.label or ""
        row += [str(ask.iteration), "; ".join(f"{one.annotator} ({one.kind})" for one in ask.answers)]
    _write(path, [*header, "iteration", "labelled_by"], rows, project.task.labels)
    return len(asks)


def _item_cells(project: Project, asks: Sequence[Ask]) -> tuple[list[str], list[list[str]]]:
    items = [project.pool[ask.item].item for ask in asks]
    extra = [name for name in ("synset", "gloss") if any(getattr(item, name) for item in items)]
    rows = [[item.word, "", item.pos or "", *(getattr(item, name) for name in extra)] for item in items]
    return ["word", "label", "pos", *extra], rows


def _write(path: Path, header: list[str], rows: list[list[str]], choices: Sequence[str]) -> None:
    require_new(path)
    if path.suffix.lower() != ".xlsx":
        with replacing(path) as file:
            file.write("\ufeff")  # without it, Excel takes UTF-8 for a Windows code page
            write_csv(file, header, rows)
        return
    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    for row in [header, *rows]:
        sheet.append([printable(cell) for cell in row])
    for cells in sheet.iter_rows():
        for cell in cells:
            cell.data_type, cell.number_format = "s", "@"  # or `=1+1` would be stored as a formula
    for letter, name in zip("ABCDEFG", header, strict=False):
        sheet.column_dimensions[letter].width = 80 if name == "definitions" else 20
    menu = DataValidation(type="list", formula1=f'"{",".join(choices)}"', allow_blank=True)
    menu.add(f"B2:B{len(rows) + 2}")
    sheet.add_data_validation(menu)
    sheet.freeze_panes = "A2"
    with replacing(path, "wb") as file:
        book.save(file)


def read_batch(loop: Loop, sheet: Data, annotator: str, kind: Kind) -> tuple[int, int]:
    """Record all of a sheet's labels or, if a row is wrong, none. Returns the labelled and the blank rows."""
    project, task = loop.project, loop.project.task
    items = {identity(word.item, task): number for number, word in enumerate(project.pool)}
    by_spelling = defaultdict(list)
    for place, word in enumerate(project.pool):
        by_spelling[normalize(word.item.word)].append(place)
    given: dict[int, tuple[Row, str]] = {}
    blank, absent = 0, []
    for row in held_rows(read_rows(sheet, Wanted(("word",), _COLUMNS))):
        if "label" not in row.cells and len(row.cells) > 1:
            raise InputError(f"{row.source} has no column named label.")
        if not row["label"]:
            blank += 1
            continue
        item = row_item(row)
        number = items.get(identity(item, task), items.get(identity(replace(item, gloss=""), task)))
        if not (item.pos or item.gloss or item.synset) and (spelt := by_spelling[normalize(item.word)]):
            if len(spelt) > 1:
                raise row.error(f"the pool has {str(item)!r} more than once. Keep the sheet's pos column.")
            [number] = spelt
        if number is None:
            absent.append(item)
            continue
        label = label_in(row, row["label"], [*task.labels, _SKIP])
        first, earlier = given.setdefault(number, (row, label))
        if earlier != label:
            raise row.error(f"{str(item)!r} is {label} here, but {earlier} on line {first.line}.")
    if absent:
        raise InputError(
            f"{source_name(sheet)} has words that are not in this project's pool: {listing(absent)}. "
            "No answer was recorded. Take them out, or add them to the pool of a new project."
        )
    changed = []
    with project.transaction():
        asks, iteration, askable = {ask.item: ask for ask in project.asks}, loop.iteration, set(loop.askable)
        for number, (row, label) in given.items():
            try:
                if number not in asks and number not in askable:
                    raise InputError("this word shares a lemma with a test word.")
                ask = asks.get(number) or project.add_ask(number, iteration)
                if (before := ask.answer_of(annotator)) and (before.label or _SKIP) != label:
                    changed.append(project.pool[number].item)
                project.answer(ask, annotator, kind, label if label in task.labels else None)
            except InputError as error:
                raise row.error(str(error)) from None
    if changed:
        say(f"Replaced {annotator}'s earlier answers for {listing(changed)}.")
    return len(given), blank
