"""A graph as files: for programs, for Gephi and Neo4j, and as one self-contained page."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import IO, Any

import networkx as nx

from mindmatter._errors import InputError
from mindmatter._io.files import replacing
from mindmatter._io.output import write_csv

from .results import ReasoningGraph, own_fields
from .spellings import inflections
from .store import Store
from .turtle import turtle

FORMAT_VERSION = 2
MENTIONS = "mentions.csv"
_PAGE = Path(__file__).with_name("page")
_PAGE_PARTS = ("graph.css", "dagre.min.js", "common.js", "reasons.js", "pairs.js", "graph.js")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_FINDING_COLUMNS = "thing property form effect count score q kind need reactions emotions mean_rating documents"
_MENTION_COLUMNS = "role thing word form start end synset tag effect"


def _flat(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Without lists, which GraphML and CSV lack."""
    separators = {name: "\n" if name == "examples" else ";" for name, x in fields.items() if isinstance(x, list)}
    return {name: separators[name].join(value) if name in separators else value for name, value in fields.items()}


def _write_graphml(built: ReasoningGraph, file: IO[str]) -> None:
    flat = built.graph.copy()
    for _, _, edge in flat.edges(data=True):
        edge.update(_flat(edge), weight=float(edge["count"]))
    file.write('<?xml version="1.0" encoding="utf-8"?>\n')
    file.writelines(_NOT_IN_XML.sub(" ", line) + "\n" for line in nx.generate_graphml(flat))


def _node_link(built: ReasoningGraph) -> dict[str, Any]:
    data = nx.node_link_data(built.graph, edges="edges")
    return {**data, "format_version": FORMAT_VERSION, "reasons": list(map(asdict, built.reasons))}


def _write_json(built: ReasoningGraph, file: IO[str]) -> None:
    json.dump(_node_link(built), file)


def _write_html(built: ReasoningGraph, file: IO[str]) -> None:
    parts = {name: (_PAGE / name).read_text("utf-8") for name in _PAGE_PARTS}
    words = {node["label"] for _, node in built.graph.nodes(data=True)} | {one.thing for one in built.reasons}
    data = {**_node_link(built), "inflections": inflections(words)}
    parts["data"] = json.dumps(data).replace("<", "\\u003c")  # so that no review can end the script element
    file.write(re.sub(r"\{\{([\w.]+)\}\}", lambda match: parts[match[1]], (_PAGE / "graph.html").read_text("utf-8")))


def _write_records(file: IO[str], first: Sequence[str], records: Iterable[Mapping[str, Any]]) -> None:
    rows = list(map(_flat, records))
    columns = list(dict.fromkeys([*first, *(name for row in rows for name in row)]))
    write_csv(file, columns, ([row.get(name) for name in columns] for row in rows))


def _write_nodes(built: ReasoningGraph, file: IO[str]) -> None:
    _write_records(file, ["id", "label"], ({"id": name, **node} for name, node in built.graph.nodes(data=True)))


def _write_edges(built: ReasoningGraph, file: IO[str]) -> None:
    edges = built.graph.edges(data=True)
    records = ({"source": a, "target": b, "weight": edge["count"], **edge} for a, b, edge in edges)
    _write_records(file, ["source", "target", "weight", "kind"], records)


def _write_findings(built: ReasoningGraph, file: IO[str]) -> None:
    columns = _FINDING_COLUMNS.split() + ["group"] * built.is_grouped
    records = ({name: getattr(one, name) for name in columns} | own_fields(one.own_tags) for one in built.findings)
    _write_records(file, columns, records)


_WRITERS: dict[str, Callable[[ReasoningGraph, IO[str]], object]] = {
    "graph.graphml": _write_graphml,
    "graph.json": _write_json,
    "graph.html": _write_html,
    "graph.ttl": lambda built, file: file.write(turtle(built.graph)),
    "nodes.csv": _write_nodes,
    "edges.csv": _write_edges,
    "findings.csv": _write_findings,
}
_ENDINGS = [Path(name).suffix for name in _WRITERS if name.startswith("graph.")]


def graph_files(out: Path) -> dict[str, Path]:
    """By usual name: `out` itself if its ending names a format, else every file in that folder."""
    if out.suffix.lower() in _ENDINGS:
        return {f"graph{out.suffix.lower()}": out}
    if out.is_file():
        raise InputError(f"{out} is a file. Give a folder, or a name that ends in {', '.join(_ENDINGS)}.")
    return {name: out / name for name in [*_WRITERS, MENTIONS]}


def write_files(built: ReasoningGraph, store: Store, files: Mapping[str, Path], own_tasks: Sequence[str]) -> None:
    for name, path in files.items():
        with replacing(path) as file:
            if name == MENTIONS:
                _write_mentions(store, file, own_tasks)
            else:
                _WRITERS[name](built, file)


def _write_mentions(store: Store, file: IO[str], own_tasks: Sequence[str]) -> None:
    columns = _MENTION_COLUMNS.split()
    found = store.rows(
        "SELECT id, mentions.* FROM mentions JOIN documents ON number = document ORDER BY mentions.rowid"
    )
    rows = ([row["id"], *(row[name] for name in columns), *json.loads(row["own_tags"]).values()] for row in found)
    write_csv(file, ["document", *columns, *own_fields(dict.fromkeys(own_tasks, ""))], rows)
