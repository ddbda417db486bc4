"""Results for recently asked WordNet words, kept as JSON. Real traffic repeats a few words most of the time."""

from collections.abc import Sequence

import orjson

from mindmatter._results import Result, result_fields

_MOST_WORDS, _LONGEST = 50_000, 40


class Recent:
    """For use on the event loop alone. When it is full it starts again."""

    def __init__(self) -> None:
        self._results: dict[tuple[str, str | None], dict[str, orjson.Fragment]] = {}

    def recall(self, task: str, pos: str | None, words: Sequence[str]) -> list[orjson.Fragment | None]:
        return list(map(self._results.get((task, pos), {}).get, words))

    def keep(self, task: str, pos: str | None, result: Result) -> orjson.Fragment:
        rendered = orjson.Fragment(bytes(memoryview(orjson.dumps(result_fields(result)))))  # less orjson's spare room
        if result.source == "wordnet" and len(result.word) <= _LONGEST:
            if sum(map(len, self._results.values())) >= _MOST_WORDS:
                self._results.clear()
            self._results.setdefault((task, pos), {})[result.word] = rendered
        return rendered
