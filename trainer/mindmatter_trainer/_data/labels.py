"""Checks on a set of labels before it is trained on."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from mindmatter._bundle.labels import Item, Labelled, label_rows, row_item
from mindmatter._bundle.tasks import Task
from mindmatter._errors import InputError
from mindmatter._io.formats import Data
from mindmatter._lexicon.lexicon import load_lexicon

_FEW = 15

log = logging.getLogger("mindmatter")


def read_items(sources: Iterable[Data]) -> list[Item]:
    """The items of labels files, whatever their task."""
    return [row_item(row) for source in sources for row in label_rows(source)]


def held_out_test(held_out: Iterable[Item]) -> Callable[[Item], bool]:
    """Whether an item shares a lemma with a held-out one. A synset does if any of its words does."""
    lexicon, taken = load_lexicon(), {key for item in held_out for key in item.family()}

    def is_held_out(item: Item) -> bool:
        row = item.row() if taken and item.synset else None
        families = [item.family()] if row is None else map(lexicon.family, lexicon.synset(row).words)
        return any(not taken.isdisjoint(family) for family in families)

    return is_held_out if taken else lambda _: False


def without_families(labelled: Sequence[Labelled], held_out: Iterable[Item]) -> list[Labelled]:
    is_held_out = held_out_test(held_out)
    kept = [one for one in labelled if not is_held_out(one.item)]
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
