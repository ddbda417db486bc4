import gzip
import json
import signal
from functools import partial

import nltk
import psutil
import pytest

from loadtests.processes import COMMAND, eventually, running
from mindmatter._io.documents import read_documents
from mindmatter_trainer import extract
from mindmatter_trainer._corpus import tagging
from support import FIXTURES, rows_of

GOOD = "I have found them all to be of good quality."
TEXTS = [GOOD, 'A "chewy" treat, <br />with a café smell; soft too.']
CSV = 'Id,ProfileName,Text\n1,Reviewer 1,{}\n2,Reviewer 2,"{}"\n'.format(GOOD, TEXTS[1].replace('"', '""'))


def test_the_papers_example(cli, tmp_path):
    (tmp_path / "corpus.txt").write_text(f"<b>{GOOD}</b><br />See <a href='http://example.org/red car'>this</a>.")
    cli("extract", "corpus.txt", "--out", "pool.csv")
    assert rows_of(tmp_path / "pool.csv") == [{"word": "good", "count": "1", "examples": "good quality", "pos": "adj"}]
    cli("extract", "corpus.txt", "--out", "pool.csv", "--pos", "noun")
    assert [row["word"] for row in rows_of(tmp_path / "pool.csv")] == ["quality"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("reviews.csv", CSV.encode()),
        ("reviews.csv.gz", gzip.compress(CSV.encode(), mtime=0)),
        ("reviews.CSV", f"Reviews\n\n{CSV},,\n".replace("\n", "\r\n").encode("cp1252")),
        ("reviews.tsv", "".join(f"{n}\t{text}\n" for n, text in enumerate(["Review Text", *TEXTS])).encode("utf-16")),
        ("reviews.jsonl", "\n\n".join(json.dumps({"user": "x", "reviewText": text}) for text in TEXTS).encode()),
        ("titled.txt", f"Reviews\n\n{CSV}".encode()),
        ("reviews.txt", "\n\n".join(TEXTS).encode("utf-8-sig")),
    ],
)
def test_corpora_as_people_save_them(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert [text.strip() for text in read_documents(tmp_path / name)] == TEXTS


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "Id,Opinion\n1,good food\n", "Name the text column with --column"),
        ("a.txt", "Id\tOpinion\nU1\tgood food\nU2\tbad, cold food\n", "Name the text column"),
        ("a.txt", 'My data\n\nId;Opinion\nU1;good food\nU2;"bad;\ncold food"\n', "Name the text column"),
        ("a.dat", "U1\tIt is very good food.\n" * 60, "has no header"),
        ("a.csv", "Id,Text\n1,good food\n2,good, cheap food\n", "line 3: malformed row"),
        ("a.jsonl", '{"text": "good food"}\n{"text"\n', "line 2: malformed row"),
        ("a.txt", "\n", "has no text"),
        ("a.txt", "It rains.", "No word was found"),
    ],
)
def test_a_bad_corpus_leaves_the_old_pool(cli, tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    (tmp_path / "pool.csv").write_text("kept")
    cli("extract", name, fails=cause)
    assert (tmp_path / "pool.csv").read_text() == "kept"


@pytest.mark.parametrize(
    "line", ["Yes, it is good.", "\tAn indented line", "Soft and sweet at first; then it went stale"]
)
def test_prose_is_no_table(tmp_path, line):
    (tmp_path / "a.txt").write_text(f"{line}\n" * 5)
    assert list(read_documents(tmp_path / "a.txt")) == [line] * 5


@pytest.mark.parametrize(
    ("name", "words"),
    [("markup.csv", "thick stale fresh"), ("informal.txt", "stale wet soggy salty tangy chewy creamy buttery")],
)
def test_text_as_people_type_it(name, words):
    assert {row.word for row in extract(FIXTURES / "cases" / name)} >= set(words.split())


@pytest.mark.parametrize("command", ["extract", "graph"])
@pytest.mark.parametrize("harm", ["ctrl-c twice", "a killed worker"])
def test_a_stopped_run_ends_without_a_traceback(tmp_path, command, harm):
    (tmp_path / "huge.txt").write_text("The soft candy was good. " * 400_000)
    as_in_a_terminal = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job inherits "ignore"
    with running(
        [COMMAND, command, "huge.txt"], tmp_path / "log", cwd=tmp_path, preexec_fn=as_in_a_terminal
    ) as process:
        workers = eventually(process.children)
        if harm == "a killed worker":
            workers[0].kill()
        else:
            process.send_signal(signal.SIGINT)
            process.send_signal(signal.SIGINT)
        assert process.wait(60) != 0
        assert not psutil.wait_procs(workers, 60)[1]
    assert "Traceback" not in (tmp_path / "log").read_text()


def test_the_reviews_give_the_papers_pool_here_and_on_dask(cli, shared, tmp_path, scheduler):
    reviews = shared / "reviews/fine_food_4999.csv"
    cli("extract", reviews, "--out", "local.csv")
    cli("extract", reviews, "--out", "dask.csv", "--scheduler", scheduler)
    words = [row["word"] for row in rows_of(tmp_path / "local.csv")]
    released = json.loads((shared / "released_tags.json").read_text())
    assert 1280 < len(words) < 1500
    assert sum(word in released for word in words) >= 0.95 * len(words)
    assert (tmp_path / "dask.csv").read_text() == (tmp_path / "local.csv").read_text()
    assert "Reviewer" not in (tmp_path / "local.csv").read_text()


def test_the_fast_tagger_gives_nltks_tags(shared):
    documents = list(read_documents(shared / "reviews/fine_food_4999.csv"))[:150]
    sentences = [sentence for document in documents for sentence in tagging.sentences(document)]
    sentences = [sentence for sentence in sentences if not sentence.isupper()]
    plain = nltk.pos_tag_sents(nltk.word_tokenize(sentence, preserve_line=True) for sentence in sentences)
    assert [*map(tagging.tag, sentences)] == plain
