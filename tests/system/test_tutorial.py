"""The tutorial in docs/labelling.md, run as it is written. A script presses the keys."""

import re
import shlex
import shutil

import httpx

from loadtests.processes import COMMAND, eventually, running, serving
from support import ROOT

# Model-labelled.
TASTE = """sweet salty bitter sour spicy tasty delicious bland flavorful savory tangy tart minty fruity nutty mild
yummy sugary smoky salted unsalted unsweetened sweetened peppery pungent aromatic cheesy buttery chocolate"""
TEXTURE = """soft hard chewy crunchy crispy crisp smooth creamy thick thin sticky dry moist gritty tender tough fluffy
grainy mushy greasy oily watery firm gooey dense coarse powdery rough crumbly wet solid"""


def test_from_reviews_to_a_served_tag(cli, shared, tmp_path, page):
    tutorial = (ROOT / "docs/labelling.md").read_text().split("## Your own tag")[1].split("\n## ")[0]
    task, commands, request = re.findall(r"```\w+\n(.*?)```", tutorial, re.DOTALL)
    extract, label, export, serve = (shlex.split(line)[1:] for line in commands.splitlines())
    (tmp_path / "sense.toml").write_text(task)
    shutil.copy(shared / "reviews/fine_food_4999.csv", tmp_path / "Reviews.csv")
    cli(*extract)
    with running([COMMAND, *label, "--port", 0], log := tmp_path / "log"):
        url = eventually(lambda: re.search(r"http://127.0.0.1:\d+/", log.read_text()), 600)[0]
        page.goto(f"{url}?annotator=test")
        page.wait_for_selector("#glosses li")
        while page.is_visible("#card"):
            word = page.inner_text("#word")
            page.keyboard.press("1" if word in TASTE.split() else "2" if word in TEXTURE.split() else "3")
            page.wait_for_function("(last) => card.hidden || word.textContent !== last", arg=word)
        eventually(lambda: "The model is trained" in log.read_text(), 900)
    cli(*export, "--no-table")  # the table changes no answer, and takes minutes
    with serving(tmp_path, *serve[1:]) as server:
        reply = httpx.post(f"{server.url}/classify", content=shlex.split(request)[-1], timeout=60).json()
        groups = {"taste": TASTE, "texture": TEXTURE, "other": "expensive previous local french happy weekly"}
        tags = {label: [one["label"] for one in server.classify(words.split())] for label, words in groups.items()}
    assert [list(result["probabilities"]) for result in reply["results"]] == [list(groups)] * 3
    for label in groups:  # each label is given most often to its own kind of word
        assert max(tags, key=lambda kind: tags[kind].count(label) / len(tags[kind])) == label
