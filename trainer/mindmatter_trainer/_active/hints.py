"""What a task says of its labels before anyone has answered: their names, the guideline, and its seed words."""

import re

from mindmatter._bundle.inputs import InputRecipe, WordAndGloss
from mindmatter._bundle.labels import Item
from mindmatter._bundle.tasks import Task


def hints(task: Task, recipe: InputRecipe) -> list[tuple[WordAndGloss, int]]:
    """Inputs for the encoder, each with the number of the label that it stands for."""
    found = []
    for number, label in enumerate(task.labels):
        name = label.replace("_", " ")
        inputs = [(name, _description(name, task.guideline))]
        for word in task.seeds.get(label, ()):
            inputs.append(Item(word).shown(recipe, task.pos) or (word, ""))
        found += [(one, number) for one in inputs]
    return found


def _description(name: str, guideline: str) -> str:
    """The rest of the sentence that begins "Name:"."""
    match = re.search(rf"\b{re.escape(name)}\s*:\s*([^.\n]+)", guideline.replace("_", " "), re.IGNORECASE)
    return match[1] if match else ""
