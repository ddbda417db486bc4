"""Labels files: which word, sense or gloss has which label. docs/training.md gives the columns."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from .._errors import InputError
from .._io.formats import Data, held_rows, read_rows, source_name
from .._io.rows import Row, Wanted, plain_name
from .._io.word_files import row_pos
from .._lexicon.lexicon import load_lexicon
from .._lexicon.pos import ALL_POS, Pos
from .._lexicon.spelling import normalize
from .inputs import InputRecipe
from .tasks import Task

_ITEM_COLUMNS = ("word", "lemma", "synset", "gloss")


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

    def shown(self, recipe: InputRecipe, parts: Sequence[Pos] = ALL_POS) -> tuple[str, str] | None:
        """The word and gloss that the model reads, or None if there is no gloss."""
        row = self.row(parts)
        if row is not None:
            return recipe.shown(load_lexicon(), row)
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


def label_rows(data: Data, task_names: Sequence[str] = ()) -> list[Row]:
    return held_rows(read_rows(data, Wanted(_ITEM_COLUMNS, ("pos", "label", *map(plain_name, task_names)))))


def label_in(row: Row, cell: str, labels: Sequence[str]) -> str:
    for label in labels:
        if plain_name(label) == plain_name(cell):
            return label
    raise row.error(f"unknown label {cell!r}. The labels are {', '.join(labels)}.")


def read_labels(sources: Iterable[Data], tasks: Sequence[Task]) -> list[Labelled]:
    """Each item once, with what all of its rows say."""
    merged: dict[tuple[str, ...], Labelled] = {}
    origins: dict[tuple[object, ...], Row] = {}
    for source in sources:
        if not (rows := label_rows(source, [task.name for task in tasks])):
            raise InputError(f"{source_name(source)} has no rows.")
        for row in rows:
            one = _labelled(row, tasks)
            earlier = merged.get(one.item.key, one)
            for task, label in one.labels.items():
                first = origins.setdefault((one.item.key, task), row)
                if earlier.labels.get(task, label) != label:
                    where = f"line {first.line}" + ("" if first.source == row.source else f" of {first.source}")
                    raise row.error(f"{str(one.item)!r} is {label} here, but {earlier.labels[task]} on {where}.")
            merged[one.item.key] = replace(
                earlier, labels={**one.labels, **earlier.labels}, shares={**one.shares, **earlier.shares}
            )
    return list(merged.values())


def _labelled(row: Row, tasks: Sequence[Task]) -> Labelled:
    labels, shares, owner = {}, {}, _owner_of_label(row, tasks)
    for task in tasks:
        own = row[plain_name(task.name)]
        cell = own if _number(own) is None else ""  # a number there is the probability of a label of that name
        if task is owner and row["label"] and not (task.refines and cell):
            cell = row["label"]
        if not cell:
            continue
        # A refining task may also be given a label of its parent, such as category `physical`.
        parent = next((other for other in tasks if task.refines and other.name == task.refines.task), None)
        label = label_in(row, cell, [*task.labels, *(parent.labels if parent else ())])
        if label in task.labels:
            labels[task.name] = label
            if graded := _shares(row, task, label):
                shares[task.name] = graded
        elif parent:
            labels.setdefault(parent.name, label)
    if not labels:
        columns = " or ".join(["label", *(task.name for task in tasks if task.name not in task.labels)])
        has_column = "label" in row.cells or len(row.cells) == 1
        raise row.error("the row has no label." if has_column else f"no label in a column named {columns}.")
    return Labelled(row_item(row), labels, shares)


def _owner_of_label(row: Row, tasks: Sequence[Task]) -> Task:
    """The `label` column is for the task in the `task` column, else the first, else the only one with that label."""
    if row["task"] and len(tasks) > 1:
        for task in tasks:
            if plain_name(task.name) == plain_name(row["task"]):
                return task
        raise row.error(f"unknown task {row['task']!r}. The tasks are {', '.join(task.name for task in tasks)}.")
    having = [task for task in tasks if plain_name(row["label"]) in map(plain_name, task.labels)]
    if len(having) > 1 and having[0] is not tasks[0]:
        names = " and ".join(task.name for task in having)
        raise row.error(f"{row['label']!r} is a label of {names}. Name one in a `task` column.")
    return having[0] if having else tasks[0]


def _shares(row: Row, task: Task, label: str) -> tuple[float, ...] | None:
    """Probabilities, from columns named TASK_LABEL, where a blank is 0; or named LABEL, where one may be left out."""
    qualified = [plain_name(f"{task.name} {name}") for name in task.labels]
    if any(row[column] for column in qualified):
        values: list[float | None] = [_probability(row, column) or 0 for column in qualified]
    else:
        columns = [plain_name(name) for name in task.labels]
        given = [column for column in columns if row[column]]
        if len(given) < len(columns) - 1:
            return None
        holds_the_label = plain_name(row[plain_name(task.name)]) == plain_name(label)
        values = [None if holds_the_label and x == plain_name(task.name) else _probability(row, x) for x in columns]
    if values.count(None) > 1:
        return None
    rest = max(0.0, 1 - sum(value or 0 for value in values))
    shares = [rest if value is None else value for value in values]
    if shares[task.labels.index(label)] < max(shares) - 1e-3 or not sum(shares):
        raise row.error(f"the label is {label}, but the probabilities favour another.")
    return tuple(share / sum(shares) for share in shares)


def _probability(row: Row, column: str) -> float | None:
    value = _number(row[column])
    if row[column] and (value is None or not 0 <= value <= 1):
        raise row.error(f"{column} must be a probability from 0 to 1, not {row[column]!r}.")
    return value


def _number(cell: str) -> float | None:
    try:
        return float(cell.replace(",", ".").removesuffix("%")) / (100 if cell.endswith("%") else 1)
    except ValueError:
        return None
