"""The library and the command line."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from statistics import median

from mindmatter import Classifier

from .figures import Figure, median_seconds, ratio
from .processes import COMMAND
from .workload import Workload


def library_figures() -> Iterator[Figure]:
    words, speeds = Workload().distinct_words(10_000), []
    for table, some, times in ((True, words, 9), (False, words[:2000], 1)):
        classifier = Classifier(device="cpu", table=table)
        classifier.classify(["warm"])
        speeds.append(len(some) / median_seconds(partial(classifier.classify, some), times))
    yield ratio("Library, known words against live", speeds[0], speeds[1], "words/s", "≥ 200×")
    commands = [COMMAND, "classify", "angry"], [sys.executable, "-c", "import numpy, pydantic, typer"]
    rounds = [[median_seconds(partial(subprocess.check_output, c), 1) for c in commands] for _ in range(15)]
    ours, floor = (1000 * median(times) for times in zip(*rounds, strict=True))
    yield ratio("`mindmatter classify angry` against importing numpy, pydantic and typer", ours, floor, "ms", "≤ 3×")
