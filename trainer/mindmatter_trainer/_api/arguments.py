"""Arguments that several public functions take."""

import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

from mindmatter import Classifier, Client
from mindmatter._errors import InputError
from mindmatter._io.formats import Data, File, as_file, source_name

T = TypeVar("T")
PathLike = str | os.PathLike[str]
Model = PathLike | Classifier | None


def classifier_for(model: Model) -> Classifier:
    return model if isinstance(model, Classifier) else Classifier(model)


def tagger_for(model: Model | Client) -> Classifier | Client:
    return model if isinstance(model, Client) else classifier_for(model)


def several(given: Any) -> list[Any]:
    """A list, from a list or from the one item that it would hold."""
    return [given] if isinstance(given, str | os.PathLike | Mapping) or not isinstance(given, Iterable) else list(given)


def sources_in(data: Data) -> list[Data]:
    """A list of files is several sources. Any other list is the rows of one."""
    is_files = isinstance(data, list | tuple) and data and all(isinstance(x, str | os.PathLike | File) for x in data)
    return list(data) if is_files else [data]  # type: ignore[arg-type]


def checked_corpus(corpus: Data, documents: Iterator[T], outputs: Iterable[Path] = ()) -> Iterator[T]:
    """The same documents. A corpus that cannot be read, or that would be overwritten, fails before any work."""
    if (file := as_file(corpus)) and Path(file.path).resolve() in map(Path.resolve, outputs):
        raise InputError(f"{file} is the corpus itself. Choose another --out.")
    if not (first := list(islice(documents, 1))):
        raise InputError(f"{source_name(corpus)} has no text.")
    return chain(first, documents)
