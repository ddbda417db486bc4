"""The senses and tags of a text's words, from a bundle or a service, in whichever process asks."""

import hashlib
import pickle
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from mindmatter import Classifier, Client, TextWord

NEEDED_TASKS = ("mental", "category", "valence", "property", "emotion", "need")


@dataclass(frozen=True)
class SenseTagger:
    """Small enough to send with each chunk of work. A worker opens the models once."""

    sources: tuple[tuple[bytes, tuple[str, ...]], ...]  # a pickled Classifier or Client, and the tasks that it answers

    @property
    def digest(self) -> str:
        """It changes with the bundle's place and with the overrides."""
        return hashlib.sha256(b"".join(source for source, _ in self.sources)).hexdigest()

    def words(self, texts: Sequence[str]) -> list[list[TextWord]]:
        first, *others = (_opened(source).classify_text(texts, tasks=tasks) for source, tasks in self.sources)
        for results in others:
            for result, more in zip(first, results, strict=True):
                by_start = {word.start: word.tags for word in more.words}
                for word in result.words:
                    word.tags.update(by_start.get(word.start, {}))
        return [result.words for result in first]


@lru_cache(2)
def _opened(pickled: bytes) -> Classifier | Client:
    tagger = pickle.loads(pickled)
    if isinstance(tagger, Classifier):
        tagger._threads = 1  # there is a worker for each core
    return tagger


def sense_tagger(tagger: Classifier | Client, own_tasks: Sequence[str]) -> SenseTagger:
    """A task that the rules need and `tagger` lacks is answered by the shipped bundle."""
    tagger.classify_text([], tasks=own_tasks or None)  # a missing task or service fails before the corpus is read
    has = tagger.tasks
    given = tuple(dict.fromkeys([*(task for task in NEEDED_TASKS if task in has), *own_tasks]))
    lacking = tuple(task for task in NEEDED_TASKS if task not in has)
    sources = [(tagger, given)] if given else []
    sources += [(Classifier(), lacking)] if lacking else []
    return SenseTagger(tuple((pickle.dumps(source), tasks) for source, tasks in sources))
