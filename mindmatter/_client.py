"""A client for a running service."""

import random
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from ._classifier import checked_strings
from ._errors import InputError, ServiceError
from ._lexicon.spelling import MAX_WORD_LENGTH
from ._results import OverriddenWordTag, Result, ResultWithIds, TextResult, TextWord, WordTag

T = TypeVar("T")
_MOST_BYTES = 6  # that JSON needs for a character
_TEXT_A_REQUEST = 100_000  # characters, which a busy CPU answers well within the time-out


class Client:
    """Classifies any number of words or texts over HTTP, in chunks that fit the service's limits.

    A busy service is asked again, after the pause that it names, for up to `timeout` seconds a chunk.
    """

    def __init__(self, url: str, *, api_key: str | None = None, timeout: float = 120) -> None:
        self._url = (url if "://" in url else f"http://{url}").rstrip("/")
        self._headers = {"Authorization": f"Bearer {api_key}"} if api_key else {}
        self._timeout = timeout

    @property
    def tasks(self) -> dict[str, tuple[str, ...]]:
        """As `Classifier.tasks`."""
        return {task["name"]: tuple(task["labels"]) for task in self._info()["tasks"]}

    @property
    def model(self) -> str:
        """The id of the service's model."""
        return self._info()["model"]

    def _info(self) -> dict[str, Any]:
        with self._connection() as (_, info):
            return info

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
        """As `Classifier.classify`."""
        items = checked_strings(words)
        options = {"pos": pos, "task": task, "guess": guess, "explain": explain} | ({"ids": True} if ids else {})
        replies = []
        with self._connection() as (http, info):
            limits = info["limits"]
            # An overlong word is unknown however it ends.
            size = max(1, min(limits["words"], limits["body_bytes"] // (_MOST_BYTES * MAX_WORD_LENGTH + 20)))
            for start in range(0, len(items) or 1, size):  # with no words, the options are still checked
                chunk = [word[: MAX_WORD_LENGTH + 1] for word in items[start : start + size]]
                replies += self._ask(http, "POST", "/classify", {"words": chunk, **options})["results"]
        kind = ResultWithIds if ids else Result
        return [_build(kind, {**reply, "word": word}) for word, reply in zip(items, replies, strict=True)]

    def classify_text(self, texts: Iterable[str], *, tasks: Iterable[str] | None = None) -> list[TextResult]:
        """As `Classifier.classify_text`. Each text must fit in the service's limit on a body."""
        items = checked_strings(texts, "texts")
        options = {} if tasks is None else {"tasks": checked_strings(tasks, "tasks")}
        replies = []
        with self._connection() as (http, info):
            limits = info["limits"]
            if "texts" not in limits:
                raise ServiceError(f"The service at {self._url} is too old to classify text. Upgrade it.")
            characters = min(_TEXT_A_REQUEST, limits["body_bytes"] // (2 * _MOST_BYTES))
            for chunk in _text_chunks(items, limits["texts"], characters):
                replies += self._ask(http, "POST", "/classify-text", {"texts": chunk, **options})["results"]
        return [TextResult(list(map(_text_word, reply["words"]))) for reply in replies]

    @contextmanager
    def _connection(self) -> Iterator[tuple[Any, dict[str, Any]]]:
        """An HTTP client, and what the service says of itself."""
        import httpx  # too slow to import with the package

        try:
            with httpx.Client(base_url=self._url, headers=self._headers, timeout=self._timeout) as http:
                yield http, self._ask(http, "GET", "/info")
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise ServiceError(f"Cannot reach the service at {self._url}: {error}") from error

    def _ask(self, http: Any, method: str, path: str, body: object = None) -> Any:
        deadline = time.monotonic() + self._timeout
        while (response := http.request(method, path, json=body)).status_code == 429:
            named = response.headers.get("Retry-After", "")
            pause = (int(named) if named.isdecimal() else 1) + random.uniform(0, 0.25)
            if time.monotonic() + pause > deadline:
                raise ServiceError(f"The service at {self._url} stayed busy for {self._timeout:g} s.")
            time.sleep(pause)
        try:
            reply = response.json()
            if response.is_success and "model" in reply:
                return reply
            message = reply["error"]["message"]
        except (ValueError, KeyError, TypeError):
            raise ServiceError(f"{self._url} is not a mindmatter service (HTTP {response.status_code}).") from None
        raise (InputError if response.status_code == 400 else ServiceError)(message)


def _text_chunks(texts: list[str], most_texts: int, most_characters: int) -> Iterator[list[str]]:
    chunk: list[str] = []
    size = 0
    for text in texts:
        if chunk and (len(chunk) == most_texts or size + len(text) > most_characters):
            yield chunk
            chunk, size = [], 0
        chunk.append(text)
        size += len(text) + 1
    yield chunk


def _build(kind: type[T], reply: dict[str, Any]) -> T:
    """A newer service may send fields that this release does not know."""
    known = kind.__dataclass_fields__  # type: ignore[attr-defined]
    return kind(**{name: value for name, value in reply.items() if name in known})


def _text_word(reply: dict[str, Any]) -> TextWord:
    tags = {
        task: _build(OverriddenWordTag if tag.get("source") == "override" else WordTag, tag)
        for task, tag in reply["tags"].items()
    }
    return _build(TextWord, {**reply, "tags": tags})
