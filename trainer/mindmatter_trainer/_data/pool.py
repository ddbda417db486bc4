"""The pool: the words that a project may ask about."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, replace

from mindmatter._bundle.labels import Item, row_item
from mindmatter._bundle.tasks import Task
from mindmatter._errors import InputError
from mindmatter._io.formats import Data, held_rows, source_name
from mindmatter._io.word_files import read_words
from mindmatter._lexicon.lexicon import load_lexicon

from .labels import listing

log = logging.getLogger("mindmatter")


@dataclass(frozen=True)
class PoolWord:
    item: Item
    count: int | None = None
    examples: str = ""


def identity(item: Item, task: Task) -> object:
    """Equal for items that give the model one input, such as `sweet` and `sweeter`."""
    row = item.row(task.pos)
    return item.key if row is None else row


def read_pool(source: Data, task: Task, min_count: int = 1) -> list[PoolWord]:
    rows = held_rows(read_words(source, ("count", "examples", "gloss", "synset", "label")))
    words = [PoolWord(row_item(row), row.whole_number("count"), row["examples"]) for row in rows]
    pool = [word for word in usable(words, task) if word.count is None or word.count >= min_count]
    if not pool:
        floor = f" with a count of at least {min_count}" if min_count > 1 else ""
        raise InputError(f"{source_name(source)} has no word{floor} that has a gloss as {' or '.join(task.pos)}.")
    return pool


def usable(words: Iterable[PoolWord], task: Task) -> list[PoolWord]:
    """The words that have a gloss, one for each lemma, with their part of speech settled."""
    lexicon, missing = load_lexicon(), []
    merged: dict[object, PoolWord] = {}
    for word in words:
        item, row = word.item, word.item.row(task.pos)
        if row is not None and item.synset:
            item = replace(item, word=lexicon.synset(row).words[0], pos=lexicon.synset(row).pos)
        elif row is not None:
            item = replace(item, word=lexicon.lemmas[row], pos=lexicon.pos[row])
        if (row is None and not item.gloss) or (item.pos and item.pos not in task.pos):
            missing.append(item)
        elif (earlier := merged.get(key := identity(item, task))) is None:
            merged[key] = replace(word, item=item)
        elif earlier.count is not None:
            merged[key] = replace(earlier, count=earlier.count + (word.count or 0))
    if missing:
        log.warning(
            "Left out %d words with no gloss in WordNet as %s: %s. A `gloss` column can supply one.",
            len(missing),
            " or ".join(task.pos),
            listing(missing),
        )
    return list(merged.values())
