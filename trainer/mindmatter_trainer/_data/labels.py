"""Labels files: which word, sense or gloss has which label. docs/training.md gives the columns."""

import json
import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mindmatter._bundle.inputs import InputRecipe
from mindmatter._bundle.tasks import Task
from mindmatter._errors import InputError
from mindmatter._io.files import read_lines
from mindmatter._io.tables import Row, column_name, read_table
from mindmatter._io.word_files import row_pos
from mindmatter._lexicon.lexicon import load_lexicon
from mindmatter._lexicon.pos import ALL_POS, Pos
from mindmatter._lexicon.spelling import normalize

_ITEM_COLUMNS = ("word", "lemma", "synset", "gloss")
_FEW = 15

log = logging.getLogger("mindmatter")


@dataclass(frozen=True)
class Item:
    """A thing to label: a word, a WordNet synset, or a gloss of the user's own."""

    word: str = ""
    pos: Pos | None = None
    synset: str = ""
    gloss: str = ""

    def __str__(self) -> str:
        return self.synset or self.word or self.gloss

    @property
    def key(self) -> tuple[str, ...]:
        """Equal for two spellings of one item."""
        return (self.synset,) if self.synset else (normalize(self.word), self.pos or "", self.gloss.lower())

    def row(self, parts: Sequence[Pos] = ALL_POS) -> int | None:
        lexicon = load_lexicon()
        if self.synset:
            return lexicon.synset_row(self.synset)
        return None if self.gloss else lexicon.find(self.word, (self.pos,) if self.pos else parts)

    def parts(self, recipe: InputRecipe, parts: Sequence[Pos] = ALL_POS) -> tuple[str, str] | None:
        """The word and gloss that the model reads, or None if there is no gloss."""
        row = self.row(parts)
        if row is not None:
            return recipe.parts(load_lexicon(), row)
        return (self.word, " ".join(self.gloss.split())) if self.gloss else None

    def family(self) -> set[str]:
        """Items whose families overlap are forms of one lemma, and stay on one side of a split."""
        lexicon = load_lexicon()
        if self.synset and (row := self.row()) is not None:
            return lexicon.family(lexicon.synset(row).words[0])
        return lexicon.family(self.word) if self.word else {self.gloss.lower()}


@dataclass(frozen=True)
class Labelled:
    """An item's label in each task that has one, with graded probabilities where they were given."""

    item: Item
    labels: Mapping[str, str]
    shares: Mapping[str, tuple[float, ...]]


def row_item(row: Row) -> Item:
    synset = row["synset"].lower()
    if synset:
        if load_lexicon().synset_row(synset) is None:
            raise row.error(f"WordNet 3.0 has no synset {synset!r}. `mindmatter senses WORD` lists them.")
        return Item(pos=row_pos(row), synset=synset)
    item = Item(row["word"] or row["lemma"], row_pos(row), gloss=row["gloss"])
    if not (item.word or item.gloss):
        raise row.error("the row has no word, synset or gloss.")
    return item


def label_rows(path: Path, tasks: Sequence[str], encoding: str | None) -> Iterator[Row]:
    """The rows of a table, of JSON Lines, or of a JSON object from word to label."""
    if path.suffix.lower() not in (".json", ".jsonl"):
        yield from read_table(path, _ITEM_COLUMNS, ("pos", "label", *map(column_name, tasks)), encoding)
        return
    lines = list(read_lines(path, encoding))
    documents = enumerate(lines, 1) if path.suffix.lower() == ".jsonl" else [(1, "".join(lines))]
    for number, text in documents:
        try:
            value = json.loads(text) if text.strip() else []
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path}, line {number + getattr(error, 'lineno', 1) - 1}: not valid JSON.") from None
        if isinstance(value, dict) and path.suffix.lower() == ".json":
            value = value["results"] if isinstance(value.get("results"), list) else _word_records(value)
        for record in value if isinstance(value, list) else [value]:
            if not isinstance(record, dict) or not isinstance(record.get("probabilities") or {}, dict):
                raise InputError(f"{path}, line {number}: expected an object with a word and a label.")
            cells = {**record, **(record.get("probabilities") or {})}
            yield Row(path, number, {column_name(k): str(v).strip() for k, v in cells.items() if v is not None})


def _word_records(labels: dict[str, object]) -> list[dict[str, object]]:
    return [{"word": word, "label": label} for word, label in labels.items()]


def label_in(row: Row, cell: str, labels: Sequence[str]) -> str:
    for label in labels:
        if column_name(label) == column_name(cell):
            return label
    raise row.error(f"unknown label {cell!r}. The labels are {', '.join(labels)}.")


