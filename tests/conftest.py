import os
import shutil
import subprocess
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parent.parent


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A repository of the working tree's files, so that what is tested is what would be committed."""
    folder = tmp_path_factory.mktemp("clone")

    def git(*words, cwd=folder):
        return subprocess.run(["git", *words], cwd=cwd, check=True, capture_output=True, text=True).stdout

    for name in git("ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=REPOSITORY).split("\0"):
        if (REPOSITORY / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPOSITORY / name, folder / name)
    git("init", "-q")
    git("add", ".")
    git("-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "test")
    return folder


@pytest.fixture(scope="session")
def unpinned():
    """The environment in which uv takes the newest releases, as it does for users, and not those of constraints.txt."""
    return {name: value for name, value in os.environ.items() if name != "UV_CONSTRAINT"}
