"""Data from conda-forge, for a machine that cannot reach the data's own server."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def fetched(package: str) -> Iterator[Path]:
    """A temporary folder that holds the package alone."""
    conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if conda is None:
        sys.exit(f"{package} cannot be downloaded, and there is no micromamba, mamba or conda to try conda-forge.")
    options = ["--yes", "--quiet", "--no-deps", "--override-channels", "--channel", "conda-forge"]
    with tempfile.TemporaryDirectory(dir=sys.prefix) as folder:
        prefix = Path(folder) / "conda"
        subprocess.run([conda, "create", *options, "--prefix", prefix, package], check=True)
        yield prefix
