"""evaluate."""

from mindmatter import Classifier
from mindmatter._bundle.labels import read_labels
from mindmatter._bundle.tasks import Head
from mindmatter._errors import InputError
from mindmatter._io.formats import Data

from .._data.definitions import Definition, load_task, task_on_its_own
from .._data.sentences import marked_texts
from .._metrics.evaluation import Evaluation, evaluation
from .._metrics.predictions import bundle_predictions, file_predictions
from .._metrics.text import TextEvaluation, evaluate_text
from .arguments import Model, classifier_for


def evaluate(
    labels: Data,
    model: Model = None,
    *,
    tags: Data | None = None,
    task: Definition | None = None,
    guess: bool = False,
    two_way: str | None = None,
    errors: int = 10,
    share: float | None = None,
) -> Evaluation | TextEvaluation:
    """Score a bundle, or `tags`, against labelled words. Texts with marked words get a TextEvaluation."""
    if guess and tags is not None:
        raise InputError("--guess needs a bundle, not --tags.")
    if (texts := marked_texts(labels)) is not None:
        if tags is not None or guess or two_way or share is not None:
            raise InputError("--tags, --guess, --two-way and --share apply to words, and these labels mark texts.")
        classifier = classifier_for(model)
        return evaluate_text(classifier, texts, head_for(classifier, task))
    if tags is not None:
        own = task_on_its_own(task or "mental")
        predictions = file_predictions(read_labels([tags], [own]), own.name, own.labels, read_labels([labels], [own]))
    else:
        head = head_for(classifier := classifier_for(model), task)
        labelled = read_labels([labels], [head.task.model_copy(update={"labels": head.labels})])
        predictions = bundle_predictions(classifier, head.task.name, labelled, guess)
    return evaluation(predictions, two_way, errors, share)


def head_for(classifier: Classifier, task: Definition | None) -> Head:
    if task is None or (isinstance(task, str) and not task.endswith(".toml")):
        return classifier._scorer.head(task)
    return classifier._scorer.head(load_task(task).name)
