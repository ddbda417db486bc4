"""The statistics, on mentions made to order."""

import random
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from mindmatter_trainer._graph import findings
from mindmatter_trainer._graph.evidence import without_echoes
from mindmatter_trainer._graph.results import Finding
from mindmatter_trainer._graph.store import Document, work_store
from mindmatter_trainer._mentions.reading import Mention, Reading, Sentence

BLANK = Mention("property", "", "", "plain", 0, 1, "", "", "neutral", "adj", 0, 0, "", "", 0, 1, "", "", {})


def said(thing, word):
    return replace(BLANK, thing=thing, word=word)


def reaction(is_good, word="react"):
    return replace(BLANK, role="reaction", word=word, effect="positive" if is_good else "negative")


def found_in(documents, group_of=lambda number: "", text_of=str):
    with work_store(None, "") as store:
        store.add(
            (Document(n, str(n), text_of(n), group=group_of(n)), Reading(20, [Sentence(str(n), mentions, [])]))
            for n, mentions in enumerate(documents, 1)
        )
        store.index()
        return {(*vars(one.claim).values(), one.effect) for one in findings.tested_claims(store) if one.q <= 0.05}


def noise(seed, count=400):
    draw = random.Random(seed)
    return [[said("box", f"word{draw.randrange(40)}"), reaction(draw.random() < 0.8)] for _ in range(count)]


def test_chance_gives_no_finding():
    assert sum(not found_in(noise(seed)) for seed in range(20)) >= 18


def test_one_word_can_be_good_of_one_thing_and_bad_of_another():
    planted = [[said("bed", "soft"), reaction(True)]] * 70 + [[said("cracker", "soft"), reaction(False)]] * 20
    expected = {("", "bed", "soft", "plain", "positive"), ("", "cracker", "soft", "plain", "negative")}
    assert found_in(noise(0) + planted) == expected


@pytest.mark.parametrize(("of_cans", "things"), [(16, ["can"]), (6, ["can", ""])])
def test_a_general_finding_that_only_repeats_one_things_is_dropped(of_cans, things):
    fields = dict.fromkeys(Finding.__dataclass_fields__, "") | {"property": "dented"}
    found = [Finding(**fields | {"thing": thing, "count": count}) for thing, count in (("can", of_cans), ("", 18))]
    assert [one.thing for one in without_echoes(found)] == things


def test_a_pasted_review_counts_once():
    documents = [[said("tea", "odd"), reaction(False)]] * 30 + noise(0)
    assert found_in(documents)
    assert not found_in(documents, text_of=lambda number: "Pasted!" if number <= 30 else str(number))


def test_a_word_is_no_evidence_for_itself():
    assert not found_in(noise(0) + [[said("tea", "vile"), reaction(False, "vile")]] * 30)


@pytest.mark.parametrize("others_are_good", [True, False])
def test_in_a_group_the_measure_is_the_groups_other_documents(others_are_good):
    hotel = [[said("room", "blue"), reaction(False)]] * 20 + [[reaction(others_are_good)]] * 60
    found = found_in(hotel + noise(0), group_of=lambda number: "A" if number <= 80 else "")
    assert (("A", "room", "blue", "plain", "negative") in found) == others_are_good


def test_a_work_file_with_other_columns_is_begun_again(tmp_path):
    with closing(sqlite3.connect(tmp_path / ".graph.work")) as db:
        db.execute("CREATE TABLE mentions (document, passage)")
    with work_store(tmp_path / "graph", "a run") as store:
        store.add([(Document(1, "1", "odd tea"), Reading(2, [Sentence("odd tea", [said("tea", "odd")], [])]))])
        assert store.value("SELECT word FROM mentions") == "odd"
