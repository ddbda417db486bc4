"""extract, attributes, cluster and graph."""

import json
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Annotated, Literal

from mindmatter._cli.commands import Encoding, Format, Model
from typer import Argument, Option

from mindmatter import Classifier, Client
from mindmatter._errors import InputError
from mindmatter._io.output import print_rows, write_csv
from mindmatter._lexicon.pos import ALL_POS

from .._corpus.documents import read_documents
from .._corpus.extract import extract_pool
from .._corpus.parallel import Workers
from .._graph.attributes import Candidate, candidates, concept_name
from .._progress import say
from .options import Scheduler

Corpus = Annotated[Path, Argument(help="CSV, TSV, JSON Lines or plain text, gzipped or not.")]
Column = Annotated[str | None, Option(help="The column or field with the text, if it has an unusual name.")]
Paragraphs = Annotated[bool, Option("--paragraphs", help="In plain text, a document ends at a blank line.")]
WorkerCount = Annotated[int | None, Option(min=1, max=1024, help="Default: one for each core.")]
Url = Annotated[str | None, Option(help="Get tags from the service at this address, not from a bundle.")]
ApiKey = Annotated[str | None, Option(envvar="MINDMATTER_API_KEY", help="For --url.")]


def _documents(
    corpus: Path, column: str | None, encoding: str | None, paragraphs: bool, *outputs: Path
) -> Iterator[str]:
    if corpus.resolve() in map(Path.resolve, outputs):
        raise InputError(f"{corpus} is the corpus itself. Choose another --out.")
    documents = read_documents(corpus, column, encoding, paragraphs)
    first = list(islice(documents, 1))  # a file that cannot be read fails before any worker starts
    if not first:
        raise InputError(f"{corpus} has no text.")
    return chain(first, documents)


def _tagger(model: Path | None, url: str | None, api_key: str | None) -> Classifier | Client:
    return Client(url, api_key=api_key) if url else Classifier(model)


def extract(
    corpus: Corpus,
    out: Annotated[Path, Option(help="The pool's CSV file.")] = Path("pool.csv"),
    pos: Annotated[list[str] | None, Option(help="adj, verb, noun or adv; repeat for several. Default: adj.")] = None,
    min_count: Annotated[int, Option(min=1, help="Leave out rarer words.")] = 1,
    column: Column = None,
    paragraphs: Paragraphs = False,
    workers: WorkerCount = None,
    scheduler: Scheduler = None,
    encoding: Encoding = None,
) -> None:
    """Draw a pool of words from a corpus."""
    names = {name.strip().lower() for given in pos or ["adj"] for name in given.split(",")}
    if unknown := names.difference(ALL_POS):
        raise InputError(f"Unknown --pos {min(unknown)!r}. Use {', '.join(ALL_POS)}.")
    documents = _documents(corpus, column, encoding, paragraphs, out)
    count = extract_pool(documents, [x for x in ALL_POS if x in names], Workers(workers, scheduler), min_count, out)
    say(f"Wrote {count:,} words to {out}\nNext: mindmatter label PROJECT --pool {out}")


def attributes(
    corpus: Corpus,
    concepts: Annotated[list[str] | None, Argument(help="Default: every concept found.")] = None,
    top: Annotated[int, Option(min=1, help="The most candidates to list for a concept.")] = 20,
    min_count: Annotated[int, Option(min=1, help="Leave out rarer pairs.")] = 1,
    strict: Annotated[bool, Option("--strict", help='Only the pattern "the A of the C is".')] = False,
    format: Format = "table",
    model: Model = None,
    url: Url = None,
    api_key: ApiKey = None,
    column: Column = None,
    paragraphs: Paragraphs = False,
    workers: WorkerCount = None,
    scheduler: Scheduler = None,
    encoding: Encoding = None,
) -> None:
    """Find the attributes of concepts in a corpus, ranked by t-score."""
    documents = _documents(corpus, column, encoding, paragraphs)
    found = candidates(documents, Workers(workers, scheduler), _tagger(model, url, api_key), strict)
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
    paragraphs: Paragraphs = False,
    workers: WorkerCount = None,
    scheduler: Scheduler = None,
    encoding: Encoding = None,
) -> None:
    """Re-cluster concepts by their attributes, and score the clusters against their classes."""
    from .._graph.clustering import read_concepts, recluster

    known = read_concepts(concepts, None)
    documents = _documents(corpus, column, encoding, paragraphs)
    report = recluster(known, candidates(documents, Workers(workers, scheduler), Classifier(model)), min_count)
    if format == "json":
        print(json.dumps(report, indent=2))
        return
    print("The corpus covers {covered} of {concepts} concepts, in {classes} classes.".format(**report))
    rows = [[name, *map(str, scores.values())] for name, scores in report["results"].items()]
    print_rows(["", *report["results"]["all"]], rows)


def graph(
    corpus: Corpus,
    out: Annotated[Path, Option(help="A folder for all three formats, or one .html, .json or .graphml file.")] = Path(
        "graph"
    ),
    min_count: Annotated[int, Option(min=1, help="Leave out edges seen in fewer documents.")] = 3,
    model: Model = None,
    url: Url = None,
    api_key: ApiKey = None,
    column: Column = None,
    paragraphs: Paragraphs = False,
    workers: WorkerCount = None,
    scheduler: Scheduler = None,
    encoding: Encoding = None,
) -> None:
    """Build a graph of associations, not causes: concept → attribute, concept → adjective, Physical → Mental."""
    from .._graph.builder import build_graph
    from .._graph.formats import graph_files, write_graph

    files = graph_files(out)
    documents = _documents(corpus, column, encoding, paragraphs, *files)
    built = build_graph(documents, Workers(workers, scheduler), _tagger(model, url, api_key), min_count)
    for path in files:
        write_graph(built, path)
    print(f"Wrote {len(built):,} words and {built.size():,} edges to {', '.join(map(str, files))}")
