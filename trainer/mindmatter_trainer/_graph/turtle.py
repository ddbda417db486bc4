"""A graph as RDF, with links to WordNet 3.0."""

from typing import Any
from urllib.parse import quote

import networkx as nx
from rdflib import RDF, RDFS, Graph, Literal, Namespace, URIRef

from mindmatter._lexicon.lexicon import load_lexicon

_TERMS = Namespace("urn:mindmatter:term:")
_WORDNET = Namespace("http://wordnet-rdf.princeton.edu/wn30/")


def turtle(graph: nx.DiGraph) -> str:
    """Each edge is a triple, and a statement about that triple which holds its fields."""
    rdf, lexicon = Graph(), load_lexicon()
    rdf.bind("mm", _TERMS)
    rdf.bind("wn30", _WORDNET)
    for name, node in graph.nodes(data=True):
        subject = _name("node", name)
        rdf.add((subject, RDFS.label, Literal(node["label"])))
        _add_fields(rdf, subject, {field: value for field, value in node.items() if field != "label"})
        row = lexicon.synset_row(node.get("synset", ""))
        if row is not None and (offset := lexicon.synset(row).offset_id):
            rdf.add((subject, _TERMS.sense, _WORDNET[offset]))
    for source, target, edge in graph.edges(data=True):
        triple = _name("node", source), _TERMS[edge["kind"]], _name("node", target)
        statement = _name("edge", source, target)
        rdf.add(triple)
        for part, value in zip(
            (RDF.type, RDF.subject, RDF.predicate, RDF.object), (RDF.Statement, *triple), strict=True
        ):
            rdf.add((statement, part, value))
        _add_fields(rdf, statement, edge)
    return rdf.serialize(format="turtle")


def _name(*parts: str) -> URIRef:
    return URIRef("urn:mindmatter:" + ":".join(quote(part, safe="") for part in parts))


def _add_fields(rdf: Graph, subject: URIRef, fields: dict[str, Any]) -> None:
    for field, value in fields.items():
        for one in value if isinstance(value, list) else [value]:
            rdf.add((subject, _TERMS[quote(field, safe="")], Literal(one)))
