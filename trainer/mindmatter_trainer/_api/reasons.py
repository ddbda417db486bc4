"""why. It reads a graph, and so loads no parser."""

from pathlib import Path

from mindmatter import InputError

from .._graph.reasons import reasons_for, stored_reasons
from .._graph.results import Finding, ReasoningGraph
from .arguments import PathLike


def why(
    graph: ReasoningGraph | PathLike, thing: str, *, effect: str | None = None, group: str | None = None
) -> list[Finding]:
    """Why people like or dislike a thing: its own findings, then the general ones that are said of it."""
    if effect not in (None, "positive", "negative"):
        raise InputError(f"effect must be positive or negative, not {effect!r}.")
    reasons = graph.reasons if isinstance(graph, ReasoningGraph) else stored_reasons(Path(graph))
    return [one for one in reasons_for(thing, reasons, group) if effect in (None, one.effect)]
