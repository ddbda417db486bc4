"""Extraction, the labelling loop and the graph."""

import json
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import nltk
import psutil

from mindmatter import Classifier
from mindmatter._io.documents import read_documents
from mindmatter._lexicon.lexicon import load_lexicon
from mindmatter_trainer._active.loop import Loop
from mindmatter_trainer._active.project import Project
from mindmatter_trainer._active.settings import Settings
from mindmatter_trainer._corpus.tagging import plain_text
from mindmatter_trainer._data.definitions import load_recipe, load_task
from mindmatter_trainer._data.pool import read_pool

from .figures import Figure, median_seconds, ratio
from .processes import COMMAND, Server, family, free_ports, own_megabytes, running

POOL_SIZE = 7292


def _measure(folder: Path, command: str, documents: Sequence[str]) -> tuple[float, float]:
    """Seconds for the whole command, and the peak megabytes of all its processes."""
    (corpus := folder / "corpus.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in documents))
    started, peak, log = time.perf_counter(), 0.0, folder / f"{command}.log"
    with running([COMMAND, command, corpus], log, cwd=folder) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(map(own_megabytes, family(process))))
            time.sleep(0.5)
    if process.returncode:
        raise RuntimeError(log.read_text())
    return time.perf_counter() - started, peak


def _plain_loop(documents: Sequence[str]) -> Counter[str]:
    tagger = nltk.tag.PerceptronTagger()
    tagged = (tagger.tag(nltk.word_tokenize(plain_text(text))) for text in documents)
    pairs = (pair for tokens in tagged for pair in nltk.bigrams(tokens))
    return Counter(word.lower() for (word, tag), (_, after) in pairs if tag[:2] == "JJ" and after[:2] == "NN")


def corpus_figures(folder: Path, corpus: Path) -> Iterator[Figure]:
    documents = list(read_documents(corpus))
    once, tenfold = (_measure(folder, "extract", documents * n) for n in (1, 10))
    plain = median_seconds(lambda: _plain_loop(documents), 1)
    speeds = len(documents) / once[0], len(documents) / plain
    yield ratio("`extract` against a plain NLTK loop", *speeds, "documents/s", "≥ 1.7×")
    yield ratio("`extract`, memory on ten times the corpus", tenfold[1], once[1], "MB", "flat")
    once, tenfold = (_measure(folder, "graph", documents[: len(documents) // n]) for n in (10, 1))
    speed = len(documents) / tenfold[0]
    yield Figure(
        "`graph`, the paper's 568,454 reviews", f"{speed:.0f} documents/s", f"{568_454 / speed / 3600:.1f} h", ""
    )
    yield ratio("`graph`, time on ten times the corpus", tenfold[0], once[0], "s", "≤ 10×")
    yield ratio("`graph`, memory on ten times the corpus", tenfold[1], once[1], "MB", "bounded")
    whole, half = (_measure(folder, "graph", [" ".join(documents[: len(documents) // n])])[0] for n in (10, 20))
    yield ratio("`graph`, time on one enormous review against half of it", whole, half, "s", "≤ 2×")


def labelling_figures(folder: Path) -> Iterator[Figure]:
    lexicon, oracle = load_lexicon(), Classifier()
    words = [lexicon.lemmas[row] for row in sorted(lexicon.rows(["adj"]), key=lambda row: -lexicon.uses[row])]
    (pool := folder / "pool.csv").write_text("word,pos\n" + "".join(f"{word},adj\n" for word in words[:POOL_SIZE]))
    [port], log, waits = free_ports(1), folder / "label.log", []
    (project := folder / "project.db").unlink(missing_ok=True)
    with running([COMMAND, "label", project, "--pool", pool, "--port", port, "--no-browser"], log) as process:
        http = Server(process, log, port, probe="/").http
        ask = http.post("/api/state", json={"annotator": "bench"}).json()["ask"]
        for _ in range(200):
            answer = {"annotator": "bench", "ask": ask["id"], "label": oracle.classify([ask["word"]], "adj")[0].label}
            reply = http.post("/api/answer", json=answer).raise_for_status()
            ask = reply.json()["ask"]
            waits.append(reply.elapsed.total_seconds())
    slowest = f"{1000 * max(waits):.0f} ms"
    yield Figure(f"Next word in a pool of {POOL_SIZE:,}", "the slowest of 200 answers", slowest, "≤ 200 ms")

    task = load_task("mental")
    settings = Settings(recipe=load_recipe("paper").changed(base=load_recipe("default").base), learner="paper")
    loop = Loop(Project.in_memory(task, settings, read_pool(pool, task)))
    while loop.iteration == 1:
        drawn = loop.draw()
        [result] = oracle.classify([loop.project.pool[drawn.item].item.word], "adj")
        loop.project.answer(drawn, "bench", "model", result.label)
    paper = median_seconds(loop.draw, 1)
    yield ratio(
        "The first `paper` iteration, on MiniLM, against that slowest `fast` refit", paper, max(waits), "s", "≥ 100×"
    )
