"""The service against Infinity, bare uvicorn and ONNX Runtime alone."""

import json
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from matplotlib.figure import Figure as Plot
from tokenizers import Tokenizer

from mindmatter import Classifier

from .figures import Figure, in_turns, median_seconds, ratio
from .peers import bare_uvicorn, infinity
from .processes import Server, eventually, own_megabytes, serving
from .workload import Workload
from .wrk import Load, wrk

SIZE = 32
CONNECTIONS = (1, 2, 4, 8)


def _sweep(seconds: int, sides: dict[str, tuple[Server, str, Sequence[object]]]) -> dict[str, list[Load]]:
    """Each side's load at each number of connections. They take turns, as the machine's speed may drift."""
    curves: dict[str, list[Load]] = {name: [] for name in sides}
    for server, path, bodies in sides.values():
        wrk(server, path, bodies, 2, 2)  # warm-up
        server.settle()
    for connections in CONNECTIONS:
        for name, (server, path, bodies) in sides.items():
            curves[name].append(wrk(server, path, bodies, connections, seconds))
            server.settle()
    return curves


def _best(loads: Sequence[Load]) -> float:
    return SIZE * max(load.rate for load in loads)


def service_figures(folder: Path, seconds: int) -> Iterator[Figure]:
    workload, classifier = Workload(), Classifier(device="cpu")
    known = [{"words": workload.words(SIZE)} for _ in range(20_000)]
    entries = workload.entries(SIZE * 300)
    live = [{"entries": entries[start : start + SIZE]} for start in range(0, len(entries), SIZE)]
    singles = [{"entries": [entry]} for entry in entries]
    texts = _as_far_as_read(classifier, [f"{entry['word']}: {entry['gloss']}" for entry in entries])
    inputs = [{"model": "peer", "input": texts[start : start + SIZE]} for start in range(0, len(texts), SIZE)]
    with serving(folder, "--device", "cpu") as server:
        with infinity(folder, "torch") as peer, infinity(folder, "optimum") as onnx_peer:
            sides: dict[str, tuple[Server, str, Sequence[object]]] = {
                "Infinity, torch": (peer, "/classify", inputs),
                "Infinity, ONNX": (onnx_peer, "/classify", inputs),
                "mindmatter, known words": (server, "/classify", known),
                "mindmatter, live": (server, "/classify-glosses", live),
            }
            curves, peer_memory = _sweep(seconds, sides), peer.worker_megabytes()
        theirs, their_onnx, table, model = map(_best, curves.values())
        yield ratio("Known words against Infinity's torch engine", table, theirs, "words/s", "≥ 2,500×")
        yield ratio("Glosses against Infinity's torch engine", model, theirs, "glosses/s", "≥ 3×; ≥ 6× as shipped")
        yield ratio("Glosses against Infinity's ONNX engine", model, their_onnx, "glosses/s", "> 1×")
        for name in ("Infinity, torch", "mindmatter, live"):
            one, *_, eight = (SIZE * load.rate for load in curves[name])
            yield ratio(f"{name}: 8 connections against 1", eight, one, "glosses/s", "")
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
    yield Figure(
        "A worker's memory, after all of these", f"Infinity: {peer_memory:.0f} MB", f"{memory:.0f} MB", "≤ 350 MB"
    )
    yield _second_worker(folder, live[0])
    _plot(curves, folder / "latency.png")


def _as_far_as_read(classifier: Classifier, texts: list[str]) -> list[str]:
    """Infinity's ONNX engine has no token limit, and would otherwise do more work than we do."""
    tokenizer = Tokenizer.from_str(classifier._scorer.bundle.tokenizer_json())
    return tokenizer.decode_batch(classifier._scorer.tokens.encode(texts)[0])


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
    with bare_uvicorn(folder, server.http.post("/classify", json=known[0]).text) as bare:
        loads = [wrk(one, "/classify", known, 8, seconds) for one in (server, bare)]
    ours, floor = (1e6 * load.cpu_seconds / load.requests for load in loads)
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


def _plot(curves: dict[str, list[Load]], path: Path) -> None:
    plot = Plot((7, 4), layout="constrained")
    axes = plot.subplots()
    for name, loads in curves.items():
        speeds = [SIZE * load.rate for load in loads]
        [line] = axes.loglog(speeds, [load.p50 for load in loads], "o-", label=name)
        axes.loglog(speeds, [load.p99 for load in loads], "x:", color=line.get_color())
    title = f"{SIZE} words a request, on {', '.join(map(str, CONNECTIONS))} connections"
    axes.set(xlabel="Words a second", ylabel="Milliseconds: median (●) and p99 (×)", title=title)
    axes.grid(alpha=0.3)
    axes.legend()
    plot.savefig(path, dpi=110)
