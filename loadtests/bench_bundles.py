"""The speed of other bundles' models, against the shipped one's."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from mindmatter import Classifier

from .figures import Figure, in_turns, median_seconds, ratio
from .workload import Workload


def bundle_figures(bundles: Sequence[Path]) -> Iterator[Figure]:
    pairs = [(entry["word"], entry["gloss"]) for entry in Workload().entries(1000)]

    def measure(bundle: Path | None) -> Callable[[], float]:
        classifier = Classifier(bundle, device="cpu")
        return lambda: len(pairs) / median_seconds(lambda: classifier.classify_glosses(pairs), 1)

    shipped, *others = in_turns(5, *map(measure, [None, *bundles]))
    for bundle, speed in zip(bundles, others, strict=True):
        yield ratio(f"{bundle.name} against the shipped bundle", speed, shipped, "glosses/s", "")
