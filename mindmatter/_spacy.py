"""The spaCy component, which spaCy finds by an entry point. docs/text.md shows its use."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span, Token
from spacy.util import minibatch

from ._classifier import Classifier
from ._results import TextResult

NAME = "mindmatter"
_FIELDS = ("lemma", "pos", "synset", "offset", "sense_key", "confidence", "tags")


class Component:
    """Each content word becomes a span in `doc.spans["mindmatter"]`. The span and its tokens get its sense and tags."""

    def __init__(self, classifier: Classifier, tasks: list[str] | None) -> None:
        classifier.classify_text([], tasks=tasks)  # an unknown task fails when the pipeline is built
        self._classifier, self._tasks = classifier, tasks
        _add_extensions()

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 64) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            results = self._classifier.classify_text([doc.text for doc in batch], tasks=self._tasks)
            yield from map(_annotated, batch, results)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        _add_extensions()


def _add_extensions() -> None:
    for kind in (Token, Span):
        for name in (NAME, "synset", "tags"):
            if not kind.has_extension(name):
                kind.set_extension(name, default=None)


def _annotated(doc: Doc, result: TextResult) -> Doc:
    """The values are plain data, so that a Doc can still be saved or sent to another process."""
    spans = []
    for word in result.words:
        if span := doc.char_span(word.start, word.end, alignment_mode="expand"):
            whole = asdict(word)
            for target in (span, *span):
                target._.set(NAME, {name: whole[name] for name in _FIELDS})
                target._.synset = word.synset
                target._.tags = {task: tag.label for task, tag in word.tags.items()}
            spans.append(span)
    doc.spans[NAME] = spans
    return doc


@Language.factory(NAME, default_config={"tasks": None, "model": None, "overrides": None})
def make_component(
    nlp: Language, name: str, tasks: list[str] | None, model: str | None, overrides: str | None
) -> Component:
    return Component(Classifier(model, overrides=overrides), tasks)
