"""The library's entry point."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from ._bundle.bundle import open_bundle
from ._errors import InputError
from ._inference.paging import Level, plan_page
from ._inference.planner import Plan, Planner
from ._results import Result, Sense, Tag, WordSenses

if TYPE_CHECKING:
    from ._inference.engine import Engine

T = TypeVar("T")


class Classifier:
    """Tags words with the bundle in the folder `model`, or with the shipped one. Threads may share it.

    `table=False` scores every word live. The model itself is loaded when it is first needed.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        *,
        device: Literal["auto", "cuda", "cpu"] = "auto",
        table: bool = True,
    ) -> None:
        if device not in ("auto", "cuda", "cpu"):
            raise InputError(f"unknown device {device!r}: use auto, cuda or cpu")
        self._planner = Planner(open_bundle(model), table)
        self._device = device
        if device == "cuda":
            _ = self._engine  # fail now, not at the first live word

    @property
    def model(self) -> str:
        """The model's id."""
        return self._planner.bundle.manifest.id

    @property
    def tasks(self) -> dict[str, tuple[str, ...]]:
        """Each task's labels. The first task is the default."""
        return {name: head.labels for name, head in self._planner.heads.items()}

    def classify(
        self,
        words: Iterable[str],
        pos: str | None = None,
        *,
        task: str | None = None,
        guess: bool = False,
        explain: bool = False,
    ) -> list[Result]:
        """One result per word, in order."""
        return self._run(self._planner.words(checked_strings(words), pos, task, guess, explain))

    def classify_glosses(self, entries: Iterable[tuple[str, str]], *, task: str | None = None) -> list[Result]:
        """Tag (word, gloss) pairs from the caller's own definitions."""
        pairs = list(entries)
        if not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs):
            raise InputError("entries must be (word, gloss) pairs")
        checked_strings(text for pair in pairs for text in pair)
        return self._run(self._planner.glosses(pairs, task))

    def senses(self, words: Iterable[str], pos: str | None = None, *, task: str | None = None) -> list[WordSenses]:
        """Tag each sense of each word."""
        return self._run(self._planner.senses(checked_strings(words), pos, task))

    def tags(
        self,
        pos: str | None = None,
        *,
        task: str | None = None,
        label: str | None = None,
        min_probability: float = 0,
        level: Level = "word",
    ) -> Iterator[Tag | Sense]:
        """The tagged lexicon in alphabetical order: a Tag per entry, or a Sense per synset."""
        query: dict[str, Any] = {"task": task, "label": label, "pos": pos, "min_probability": min_probability}
        after = None
        while True:
            page = self._run(plan_page(self._planner, **query, level=level, limit=50_000, after=after))
            yield from page.results
            if (after := page.next) is None:
                return

    @cached_property
    def _engine(self) -> "Engine":
        from ._inference.engine import Engine  # a table look-up should not pay for importing ONNX Runtime

        return Engine(self._planner.bundle.path, self._planner.tokens, self._device)

    def _run(self, plan: Plan[T]) -> T:
        return plan.finish(self._engine.score(plan.texts) if plan.texts else self._planner.no_scores)


def checked_strings(words: Iterable[str]) -> list[str]:
    if isinstance(words, str | bytes) or not isinstance(words, Iterable):
        raise InputError('words must be a list of strings, such as ["angry"]')
    items = list(words)
    try:
        "".join(items).encode()
    except TypeError as error:
        raise InputError(f"every word must be a string ({error})") from None
    except UnicodeEncodeError:
        raise InputError("a word holds invalid Unicode") from None
    return items
