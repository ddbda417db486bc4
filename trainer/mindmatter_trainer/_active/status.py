"""Where a project stands, for the page and the terminal."""

from collections import Counter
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
    twice = [ask for ask in project.asks if len(ask.answers) > 1 and all(one.label for one in ask.answers[:2])]
    first, second = ([ask.answers[n].label or "" for ask in twice] for n in (0, 1))
    settled = [ask.label if ask.settled else None for ask in twice]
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
        "agreement": agreement_text(agreement(first, second, settled)) if twice else None,
        "notices": loop.notices(),
    }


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
