import gzip
import json
import subprocess
import sys

import pandas as pd
import pytest

from loadtests.processes import COMMAND
from support import rows_of

WORDS = ["naïve", "null", "well known", "blue"]
TABLE = "id,word,note\n1,naïve,x\n2,null,\n3,well known,y\n4,blue,z\n"


def test_json_is_the_services_body(cli, server):
    printed = json.loads(cli("classify", "Sweeter", "zzxq", "--format", "json").out)
    assert printed == server.http.post("/classify", json={"words": ["Sweeter", "zzxq"]}).json()


def test_standard_input_needs_no_heavy_import():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", COMMAND, "classify"], input="angry\n", text=True, capture_output=True
    )
    assert done.stdout.splitlines()[1].split()[:4] == ["angry", "angry", "adj", "mental"]
    assert not {"torch", "onnxruntime", "bentoml", "nltk"} & set(done.stderr.split())


def test_output_is_utf_8_in_any_locale():
    assert "naïve".encode() in subprocess.check_output(
        [COMMAND, "classify", "naïve"], env={"PYTHONIOENCODING": "ascii"}
    )


def test_a_terminal_gets_bars(cli, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    out = cli("classify", "angry", "[red]\x1b[2J").out
    assert "█" in out
    assert "[red]" in out
    assert "\x1b[2J" not in out


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("list.txt", "\n".join(WORDS).encode()),
        ("blank.txt", "\r\n\r\n".join(WORDS).encode("utf-8-sig")),
        ("list.txt.gz", gzip.compress("\n".join(WORDS).encode(), mtime=0)),
        ("one.csv", "\n".join(["Word", *WORDS]).encode()),
        ("fenced.csv", f"```csv\n{TABLE}```\n".encode()),
        ("summed.csv", f"{TABLE}10,Total,\n".encode()),
        ("plain.csv", TABLE.encode()),
        ("windows.csv", TABLE.replace(",", ";").replace("\n", "\r\n").encode("cp1252")),
        ("excel.txt", TABLE.replace(",", "\t").encode("utf-16")),
        ("titled.csv", f"My word list,,\n,,\n{TABLE.replace('word', ' WORD ')},,\n".encode()),
    ],
)
def test_word_files_as_people_save_them(cli, tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    rows = rows_of(cli("classify", "--file", name, "--format", "csv").out)
    assert [row["word"] for row in rows] == WORDS
    assert [row["lemma"] for row in rows] == ["naive", "null", "well-known", "blue"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("term,count\nangry,3\n", "--column"),
        ("word,pos\nangry,adj\nblue,colour\n", "line 3: unknown pos"),
        ('word,note\n"angry,x\n', "line 2: malformed row"),
        ("word,word\nangry,blue\n", "two columns are named word"),
    ],
)
def test_an_ambiguous_file_is_refused(cli, tmp_path, content, cause):
    (tmp_path / "words.csv").write_text(content)
    cli("classify", "--file", "words.csv", fails=cause)


def test_total_is_also_a_word_and_ascii_is_never_utf_16(cli, tmp_path):
    (tmp_path / "words.csv").write_text("word,count\n\x1b[32mred\x1b[0m,2\nblue,1\ntotal,10\n")
    rows = rows_of(cli("classify", "--file", "words.csv", "--format", "csv").out)
    assert [row["lemma"] for row in rows] == ["", "blue", "total"]


@pytest.mark.parametrize("column", ["POS", "Part of speech", "part-of-speech", "word class"])
def test_the_pos_column_by_its_usual_names(cli, tmp_path, column):
    (tmp_path / "words.csv").write_text(f"word,{column}\nlove,Noun\n")
    assert rows_of(cli("classify", "--file", "words.csv", "--format", "csv").out)[0]["pos"] == "noun"


def test_text_is_never_taken_for_a_workbook(cli, tmp_path):
    cli("tags", "--out", "tags.xlsx", fails="Name a .csv file")
    (tmp_path / "book.xlsx").write_bytes(b"PK\x03\x04\0")
    for command in (["classify", "--file"], ["evaluate"], ["extract"]):
        cli(*command, "book.xlsx", fails="book.xlsx")


def test_a_missing_file(cli):
    cli("classify", "--file", "absent.txt", fails="Cannot read absent.txt")


def test_csv_holds_no_formula(cli):
    assert rows_of(cli("classify", "=1+1", "--format", "csv").out)[0]["word"] == "'=1+1"


def test_senses(cli):
    rows = rows_of(cli("senses", "cold", "--format", "csv").out)
    assert (rows[0]["synset"], rows[0]["label"]) == ("cold.a.01", "physical")


def test_tags_cover_every_synset(cli, tmp_path):
    cli("tags", "--level", "sense", "--out", "senses.jsonl")
    assert len({json.loads(line)["synset"] for line in (tmp_path / "senses.jsonl").open()}) == 117_659


def test_a_bad_option_leaves_the_old_file(cli, tmp_path):
    (tmp_path / "tags.csv").write_text("kept")
    cli("tags", "--label", "spiritual", "--out", "tags.csv", fails="unknown label")
    assert (tmp_path / "tags.csv").read_text() == "kept"


def test_several_tasks_in_one_table(cli, tmp_path, classifier):
    cli("tags", "--pos", "adv", "--task", "mental", "--task", "valence", "--ids", "--out", "tags.parquet")
    table = pd.read_parquet(tmp_path / "tags.parquet").set_index("lemma")
    [happily] = classifier.classify(["happily"], task="valence", ids=True)
    assert list(table.loc["happily", ["mental", "valence", "offset"]]) == ["mental", "positive", happily.offset]
    assert table.loc["happily", "valence_positive"] == happily.probabilities["positive"]


@pytest.mark.parametrize("command", ["classify", "classify-text"])
def test_endless_input_is_streamed_and_a_closed_pipe_is_quiet(command):
    script = f"yes angry | {COMMAND} {command} --format csv | head -n 30000 | tail -n 1"
    done = subprocess.run(["sh", "-c", script], capture_output=True, text=True, timeout=120)
    assert ("angry,adj" in done.stdout, done.stderr) == (True, "")
