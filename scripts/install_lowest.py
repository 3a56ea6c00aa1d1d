"""Install the workspace and its extras into this environment, with each declared dependency at its lower bound."""

import re
import subprocess
import sys
import tomllib
from itertools import chain
from pathlib import Path
from typing import Any

REPOSITORY = Path(__file__).parent.parent


def _project(folder: Path) -> dict[str, Any]:
    settings = tomllib.loads((folder / "pyproject.toml").read_text("utf-8"))
    return {**settings["project"], **settings.get("tool", {}).get("uv", {}).get("workspace", {})}


if __name__ == "__main__":
    members = [folder for pattern in _project(REPOSITORY)["members"] for folder in REPOSITORY.glob(pattern)]
    # Pinned by hand, since uv's lowest-direct resolution moves on to a later version when the lowest doesn't fit.
    lowest = {
        re.sub(r">=([^,;]+)[^;]*", r"==\1", requirement)
        for folder in members
        if folder.parent.name == "packages"
        for requirement in chain(
            _project(folder)["dependencies"], *_project(folder).get("optional-dependencies", {}).values()
        )
        if not requirement.startswith("tiny-context")
    }
    editable = [f"--editable={folder}" for folder in members]
    sys.exit(subprocess.run(["uv", "pip", "install", "--python", sys.executable, *editable, *lowest]).returncode)
