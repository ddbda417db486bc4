"""The library and the command line."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial

from mindmatter import Classifier

from .figures import Figure, in_turns, median_seconds, ratio
from .processes import COMMAND
from .workload import Workload


def _words_a_second(words: list[str], times: int, table: bool) -> Callable[[], float]:
    classifier = Classifier(device="cpu", table=table)
    classifier.classify(["warm"])
    return lambda: len(words) / median_seconds(partial(classifier.classify, words), times)


def _milliseconds(*command: str) -> Callable[[], float]:
    return lambda: 1000 * median_seconds(partial(subprocess.check_output, command), 1)


def library_figures() -> Iterator[Figure]:
    words = Workload().distinct_words(10_000)
    known, live = in_turns(5, _words_a_second(words, 9, table=True), _words_a_second(words[:1000], 1, table=False))
    yield ratio("Library, known words against live", known, live, "words/s", "≥ 200×")
    imports = _milliseconds(sys.executable, "-c", "import numpy, pydantic, typer")
    ours, floor = in_turns(15, _milliseconds(COMMAND, "classify", "angry"), imports)
    yield ratio("`mindmatter classify angry` against importing numpy, pydantic and typer", ours, floor, "ms", "≤ 3×")
