"""A folder of assets is built beside its place, and swapped in only when it is whole."""

import ctypes
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from mindmatter._bundle.assets import FILE_NAMES, MANIFEST
from mindmatter._bundle.bundle import CARD
from mindmatter._errors import InputError

_FILES = {MANIFEST, CARD, *FILE_NAMES.values()}


@contextmanager
def staged(out: Path) -> Iterator[Path]:
    """A folder to fill, which then takes the place of `out`."""
    out = out.resolve()
    if out.exists() and (out.is_file() or _holds_other_files(out)):
        raise InputError(f"{out} holds something other than a bundle. Choose another --out.")
    staging, lock_file = out.with_name(f".{out.name}.partial"), out.with_name(f".{out.name}.lock")
    out.parent.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(lock_file).acquire(timeout=0)
    except filelock.Timeout:
        raise InputError(f"Another process is exporting to {out}.") from None
    with lock:
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir()
        try:
            yield staging
            for path in staging.iterdir():
                with path.open("rb") as file:
                    os.fsync(file.fileno())
            _swap(staging, out)
        finally:
            shutil.rmtree(staging, ignore_errors=True)
            lock_file.unlink(missing_ok=True)


def _holds_other_files(folder: Path) -> bool:
    names = {path.name for path in folder.iterdir()}
    return bool(names) and not (MANIFEST in names and names <= _FILES)


def _swap(new: Path, out: Path) -> None:
    """Linux exchanges two folders in one step. Elsewhere the old bundle is `NAME.previous` for an instant."""
    if not out.exists():
        new.rename(out)
        return
    exchange = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    here, rename_exchange = -100, 2
    if exchange is None or exchange(here, os.fsencode(new), here, os.fsencode(out), rename_exchange) != 0:
        previous = out.rename(out.with_name(f"{out.name}.previous"))
        new.rename(out)
        previous.rename(new)
