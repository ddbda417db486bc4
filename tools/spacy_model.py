"""Install spaCy's English model, which is not on PyPI: from its makers, else from conda-forge."""

import shutil
import subprocess
import sys
import sysconfig
from importlib.util import find_spec
from pathlib import Path

from conda_forge import fetched

MODEL = "en_core_web_sm"


def main() -> None:
    if find_spec(MODEL):
        return
    if subprocess.run([sys.executable, "-m", "spacy", "download", MODEL], capture_output=True).returncode == 0:
        return
    with fetched(f"spacy-model-{MODEL}=3.8") as prefix:
        [record] = prefix.glob(f"**/{MODEL}-*.dist-info")
        for folder in (record.with_name(MODEL), record):
            shutil.copytree(folder, Path(sysconfig.get_path("purelib")) / folder.name, dirs_exist_ok=True)
    print(f"spaCy's {MODEL} is ready, from conda-forge's copy.")


if __name__ == "__main__":
    main()
