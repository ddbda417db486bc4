"""build_graph."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path

from mindmatter import Classifier, Client, InputError
from mindmatter._io.formats import Data, source_name
from mindmatter._text.linker import load_linker

from .._corpus.parallel import Workers
from .._graph.builder import Builder, Tagger
from .._graph.corpus import Column, read_corpus
from .._graph.evidence import Evidence, without_echoes
from .._graph.findings import Claim, tested_claims
from .._graph.formats import graph_files, write_files
from .._graph.results import ReasoningGraph
from .._graph.store import Document, Store, work_store
from .._mentions.reading import Reading, prepare, read
from .._mentions.senses import SenseTagger, sense_tagger
from .arguments import Model, PathLike, checked_corpus, several, tagger_for


def build_graph(
    corpus: Data,
    out: PathLike | None = None,
    *,
    column: Column = None,
    id: Column = None,
    rating: Column = None,
    group: Column = None,
    max_q: float = 0.05,
    min_count: int = 3,
    task: str | Iterable[str] = (),
    model: Model | Client = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> ReasoningGraph:
    """What a corpus says of what, and which properties go with better or worse reactions.

    With `out`, the files are written there, and a run that was cut short goes on where it stopped.
    """
    if not 0 < max_q <= 1:
        raise InputError(f"--max-q must be above 0 and at most 1, not {max_q}.")
    files = graph_files(Path(out)) if out else {}
    documents = checked_corpus(corpus, read_corpus(corpus, column, id, rating, group), files.values())
    tagger, own_tasks = tagger_for(model), list(dict.fromkeys(several(task)))
    senses = sense_tagger(tagger, own_tasks)
    made_by = json.dumps([version("mindmatter"), tagger.model, load_linker().manifest.id, senses.digest, own_tasks])
    with work_store(next(iter(files.values()), None), made_by) as store:
        job = partial(_read, senses=senses, own_tasks=own_tasks)
        for chunk in Workers(workers, scheduler).map(job, store.unread(documents), prepare, lambda one: len(one.text)):
            store.add(chunk)
        built = _built(store, tagger, own_tasks, max_q, min_count, group is not None, list(files.values()))
        is_empty = not (built.mentions or built.graph)
        if not is_empty:
            write_files(built, store, files, own_tasks)
    if is_empty:
        raise InputError(
            f"The graph is empty: none of its {built.documents:,} documents says what a thing is like, or how someone "
            f"reacts. Is {source_name(corpus)} English prose, and is the right --column read?"
        )
    return built


def _read(documents: list[Document], senses: SenseTagger, own_tasks: Sequence[str]) -> list[tuple[Document, Reading]]:
    return list(zip(documents, read([one.text for one in documents], senses, own_tasks), strict=True))


def _built(
    store: Store,
    tagger: Tagger,
    own_tasks: Sequence[str],
    max_q: float,
    min_count: int,
    is_grouped: bool,
    files: list[Path],
) -> ReasoningGraph:
    store.index()
    tested, evidence = tested_claims(store), Evidence(store)
    certain = [one for one in tested if one.q <= max_q]
    findings = without_echoes(list(map(evidence.finding, certain)))
    kept = {Claim("", "", one.property, one.form) for one in findings if not (one.thing or one.group)}
    general = [one for one in certain if one.claim in kept]
    applied = list(evidence.applied_to_things(general, tested, max_q))
    builder = Builder(store, dict(_noun_taggers(tagger, own_tasks)), own_tasks)
    builder.add_pairs(min_count)
    for finding in findings:
        builder.add_chain(finding, evidence.reaction_words)
    reasons = findings + sorted(applied, key=lambda one: -one.count * one.score)
    counts = [store.value(f"SELECT count(*) FROM {table}") for table in ("documents", "mentions")]
    return ReasoningGraph(builder.finished(), findings, reasons, counts[0], counts[1], is_grouped, files)


def _noun_taggers(tagger: Tagger, own_tasks: Sequence[str]) -> Iterator[tuple[str, Tagger]]:
    known, shipped = tagger.tasks, cache(Classifier)
    for task in ("mental", "category", "attribute", *own_tasks):
        chosen = tagger if task in known else shipped()
        try:
            chosen.classify([], "noun", task=task)
        except InputError:
            if task in own_tasks:  # it covers no nouns
                continue
            chosen = shipped()
        yield task, chosen
