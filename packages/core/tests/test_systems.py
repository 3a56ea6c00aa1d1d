"""Windows' and macOS's ways with files. What can't be imitated runs only there."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from functools import partial
from unicodedata import normalize

import pytest
from sample_files import sample
from samples import sample_of
from workbook_files import zipped

from tiny_context import ToolError, call, diff_files, file_map, query_file, query_table, read_section, validate_file
from tiny_context.host import CallContext, files_in, is_secret
from tiny_context.sources import systems

on_windows = pytest.mark.skipif(os.name != "nt", reason="Windows only")
ROWS = [(1, "deliver the walrus"), (2, "invoice the heron")]
APART = normalize("NFD", "résumé")


@pytest.fixture
def case_blind(monkeypatch):
    monkeypatch.setattr(systems, "IS_CASE_BLIND", True)


@pytest.fixture
def mac_disk(case_blind, monkeypatch, tmp_path):
    """Under `tmp_path`, any case finds a lower-case name, and the real path keeps the case that was given."""
    if sys.platform == "linux":
        top = str(tmp_path)

        def blind(function, path, *arguments, **more):
            inside = isinstance(path, str) and path.startswith(top)
            return function(top + path.removeprefix(top).lower() if inside else path, *arguments, **more)

        monkeypatch.setattr(os, "stat", partial(blind, os.stat))
        monkeypatch.setattr("builtins.open", partial(blind, open))


@pytest.fixture(params=[("st_file_attributes", 0x40_0020), ("st_flags", 0x4000_0000)], ids=["OneDrive", "macOS"])
def downloads(request, case_blind, monkeypatch):
    """Files named `away…` are placeholders until they are opened, which lists them here."""
    field, flags = request.param
    stat, opened = os.stat, []

    class Placeholder:
        def __init__(self, status):
            self.__dict__ |= {name: getattr(status, name) for name in dir(status) if name[:3] == "st_"} | {field: flags}

    def is_away(path):
        return isinstance(path, str) and os.path.basename(path).startswith("away") and path not in opened

    def status_of(path, **more):
        return Placeholder(stat(path, **more)) if is_away(path) else stat(path, **more)

    def downloading(path, *arguments, open=open, **more):
        if is_away(path):
            opened.append(path)
            os.utime(path, (1_000_000, 1_000_000))
        return open(path, *arguments, **more)

    monkeypatch.setattr(systems, "IS_WINDOWS", field == "st_file_attributes")
    monkeypatch.setattr(os, "stat", status_of)
    monkeypatch.setattr("builtins.open", downloading)
    return opened


def test_a_walk_names_a_placeholder_and_only_naming_it_downloads_it(write, downloads):
    for name in ("here.csv", "away.csv", "away"):
        write(name, "n,text\n1,heron\n")
    found = query_file(path=".", query="heron")
    assert [each["path"] for each in found.data["skipped"]] == ["away", "away.csv"]
    assert "away.csv: it is only in the cloud" in query_table(path="*.csv", sql="SELECT sum(n) FROM t").text
    assert downloads == []
    named = read_section(path="away.csv")
    assert "heron" in named.text and not named.notes


def test_an_icloud_stub_stands_for_its_file(write):
    for name in ("a.md", ".b.md.icloud", ".c.txt.icloud", ".id_rsa.icloud"):
        write(name, "heron")
    assert [each["path"] for each in query_file(path="*.md", query="heron").data["skipped"]] == ["b.md"]
    assert "id_rsa" not in file_map(path=".").text
    with pytest.raises(ToolError, match="only in iCloud"):
        read_section(path="b.md")


def test_locks_and_finder_data_are_not_stacked(write):
    for name in ("a.csv", "._a.csv", "~$a.csv"):
        write(name, "n\n1\n")
    reply = query_table(path="*.csv", sql="SELECT sum(n) FROM t")
    assert reply.data["rows"] == [[1]] and "2 Office lock or Finder data" in reply.text
    assert read_section(path="~$a.csv").data["text"] == "n\n1\n"


def test_accents_match_however_they_are_spelt(write):
    write(f"mac/{APART}.md", "heron")
    write("pc/résumé.md", "heron")
    write("a.zip", zipped({f"{APART}.md": "heron"}))
    for path in ("mac/résumé.md", "mac/résum?.*", f"pc/{APART}.*", "a.zip/résumé.md", f"a.zip/{APART}.md"):
        assert query_file(path=path, query="heron").data["hits"], path
    assert diff_files(a="mac", b="pc").data["identical"]
    write("mac/.gitignore", "résumé.md\n")
    assert list(files_in("mac")) == ["mac/.gitignore"]


def test_globs_and_gitignore_take_any_case_where_the_disk_does(write, case_blind):
    for name in ("a.md", "B.MD", "Build/c.md"):
        write(name, "x")
    write(".gitignore", "build/\n")
    assert list(files_in("**/*.md")) == ["B.MD", "a.md"]


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_tracked_file_whose_case_changed_is_walked(write, case_blind):
    write("readme.md", "x")
    write(".gitignore", "*.md\n*.MD\n")
    for command in ("init -q", "add -f readme.md"):
        subprocess.run(["git", *command.split()], check=True)
    os.rename("readme.md", "README.MD")
    assert "README.MD" in files_in(".")


def test_another_case_is_the_same_file_and_the_same_root(write, mac_disk, tmp_path):
    write("project/a.md", "x")
    write("project/.ssh/config", "x")
    context = CallContext(roots=(tmp_path / "project",))
    assert call("read_section", {"path": "PROJECT/A.md"}, context=context).data["text"] == "x"
    assert len(query_file(paths=["project/a.md", "PROJECT/A.md"], query="x", regex=True).data["hits"]) == 1
    assert is_secret("project/.SSH/config")


@pytest.mark.skipif(sys.platform != "linux", reason="needs a disk that tells case apart")
def test_a_folder_that_differs_only_in_case_may_still_be_outside(write, case_blind, tmp_path):
    write("project/a.md", "x")
    write("PROJECT/a.md", "y")
    with pytest.raises(ToolError, match="outside"):
        call("read_section", {"path": "PROJECT/a.md"}, context=CallContext(roots=(tmp_path / "project",)))
    assert len(query_file(paths=["project/a.md", "PROJECT/a.md"], query="x|y", regex=True).data["hits"]) == 2


@pytest.mark.parametrize("name", ["nul.csv", "CON.csv", "com1 .csv", "a.csv:total.csv"])
def test_out_is_no_device_or_stream_on_windows(write, monkeypatch, name):
    write("a.csv", "n\n1\n")
    monkeypatch.setattr(systems, "IS_WINDOWS", True)
    with pytest.raises(ToolError, match="Windows allows no file"):
        call("extract", {"path": "a.csv", "kind": "numbers", "out": name})


def test_a_link_to_a_share_is_remote_however_it_is_spelt(write):
    assert validate_file(path=write("a.md", "[a](%5C%5C.%5Cnone%5Ca.md) [b](/%2F./none)\n")).data["valid"]


def test_a_projects_own_git_is_never_run(write, monkeypatch):
    write(".git/HEAD", "x")
    os.chmod(write("git", "#!/bin/sh\necho > ran\n"), 0o755)
    monkeypatch.setenv("PATH", os.curdir)
    assert list(files_in(".")) == ["git"]
    assert not os.path.exists("ran")


@on_windows
def test_drives_and_backslashes_beside_places_members_and_globs(write, tmp_path):
    write("src/a.py", "class Till:\n    def add(self):\n        return 1\n")
    write("a.zip", zipped({"dir/x.md": "heron"}))
    top = str(tmp_path)
    for path in (rf"{top}\src\a.py:3", rf"{top}\src\a.py::Till::add", r"src\a.py:3:9", r".\src\a.py(3,9)"):
        assert "def add" in read_section(path=path).text, path
    as_git_bash = f"/{top[0].lower()}{tmp_path.as_posix()[2:]}"
    for path in (rf"{top}\a.zip\dir\x.md", rf"{top}\*.zip\dir\*.md", rf"\\?\{top}\a.zip", f"{as_git_bash}/a.zip"):
        assert query_file(path=path, query="heron").data["hits"], path
    with pytest.raises(ToolError, match=r"Did you mean .*a\.py"):
        read_section(path=rf"{top}\src\b.py:3")
    for device in ("NUL", "CON"):
        with pytest.raises(ToolError, match=f"^{device}: "):
            read_section(path=device)


@on_windows
@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_revision_takes_backslashes_and_a_drive(write, tmp_path):
    write("src/a.md", "heron")
    for command in ("init -q", "add .", "-c user.name=a -c user.email=a@example.com commit -qm a"):
        subprocess.run(["git", *command.split()], check=True)
    for path in (r"HEAD:src\a.md", r"HEAD:.\src\a.md", rf"HEAD:{tmp_path}\src\a.md"):
        assert read_section(path=path).data["text"] == "heron", path


@on_windows
def test_long_paths(write, tmp_path):
    deep = "\\".join(["a folder with a long name"] * 12)
    os.makedirs(folder := rf"\\?\{tmp_path}\{deep}")
    files = {"a.db": sample_of("SQLite", ROWS), "a.csv": sample("csv"), "a.pdf": sample("pdf"), "a.log": b"x"}
    for name, content in (files | {"a.parquet": sample("parquet"), ".gitignore": b"*.log\n"}).items():
        with open(rf"{folder}\{name}", "wb") as file:
            file.write(content)
    context = CallContext(roots=(tmp_path,))
    assert len(files_in(".", context=context)) == 5
    assert call("query_file", {"path": ".", "query": "plan"}, context=context).data["skipped"] == []
    for name in ("a.db", "a.csv", "a.parquet"):
        arguments = {"path": rf"{deep}\{name}", "sql": "SELECT id FROM t", "out": rf"{deep}\{name}.csv"}
        call("query_table", arguments, context=context)
        assert os.path.getsize(rf"{folder}\{name}.csv")


def test_a_junction_is_a_linked_folder(write, tmp_path, monkeypatch):
    write("project/b.md", "x")
    if os.name == "nt":
        import _winapi

        write("outside/a.md", "x")
        _winapi.CreateJunction(str(tmp_path / "outside"), str(tmp_path / "project/link"))
    else:
        write("project/link/a.md", "x")
        monkeypatch.setattr(systems, "IS_WINDOWS", True)
        monkeypatch.setattr(os.stat_result, "st_reparse_tag", 0xA000_0003, raising=False)
    assert list(files_in("project")) == ["project/b.md"]


@contextmanager
def held(path, access, sharing):
    import _winapi

    handle = _winapi.CreateFile(path, access, sharing, 0, _winapi.OPEN_EXISTING, 0, 0)
    try:
        yield
    finally:
        _winapi.CloseHandle(handle)


@on_windows
def test_a_file_that_another_program_holds(write):
    write("a.xlsx", sample("xlsx"))
    with held("a.xlsx", 0xC001_0000, 0), pytest.raises(ToolError, match="locked by another program"):
        file_map(path="a.xlsx")
    # It may read, write and rename the file, and lets others read it.
    with held("a.xlsx", 0xC001_0000, 1):
        assert "Plan" in file_map(path="a.xlsx").text


@on_windows
def test_cache_entries_that_are_held_fail_no_call(write, cache_dir):
    def total():
        return query_table(path="a.csv", sql="SELECT sum(n) FROM t").data["rows"][0][0]

    write("a.csv", "n,text\n1,heron\n")
    assert total() == 1 and query_file(path="a.csv", query="heron").data["hits"]
    for entry in list((cache_dir / "entries").iterdir()):
        with held(str(entry), 0x8000_0000, 0):
            assert total() == 1 and query_file(path="a.csv", query="heron").data["hits"]
    assert not list(cache_dir.rglob("*.part"))
