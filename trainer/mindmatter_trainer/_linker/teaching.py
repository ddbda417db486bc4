"""One stage's answers for every word, for the next stage to learn from."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from rich.progress import track

from mindmatter._inference.engine import length_batches
from mindmatter._io.files import replacing

from .._progress import STDERR
from .._training.network import DEVICE, fast_bfloat16
from .batches import Example, tensors
from .network import LinkerNetwork

_BATCH_TOKENS = 2000


def teacher_scores(teacher: LinkerNetwork, examples: list[Example], cache: Path) -> np.ndarray:
    if not cache.exists():
        scores = _scores(teacher, examples)
        with replacing(cache, "wb") as file:
            np.save(file, scores)
    return np.load(cache)


def with_answers(examples: list[Example], scores: np.ndarray) -> list[Example]:
    sizes = [len(question.right) for example in examples for question in example.questions]
    answers = iter(np.split(scores, np.cumsum(sizes)))
    return [Example(one.ids, [replace(asked, taught=next(answers)) for asked in one.questions]) for one in examples]


@torch.no_grad()
def _scores(teacher: LinkerNetwork, examples: list[Example]) -> np.ndarray:
    found: dict[int, np.ndarray] = {}
    batches = list(length_batches([len(example.ids) for example in examples], _BATCH_TOKENS))
    teacher.to(DEVICE).eval()
    with torch.autocast(DEVICE, torch.bfloat16, enabled=fast_bfloat16()):
        for numbers in track(batches, "Asking the teacher", console=STDERR):
            batch = [examples[number] for number in numbers]
            scores, _ = teacher({name: value.to(DEVICE) for name, value in tensors(batch).items()})
            sizes = [sum(len(question.right) for question in example.questions) for example in batch]
            found.update(
                zip(numbers, np.split(scores.float().cpu().numpy(), np.cumsum(sizes[:-1], dtype=int)), strict=True)
            )
    return np.concatenate([found[number] for number in range(len(examples))])
