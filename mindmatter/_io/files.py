"""Bytes and lines from users' files, and replacing a file without ever leaving half of one."""

import bz2
import codecs
import gzip
import io
import logging
import os
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from .._errors import InputError

AnyPath = Path | zipfile.Path

STDIN = Path("-")
UNPACKERS: dict[str, Callable[[Any], Any]] = {".gz": gzip.open, ".bz2": bz2.open}
_SAMPLE_BYTES = 4 << 20
# Left to choose among all code pages, charset-normalizer reads a short English list as Arabic or Chinese.
_NARROW, _WIDE = ["utf_8", "cp1252"], ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_MAX_LINE = 64 << 20
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")

log = logging.getLogger("mindmatter")


def name_of(path: AnyPath) -> str:
    return "Standard input" if path == STDIN else str(path)


@contextmanager
def open_bytes(path: AnyPath) -> Iterator[IO[bytes]]:
    """A file's bytes, unpacked if its ending says so, or standard input's for `-`."""
    try:
        with ExitStack() as stack:
            file: Any = sys.stdin.buffer if path == STDIN else stack.enter_context(path.open("rb"))
            unpack = UNPACKERS.get(path.suffix.lower())
            yield stack.enter_context(unpack(file)) if unpack else file
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}") from error


def read_lines(path: AnyPath, encoding: str | None = None) -> Iterator[str]:
    """Stream a text file's lines."""
    replaced, name = 0, name_of(path)
    with open_bytes(path) as file:
        sample = file.read(_SAMPLE_BYTES)
        encoding = encoding or _encoding_of(sample, name)
        try:
            text = io.TextIOWrapper(io.BufferedReader(_Rejoined(sample, file)), codecs.lookup(encoding).name, "replace")
            while line := text.readline(_MAX_LINE):
                if "\0" in line:
                    raise InputError(f"{name} is not {encoding} text. Name its --input-format or its --encoding.")
                if len(line) == _MAX_LINE:
                    raise InputError(f"{name} has a line of more than {_MAX_LINE:,} characters.")
                replaced += line.count("\ufffd")
                yield line.lstrip("\ufeff")
        except LookupError:
            raise InputError(f"Unknown encoding {encoding!r}. Try utf-8, utf-16 or cp1252.") from None
        except UnicodeError as error:
            raise InputError(f"Cannot read {name} as {encoding}: {error}") from error
    if replaced:
        log.warning("%s: %d characters were not valid %s and were replaced. See --encoding.", name, replaced, encoding)


class _Rejoined(io.RawIOBase):
    """A stream with its start put back, since a pipe cannot be rewound."""

    def __init__(self, start: bytes, rest: IO[bytes]) -> None:
        self._start, self._rest = io.BytesIO(start), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        chunk = self._start.read(len(buffer)) or self._rest.read(len(buffer))
        buffer[: len(chunk)] = chunk
        return len(chunk)


def _encoding_of(sample: bytes, name: str) -> str:
    from charset_normalizer import from_bytes

    end = len(sample)
    while len(sample) == _SAMPLE_BYTES and end > 4 and sample[end - 1] > 127:
        end -= 4  # a sample must not stop inside a character
    likely = _NARROW + _WIDE * (b"\0" in sample)  # English in a wide encoding always has zero bytes
    match = from_bytes(sample[:end], cp_isolation=likely, threshold=10, preemptive_behaviour=False).best()
    if match is None:
        raise InputError(f"{name} is not UTF-8, UTF-16 or Windows text. Name its --input-format or its --encoding.")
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
    except OSError as error:
        if error.filename is None and not isinstance(error, BrokenPipeError):  # a failed write names no file
            error.filename = str(path)
        raise
    finally:
        partial.unlink(missing_ok=True)
