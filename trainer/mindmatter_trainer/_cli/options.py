"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from mindmatter import Classifier, Client, InputError

Base = Annotated[str | None, Option(help="A Hugging Face encoder, a local one, or a bundle. Default: the recipe's.")]
Seed = Annotated[int, Option(min=0, max=2**31)]
Corpus = Annotated[Path, Argument(help="A table, JSON, plain text or a folder, packed or not.")]
WorkerCount = Annotated[int | None, Option(min=1, max=1024, help="Default: one for each core.")]
Scheduler = Annotated[str | None, Option(help="Run on the Dask cluster at this address.")]
Url = Annotated[str | None, Option(help="Get tags from the service at this address, not from a bundle.")]
ApiKey = Annotated[str | None, Option(envvar="MINDMATTER_API_KEY", help="For --url.")]


def tagger(model: Path | None, overrides: Path | None, url: str | None, api_key: str | None) -> Classifier | Client:
    if url and overrides:
        raise InputError("With --url the service gives the tags: start it with --overrides instead.")
    return Client(url, api_key=api_key) if url else Classifier(model, overrides=overrides)
