"""`make linker`."""

import sys
from pathlib import Path

import typer

from mindmatter._errors import MindmatterError

from .._data.definitions import read_toml, validated
from .export import export_linker
from .fit import fit
from .recipe import LinkerRecipe


def main(recipe: Path, run: Path, out: Path) -> None:
    """Train a linker by RECIPE, resuming in the folder RUN, and export it to OUT."""
    try:
        chosen = validated(LinkerRecipe, read_toml(recipe), str(recipe))
        manifest = export_linker(*fit(chosen, run), chosen, out)
    except MindmatterError as error:
        sys.exit(f"Error: {error}")
    print(f"Wrote {manifest.id} to {out}")


if __name__ == "__main__":
    typer.run(main)
