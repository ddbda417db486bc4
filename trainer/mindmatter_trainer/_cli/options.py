"""Options that several commands share."""

from typing import Annotated

from typer import Option

Base = Annotated[str | None, Option(help="A Hugging Face encoder or a local folder. Default: the recipe's.")]
Seed = Annotated[int, Option(min=0, max=2**31)]
Scheduler = Annotated[str | None, Option(help="Run on the Dask cluster at this address.")]
