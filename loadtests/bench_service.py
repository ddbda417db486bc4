"""The service against bare uvicorn and ONNX Runtime alone, and its memory."""

import json
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from mindmatter import Classifier

from .bench_infinity import SIZE, infinity_figures
from .figures import Figure, in_turns, median_seconds, ratio
from .peers import bare_uvicorn
from .processes import Server, eventually, own_megabytes, serving
from .workload import Workload
from .wrk import wrk


def service_figures(folder: Path, seconds: int) -> Iterator[Figure]:
    workload, classifier = Workload(), Classifier(device="cpu")
    known = [{"words": workload.words(SIZE)} for _ in range(20_000)]
    entries = workload.entries(SIZE * 300)
    live = [{"entries": entries[start : start + SIZE]} for start in range(0, len(entries), SIZE)]
    singles = [{"entries": [entry]} for entry in entries]
    texts = [f"{entry['word']}: {entry['gloss']}" for entry in entries]
    with serving(folder, "--device", "cpu") as server:
        yield from infinity_figures(folder, seconds, server, known, live, texts)
        wrk(server, "/classify-text", [{"texts": [text]} for text in workload.texts(500)], 8, seconds)
        steady, alone = in_turns(3, lambda: _steady_rate(server, live, seconds), lambda: _alone(classifier, texts))
        yield ratio("Live path against ONNX Runtime alone", steady, alone, "words/s", "≥ 0.85×")
        yield _cpu_per_request(server, known, folder, seconds)
        yield _under_saturation(server, known, live, seconds)
        yield _per_word(server, workload)
        batched = wrk(server, "/classify-glosses", singles, 32, seconds).rate
        memory = server.worker_megabytes()
    with serving(folder, "--device", "cpu", "--max-batch-tokens", 1) as server:
        unbatched = wrk(server, "/classify-glosses", singles, 32, seconds).rate
    yield ratio("32 clients of one entry, against batching off", batched, unbatched, "words/s", "≥ 1.3×")
    yield Figure("A worker's memory, after all of these", "With both models", f"{memory:.0f} MB", "≤ 350 MB")
    yield _second_worker(folder, live[0])


def _second_worker(folder: Path, body: object) -> Figure:
    def megabytes(workers: int) -> float:
        with serving(folder, "--device", "cpu", "--workers", workers) as server:
            eventually(lambda: server.log.read_text().count("Serving ") == workers)
            wrk(server, "/classify-glosses", [body], 8, 2)
            return sum(map(own_megabytes, server.process.children()))

    one, two = megabytes(1), megabytes(2)
    return ratio("The memory that a second worker adds, against the first's", two - one, one, "MB", "< 1×")


def _steady_rate(server: Server, live: Sequence[object], seconds: int) -> float:
    """Words scored in the middle of a load. wrk's own count leaves out the requests that it ends on."""
    with ThreadPoolExecutor() as threads:
        load = threads.submit(wrk, server, "/classify-glosses", live, 8, seconds + 3)
        time.sleep(2)
        started, before = time.perf_counter(), server.metric("mindmatter_batch_size_sum")
        time.sleep(seconds)
        rate = (server.metric("mindmatter_batch_size_sum") - before) / (time.perf_counter() - started)
        load.result()
    server.settle()
    return rate


def _alone(classifier: Classifier, texts: list[str]) -> float:
    engine = classifier._engine(classifier._scorer.bundle.graphs)
    inputs, _ = classifier._scorer.tokens.encode(texts[:2000])
    return len(inputs) / median_seconds(lambda: engine.run_sorted(inputs), 1)


def _cpu_per_request(server: Server, known: Sequence[object], folder: Path, seconds: int) -> Figure:
    def microseconds(one: Server) -> float:
        load = wrk(one, "/classify", known, 8, seconds)
        return 1e6 * load.cpu_seconds / load.requests

    with bare_uvicorn(folder, server.http.post("/classify", json=known[0]).text) as bare:
        ours, floor = in_turns(3, partial(microseconds, server), partial(microseconds, bare))
    return ratio("CPU a request against bare uvicorn", ours, floor, "µs", "≤ 2.5×")


def _under_saturation(server: Server, known: Sequence[object], live: Sequence[object], seconds: int) -> Figure:
    idle = wrk(server, "/classify", known, 1, seconds)
    with ThreadPoolExecutor() as threads:
        background = threads.submit(wrk, server, "/classify-glosses", live, 16, seconds + 3)
        time.sleep(2)
        busy = wrk(server, "/classify", known, 1, seconds)
        background.result()
    server.settle()
    return ratio("p99 of known words, live path saturated against idle", busy.p99, idle.p99, "ms", "≤ 10×")


def _per_word(server: Server, workload: Workload) -> Figure:
    def cost(count: int) -> float:
        body = json.dumps({"words": workload.distinct_words(count)})
        return 1e6 * median_seconds(lambda: server.http.post("/classify", content=body).raise_for_status(), 1) / count

    many, few = in_turns(25, partial(cost, 10_000), partial(cost, 1000))
    return ratio("Time a word, at 10,000 against 1,000 a request", many, few, "µs", "flat")
