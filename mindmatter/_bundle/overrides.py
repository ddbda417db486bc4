"""A user's corrections, which win over the model wherever a tag is given."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from .._errors import InputError
from .._lexicon.lexicon import Lexicon
from .._lexicon.pos import ALL_POS
from .._lexicon.spelling import normalize
from .labels import Item, Labelled
from .tasks import Head

# A lexicon row; the key of a word that has none; or a word's key and a gloss of the user's own.
Key = int | str | tuple[str, str]
Shares = dict[str, np.ndarray]  # by task


def gloss_key(word: str, gloss: str) -> Key:
    return normalize(word), " ".join(gloss.lower().split())


class Overrides:
    def __init__(self, labelled: Sequence[Labelled], heads: Mapping[str, Head], lexicon: Lexicon) -> None:
        self._heads, self._lexicon = heads, lexicon
        self._shares: dict[Key, Shares] = {}
        # What a row only covers is set first, so that any row which names the thing itself wins.
        narrowest_last = sorted(labelled, key=lambda one: (bool(one.item.synset), bool(one.item.pos)))
        for keys_of in (self._covered, self._named):
            for one in narrowest_last:
                for key in keys_of(one.item):
                    self._shares.setdefault(key, {}).update(self._shares_of(one))

    def __bool__(self) -> bool:
        return bool(self._shares)

    def _named(self, item: Item) -> list[Key]:
        lexicon = self._lexicon
        if item.synset:
            return [row for row in [item.row()] if row is not None]
        if item.gloss:
            return [gloss_key(item.word, item.gloss)]
        parts = (item.pos,) if item.pos else ALL_POS
        found = lexicon.find(item.word, parts)
        entries = [*lexicon.exact(normalize(item.word), parts), *([] if found is None else [found])]
        return [*entries, normalize(item.word)]

    def _covered(self, item: Item) -> Iterator[Key]:
        """A word's senses, and the words that have no sense but the one named."""
        lexicon = self._lexicon
        for row in (key for key in self._named(item) if isinstance(key, int)):
            if not lexicon.is_sense(row):
                yield from lexicon.sense_uses(row)
                continue
            synset = lexicon.synset(row)
            entries = (entry for word in synset.words for entry in lexicon.exact(normalize(word), (synset.pos,)))
            yield from (entry for entry in entries if len(lexicon.sense_uses(entry)) == 1)

    def _shares_of(self, one: Labelled) -> Shares:
        """A refinement's label implies its parent's: what is an `emotion` is `mental`."""
        labels = dict(one.labels)
        for name in reversed(list(self._heads)):
            refines = self._heads[name].task.refines
            if name in labels and refines and labels.setdefault(refines.task, refines.label) != refines.label:
                raise InputError(
                    f"The override for {str(one.item)!r} gives {name} {labels[name]}, which is a kind of "
                    f"{refines.label}, and also {labels[refines.task]}. Keep one of them."
                )
        return {
            name: np.array(one.shares.get(name) or [float(label == other) for other in self._heads[name].task.labels])
            for name, label in labels.items()
        }

    def decides(self, key: Key | None, head: Head | None) -> bool:
        """Whether an override has a part in this tag."""
        if head is None or key not in self._shares:
            return False
        return head.task.name in self._shares[key] or self.decides(key, head.parent)

    def apply(self, keys: Sequence[Key], scores: np.ndarray) -> np.ndarray:
        """Change `scores`, which has a row for each key, in place."""
        for place, key in enumerate(keys if self._shares else ()):
            for name, shares in self._shares.get(key, {}).items():
                scores[place, self._heads[name].columns] = shares
        return scores
