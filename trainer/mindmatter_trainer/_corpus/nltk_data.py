"""NLTK's data, fetched on first use."""

import contextlib
import io

import nltk

from mindmatter._errors import MindmatterError

from .._progress import say

TAGGER = ("tokenizers/punkt_tab", "taggers/averaged_perceptron_tagger_eng")
SENTIWORDNET, SEMCOR, MASC = "corpora/sentiwordnet", "corpora/semcor", "corpora/masc_tagged"
PRODUCT_REVIEWS = ("corpora/product_reviews_1", "corpora/product_reviews_2")


def find(resource: str) -> "nltk.data.PathPointer | None":
    for name in (resource, f"{resource}.zip/{resource.split('/')[1]}/"):
        with contextlib.suppress(LookupError):
            return nltk.data.find(name)
    return None


def require(resource: str) -> "nltk.data.PathPointer":
    package = resource.split("/")[1]
    if find(resource) is None:
        say(f"Fetching NLTK's {package}.")
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            nltk.download(package, quiet=True)
    if (found := find(resource)) is None:
        raise MindmatterError(
            f"NLTK's {package} is not installed and could not be downloaded. Without the internet, run "
            "`make nltk-data` in a clone, or set NLTK_DATA to a copy (docs/corpora.md)."
        )
    return found


def files_in(root: "nltk.data.PathPointer", pattern: str) -> list[str]:
    return nltk.corpus.reader.find_corpus_fileids(root, pattern)
