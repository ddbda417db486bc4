import os
import shutil
import sys
from dataclasses import dataclass
from urllib.parse import urlsplit

import pytest
from hypothesis import settings
from playwright.sync_api import expect

from loadtests.processes import free_ports, running, serving
from mindmatter import Classifier, _cli
from mindmatter._bundle.inputs import InputRecipe
from mindmatter._lexicon.lexicon import load_lexicon
from support import MENTAL, PHYSICAL, ROOT, unavailable

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
os.environ["BENTOML_DO_NOT_TRACK"] = "true"
os.environ["no_proxy"] = "127.0.0.1,localhost," + os.environ.get("no_proxy", "")


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        unavailable("the reference data (human labels and reviews) is not beside this checkout")
    return folder


@pytest.fixture(scope="session")
def classifier():
    return Classifier()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("server")) as started:
        yield started
        assert "Traceback" not in started.log.read_text()


@dataclass
class Outcome:
    out: str
    err: str


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    """Runs a command in this process, in `tmp_path`. With `fails`, it must exit with that in its message."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(_cli.logging.getLogger("mindmatter"), "propagate", True)

    def run(*arguments, fails=None):
        monkeypatch.setattr(sys, "argv", ["mindmatter", *map(str, arguments)])
        monkeypatch.setattr(_cli.logging.getLogger("mindmatter"), "handlers", [])
        with pytest.raises(SystemExit) as stop:
            _cli.main()
        out, err = capsys.readouterr()
        if fails is None:
            assert not stop.value.code, f"{stop.value.code}\n{err}"
        else:
            assert stop.value.code
            assert fails in f"{stop.value.code}\n{err}"
        return Outcome(out, err)

    return run


@pytest.fixture(scope="session")
def tiny_base(tmp_path_factory):
    """A real BERT with a real tokenizer, small enough to train in a second."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizerFast

    folder, lexicon = tmp_path_factory.mktemp("base"), load_lexicon()
    texts = [InputRecipe().row_text(lexicon, lexicon.find(word)) for word in MENTAL + PHYSICAL]
    words = sorted({word for text in texts for word in text.lower().replace(";", " ").replace(":", " ").split()})
    (folder / "vocab.txt").write_text("\n".join(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]))
    BertTokenizerFast(str(folder / "vocab.txt")).save_pretrained(folder)
    torch.manual_seed(0)
    shape = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    BertModel(BertConfig(vocab_size=len(words) + 5, **shape)).save_pretrained(folder)
    return folder


@pytest.fixture
def labels_file(tmp_path):
    rows = [f"{word},adj,{label}" for label, words in (("mental", MENTAL), ("physical", PHYSICAL)) for word in words]
    (path := tmp_path / "labels.csv").write_text("\n".join(["word,pos,label", *rows]) + "\n")
    return path


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import Error, sync_playwright

    path = shutil.which("chromium") or shutil.which("chromium-browser")
    with sync_playwright() as playwright:
        try:
            chromium = playwright.chromium.launch(executable_path=path)
        except Error as error:
            unavailable(f"Chromium does not start: {error}")
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    """It fails its test on a script error, or on a request to another origin than its own."""
    page, errors, origins = browser.new_page(), [], []
    page.on("request", lambda request: origins.append(urlsplit(request.url).hostname))
    page.on("pageerror", lambda error: errors.append(error))
    page.set_default_timeout(60_000)
    expect.set_options(timeout=60_000)
    yield page
    page.close()
    assert not errors
    assert set(origins) <= {"127.0.0.1", None}


@pytest.fixture(scope="session")
def scheduler(tmp_path_factory):
    """A Dask scheduler and a worker, each a process of its own on loopback."""
    from distributed import Client

    [port], log = free_ports(1), tmp_path_factory.mktemp("dask") / "log"
    dask, address = [sys.executable, "-m", "dask"], f"tcp://127.0.0.1:{port}"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with (
        running([*dask, "scheduler", "--port", port, *local], log),
        running([*dask, "worker", address, "--nthreads", 1, "--no-nanny", *local], log),
    ):
        with Client(address, timeout=90) as client:
            client.wait_for_workers(1, timeout=90)
        yield address
