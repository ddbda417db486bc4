"""Results for recently asked WordNet words, kept as JSON. Real traffic repeats a few words most of the time."""

from collections import defaultdict

import orjson

from mindmatter._results import Result, result_fields

Kept = dict[str, bytes]
_MOST_WORDS, _LONGEST = 50_000, 40


def rendered(value: object) -> bytes:
    return bytes(memoryview(orjson.dumps(value)))  # a copy, less orjson's spare room


class Recent:
    """For use on the event loop alone. When it is full it starts again."""

    def __init__(self) -> None:
        self._kept: dict[object, Kept] = defaultdict(dict)
        self._count = 0

    def of(self, task: str, parts: tuple[str, ...]) -> Kept:
        return self._kept[task, parts]

    def keep(self, kept: Kept, result: Result) -> bytes:
        fragment = rendered(result_fields(result))
        if result.source == "wordnet" and len(result.word) <= _LONGEST:
            if self._count >= _MOST_WORDS:
                self._kept.clear()
                self._count = 0
            kept[result.word] = fragment
            self._count += 1
        return fragment
