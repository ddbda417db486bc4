"""The reasons for one thing, from a graph that was built or stored."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from pydantic import TypeAdapter

from mindmatter._errors import InputError
from mindmatter._lexicon.lexicon import load_lexicon

from .formats import FORMAT_VERSION
from .results import Finding

_SUGGESTED = 12


def stored_reasons(place: Path) -> list[Finding]:
    path = place / "graph.json" if place.is_dir() else place
    if not path.is_file():
        raise InputError(f"There is no graph at {place}. `mindmatter graph CORPUS --out {place}` builds one.")
    try:
        data = json.loads(path.read_bytes())
        version = data.get("format_version", 1) if "edges" in data else None
        reasons = TypeAdapter(list[Finding]).validate_python(data["reasons"]) if version == FORMAT_VERSION else None
    except (ValueError, KeyError, AttributeError, TypeError):
        version = reasons = None
    if version is None:
        raise InputError(f"{path} is not a graph.json from `mindmatter graph`.")
    if reasons is None:
        advice = "It holds no findings: build it again" if version == 1 else "Upgrade mindmatter"
        raise InputError(f"{path} has format version {version}, not {FORMAT_VERSION}. {advice}.")
    return reasons


def reasons_for(thing: str, reasons: Sequence[Finding], group: str | None) -> list[Finding]:
    """`thing` may be inflected, "anything", or the name of a group."""
    if group is not None and all(one.group != group for one in reasons):
        raise InputError(f"The graph has no finding for the group {group!r}.")
    within = [one for one in reasons if one.group == (group or "")]
    wanted = " ".join(thing.lower().split())
    names = {""} if wanted in ("", "anything") else {wanted, *load_lexicon().family(wanted)}
    found = [one for one in within if one.thing in names] or [one for one in reasons if one.group == thing != ""]
    if found:
        return found
    counts = Counter(one.thing or "anything" for one in within)
    known = ", ".join(name for name, _ in counts.most_common(_SUGGESTED))
    raise InputError(
        f"The graph has no finding about {thing!r}. "
        + (f"Try {known}." if known else "It has none at all.")
        + " A finding needs five documents or more, and repeated text counts once."
    )
