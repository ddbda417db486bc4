"""graph and why."""

import json
import shlex
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from mindmatter._cli.options import Column, Encoding, InputFormat, Model, OutputFormat, Overrides, Paragraphs
from mindmatter._io.formats import File
from mindmatter._io.output import printable, write_csv

from .._graph.results import Finding, phrase
from .._progress import say
from .options import ApiKey, Corpus, Scheduler, Url, WorkerCount, tagger

_WHY_COLUMNS = ("thing", "property", "form", "effect", "count", "score", "q", "kind", "need", "general")


def graph(
    corpus: Corpus,
    out: Annotated[Path, Option(help="A folder, or one .html, .json, .graphml or .ttl file.")] = Path("graph"),
    id: Annotated[str | None, Option(help="The column that names a document. Default: its number.")] = None,
    rating: Annotated[str | None, Option(help="A column of ratings, to report beside the findings.")] = None,
    group: Annotated[str | None, Option(help="A column, such as the product, to find reasons within too.")] = None,
    max_q: Annotated[float, Option(help="The highest false discovery rate of a finding.")] = 0.05,
    min_count: Annotated[int, Option(min=1, help="Leave out rarer pairs of words.")] = 3,
    task: Annotated[list[str] | None, Option(help="A further task to tag the words with; repeat for several.")] = None,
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
    """Find what is said of what in a corpus, and how people react."""
    from .._api.graphs import build_graph
    from .._graph.findings import FEWEST_DOCUMENTS

    built = build_graph(
        File(corpus, column, input_format, encoding, paragraphs),
        out,
        id=id,
        rating=rating,
        group=group,
        max_q=max_q,
        min_count=min_count,
        task=task or (),
        model=tagger(model, overrides, url, api_key),
        workers=workers,
        scheduler=scheduler,
    )
    edges, findings = built.graph.number_of_edges(), len(built.findings)
    say(f"Documents: {built.documents:,}. Mentions: {built.mentions:,}. Findings: {findings:,}. Edges: {edges:,}.")
    say(f"Wrote {out}")
    if not edges:
        say(f"There is no edge: no pair of words is in {min_count} documents. Lower --min-count.")
    if not built.findings:
        say(
            f"There is no finding: no property goes with better or worse reactions at q ≤ {max_q}. One needs at least "
            f"{FEWEST_DOCUMENTS} documents, and usually dozens. Give more text, or raise --max-q."
        )
    elif out.is_dir():
        things = Counter(one.thing for one in built.reasons if one.thing)
        thing = max(things, key=things.__getitem__, default="anything")
        say(f"Next: open {out / 'graph.html'}, or run: mindmatter why {shlex.join([str(out), printable(thing)])}")


def why(
    graph: Annotated[Path, Argument(help="The folder that `mindmatter graph` wrote.")],
    thing: Annotated[str, Argument(help='A noun such as "coffee", a group, or "anything".')],
    effect: Annotated[Literal["positive", "negative"] | None, Option(help="Default: both.")] = None,
    group: Annotated[str | None, Option(help="Only within this group.")] = None,
    format: OutputFormat = "table",
) -> None:
    """Give the reasons why people like or dislike a thing."""
    from .._api.reasons import why as reasons_why

    reasons = reasons_why(graph, thing, effect=effect, group=group)
    if format == "json":
        print(json.dumps(list(map(asdict, reasons))))
    elif format == "csv":
        rows = (
            [*(getattr(x, name) for name in _WHY_COLUMNS), ";".join(x.reactions), x.quotes[0].text] for x in reasons
        )
        write_csv(sys.stdout, [*_WHY_COLUMNS, "reactions", "quote"], rows)
    else:
        _print_reasons(reasons)
    if not reasons:
        say(f"The graph has no {effect} finding about {thing}. Leave out --effect to see the others.")


def _print_reasons(reasons: Sequence[Finding]) -> None:
    for effect, heading in (("negative", "Disliked"), ("positive", "Liked")):
        if some := [one for one in reasons if one.effect == effect]:
            print(heading)
        for one in some:
            certainty = f"q = {one.q:.1g}" + " over all things" * one.general
            feelings = ", ".join(one.reactions) + f" ({', '.join(one.emotions)})" * bool(one.emotions)
            print(printable(f"  {one.thing or 'anything'}: {phrase(one.property, one.form)} → {feelings or effect}"))
            print(f"    {one.count:,} documents, {certainty}")
            print(printable(f'    "{one.quotes[0].text}" [{one.quotes[0].document}]'))
