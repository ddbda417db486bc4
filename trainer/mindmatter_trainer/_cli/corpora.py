"""extract, attributes and cluster."""

import json
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import groupby, islice
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from mindmatter import Classifier
from mindmatter._cli.options import Column, Encoding, InputFormat, Model, OutputFormat, Overrides, Paragraphs
from mindmatter._errors import InputError
from mindmatter._io.documents import read_documents
from mindmatter._io.formats import File
from mindmatter._io.output import print_rows, write_csv

from .._api import corpora
from .._api.arguments import checked_corpus
from .._corpus.parallel import Workers
from .._graph.attributes import Candidate, candidates, concept_name
from .._progress import say
from .options import ApiKey, Corpus, Scheduler, Url, WorkerCount, tagger


def _documents(corpus: File) -> Iterator[str]:
    return checked_corpus(corpus, read_documents(corpus))


def extract(
    corpus: Corpus,
    out: Annotated[Path, Option(help="The pool's CSV file.")] = Path("pool.csv"),
    pos: Annotated[list[str] | None, Option(help="adj, verb, noun or adv; repeat for several. Default: adj.")] = None,
    min_count: Annotated[int, Option(min=1, help="Leave out rarer words.")] = 1,
    column: Column = None,
    input_format: InputFormat = None,
    paragraphs: Paragraphs = False,
    workers: WorkerCount = None,
    scheduler: Scheduler = None,
    encoding: Encoding = None,
) -> None:
    """Draw a pool of words from a corpus."""
    file = File(corpus, column, input_format, encoding, paragraphs)
    pool = corpora.extract(file, out, pos=pos or "adj", min_count=min_count, workers=workers, scheduler=scheduler)
    say(f"Wrote {len(pool):,} words to {out}\nNext: mindmatter label PROJECT --pool {out}")


def attributes(
    corpus: Corpus,
    concepts: Annotated[list[str] | None, Argument(help="Default: every concept found.")] = None,
    top: Annotated[int, Option(min=1, help="The most candidates to list for a concept.")] = 20,
    min_count: Annotated[int, Option(min=1, help="Leave out rarer pairs.")] = 1,
    strict: Annotated[bool, Option("--strict", help='Only the pattern "the A of the C is".')] = False,
    format: OutputFormat = "table",
    model: Model = None,
    overrides: Overrides = None,
    url: Url = None,
    api_key: ApiKey = None,
    column: Column = None,
    input_format: InputFormat = None,
    paragraphs: Paragraphs = False,
    workers: WorkerCount = None,
    scheduler: Scheduler = None,
    encoding: Encoding = None,
) -> None:
    """Find the attributes of concepts in a corpus, ranked by t-score."""
    documents = _documents(File(corpus, column, input_format, encoding, paragraphs))
    found = candidates(documents, Workers(workers, scheduler), tagger(model, overrides, url, api_key), strict)
    wanted = {concept_name(word): word for word in concepts or []}
    kept = (one for one in found if one.count >= min_count and (not wanted or one.concept in wanted))
    chosen = [one for _, group in groupby(kept, lambda one: one.concept) for one in islice(group, top)]
    missing = [wanted[name] for name in sorted(set(wanted) - {one.concept for one in chosen})]
    if missing or not chosen:
        patterns = '"the A of the C is"' if strict else """"the A of the C" or "C's A\""""
        often = f" {min_count} times" if min_count > 1 else ""
        reason = f"No candidate for {', '.join(missing) or 'any concept'}: no pair occurs{often} as {patterns}."
        if not chosen:
            raise InputError(reason)
        say(reason)
    _print_candidates(chosen, format)


def _print_candidates(chosen: Sequence[Candidate], format: str) -> None:
    records = [asdict(one) | {"is_attribute": one.is_attribute} for one in chosen]
    if format == "json":
        print(json.dumps(records))
    elif format == "csv":
        write_csv(sys.stdout, list(records[0]), (list(record.values()) for record in records))
    else:
        print_rows(list(records[0])[:-1], [[*map(str, record.values())][:-1] for record in records])


def cluster(
    corpus: Corpus,
    concepts: Annotated[Path, Argument(help="A CSV with the columns word and category.")],
    min_count: Annotated[int, Option(min=1, help="The frequency filter: an attribute's uses with any concept.")] = 3,
    format: Annotated[Literal["table", "json"], Option()] = "table",
    model: Model = None,
    column: Column = None,
    input_format: InputFormat = None,
    paragraphs: Paragraphs = False,
    workers: WorkerCount = None,
    scheduler: Scheduler = None,
    encoding: Encoding = None,
) -> None:
    """Re-cluster concepts by their attributes, and score the clusters against their classes."""
    from .._graph.clustering import read_concepts, recluster

    known = read_concepts(concepts)
    documents = _documents(File(corpus, column, input_format, encoding, paragraphs))
    report = recluster(known, candidates(documents, Workers(workers, scheduler), Classifier(model)), min_count)
    if format == "json":
        print(json.dumps(report, indent=2))
        return
    print("The corpus covers {covered} of {concepts} concepts, in {classes} classes.".format(**report))
    rows = [[name, *map(str, scores.values())] for name, scores in report["results"].items()]
    print_rows(["", *report["results"]["all"]], rows)
