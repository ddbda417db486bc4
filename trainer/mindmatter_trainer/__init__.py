"""Teach mindmatter a tag, and build reasoning graphs. Only the names in `__all__` are public: see docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mindmatter._io.formats import File

if TYPE_CHECKING:
    from ._api.corpora import extract
    from ._api.evaluation import evaluate
    from ._api.graphs import build_graph
    from ._api.labelling import label, open_project
    from ._api.models import export, train
    from ._api.reasons import why

__all__ = ["File", "build_graph", "evaluate", "export", "extract", "label", "open_project", "train", "why"]

# Each is imported on first use, so that no command waits for another's libraries.
_MODULES = {
    "extract": "corpora",
    "label": "labelling",
    "open_project": "labelling",
    "train": "models",
    "export": "models",
    "evaluate": "evaluation",
    "build_graph": "graphs",
    "why": "reasons",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    try:
        return getattr(import_module(f"._api.{_MODULES[name]}", __name__), name)
    except ModuleNotFoundError as error:
        error.add_note(f"`{name}` needs the `train` extra: install mindmatter[train].")
        raise


def __dir__() -> list[str]:
    return __all__
