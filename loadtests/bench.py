"""`make bench`. Each result is a ratio within this one run, so keep the machine quiet."""

import shutil
import sys
from pathlib import Path
from typing import Annotated

import typer

from .bench_bundles import bundle_figures
from .bench_library import library_figures
from .bench_service import service_figures
from .bench_text import text_figures
from .bench_trainer import corpus_figures, labelling_figures


def main(
    parts: Annotated[
        list[str] | None, typer.Argument(help="library, text, service (by default), labelling, bundles or corpus.")
    ] = None,
    corpus: Annotated[Path | None, typer.Option(help="The text for the part `corpus`.")] = None,
    bundle: Annotated[list[Path] | None, typer.Option(help="For the part `bundles`. Repeatable.")] = None,
    seconds: Annotated[int, typer.Option(min=1, max=300, help="The length of each load.")] = 8,
    out: Path = Path("build/bench"),
) -> None:
    folder, parts = out.resolve(), parts or ["library", "text", "service"]
    benchmarks = {
        "library": library_figures(),
        "text": text_figures(),
        "service": service_figures(folder, seconds),
        "labelling": labelling_figures(folder),
        "bundles": bundle_figures(bundle or []),
    } | ({"corpus": corpus_figures(folder, corpus)} if corpus else {})
    if not set(parts) <= set(benchmarks):
        sys.exit("The parts are library, text, service, labelling, bundles and, with --corpus, corpus.")
    if "service" in parts and not shutil.which("wrk"):
        sys.exit("The service benchmark needs wrk: `apt install wrk` or `brew install wrk`.")
    folder.mkdir(parents=True, exist_ok=True)
    print("| Benchmark | Measured | Result | Target |\n|---|---|---|---|")
    for part in parts:
        for figure in benchmarks[part]:
            print(f"| {' | '.join(figure)} |", flush=True)
    if "service" in parts:
        print(f"\nThe latency-throughput plot is {out / 'latency.png'}")


if __name__ == "__main__":
    typer.run(main)
