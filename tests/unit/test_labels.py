import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindmatter import InputError
from mindmatter._bundle.labels import Item, Labelled, read_labels
from mindmatter._io.formats import File, read_rows
from mindmatter._io.output import write_csv
from mindmatter._io.rows import Row, Wanted
from mindmatter_trainer._data.definitions import load_recipe, load_task
from mindmatter_trainer._training.examples import split, to_examples
from support import rows_of

TASKS = [load_task("mental"), load_task("category")]


def read(tmp_path, content, name="labels.csv"):
    (tmp_path / name).write_text(content)
    return read_labels([tmp_path / name], TASKS)


@pytest.mark.parametrize(
    "content",
    [
        "word,label,mental,category\nangry,mental,0.9,emotion\nblue,physical,0.25,\n",
        "Labels, May\n\nWord;Label;Mental;Category\nangry;MENTAL;0,9;Emotion\n;;;\nblue;Physical;0,25;\n",
        "word\tlabel\tmental\tcategory\nangry\tmental\t90%\temotion\nblue\tphysical\t25%\tphysical\nAngry\tmental\t\t\n",
    ],
)
def test_labels_as_people_save_them(tmp_path, content):
    angry, blue = read(tmp_path, content)
    assert (angry.labels, blue.labels) == ({"mental": "mental", "category": "emotion"}, {"mental": "physical"})
    assert (angry.shares["mental"], blue.shares["mental"]) == (pytest.approx((0.9, 0.1)), (0.25, 0.75))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("word,label\nangry,mental\nblue,colour\n", "line 3: unknown label 'colour'"),
        ("word,label\nangry,mental\nAngry,physical\n", "line 3: .* physical here, but mental on line 2"),
        ("word,label\nangry,\n", "line 2: the row has no label"),
        ("word,label,mental\nangry,mental,0.1\n", "line 2: .*favour another"),
        ("word,label,mental\nangry,mental,90\n", "line 2: mental must be a probability"),
        ("synset,label\ncold.a.99,mental\n", "line 2: WordNet 3.0 has no synset"),
        ("term,label\nangry,mental\n", "no header names one of them `word`"),
        ("word,label\n", "has no rows"),
        ("word,pos,part of speech,label\nlove,noun,verb,mental\n", "two columns are named pos"),
    ],
)
def test_bad_labels_name_the_line(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, content)


@pytest.mark.parametrize("cell", ["1200", "1,200", "1.200", "1 200", "1200.0", "1.200E+03"])
def test_whole_numbers(tmp_path, cell):
    assert Row(tmp_path, 1, {"count": cell}).whole_number("count") == 1200


def test_a_balanced_recipe_weighs_each_label_equally(tmp_path):
    labelled = read(tmp_path, "word,label\nangry,mental\nblue,physical\nred,physical\nwet,physical\n")
    examples = to_examples(labelled, TASKS, load_recipe("default").changed(balanced=True))
    assert examples.targets.sum(axis=0) == pytest.approx([2, 2, *[0] * 6])


@given(st.integers(0, 1000))
def test_inflections_never_straddle_a_split(seed):
    families = [["cute", "cuter", "cutest"], ["lazy", "lazier"], ["run", "ran"], ["wet"], ["sad", "sadder"], ["red"]]
    rows = [
        Labelled(Item(word), {"mental": ("mental", "physical")[number % 2]}, {})
        for number, family in enumerate(families)
        for word in family
    ]
    dev = {one.item.word for one in split(rows, 0.3, seed)[1]}
    assert dev
    assert all(dev >= set(family) or dev.isdisjoint(family) for family in families)


@given(st.text(st.sampled_from('ab =+-@,;"é'), min_size=1).map(str.strip).filter(bool))
def test_a_written_cell_is_no_formula_and_reads_back(tmp_path_factory, cell):
    path = tmp_path_factory.getbasetemp() / "cells.csv"
    with path.open("w", encoding="utf-8") as file:
        write_csv(file, ["word", "label"], [[cell, "x"]])
    assert rows_of(path)[0]["word"][0] not in "=+-@"
    assert [row["word"] for row in read_rows(File(path, encoding="utf-8"), Wanted(("word",)))] == [cell]
