"""Mentions against pairs of a thing and an opinion that people marked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from mindmatter import Classifier
from mindmatter._lexicon.lexicon import load_lexicon

from .._mentions.reading import Mention, read
from .._mentions.senses import sense_tagger


@dataclass(frozen=True)
class PairScores:
    precision: float  # of the mentions that have a thing
    recall: float
    effect: float  # the share that is right, of the pairs found


def pair_scores(texts: Sequence[Mapping[str, Any]], classifier: Classifier) -> PairScores:
    """Each text has `text`, and `pairs` with the spans `thing` and `opinion`, and an `effect`."""
    are_right, are_found, effects = [], [], []
    readings = read([one["text"] for one in texts], sense_tagger(classifier, []))
    for marked, reading in zip(texts, readings, strict=True):
        text, pairs = marked["text"], marked["pairs"]
        mentions = [one for sentence in reading.sentences for one in sentence.mentions if one.thing]
        are_right += [any(_matches(one, pair, text) for pair in pairs) for one in mentions]
        for pair in pairs:
            found = next((one for one in mentions if _matches(one, pair, text)), None)
            are_found.append(found is not None)
            effects += [found.effect == pair["effect"]] if found else []
    return PairScores(*(round(sum(some) / max(1, len(some)), 3) for some in (are_right, are_found, effects)))


def _matches(mention: Mention, pair: Mapping[str, Any], text: str) -> bool:
    start, end = pair["opinion"]
    thing = text[slice(*pair["thing"])].lower()
    lemmas = {lemma for word in thing.replace("-", " ").split() for lemma in load_lexicon().family(word)}
    is_the_thing = mention.thing.replace("-", " ").split()[-1] in lemmas or mention.thing in thing
    return is_the_thing and mention.start < end and start < mention.end