def read_labels(paths: Iterable[Path], tasks: Sequence[Task], encoding: str | None = None) -> list[Labelled]:
    """Each item once. The `label` column belongs to the first task; others have a column of their own name."""
    merged: dict[tuple[str, ...], Labelled] = {}
    origins: dict[tuple[object, ...], Row] = {}
    for path in paths:
        count = 0
        for row in label_rows(path, [task.name for task in tasks], encoding):
            one = _labelled(row, tasks)
            count += 1
            earlier = merged.get(one.item.key, one)
            for task, label in one.labels.items():
                first = origins.setdefault((one.item.key, task), row)
                if earlier.labels.get(task, label) != label:
                    where = f"line {first.line}" + ("" if first.path == path else f" of {first.path}")
                    raise row.error(f"{str(one.item)!r} is {label} here, but {earlier.labels[task]} on {where}.")
            merged[one.item.key] = replace(
                earlier, labels={**one.labels, **earlier.labels}, shares={**one.shares, **earlier.shares}
            )
        if not count:
            raise InputError(f"{path} has no rows.")
    return list(merged.values())


def _labelled(row: Row, tasks: Sequence[Task]) -> Labelled:
    labels, shares = {}, {}
    for task in tasks:
        own = row[column_name(task.name)]
        cell = own if own and _number(own) is None else ""
        if task is tasks[0]:
            cell = (cell if task.refines else "") or row["label"] or cell
        if cell:
            # A refining task may also be given a label of its parent, such as category `physical`.
            parents = [x for other in tasks if task.refines and other.name == task.refines.task for x in other.labels]
            if (label := label_in(row, cell, [*task.labels, *parents])) in task.labels:
                labels[task.name] = label
                if graded := _shares(row, task, label):
                    shares[task.name] = graded
    if not labels:
        columns = " or ".join(["label", *(task.name for task in tasks if task.name not in task.labels)])
        has_column = "label" in row.cells or len(row.cells) == 1
        raise row.error("the row has no label." if has_column else f"no label in a column named {columns}.")
    return Labelled(row_item(row), labels, shares)


def _shares(row: Row, task: Task, label: str) -> tuple[float, ...] | None:
    """Columns named after labels hold their probabilities. One may be left out, and gets the rest."""
    values = []
    for name in task.labels:
        cell = row[column_name(name)]
        value = _number(cell)
        is_label = name == task.name and column_name(cell) == column_name(label)
        if cell and not is_label and (value is None or not 0 <= value <= 1):
            raise row.error(f"{name} must be a probability from 0 to 1, not {cell!r}.")
        values.append(value)
    if values.count(None) > 1:
        return None
    rest = max(0.0, 1 - sum(value or 0 for value in values))
    shares = [rest if value is None else value for value in values]
    if shares[task.labels.index(label)] < max(shares) - 1e-3 or not sum(shares):
        raise row.error(f"the label is {label}, but the probabilities favour another.")
    return tuple(share / sum(shares) for share in shares)


def _number(cell: str) -> float | None:
    try:
        return float(cell.replace(",", ".").removesuffix("%")) / (100 if cell.endswith("%") else 1)
    except ValueError:
        return None


def read_items(paths: Iterable[Path], encoding: str | None = None) -> list[Item]:
    """The items of labels files, whatever their task."""
    return [row_item(row) for path in paths for row in label_rows(path, [], encoding)]


def without_families(labelled: Sequence[Labelled], held_out: Iterable[Item]) -> list[Labelled]:
    """Drop what shares a lemma with a held-out item."""
    taken = {key for item in held_out for key in item.family()}
    kept = [one for one in labelled if taken.isdisjoint(one.item.family())]
    if len(kept) < len(labelled):
        log.warning("Left out %d rows that share a lemma with a held-out word.", len(labelled) - len(kept))
    return kept


def require_two_classes(labelled: Sequence[Labelled], task: Task, source: str) -> None:
    seen = [one.labels[task.name] for one in labelled if task.name in one.labels]
    if not seen:
        raise InputError(f"{source} has no labels for task {task.name!r}.")
    if len(set(seen)) < 2:
        raise InputError(
            f"{source} has only one class: every line is {seen[0]!r} ({len(seen)} in all). "
            f"Add some of {', '.join(label for label in task.labels if label != seen[0])}."
        )


def scarcity(labelled: Sequence[Labelled], task: Task) -> str:
    """A warning about the labels that have few examples, or nothing."""
    counts = Counter(one.labels.get(task.name) for one in labelled)
    few = ", ".join(f"{label} ({counts[label]})" for label in task.labels if counts[label] < _FEW)
    return few and f"Expect a weak model: there are fewer than {_FEW} examples of {few}."


def listing(items: Sequence[object]) -> str:
    return ", ".join(repr(str(item)[:40]) for item in items[:5]) + (", …" if len(items) > 5 else "")
