"""Files as people save them. Each gives what a clean one does, or a message that names the cause."""

import bz2
import gzip
import json
import zipfile

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindmatter import InputError
from mindmatter._io.documents import read_documents
from mindmatter._io.formats import File
from mindmatter_trainer._graph.corpus import read_corpus
from support import FIXTURES, rows_of

CASES = FIXTURES / "cases"
TEXTS = ["A fresh loaf with a thick crust.", "The stale bread came in a wet box."]
FRAME = pd.DataFrame({"Author": ["the happy shopper", "a grumpy customer"], "Text": TEXTS})


@pytest.mark.parametrize("name", ["blocks.txt", "array.json", "missing_field.jsonl"])
def test_only_the_text_is_read(name):
    assert list(read_documents(CASES / name)) == TEXTS


def test_a_quote_in_a_tsv_is_plain_text():
    expected = ['"Best in town, with a thick crust.', TEXTS[1], 'A fresh loaf, 12" long.']
    assert list(read_documents(CASES / "open_quote.tsv")) == expected


@pytest.mark.parametrize(("name", "cause"), [("reviews.xml", "is XML"), ("no_header.csv", "--column")])
def test_a_refusal_names_its_cause(name, cause):
    with pytest.raises(InputError, match=cause):
        list(read_documents(CASES / name))


@pytest.mark.parametrize(("name", "separator"), [("a.csv", ","), ("a.tsv", "\t")])
@pytest.mark.parametrize("text", ['They call it "fresh"', "fresh", 'a,"  \nb', '"  \nb"'])
def test_spaces_after_a_rows_last_quote_are_dropped_and_those_in_a_cell_kept(tmp_path, name, separator, text):
    quoted = '"' + text.replace('"', '""') + '"'
    rows = [["note", "text", "more"], ["1", quoted, '""  '], ["2", "plain", f"{quoted}  "], ["3", "last", '"x" ']]
    (path := tmp_path / name).write_text("".join(separator.join(row) + "\n" for row in rows))
    assert list(read_documents(path)) == [text, "plain", "last"]


def test_a_column_by_number():
    assert list(read_documents(File(CASES / "no_header.csv", 3))) == TEXTS


def test_rows_that_are_passed_over_are_counted(cli):
    assert "passed over 1 row" in cli("extract", CASES / "missing_field.jsonl").err


def write_zip(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("inner/reviews.csv", FRAME.to_csv(index=False))


def write_folder(path):
    path.mkdir()
    for number, text in enumerate(TEXTS):
        (path / f"{number}.txt").write_text(text)


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.csv", FRAME.to_csv),
        ("a.parquet", FRAME.to_parquet),
        ("a.xlsx", lambda path: FRAME.to_excel(path, startrow=2)),
        ("a.json", FRAME.to_json),
        ("a.jsonl.gz", lambda path: FRAME.to_json(path, orient="records", lines=True)),
        ("a.csv.bz2", lambda path: path.write_bytes(bz2.compress(FRAME.to_csv(sep=";").encode("utf-16")))),
        ("a.txt.gz", lambda path: path.write_bytes(gzip.compress("\n".join(TEXTS).encode()))),
        ("a.zip", write_zip),
        ("folder", write_folder),
    ],
)
def test_every_format_gives_the_same_texts(tmp_path, name, write):
    write(tmp_path / name)
    assert [text.strip() for text in read_documents(tmp_path / name)] == TEXTS


@pytest.mark.parametrize("data", [TEXTS, FRAME, FRAME["Text"], FRAME.to_dict("records")])
def test_data_in_memory(data):
    assert list(read_documents(data)) == TEXTS


@given(
    st.lists(st.text(st.sampled_from('ab ,;\t\n"é<')).map(lambda text: f"A {text} z"), min_size=1, max_size=4),
    st.sampled_from(",;"),
    st.sampled_from(["utf-8-sig", "utf-16"]),
)
def test_any_text_survives_a_spreadsheet(tmp_path_factory, texts, separator, encoding):
    path = tmp_path_factory.getbasetemp() / "saved.csv"
    pd.DataFrame({"Id": range(len(texts)), "TEXT": texts}).to_csv(path, sep=separator, encoding=encoding, index=False)
    assert list(read_documents(path)) == texts


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("words.jsonl", [], "angry.adj blue.adj"),
        ("tokens.csv", ["--column", "token"], "angry.adj run.verb"),
        ("penn.csv", [], "angry.adj run.verb crust.noun"),
        ("table_with_word.csv", ["--column", 1], "angry.adj blue.adj word.noun chewy.adj"),
        ("counts.txt", ["--column", 1, "--input-format", "spaces"], "angry.adj blue.adj chewy.adj"),
    ],
)
def test_word_files(cli, name, options, expected):
    rows = rows_of(cli("classify", "--file", CASES / name, "--format", "csv", *options).out)
    assert [f"{row['lemma']}.{row['pos']}" for row in rows] == expected.split()


@pytest.mark.parametrize("name", ["table_with_word.csv", "counts.txt", "tokens.csv"])
def test_a_word_file_with_no_known_column_asks_for_it(cli, name):
    cli("classify", "--file", CASES / name, fails="--column")


def test_a_file_of_unknown_words_gets_a_warning(cli, tmp_path):
    (tmp_path / "words.csv").write_text("word,term\n731,angry\n732,blue\n733,wet\n")
    assert "they are numbers" in cli("classify", "--file", "words.csv").err


@pytest.mark.parametrize("columns", [("Review ID", "STARS", "hotel"), (1, 2, 3)])
def test_ids_ratings_and_groups(tmp_path, columns):
    (path := tmp_path / "a.csv").write_text("review_id;Stars;Hotel;Text\n007;4,5;A;Nice.\n008;N/A;;Bad.\n")
    found = [(one.id, one.rating, one.group) for one in read_corpus(path, None, *columns)]
    assert found == [("007", 4.5, "A"), ("008", None, "")]


@pytest.mark.parametrize(("rating", "cause"), [("score", "no column score for --rating"), ("stars", "not 'five'")])
def test_a_bad_rating(tmp_path, rating, cause):
    (path := tmp_path / "a.jsonl").write_text(json.dumps({"stars": "five", "text": "Nice."}))
    with pytest.raises(InputError, match=cause):
        list(read_corpus(path, None, None, rating, None))
