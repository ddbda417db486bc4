"""`make mentions`."""

import json
from pathlib import Path

import typer

from mindmatter import Classifier
from mindmatter._io.files import read_lines

from .._mentions import encoder
from .._mentions.model import PATH, save_networks
from .._mentions.parsing import as_parsed, parse
from .._mentions.senses import sense_tagger
from .._progress import say
from .fit import fit
from .fit_encoder import fit_encoder
from .marked import read_marked, to_examples
from .scores import pair_scores


def main(labels: Path, food_reviews: Path, run: Path, dev: Path | None = None) -> None:
    """Train on LABELS, some of whose sentences are in the corpus FOOD_REVIEWS. The encoder resumes in RUN."""
    marked = read_marked(labels, food_reviews)
    say(f"{len(marked):,} sentences")
    fit_encoder(marked, run, encoder.PATH)
    texts = [as_parsed(one.text) for one in marked]
    examples = to_examples(marked, parse(texts, sense_tagger(Classifier(), []).words(texts)))
    save_networks(PATH, **{name: fit(some) for name, some in examples.items()})
    say(f"Wrote {encoder.PATH} and {PATH}")
    if dev:
        print(pair_scores([json.loads(line) for line in read_lines(dev) if line.strip()], Classifier()))


if __name__ == "__main__":
    typer.run(main)
