"""Options that several commands share."""

import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from .._errors import InputError
from .._io.files import STDIN
from .._io.formats import FORMATS, File

Model = Annotated[Path | None, Option(envvar="MINDMATTER_MODEL", help="A bundle. Default: the shipped one.")]
Overrides = Annotated[Path | None, Option(envvar="MINDMATTER_OVERRIDES", help="Labels that win over the model.")]
Ids = Annotated[bool, Option("--ids", help="Add WordNet's offsets and sense keys.")]
PosName = Annotated[str | None, Option(help="Only this part of speech: adj, verb, noun or adv, or a tag such as JJ.")]
OutputFormat = Annotated[Literal["table", "csv", "json"], Option()]

_READING = "Reading files"
Column = Annotated[str | None, Option(help="The words' or texts' column, by name or number.", rich_help_panel=_READING)]
InputFormat = Annotated[
    str | None, Option(help=f"{', '.join(FORMATS)}. Default: by the file's ending.", rich_help_panel=_READING)
]
Encoding = Annotated[str | None, Option(help="If it is not recognised.", rich_help_panel=_READING)]
Paragraphs = Annotated[
    bool, Option("--paragraphs", help="In plain text, a document ends at a blank line.", rich_help_panel=_READING)
]


def file_unless_given(arguments: list[str] | None, file: File, what: str) -> File | None:
    """The file or standard input to read, or None if the command line holds the input itself."""
    if arguments and file.path != STDIN:
        raise InputError(f"Give {what} or --file, not both.")
    if arguments and arguments != ["-"]:
        return None
    if not arguments and file.path == STDIN and sys.stdin.isatty():
        raise InputError(f"Give some {what}, a --file, or lines on standard input.")
    return file
