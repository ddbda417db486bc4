"""The plan that tags the words of texts: the linker finds their senses, and the senses have the tags."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from .._bundle.tasks import Head, weighted_means
from .._errors import InputError
from .._inference.plans import Plan
from .._inference.scorer import Scorer
from .._inference.tagging import verdicts
from .._io.output import chunked
from .._lexicon.lexicon import load_lexicon
from .._lexicon.pos import Pos
from .._results import OverriddenWordTag, TextResult, TextWord, WordTag
from .linker import Linker, Links
from .words import windows

_WINDOWS_A_STEP = 128  # bounds the memory that a long text takes, and lets other requests take turns with it


def chosen_heads(scorer: Scorer, tasks: Iterable[str] | None) -> list[Head]:
    if isinstance(tasks, str) or not isinstance(tasks, Iterable | None):
        raise InputError('tasks must be a list of names, such as ["mental"]')
    return list(dict.fromkeys(map(scorer.head, [None] if tasks is None else tasks))) or [scorer.head(None)]


def tag_texts(
    scorer: Scorer,
    linker: Linker,
    texts: Sequence[str],
    tasks: Iterable[str] | None = None,
    kept_as: Callable[[TextWord], Any] = lambda word: word,
) -> Plan[list[TextResult]]:
    """The service keeps each word as its JSON, which takes half the memory."""
    heads, results = chosen_heads(scorer, tasks), [TextResult([]) for _ in texts]
    numbered = ((number, window) for number, text in enumerate(texts) for window in windows(text))
    for step in chunked(numbered, _WINDOWS_A_STEP):
        links = yield from linker.link([window for _, window in step])
        if not links.words:
            continue
        scores = yield from _mean_scores(scorer, heads, links)
        tags = [verdicts(head, scores) for head in heads]
        for link, *its_tags in zip(links.words, *tags, strict=True):
            number = step[link.window][0]
            names = _names(link.entry, link.sense)
            by_task = {
                head.task.name: (OverriddenWordTag if scorer.overrides.decides(link.sense, head) else WordTag)(*tag)
                for head, tag in zip(heads, its_tags, strict=True)
                if names[1] in head.task.pos
            }
            written, confidence = texts[number][link.start : link.end], round(link.confidence, 4)
            results[number].words.append(kept_as(TextWord(link.start, link.end, written, *names, confidence, by_task)))
    return results


def _mean_scores(scorer: Scorer, heads: Sequence[Head], links: Links) -> Plan[np.ndarray]:
    rows, places = np.unique(links.senses, return_inverse=True)
    scores, weights = (yield from scorer.rows(rows.tolist()))[places], links.weights
    needed = list(dict.fromkeys(one for head in heads for one in head.lineage()))
    means = weighted_means(needed, scores, weights, links.starts)
    # An override of the chosen sense wins outright, and is not thinned by the other senses.
    return scorer.overrides.apply([link.sense for link in links.words], means)


@lru_cache(1 << 13)
def _names(entry: int, sense: int) -> tuple[str, Pos, str, str | None, str | None]:
    lexicon = load_lexicon()
    synset, key = lexicon.synset(sense), lexicon.sense_keys(entry).get(sense)
    return lexicon.lemmas[entry], lexicon.pos[entry], synset.name, synset.offset_id, key
