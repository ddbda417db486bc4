"""The closed classes of words in data/mentions.toml."""

import tomllib
from pathlib import Path

_LISTS = tomllib.loads((Path(__file__).parent.with_name("data") / "mentions.toml").read_text("utf-8"))


def _words(name: str) -> frozenset[str]:
    return frozenset(_LISTS[name].split())


SILENT = _words("silent")
VERDICTS = {word: sign for name, sign in (("praise", 1), ("lukewarm", 0), ("blame", -1)) for word in _words(name)}
WORKING_VERBS = _words("working_verbs")
OF_ACTIONS = _words("of_actions")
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
SPEEDS = _words("speeds")
DEGREES = _words("degrees")
