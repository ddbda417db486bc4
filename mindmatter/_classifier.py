"""The library's entry point."""

import os
import threading
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from ._bundle.assets import Graphs
from ._bundle.bundle import Bundle, open_bundle
from ._bundle.labels import Labelled, read_labels
from ._errors import InputError
from ._inference.paging import Level, plan_page
from ._inference.plans import Outputs, Plan, Work, run_plan
from ._inference.scorer import Scorer
from ._inference.tagging import tag_glosses, tag_senses, tag_words
from ._io.formats import Data
from ._results import Result, Sense, Tag, TextResult, WordSenses

if TYPE_CHECKING:
    from ._inference.engine import Engine

T = TypeVar("T")


class Classifier:
    """Tags words with the bundle in the folder `model`, or with the shipped one. Threads may share it.

    `table=False` scores every word live. `overrides` is a labels file, or its rows, and wins over the model.
    Each model is loaded when it is first needed.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        *,
        device: Literal["auto", "cuda", "cpu"] = "auto",
        table: bool = True,
        overrides: Data | None = None,
    ) -> None:
        if device not in ("auto", "cuda", "cpu"):
            raise InputError(f"unknown device {device!r}: use auto, cuda or cpu")
        bundle = open_bundle(model)
        self._arguments = {
            "model": None if model is None else bundle.path,
            "device": device,
            "table": table,
            "overrides": read_overrides(overrides, bundle),
        }
        self._open(bundle)

    def _open(self, bundle: Bundle) -> None:
        given: dict[str, Any] = self._arguments
        self._scorer = Scorer(bundle, given["table"], given["overrides"])
        self._device, self._threads = given["device"], 0
        self._engines: dict[Graphs, Engine] = {}
        self._opening = threading.Lock()
        if self._device == "cuda":
            self._engine(bundle.graphs)  # fail now, not at the first live word

    def __getstate__(self) -> dict[str, Any]:
        """A pickle names the bundle and does not hold it. The process that loads it opens its own."""
        return self._arguments

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._arguments = state
        self._open(open_bundle(state["model"]))

    @property
    def model(self) -> str:
        """The model's id."""
        return self._scorer.bundle.manifest.id

    @property
    def tasks(self) -> dict[str, tuple[str, ...]]:
        """Each task's labels. The first task is the default."""
        return {name: head.labels for name, head in self._scorer.heads.items()}

    def classify(
        self,
        words: Iterable[str],
        pos: str | None = None,
        *,
        task: str | None = None,
        guess: bool = False,
        explain: bool = False,
        ids: bool = False,
    ) -> list[Result]:
        """One result per word, in order."""
        return self._run(tag_words(self._scorer, checked_strings(words), pos, task, guess, explain, ids))

    def classify_text(self, texts: Iterable[str], *, tasks: Iterable[str] | None = None) -> list[TextResult]:
        """One result per text, with the sense and the tags of each of its content words."""
        from ._text.linker import load_linker  # a look-up should not pay for these imports
        from ._text.tagging import tag_texts

        return self._run(tag_texts(self._scorer, load_linker(), checked_strings(texts, "texts"), tasks))

    def classify_glosses(self, entries: Iterable[tuple[str, str]], *, task: str | None = None) -> list[Result]:
        """Tag (word, gloss) pairs from the caller's own definitions."""
        pairs = list(entries)
        for place, pair in enumerate(pairs):
            if not (isinstance(pair, tuple | list) and len(pair) == 2):
                raise InputError(f"entries must be (word, gloss) pairs, and entries[{place}] is not")
            checked_strings(pair, f"entries[{place}]")
        return self._run(tag_glosses(self._scorer, pairs, task))

    def senses(
        self, words: Iterable[str], pos: str | None = None, *, task: str | None = None, ids: bool = False
    ) -> list[WordSenses]:
        """Tag each sense of each word."""
        return self._run(tag_senses(self._scorer, checked_strings(words), pos, task, ids))

    def tags(
        self,
        pos: str | None = None,
        *,
        task: str | None = None,
        label: str | None = None,
        min_probability: float = 0,
        level: Level = "word",
        ids: bool = False,
    ) -> Iterator[Tag | Sense]:
        """WordNet, tagged, in alphabetical order: a Tag per entry, or a Sense per synset."""
        query: dict[str, Any] = {"task": task, "label": label, "pos": pos, "min_probability": min_probability}
        page_after, after = partial(plan_page, self._scorer, **query, level=level, ids=ids, limit=10_000), None
        while True:
            page = self._run(page_after(after=after))
            yield from page.results
            if (after := page.next) is None:
                return

    def _engine(self, graphs: Graphs) -> "Engine":
        from ._inference.engine import Engine  # a table look-up should not pay for importing ONNX Runtime

        with self._opening:
            if graphs not in self._engines:
                self._engines[graphs] = Engine(graphs, self._device, self._threads)
        return self._engines[graphs]

    def _work(self, work: Work) -> Outputs:
        return self._engine(work.graphs).run_sorted(work.inputs)

    def _run(self, plan: Plan[T]) -> T:
        return run_plan(plan, self._work)


def read_overrides(overrides: Data | None, bundle: Bundle) -> Sequence[Labelled]:
    if overrides is None or (isinstance(overrides, list | dict) and not overrides):
        return []
    return read_labels([overrides], bundle.manifest.tasks)


def checked_strings(items: Iterable[str], name: str = "words") -> list[str]:
    if isinstance(items, str | bytes) or not isinstance(items, Iterable):
        raise InputError(f'{name} must be a list of strings, such as ["angry"]')
    strings = list(items)
    try:
        "".join(strings).encode()
    except (TypeError, UnicodeEncodeError):
        for place, item in enumerate(strings):
            if not isinstance(item, str):
                raise InputError(f"{name}[{place}] must be a string, not {str(item)[:40]}") from None
            if item.encode(errors="ignore").decode() != item:
                raise InputError(f"{name}[{place}] holds invalid Unicode") from None
    return strings
