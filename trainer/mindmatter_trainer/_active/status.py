"""Where a project stands, for the page and the terminal."""

from collections import Counter, defaultdict
from typing import Any

from mindmatter._lexicon.lexicon import load_lexicon

from .._metrics.agreement import agreement, agreement_text
from .loop import Loop
from .project import Ask, Project


def progress(loop: Loop) -> dict[str, Any]:
    project, settings = loop.project, loop.project.settings
    iteration = max(1, project.asks[-1].iteration) if project.asks else 1
    asks, quotas = loop.asks_in(iteration), settings.quotas(project.task)
    # With two annotators, a count by label would give away the other's answer to the word in view.
    held = Counter(ask.label for ask in asks if ask.settled)
    return {
        "iteration": iteration,
        "iterations": settings.iterations,
        "asked": sum(bool(ask.answers) for ask in asks),
        "max_asks": settings.max_asks,
        "quotas": [[label, held[label], quota] for label, quota in quotas.items()],
        "labels": len(project.labels("train")),
        "test": [sum(ask.settled for ask in loop.asks_in(0)), settings.test_size],
        "unsettled": sum(bool(ask.answers) and not ask.settled for ask in project.asks),
        "disputes": sum(ask.disputed for ask in project.asks),
        "agreement": _agreement(project),
        "notices": loop.notices(),
    }


def _agreement(project: Project) -> str | None:
    """Kappa compares two people, so each pair has its own, with each person on one side whoever was first."""
    by_pair = defaultdict(list)
    for ask in project.asks:
        two = sorted(ask.answers[:2], key=lambda answer: answer.annotator.casefold())
        if len(two) == 2 and all(answer.label for answer in two):
            names = " and ".join(answer.annotator.casefold() for answer in two)
            by_pair[names].append((two[0].label, two[1].label, ask.label if ask.settled else None))
    texts = {names: agreement_text(agreement(*zip(*rows, strict=True))) for names, rows in by_pair.items()}
    return "\n".join(f"{names}: {text}" if len(texts) > 1 else text for names, text in texts.items()) or None


def progress_text(loop: Loop) -> str:
    now = progress(loop)
    quotas = ", ".join(f"{label} {held}/{quota}" for label, held, quota in now["quotas"])
    lines = [
        f"{now['labels']} labels. Iteration {now['iteration']} of {now['iterations']}: {now['asked']} asked; {quotas}.",
        now["test"][1] and f"Test set: {now['test'][0]} of {now['test'][1]} done.",
        now["unsettled"] and f"{now['unsettled']} words await another answer; {now['disputes']} are disputed.",
        now["agreement"],
        *now["notices"],
    ]
    return "\n".join(filter(None, lines))


def glosses_of(project: Project, ask: Ask) -> list[str]:
    item, lexicon = project.pool[ask.item].item, load_lexicon()
    row = item.row(project.task.pos)
    if row is None:
        return [item.gloss]
    return [sense.gloss for sense in ([lexicon.synset(row)] if item.synset else lexicon.senses(row))]
