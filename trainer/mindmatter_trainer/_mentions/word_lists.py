"""The closed classes of words in data/mentions.toml."""

import tomllib
from pathlib import Path

_LISTS = tomllib.loads((Path(__file__).parent.with_name("data") / "mentions.toml").read_text("utf-8"))


def _words(name: str) -> frozenset[str]:
    return frozenset(_LISTS[name].split())


SILENT = _words("silent")
VERDICTS = _words("verdicts")
LUKEWARM = _words("lukewarm")
LIGHT_VERBS = _words("light_verbs")
LINKING_VERBS = _words("linking_verbs")
WISHING_VERBS = _words("wishing_verbs")
VAGUE_NOUNS = _words("vague_nouns")
PARTITIVES = _words("partitives")
BOUND_NOUNS = _words("bound_nouns")
NEGATIONS = _words("negations")
NEGATIVE_PRONOUNS = _words("negative_pronouns")
EXCESS = _words("excess")
INTENTS: dict[str, tuple[list[str], int]] = {verb: (x["with"], x["sign"]) for verb, x in _LISTS["intents"].items()}
