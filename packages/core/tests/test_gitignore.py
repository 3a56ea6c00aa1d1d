"""A walk keeps what git keeps, in a repository and outside one."""

import os
import shutil
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tiny_context.host import files_in

PIECES = ["a", "ab", ".c", "/", "*", "*", "**/", "/**", "?", "[ab]", "[!a]", "\\!", "a b"]
PATTERNS = st.builds(
    "{}{}{}".format,
    st.sampled_from(["", "", "!", "!", "/"]),
    st.lists(st.sampled_from(PIECES), min_size=1, max_size=3).map("".join).filter(lambda text: "***" not in text),
    st.sampled_from(["", "", "/", " "]),
)
FILES = ["b", "a.c", "!a", "a b", "a/b", "a/ab.c", "a/a/b", "ab/a/b.c", "ab/b"]


@pytest.fixture(autouse=True)
def own_git_settings(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "settings"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))


def git(top, *words):
    return subprocess.run(["git", *words], cwd=top, check=True, capture_output=True, text=True).stdout


def repository(top, files):
    git(top, "init", "-q", "--template=")
    for name, text in files.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text(text)


def walked(top):
    return sorted(os.path.relpath(path, top) for path in files_in(top))


@settings(max_examples=120)
@given(st.lists(PATTERNS, max_size=4), st.lists(PATTERNS, max_size=2))
def test_a_walk_agrees_with_git(tmp_path_factory, at_top, below):
    top = tmp_path_factory.mktemp("tree")
    repository(top, dict.fromkeys(FILES, "x") | {".gitignore": "\n".join(at_top), "a/.gitignore": "\n".join(below)})
    kept = sorted(git(top, "ls-files", "-z", "--others", "--exclude-standard").split("\0")[:-1])
    assert walked(top) == kept
    shutil.rmtree(top / ".git")
    assert walked(top) == kept


def test_the_index_and_the_users_excludes_count(tmp_path, write):
    top = tmp_path / "project"
    top.mkdir()
    names = ["forced.log", "other.log", "mine.tmp", "global.bak", "built/kept.md", "built/junk.md", "src/a.md"]
    repository(top, dict.fromkeys(names, "x") | {".gitignore": "*.log\nbuilt/\n", ".git/info/exclude": "*.tmp\n"})
    write("config/git/ignore", "*.bak\n")
    git(top, "add", "--force", "forced.log", "built/kept.md")
    assert walked(top) == [".gitignore", "built/kept.md", "forced.log", "src/a.md"]
    assert walked(top / "built") == ["junk.md", "kept.md"]


def test_nothing_that_a_repository_configures_is_run(tmp_path):
    repository(tmp_path, {"a.md": "x"})
    git(tmp_path, "add", "a.md")
    git(tmp_path, "config", "core.fsmonitor", f"touch {tmp_path}/ran")
    assert walked(tmp_path) == ["a.md"]
    assert not (tmp_path / "ran").exists()
