"""extract."""

from collections.abc import Iterable
from dataclasses import astuple, fields
from pathlib import Path

from mindmatter._errors import InputError
from mindmatter._io.documents import read_documents
from mindmatter._io.files import replacing
from mindmatter._io.formats import Data
from mindmatter._io.output import write_csv
from mindmatter._lexicon.pos import ALL_POS

from .._corpus.extract import PoolRow, extract_pool
from .._corpus.parallel import Workers
from .arguments import PathLike, checked_corpus, several


def extract(
    corpus: Data,
    out: PathLike | None = None,
    *,
    pos: str | Iterable[str] = "adj",
    min_count: int = 1,
    column: str | int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> list[PoolRow]:
    """The words of a corpus that WordNet defines, commonest first. With `out`, they are written there too."""
    names = {name.strip().lower() for given in several(pos) for name in str(given).split(",")}
    if unknown := names.difference(ALL_POS):
        raise InputError(f"Unknown --pos {min(unknown)!r}. Use {', '.join(ALL_POS)}.")
    documents = checked_corpus(corpus, read_documents(corpus, column), [Path(out)] if out else [])
    rows = extract_pool(documents, [one for one in ALL_POS if one in names], Workers(workers, scheduler), min_count)
    if out:
        with replacing(Path(out)) as file:
            write_csv(file, [field.name for field in fields(PoolRow)], map(astuple, rows))
    return rows
