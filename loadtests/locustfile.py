"""Locust users for both transports. Every answer is checked against the library's. `make load` runs them."""

import os
import random
import time
from collections.abc import Callable, Iterable
from typing import Any

import grpc
import grpc.experimental.gevent
import requests
from locust import User

from loadtests.workload import Workload
from mindmatter import Classifier, Result
from mindmatter_service import classifier_pb2 as pb

grpc.experimental.gevent.init_gevent()

# Only ports can be given, so load never leaves this machine.
HTTP, GRPC = (f"127.0.0.1:{int(os.environ[name])}" for name in ("LOAD_PORT", "LOAD_GRPC_PORT"))
MAY_REFUSE = os.environ.get("LOAD_MAY_REFUSE") == "1"
LIVE_SIZE = int(os.environ.get("LOAD_LIVE_SIZE", "4"))

workload, library = Workload(), Classifier(device="cpu")
ENTRIES = workload.entries(512)
LIVE = list(zip(ENTRIES, library.classify_glosses((one["word"], one["gloss"]) for one in ENTRIES), strict=True))
TEXTS = workload.texts(64)
READ = [
    (text, [(word.word, word.tags["mental"].probabilities) for word in result.words])
    for text, result in zip(TEXTS, library.classify_text(TEXTS), strict=True)
]
PATHS = {"Classify": "/classify", "ClassifyGlosses": "/classify-glosses", "ClassifyText": "/classify-text"}
Answers = list[tuple[str, Any]]  # each word with its probabilities


class Busy(Exception):
    pass


def _answers(results: Iterable[Result]) -> Answers:
    return [(result.word, result.probabilities) for result in results]


def _check(found: Answers, expected: Answers) -> None:
    for (word, probabilities), (right, shares) in zip(found, expected, strict=True):
        if word != right or any(abs(probabilities[label] - shares[label]) > 1e-3 for label in shares or ()):
            raise ValueError(f"a wrong answer for {right!r}")


class Caller(User):
    abstract = True
    transport = ""
    _due = 0.0

    def wait_time(self) -> float:
        """A request a second on average, at random: users in step would arrive in the same order every second."""
        now = time.monotonic()
        self._due = (self._due or now) + random.expovariate(1)
        return max(0, self._due - now)

    def call(self, method: str, fields: dict[str, Any]) -> Answers:
        raise NotImplementedError

    def known(self, name: str, count: int) -> None:
        words = workload.words(count)
        self._report(name, lambda: self.call("Classify", {"words": words}), _answers(library.classify(words)))

    def live(self) -> None:
        entries, expected = zip(*random.sample(LIVE, LIVE_SIZE), strict=True)
        self._report("live", lambda: self.call("ClassifyGlosses", {"entries": entries}), _answers(expected))

    def text(self) -> None:
        text, expected = random.choice(READ)
        self._report("text", lambda: self.call("ClassifyText", {"texts": [text]}), expected)

    def _report(self, name: str, ask: Callable[[], Answers], expected: Answers) -> None:
        started, failure = time.perf_counter(), None
        try:
            _check(ask(), expected)
        except Exception as error:
            name, failure = (f"{name} refused", None) if isinstance(error, Busy) and MAY_REFUSE else (name, error)
        self.environment.events.request.fire(
            request_type=self.transport,
            name=name,
            response_time=1000 * (time.perf_counter() - started),
            response_length=0,
            exception=failure,
        )


class Http(Caller):
    abstract = True
    transport = "HTTP"

    def on_start(self) -> None:
        self._session = requests.Session()
        self._session.trust_env = False

    def call(self, method: str, fields: dict[str, Any]) -> Answers:
        reply = self._session.post(f"http://{HTTP}{PATHS[method]}", json=fields, timeout=120)
        if reply.status_code == 429 and "retry-after" in reply.headers:
            raise Busy
        reply.raise_for_status()
        results = reply.json()["results"]
        if method == "ClassifyText":
            return [(one["word"], one["tags"]["mental"]["probabilities"]) for one in results[0]["words"]]
        return [(one["word"], one["probabilities"]) for one in results]


class Grpc(Caller):
    abstract = True
    transport = "gRPC"

    def on_start(self) -> None:
        self._channel = grpc.insecure_channel(GRPC, [("grpc.enable_http_proxy", 0)])

    def call(self, method: str, fields: dict[str, Any]) -> Answers:
        request = getattr(pb, f"{method}Request")(**fields).SerializeToString()
        try:
            reply = self._channel.unary_unary(f"/mindmatter.v1.Classifier/{method}")(request, timeout=120)
        except grpc.RpcError as error:
            if error.code() == grpc.StatusCode.RESOURCE_EXHAUSTED and "retry-after" in dict(error.trailing_metadata()):
                raise Busy from None
            raise
        if method == "ClassifyText":
            [result] = pb.ClassifyTextResponse.FromString(reply).results  # type: ignore[attr-defined]
            return [(one.word, one.tags["mental"].probabilities) for one in result.words]
        results = pb.ClassifyResponse.FromString(reply).results  # type: ignore[attr-defined]
        return [(one.word, one.probabilities) for one in results]


MIXES: dict[str, Any] = {
    "mixed": {
        lambda user: user.known("known", 32): 14,
        lambda user: user.known("bulk", 2000): 1,
        Caller.live: 3,
        Caller.text: 2,
    },
    "bulk": {lambda user: user.known("bulk", 10_000): 1},
    "live": {Caller.live: 1},
    "text": {Caller.text: 1},
}


class HttpUser(Http):
    tasks = MIXES[os.environ.get("LOAD_MIX", "mixed")]


class GrpcUser(Grpc):
    tasks = HttpUser.tasks
