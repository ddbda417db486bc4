"""Reading users' text files, and replacing files without ever leaving half of one."""

import codecs
import gzip
import io
import logging
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from .._errors import InputError

STDIN = Path("-")
_SAMPLE_BYTES = 4 << 20
# Left to choose among all code pages, charset-normalizer reads a short English list as Arabic or Chinese.
_NARROW, _WIDE = ["utf_8", "cp1252"], ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_MAX_LINE = 64 << 20
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")

log = logging.getLogger("mindmatter")


def read_lines(path: Path, encoding: str | None = None) -> Iterator[str]:
    """Stream the lines of a text file, gzipped or not, or of standard input for `-`."""
    if path.suffix.lower() in _WORKBOOKS:
        raise InputError(f"{path} is a workbook. Save it as CSV first.")
    replaced = 0
    try:
        with _open_bytes(path) as file:
            encoding = encoding or _encoding_of(file.read(_SAMPLE_BYTES), path)
            file.seek(0)
            text = io.TextIOWrapper(file, codecs.lookup(encoding).name, errors="replace")
            while line := text.readline(_MAX_LINE):
                if "\0" in line:
                    raise InputError(f"{path} is not {encoding} text. If it is text, name its --encoding.")
                if len(line) == _MAX_LINE:
                    raise InputError(f"{path} has a line of more than {_MAX_LINE:,} characters.")
                replaced += line.count("\ufffd")
                yield line.lstrip("\ufeff")
    except LookupError:
        raise InputError(f"Unknown encoding {encoding!r}. Try utf-8, utf-16 or cp1252.") from None
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}") from error
    if replaced:
        log.warning("%s: %d characters were not valid %s and were replaced. See --encoding.", path, replaced, encoding)


@contextmanager
def _open_bytes(path: Path) -> Iterator[Any]:
    with ExitStack() as stack:
        file = sys.stdin.buffer if path == STDIN else stack.enter_context(path.open("rb"))
        if path == STDIN or not file.seekable():
            file = io.BytesIO(file.read())
        yield stack.enter_context(gzip.open(file)) if path.suffix.lower() == ".gz" else file


def _encoding_of(sample: bytes, path: Path) -> str:
    from charset_normalizer import from_bytes

    end = len(sample)
    while len(sample) == _SAMPLE_BYTES and end > 4 and sample[end - 1] > 127:
        end -= 4  # a sample must not stop inside a character
    likely = _NARROW + _WIDE * (b"\0" in sample)  # English in a wide encoding always has zero bytes
    match = from_bytes(sample[:end], cp_isolation=likely, threshold=10, preemptive_behaviour=False).best()
    if match is None:
        raise InputError(f"{path} is not UTF-8, UTF-16 or Windows text. If it is text, name its --encoding.")
    return match.encoding


@contextmanager
def replacing(path: Path, mode: str = "w") -> Iterator[IO[Any]]:
    """A file to write that takes the place of `path` only once it is whole."""
    text: dict[str, Any] = {} if "b" in mode else {"encoding": "utf-8", "newline": ""}
    if text and path.suffix.lower() in _WORKBOOKS:
        raise InputError(f"{path} names a workbook, but text would be written to it. Name a .csv file.")
    if path.exists() and not path.is_file():  # a pipe or a device, which must not be replaced
        with path.open(mode, **text) as file:
            yield file
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open(mode, **text) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
