"""A graph as GraphML, node-link JSON and one self-contained page."""

import json
import re
from pathlib import Path

import networkx as nx

from mindmatter._errors import InputError
from mindmatter._io.files import replacing

_PAGE = Path(__file__).with_name("page")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _graphml(graph: nx.DiGraph) -> str:
    flat = graph.copy()
    for _, _, edge in flat.edges(data=True):  # GraphML has no lists
        edge["examples"] = _NOT_IN_XML.sub(" ", "\n".join(edge["examples"]))
    return '<?xml version="1.0" encoding="utf-8"?>\n' + "\n".join(nx.generate_graphml(flat, named_key_ids=True))


def _json(graph: nx.DiGraph) -> str:
    return json.dumps(nx.node_link_data(graph, edges="edges"))


def _html(graph: nx.DiGraph) -> str:
    parts = {name: (_PAGE / f"graph.{name}").read_text("utf-8") for name in ("css", "js")}
    parts["json"] = _json(graph).replace("<", "\\u003c")  # so that no review can end the script element
    return re.sub(r"\{\{(\w+)\}\}", lambda match: parts[match[1]], (_PAGE / "graph.html").read_text("utf-8"))


_FORMATS = {".graphml": _graphml, ".json": _json, ".html": _html}


def graph_files(out: Path) -> list[Path]:
    """`out` itself if its ending names a format, else all three in that folder."""
    if out.suffix.lower() in _FORMATS:
        return [out]
    if out.is_file():
        raise InputError(f"{out} is a file. Give a folder, or a name that ends in {', '.join(_FORMATS)}.")
    return [out / f"graph{suffix}" for suffix in _FORMATS]


def write_graph(graph: nx.DiGraph, path: Path) -> None:
    with replacing(path) as file:
        file.write(_FORMATS[path.suffix.lower()](graph))
