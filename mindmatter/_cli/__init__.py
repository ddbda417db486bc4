"""The `mindmatter` command. A subcommand's module is imported only when it is called."""

import io
import logging
import os
import sys
from importlib import import_module
from typing import Annotated

import typer

from .._errors import MindmatterError

_CORE, _SERVICE, _TRAINER = ("mindmatter._cli", "mindmatter_service._command", "mindmatter_trainer._cli")
_COMMANDS = {
    "classify": (f"{_CORE}.words", "Tag words."),
    "classify-text": (f"{_CORE}.text", "Tag the words of sentences."),
    "senses": (f"{_CORE}.words", "Tag each sense of some words."),
    "tags": (f"{_CORE}.tags", "Write all of WordNet with its tags."),
    "serve": (_SERVICE, "Serve a model over HTTP and gRPC."),
    "extract": (f"{_TRAINER}.corpora", "Draw a pool of words from a corpus."),
    "label": (f"{_TRAINER}.labelling", "Label words with active learning."),
    "train": (f"{_TRAINER}.models", "Fine-tune an encoder on labels."),
    "export": (f"{_TRAINER}.models", "Turn a training run into a bundle."),
    "evaluate": (f"{_TRAINER}.studies", "Score a bundle or a file of tags against labels."),
    "experiment": (f"{_TRAINER}.experiments", "Compare strategies, learners and recipes."),
    "sentiwordnet": (f"{_TRAINER}.studies", "Compare tags with SentiWordNet's subjectivity."),
    "cross-validate": (f"{_TRAINER}.studies", "Cross-validate labels in k folds."),
    "agreement": (f"{_TRAINER}.studies", "Measure how far two labels files agree."),
    "attributes": (f"{_TRAINER}.corpora", "Find the attributes of concepts in a corpus."),
    "cluster": (f"{_TRAINER}.corpora", "Re-cluster concepts by their attributes."),
    "graph": (f"{_TRAINER}.graphs", "Find what is said of what in a corpus, and how people react."),
    "why": (f"{_TRAINER}.graphs", "Give the reasons why people like or dislike a thing."),
}


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("mindmatter"))
        raise typer.Exit


def _overview(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Tags English words, alone or in sentences, learns tags of your own, and finds why people react as they do."""


def _app(called: str | None) -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback()(_overview)
    for name, (module, summary) in _COMMANDS.items():
        if name == called:
            app.command(name)(getattr(import_module(module), name.replace("-", "_")))
        elif called not in _COMMANDS:
            app.command(name, help=summary)(lambda: None)  # only ever listed
    return app


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)
    handler = logging.StreamHandler()
    log = logging.getLogger("mindmatter")
    log.addHandler(handler)
    log.setLevel(logging.WARNING)
    log.propagate = False
    called = next((word for word in sys.argv[1:] if not word.startswith("-")), None)
    try:
        try:
            _app(called)(prog_name="mindmatter")
        finally:
            sys.stdout.flush()  # here, where a closed pipe or a full disk can still be told plainly
    except KeyboardInterrupt:
        sys.exit(130)
    except ModuleNotFoundError as error:
        if not _COMMANDS.get(called or "", ("",))[0].startswith(_TRAINER):
            sys.exit(f"Error: {error.name} is not installed. Install mindmatter again, with its requirements.")
        extra = "train,dask" if error.name in ("dask", "distributed") else "train"
        sys.exit(
            f"Error: `mindmatter {called}` needs {error.name}, which comes with an extra. In your clone, run:\n"
            f'  {sys.executable} -m pip install -c constraints.txt ".[{extra}]"\n'
            f"If you installed a wheel or a URL, install it again as `mindmatter[{extra}] @ ITS-URL`."
        )
    except MindmatterError as error:
        sys.exit(f"Error: {error}")
    except BrokenPipeError:
        os._exit(0)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or what standard output still holds would fail again at exit
        sys.exit(f"Error: {error.strerror or error}: {error.filename or 'standard output'}")
