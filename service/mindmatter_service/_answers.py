"""What each method costs, and the plan that answers it. `_methods.py` lists them."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from importlib.metadata import PackageNotFoundError, version
from itertools import repeat
from typing import Any

import orjson

from mindmatter._inference.paging import plan_page
from mindmatter._inference.plans import Plan
from mindmatter._inference.scorer import Scorer
from mindmatter._inference.tagging import tag_glosses, tag_senses, tag_words
from mindmatter._io.output import chunked
from mindmatter._results import extra_fields, result_fields
from mindmatter._text.linker import Linker
from mindmatter._text.tagging import tag_texts

from . import _metrics
from ._batcher import Batcher
from ._recent import Recent, rendered
from ._refusals import check_limit
from ._replies import Reply
from ._requests import ClassifyGlossesRequest, ClassifyRequest, ClassifyTextRequest, ListTagsRequest, SensesRequest
from ._settings import Settings

MAX_SENSES = 100_000
# Work is counted in table look-ups. Up to about a millisecond of it runs on the event loop.
INLINE_WORK = 256
_WORK_OF_A_TEXT, _WORK_OF_A_GUESS = 32, 100
_CHARACTERS_A_SLOT = 64_000


@dataclass(frozen=True)
class Models:
    settings: Settings
    scorer: Scorer
    linker: Linker
    batcher: Batcher
    recent: Recent = field(default_factory=Recent)

    def reply(self, task: str | None, results: Sequence[Any]) -> Reply:
        return {"model": self.scorer.bundle.manifest.id, "task": self.scorer.head(task).task.name, "results": results}


@dataclass(slots=True)
class Cost:
    """`live` work waits for a model. A request that will hold much memory takes several of a worker's `slots`."""

    work: int
    live: bool
    slots: int = 1


def _is_live(models: Models) -> bool:
    return models.scorer.score_table is None


def _is_plain(models: Models, request: ClassifyRequest) -> bool:
    return not (request.guess or request.explain or request.ids or _is_live(models))


def classify_cost(models: Models, request: ClassifyRequest) -> Cost:
    each = 1 if _is_plain(models, request) else _WORK_OF_A_GUESS if request.guess else _WORK_OF_A_TEXT
    return Cost(each * len(request.words), request.guess or _is_live(models))


def classify(models: Models, request: ClassifyRequest) -> Plan[Reply]:
    if len(request.words) <= INLINE_WORK and _is_plain(models, request):
        return (yield from _look_up(models, request))
    options = request.model_dump(exclude={"words"})
    results = _counted((yield from tag_words(models.scorer, request.words, **options)))
    extra = extra_fields(request.explain, request.ids)
    return models.reply(request.task, _in_pieces(results, lambda result: result_fields(result, extra)))


def _look_up(models: Models, request: ClassifyRequest) -> Plan[Reply]:
    """The commonest request: a few words, most of which were asked a moment ago."""
    head, words = models.scorer.head(request.task), request.words
    recent = models.recent.of(head.task.name, head.parts(request.pos))
    results = list(map(recent.get, words, repeat(b"")))
    new = [] if all(results) else [place for place, result in enumerate(results) if not result]
    _metrics.words("wordnet").inc(len(words) - len(new))
    if new:
        tagged = yield from tag_words(models.scorer, [words[place] for place in new], request.pos, request.task)
        for place, result in zip(new, _counted(tagged), strict=True):
            results[place] = models.recent.keep(recent, result)
    return models.reply(request.task, [orjson.Fragment(b",".join(results))])


def glosses_cost(_: Models, request: ClassifyGlossesRequest) -> Cost:
    return Cost(sum(_WORK_OF_A_TEXT + len(entry.gloss) // 10 for entry in request.entries), True)


def classify_glosses(models: Models, request: ClassifyGlossesRequest) -> Plan[Reply]:
    pairs = [(entry.word, entry.gloss) for entry in request.entries]
    results = _counted((yield from tag_glosses(models.scorer, pairs, request.task)))
    return models.reply(request.task, [result_fields(result, ("truncated",)) for result in results])


def text_cost(_: Models, request: ClassifyTextRequest) -> Cost:
    characters, tasks = sum(map(len, request.texts)), len(set(request.tasks or ())) or 1
    return Cost(INLINE_WORK + characters, True, 1 + characters * tasks // _CHARACTERS_A_SLOT)


def classify_text(models: Models, request: ClassifyTextRequest) -> Plan[Reply]:
    results = yield from tag_texts(models.scorer, models.linker, request.texts, request.tasks, _as_fragment)
    _metrics.words("text").inc(sum(len(result.words) for result in results))
    return {"model": models.scorer.bundle.manifest.id, "linker": models.linker.manifest.id, "results": results}


def senses_cost(models: Models, request: SensesRequest) -> Cost:
    return Cost(_WORK_OF_A_TEXT * len(request.words), _is_live(models))


def senses(models: Models, request: SensesRequest) -> Plan[Reply]:
    results = yield from tag_senses(models.scorer, request.words, request.pos, request.task, request.ids)
    check_limit(sum(len(result.senses) for result in results), MAX_SENSES, "senses")
    return models.reply(request.task, _in_pieces(_counted(results), lambda result: result))


def tags_cost(models: Models, _: ListTagsRequest) -> Cost:
    return Cost(INLINE_WORK + 1, _is_live(models))


def list_tags(models: Models, request: ListTagsRequest) -> Plan[Reply]:
    page = yield from plan_page(models.scorer, **request.model_dump())
    return {**models.reply(request.task, page.results), "next": page.next}


def info(models: Models, _: object = None) -> Plan[Reply]:
    yield from ()  # a plan with no work
    settings, scorer = models.settings, models.scorer
    try:
        release = version("mindmatter")
    except PackageNotFoundError:  # a bento holds the code without installing it
        release = ""
    return {
        "model": scorer.bundle.manifest.id,
        "version": release,
        "provider": models.batcher.engine.provider,
        "table": not _is_live(models),
        "tasks": [
            {"name": name, "labels": head.labels, "pos": head.task.pos, "guideline": head.task.guideline}
            | {"refines": head.task.refines and head.task.refines.task}
            for name, head in scorer.heads.items()
        ],
        "limits": {
            "words": settings.max_words,
            "entries": settings.max_entries,
            "texts": settings.max_texts,
            "body_bytes": settings.max_body_bytes,
            "senses": MAX_SENSES,
            "queue": settings.max_queue,
            "batch_tokens": models.batcher.max_tokens,
        },
    }


def _counted(results: list[Any]) -> list[Any]:
    for source, count in Counter([result.source for result in results]).items():
        _metrics.words(source).inc(count)
    return results


def _as_fragment(value: object) -> orjson.Fragment:
    return orjson.Fragment(rendered(value))


def _in_pieces(results: Sequence[Any], as_json: Callable[[Any], Any]) -> list[orjson.Fragment]:
    """Rendered a few at a time: one call for a huge reply would hold the GIL, and so stall the health checks."""
    return [orjson.Fragment(orjson.dumps(list(map(as_json, some)))[1:-1]) for some in chunked(results, 100)]
