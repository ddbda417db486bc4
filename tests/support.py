"""What several test files share."""

import csv
import io
import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
LABELS = ROOT / "models" / "labels"
MENTAL = "angry happy clever jealous proud anxious wise honest curious gloomy cheerful stubborn".split()  # noqa: SIM905
PHYSICAL = "blue wooden wet square heavy salty metallic frozen hairy narrow sticky purple".split()  # noqa: SIM905


def unavailable(reason):
    """CI has everything, so there a missing thing is a failure."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def rows_of(source):
    text = source.read_text("utf-8-sig") if isinstance(source, Path) else source
    return list(csv.DictReader(io.StringIO(text)))
