"""The tagged lexicon, a page at a time."""

from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np

from .._errors import InputError
from .._lexicon.lexicon import load_lexicon
from .._lexicon.pos import Pos
from .._results import Sense, Tag
from .plans import Plan
from .scorer import Scorer
from .tagging import entry_tags, sense_tags

Level = Literal["word", "sense"]
# Rows examined for one page, which bounds its cost when the filter is narrow.
_TABLE_SCAN, _LIVE_SCAN = 50_000, 1000


@dataclass(frozen=True)
class Page:
    results: list[Tag] | list[Sense]
    next: str | None


def plan_page(
    scorer: Scorer,
    *,
    task: str | None,
    label: str | None,
    pos: str | None,
    min_probability: float,
    level: Level,
    limit: int,
    after: str | None,
    ids: bool = False,
) -> Plan[Page]:
    head = scorer.head(task)
    if label is not None and label not in head.labels:
        raise InputError(f"unknown label {str(label)[:40]!r}: task {head.task.name!r} has {', '.join(head.labels)}")
    if not 0 <= min_probability <= 1:
        raise InputError("min_probability must be between 0 and 1")
    if level not in ("word", "sense"):
        raise InputError("level must be word or sense")
    rows = _rows(head.parts(pos), level)
    rows = rows[np.searchsorted(rows, _read_cursor(scorer, after), side="right") :]
    filtered = label is not None or min_probability > 0
    scan = _LIVE_SCAN if scorer.score_table is None else _TABLE_SCAN
    window = rows[: scan if filtered else min(scan, limit)]
    scores = yield from scorer.rows(window.tolist())
    probabilities, choices = head.decide(scores)
    keep = probabilities[np.arange(len(choices)), choices].round(4) >= min_probability
    if label is not None:
        keep &= choices == head.labels.index(label)
    kept = np.flatnonzero(keep)[:limit]
    examined = int(kept[-1]) + 1 if len(kept) == limit else len(window)
    tags = sense_tags if level == "sense" else entry_tags
    cursor = f"{_cursor_prefix(scorer)}{window[examined - 1]}" if examined < len(rows) else None
    return Page(tags(scorer, head, window[kept].tolist(), scores[kept], ids), cursor)


@cache
def _rows(parts: tuple[Pos, ...], level: Level) -> np.ndarray:
    return np.array(load_lexicon().rows(parts, senses=level == "sense"))


def _cursor_prefix(scorer: Scorer) -> str:
    """Rows mean the same to every replica and model that has the same lexicon."""
    return f"{scorer.lexicon.synsets_fingerprint[:6]}-"


def _read_cursor(scorer: Scorer, after: str | None) -> int:
    if not after:
        return -1
    row = after.removeprefix(_cursor_prefix(scorer))
    if row == after or not row.isdecimal() or len(row) > 9:
        raise InputError("after must be the `next` of an earlier page from this lexicon")
    return int(row)
