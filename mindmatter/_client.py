"""A client for a running service."""

import random
import time
from collections.abc import Iterable
from typing import Any

from ._classifier import checked_strings
from ._errors import InputError, ServiceError
from ._lexicon.spelling import MAX_WORD_LENGTH
from ._results import Result


class Client:
    """Classifies any number of words over HTTP, in chunks that fit the service's limits.

    A busy service is asked again, after the pause that it names, for up to `timeout` seconds a chunk.
    """

    def __init__(self, url: str, *, api_key: str | None = None, timeout: float = 120) -> None:
        self._url = (url if "://" in url else f"http://{url}").rstrip("/")
        self._headers = {"Authorization": f"Bearer {api_key}"} if api_key else {}
        self._timeout = timeout

    def classify(
        self,
        words: Iterable[str],
        pos: str | None = None,
        *,
        task: str | None = None,
        guess: bool = False,
        explain: bool = False,
    ) -> list[Result]:
        """As `Classifier.classify`."""
        import httpx  # too slow to import with the package

        items = checked_strings(words)
        options = {"pos": pos, "task": task, "guess": guess, "explain": explain}
        replies = []
        try:
            with httpx.Client(base_url=self._url, headers=self._headers, timeout=self._timeout) as http:
                limits = self._ask(http, "GET", "/info")["limits"]
                # An overlong word is unknown however it ends, and JSON needs at most six bytes a character.
                size = max(1, min(limits["words"], limits["body_bytes"] // (6 * MAX_WORD_LENGTH + 20)))
                for start in range(0, len(items) or 1, size):  # with no words, the options are still checked
                    chunk = [word[: MAX_WORD_LENGTH + 1] for word in items[start : start + size]]
                    replies += self._ask(http, "POST", "/classify", {"words": chunk, **options})["results"]
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise ServiceError(f"Cannot reach the service at {self._url}: {error}") from error
        return [Result(**{**reply, "word": word}) for word, reply in zip(items, replies, strict=True)]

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
