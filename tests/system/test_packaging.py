"""Installs and bentos, used as their users would."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml

from loadtests.processes import serving
from support import ROOT


def run(*arguments, **options):
    done = subprocess.run([*map(str, arguments)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def checkout(tmp_path):
    """The files that git would commit, as they are now."""
    folder = tmp_path / "checkout"
    for name in run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    return folder


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_a_plain_install_classifies_and_serves(route, checkout, tmp_path):
    if route == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, checkout)
        [source] = tmp_path.glob("*.whl")
        assert source.stat().st_size < 90_000_000
    else:
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        for step in (["init"], ["add", "."], [*identity, "commit", "-m", "Test"]):
            run("git", *step, cwd=checkout)
        source = f"git+file://{checkout}"
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    pip, command = tmp_path / "venv/bin/pip", tmp_path / "venv/bin/mindmatter"
    run(pip, "install", "--no-compile", source)
    shutil.rmtree(checkout)
    installed = {line.split("==")[0] for line in run(pip, "list", "--format", "freeze").splitlines()}
    assert not installed & {"torch", "spacy", "nltk", "wn", "transformers"}
    assert list(tmp_path.glob("venv/**/mindmatter-*.dist-info/licenses/licenses/WordNet.txt"))
    assert "angry,angry,adj,mental" in run(command, "classify", "angry", "--format", "csv", cwd=tmp_path)
    assert "coffee.n.01" in run(command, "classify-text", "The coffee was hot.", cwd=tmp_path)
    (tmp_path / "service.py").write_text("raise SystemExit('a file of the user must not shadow the service')")
    with serving(tmp_path, command=(command, "serve")) as server:
        assert [one["source"] for one in server.classify(["blue", "zzxq"], guess=True)] == ["wordnet", "guess"]
    trainer = subprocess.run([command, "train", "labels.csv"], capture_output=True, text=True)
    assert "pip install" in trainer.stderr
    assert "[train]" in trainer.stderr


def test_a_bento_holds_only_what_serving_needs_and_serves(checkout, tmp_path, monkeypatch):
    import grpc

    monkeypatch.setenv("BENTOML_HOME", str(tmp_path / "home"))
    shutil.copy(ROOT / "mindmatter/lexicon.sqlite", checkout / "mindmatter")
    for folder in (".", "service/mindmatter_service"):
        (checkout / folder / ".env").write_text("SECRET=1")
    bentoml = Path(sys.executable).with_name("bentoml")
    run(bentoml, "build", cwd=checkout, env=os.environ)
    shutil.rmtree(checkout)
    [packed] = tmp_path.glob("home/bentos/mindmatter-service/*/src")
    assert not [path for path in packed.rglob("*") if path.name in (".env", "trainer", "labels", "tests")]
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    run(tmp_path / "venv/bin/pip", "install", "--no-compile", "-r", packed.parent / "env/python/requirements.txt")
    command = (tmp_path / "venv/bin/bentoml", "serve", "mindmatter-service:latest")
    with serving(tmp_path, "--host", "127.0.0.1", command=command) as server:
        assert "coffee.n.01" in server.http.post("/classify-text", json={"texts": ["The coffee was hot."]}).text
        assert server.classify(["angry"])[0]["label"] == "mental"
        with grpc.insecure_channel(server.grpc_address) as channel:
            assert b"CPUExecutionProvider" in channel.unary_unary("/mindmatter.v1.Classifier/Info")(b"")
        opened = {file.path for one in server.process.children() for file in one.open_files()}
        assert str(packed / "mindmatter/lexicon.sqlite") in opened, opened


def test_the_bentofiles_need_what_the_package_needs():
    cpu, gpu = (yaml.safe_load((ROOT / name).read_text()) for name in ("bentofile.yaml", "deploy/bentofile.gpu.yaml"))
    plain, with_cuda = (
        (ROOT / one["python"].pop("requirements_txt")).read_text().splitlines()[1:] for one in (cpu, gpu)
    )
    assert plain == tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert [line.replace("onnxruntime", "onnxruntime-gpu[cuda,cudnn]") for line in plain] == with_cuda
    assert cpu == gpu
