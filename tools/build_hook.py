"""Hatch hook: compile the lexicon and add the shipped models, for wheels and editable installs alike."""

import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BuildHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        subprocess.run([sys.executable, root / "tools" / "compile_lexicon.py"], check=True)
        if version != "editable":
            for name in ("default", "linker"):
                build_data["force_include"][str(root / "models" / name)] = f"mindmatter/{name}"
