"""What several test files share."""

import csv
import io
import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
FIXTURES = ROOT / "tests" / "fixtures"
LABELS = ROOT / "models" / "labels"
MENTAL = "angry happy clever jealous proud anxious wise honest curious gloomy cheerful stubborn".split()  # noqa: SIM905
PHYSICAL = "blue wooden wet square heavy salty metallic frozen hairy narrow sticky purple".split()  # noqa: SIM905

CARS = """The color of the car is red. The car's wheels were stolen. We paid for the repair of the car.
The driver of the car waved, and the majority of the cars left. The color of the car faded.
The dog's owner liked the color of the house."""


def unavailable(reason):
    """CI has everything, so there a missing thing is a failure."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def rows_of(source):
    text = source.read_text("utf-8-sig") if isinstance(source, Path) else source
    return list(csv.DictReader(io.StringIO(text)))
