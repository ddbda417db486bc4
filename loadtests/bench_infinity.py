"""The service against Infinity, a general model server."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from matplotlib.figure import Figure as Plot
from tokenizers import Tokenizer

from mindmatter import Classifier
from mindmatter._cores import usable_cores

from .figures import Figure, ratio
from .peers import infinity
from .processes import Server, serving
from .wrk import Load, wrk

SIZE = 32
CONNECTIONS = (1, 2, 4, 8)
_MINILM_LAYERS = 6


def infinity_figures(
    folder: Path, seconds: int, server: Server, known: Sequence[object], live: Sequence[object], texts: list[str]
) -> Iterator[Figure]:
    """`texts` are the entries of `live`, as the model reads them."""
    classifier = Classifier(device="cpu")
    layers = classifier._scorer.bundle.manifest.provenance["recipe"]["distill"]["layers"]
    texts = _as_far_as_read(classifier, texts)
    inputs = [{"model": "peer", "input": texts[start : start + SIZE]} for start in range(0, len(texts), SIZE)]
    with (
        infinity(folder, "torch", _MINILM_LAYERS) as whole,
        infinity(folder, "torch", layers) as same,
        infinity(folder, "optimum", layers) as on_onnx,
        serving(folder, "--device", "cpu", "--workers", usable_cores()) as on_every_core,
    ):
        sides: dict[str, tuple[Server, str, Sequence[object]]] = {
            f"Infinity, torch, {_MINILM_LAYERS} layers": (whole, "/classify", inputs),
            f"Infinity, torch, {layers} layers": (same, "/classify", inputs),
            f"Infinity, ONNX, {layers} layers": (on_onnx, "/classify", inputs),
            "Glosses": (server, "/classify-glosses", live),
            "Known words, one worker": (server, "/classify", known),
            "Known words, a worker a core": (on_every_core, "/classify", known),
        }
        curves = _sweep(seconds, sides)
    of_whole, of_same, of_onnx, glosses, one_worker, all_workers = curves

    def against(ours: str, theirs: str, target: str) -> Figure:
        return ratio(f"{ours}, against {theirs}", _best(curves[ours]), _best(curves[theirs]), "words/s", target)

    yield against(one_worker, of_whole, "≥ 2,500×")
    yield against(all_workers, of_whole, "≥ 2,500×")
    yield against(glosses, of_whole, "≥ 6×")
    yield against(glosses, of_same, "≥ 3×")
    yield against(glosses, of_onnx, "> 1×")
    for name in (of_whole, glosses):
        one, *_, eight = (SIZE * load.rate for load in curves[name])
        yield ratio(f"{name}: 8 connections against 1", eight, one, "words/s", "")
    _plot(curves, folder / "latency.png")


def _as_far_as_read(classifier: Classifier, texts: list[str]) -> list[str]:
    """Infinity's ONNX engine has no token limit, and would otherwise do more work than we do."""
    tokenizer = Tokenizer.from_str(classifier._scorer.bundle.tokenizer_json())
    return tokenizer.decode_batch(classifier._scorer.tokens.encode(texts)[0])


def _sweep(seconds: int, sides: dict[str, tuple[Server, str, Sequence[object]]]) -> dict[str, list[Load]]:
    """Each side's load at each number of connections. They take turns, as the machine's speed may drift."""
    curves: dict[str, list[Load]] = {name: [] for name in sides}
    for server, path, bodies in sides.values():
        wrk(server, path, bodies, max(CONNECTIONS), seconds)  # a warm-up that reaches every worker
        server.settle()
    for connections in CONNECTIONS:
        for name, (server, path, bodies) in sides.items():
            curves[name].append(wrk(server, path, bodies, connections, seconds))
            server.settle()
    return curves


def _best(loads: Sequence[Load]) -> float:
    return SIZE * max(load.rate for load in loads)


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
