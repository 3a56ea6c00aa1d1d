import os
import shutil
import stat
import subprocess
import sys
import time

import pytest

import tiny_context
from tiny_context import read_section
from tiny_context.host import cache_status, clear_cache


def entries(cache_dir):
    return [path for path in (cache_dir / "entries").iterdir() if path.suffix]


def text_in_a_new_process(path):
    script = f"import tiny_context; print(tiny_context.read_section(path={path!r}).data['text'], end='')"
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout


def test_another_process_uses_the_entry(write, cache_dir):
    read_section(path=write("a.md", "# One\n"))
    (entry,) = entries(cache_dir)
    inode = entry.stat().st_ino
    assert text_in_a_new_process("a.md") == "# One\n"
    assert [path.stat().st_ino for path in entries(cache_dir)] == [inode]


def test_a_rewrite_with_the_same_size_and_mtime_is_seen(write):
    for number in range(10):
        write("a.md", f"# Version {number}\n")
        os.utime("a.md", (1_000_000, 1_000_000))
        assert read_section(path="a.md").data["text"] == f"# Version {number}\n"


def test_a_damaged_entry_is_ignored(write, cache_dir):
    read_section(path=write("a.md", "# Total 100\n"))
    (entry,) = entries(cache_dir)
    entry.write_bytes(entry.read_bytes().replace(b"100", b"900"))
    assert text_in_a_new_process("a.md") == "# Total 100\n"


def test_an_unusable_or_disabled_cache_changes_nothing(write, cache_dir, monkeypatch):
    monkeypatch.setenv("TINY_CONTEXT_NO_CACHE", "1")
    assert read_section(path=write("a.md", "# One\n")).data["text"] == "# One\n"
    assert not list(cache_dir.iterdir())
    monkeypatch.delenv("TINY_CONTEXT_NO_CACHE")
    monkeypatch.setenv("TINY_CONTEXT_CACHE_DIR", write("a-file", "x") + "/cache")
    assert read_section(path="a.md").data["text"] == "# One\n"
    assert not cache_status().writable


@pytest.mark.skipif(os.name == "nt", reason="POSIX permissions")
def test_the_cache_is_private(write, cache_dir):
    read_section(path=write("a.md", "# One\n"))
    assert stat.S_IMODE((cache_dir / "entries").stat().st_mode) == 0o700


def test_entries_go_when_old_or_over_the_size(write, cache_dir, monkeypatch):
    read_section(path=write("old.md", "# Old\n"))
    (old,) = entries(cache_dir)
    os.utime(old, (time.time() - 8 * 86400,) * 2)
    monkeypatch.setenv("TINY_CONTEXT_MAX_CACHE_MB", "0.1")
    read_section(path=write("first.md", "word " * 8000))
    assert not old.exists()
    for number in range(4):
        read_section(path=write(f"{number}.md", "word " * 8000))
    assert cache_status().entries == 2


def test_clearing_leaves_other_files_alone(write, cache_dir):
    read_section(path=write("a.md", "# One\n"))
    (cache_dir / "entries" / "mine.txt").write_text("keep")
    clear_cache()
    assert [path.name for path in entries(cache_dir)] == ["mine.txt"]


def entries_after_reading(paths, cache_dir, packages):
    """Read in a new process that finds `packages` first."""
    script = f"import tiny_context\nfor path in {paths!r}: tiny_context.read_section(path=path)"
    subprocess.run([sys.executable, "-c", script], env=os.environ | {"PYTHONPATH": str(packages)}, check=True)
    return len(entries(cache_dir))


def test_only_the_entries_of_a_changed_reader_or_library_are_made_again(write, cache_dir, tmp_path):
    packages = tmp_path / "packages"
    core = shutil.copytree(os.path.dirname(tiny_context.__file__), packages / "tiny_context")
    paths = [write("a.md", "# One\n"), write("a.html", "<h1>One</h1>")]
    assert entries_after_reading(paths, cache_dir, packages) == 2
    for changed, expected in [("engines/diff/alignment.py", 2), ("formats/markdown/pipe_tables.py", 3)]:
        with open(core / changed, "a") as file:
            file.write("\n")
        assert entries_after_reading(paths, cache_dir, packages) == expected
    (packages / "lxml-99.0.dist-info").mkdir()
    assert entries_after_reading(paths, cache_dir, packages) == 4
