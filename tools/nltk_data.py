"""Install the trainer's NLTK data into the running environment: from NLTK, else from conda-forge.

conda-forge's `nltk_data` is large and holds older pickles, so it is fetched to a temporary folder and the
parts that we need are rewritten. Give a folder that already has that package's data to skip the fetch.
"""

import json
import pickle
import shutil
import sys
import tempfile
from contextlib import nullcontext
from pathlib import Path

import nltk
from nltk.tokenize.punkt import save_punkt_params

from conda_forge import fetched

TARGET = Path(sys.prefix) / "nltk_data"
_NAMES = ("sentiwordnet", "semcor", "masc_tagged", "opinion_lexicon", "product_reviews_1", "product_reviews_2")
CORPORA = (*(f"corpora/{name}" for name in _NAMES), "sentiment/vader_lexicon")
PARTS = ("tokenizers/punkt_tab", "taggers/averaged_perceptron_tagger_eng", *CORPORA)


def convert(source: Path, target: Path) -> None:
    punkt, tagger = (target / part for part in PARTS[:2])
    for folder in (punkt / "english", tagger):
        folder.mkdir(parents=True)
    tokenizer = pickle.loads((source / "tokenizers/punkt/PY3/english.pickle").read_bytes())
    nltk.data.path.append(str(target))
    save_punkt_params(tokenizer._params, dir=str(punkt / "english"))
    old = source / "taggers/averaged_perceptron_tagger/averaged_perceptron_tagger.pickle"
    weights, tagdict, classes = pickle.loads(old.read_bytes())
    for name, value in {"weights": weights, "tagdict": tagdict, "classes": sorted(classes)}.items():
        (tagger / f"{tagger.name}.{name}.json").write_text(json.dumps(value))
    # A copy, because NLTK refuses the hard links that conda makes.
    for part in CORPORA:
        shutil.copytree(source / part, target / part, copy_function=shutil.copyfile)
    for path in [target, *target.rglob("*")]:
        path.chmod(0o755 if path.is_dir() else 0o644)


def main() -> None:
    if all((TARGET / part).exists() or (TARGET / f"{part}.zip").exists() for part in PARTS):
        return
    given = [Path(argument) for argument in sys.argv[1:]]
    if not given and all(nltk.download(Path(part).name, str(TARGET), quiet=True) for part in PARTS):
        return
    with nullcontext(given[0]) if given else fetched("nltk_data") as source, tempfile.TemporaryDirectory() as folder:
        convert(next(source.glob("**/taggers")).parent, Path(folder) / "data")
        shutil.copytree(Path(folder) / "data", TARGET, dirs_exist_ok=True)
    print(f"NLTK's data is ready in {TARGET}, from conda-forge's copy.")


if __name__ == "__main__":
    main()
