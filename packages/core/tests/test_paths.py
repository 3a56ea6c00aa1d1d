import os

import pytest

from tiny_context import ToolError, call, extract, file_map, read_section
from tiny_context.host import CallContext, files_in, is_secret


def test_a_path_that_exists_is_never_a_glob(write):
    write("g1.txt", "other\n")
    assert read_section(path=write("g[1].txt", "literal\n")).data["text"] == "literal\n"
    write("in[2]/a.txt", "x")
    assert list(files_in("in[2]/*.txt")) == ["in[2]/a.txt"]


def test_home_is_expanded(write, tmp_path, monkeypatch):
    write("home/a.txt", "at home\n")
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    assert read_section(path="~/a.txt").data["text"] == "at home\n"


@pytest.mark.parametrize(
    ("pattern", "found"),
    [
        ("*.md", ["a.md"]),
        ("**/*.md", ["a.md", "d/b.md", "d/e/c.md"]),
        ("d/*/*.md", ["d/e/c.md"]),
        ("d/**", ["d/b.md", "d/b.txt", "d/e/c.md"]),
        ("d/?.{md,txt}", ["d/b.md", "d/b.txt"]),
    ],
)
def test_globs(write, pattern, found):
    for name in ("a.md", "d/b.md", "d/b.txt", "d/e/c.md"):
        write(name, "x")
    assert list(files_in(pattern)) == found


def test_a_walk_skips_and_counts_what_nobody_means(write):
    for name in (".git/config", "node_modules/x.js", "dist/x.js", "env/pyvenv.cfg", ".env", "id_rsa", "a.log"):
        write(name, "x")
    for name in ("build/out.txt", "src/keep.log", "src/main.py", ".env.example"):
        write(name, "x")
    write(".gitignore", "*.log\nbuild/\n")
    write("src/.gitignore", "!keep.log\n")
    assert list(files_in(".")) == [".env.example", ".gitignore", "src/.gitignore", "src/keep.log", "src/main.py"]
    counted = "1 .git/, 1 dist/, 2 ignored by git, 1 node_modules/, 2 secret, 1 virtual environment"
    assert counted in file_map(path=".").text


def test_a_subfolder_obeys_the_repository_unless_it_is_itself_ignored(write):
    for name in (".git/HEAD", "src/a.py", "src/a.tmp", "logs/a.log"):
        write(name, "x")
    write(".gitignore", "*.tmp\nlogs/\n*.log\n")
    assert list(files_in("src")) == ["src/a.py"]
    assert list(files_in("logs")) == list(files_in("logs/*.log")) == list(files_in("**/*.log")) == ["logs/a.log"]


def test_a_missing_file_gets_the_nearest_names(write):
    write("reports/summary.md", "x")
    with pytest.raises(ToolError, match=r"no such file\. Did you mean reports.summary\.md\?"):
        read_section(path="reports/sumary.md")
    with pytest.raises(ToolError, match=r"no folder report\. Did you mean reports.summary\.md\?"):
        read_section(path="report/summary.md")
    with pytest.raises(ToolError, match=r"no file matches.*file_map"):
        read_section(path="reports/*.pdf")
    with pytest.raises(ToolError, match=r"this is a folder.*file_map"):
        read_section(path="reports")


@pytest.mark.skipif(os.name == "nt", reason="needs FIFOs and symlinks")
def test_pipes_and_symlink_loops_are_refused_at_once(write):
    os.mkfifo("pipe.txt")
    os.symlink("loop.txt", "loop.txt")
    os.symlink(".", "again")
    with pytest.raises(ToolError, match="pipe, socket or device"):
        read_section(path="pipe.txt")
    with pytest.raises(ToolError, match="symbolic links"):
        read_section(path="loop.txt")
    assert list(files_in(".")) == []


@pytest.mark.skipif(os.name == "nt", reason="needs symlinks")
@pytest.mark.parametrize(
    "path", ["../outside/s.txt", "link.txt", "linked/s.txt", "../outside/*.txt", "../inside2/s.txt"]
)
def test_roots_confine_reads(write, tmp_path, path):
    for name in ("outside/s.txt", "inside2/s.txt", "inside/ok.txt"):
        write(name, "x")
    os.symlink(tmp_path / "outside/s.txt", "inside/link.txt")
    os.symlink(tmp_path / "outside", "inside/linked")
    context = CallContext(cwd=tmp_path / "inside", roots=(tmp_path / "inside",))
    with pytest.raises(ToolError, match="outside the allowed folders"):
        call("read_section", {"path": path}, context=context)
    assert list(files_in(".", context=context)) == ["ok.txt"]


def test_secret_files():
    assert all(map(is_secret, [".env", "a/.env.local", "prod.env", "id_ed25519", "tls.key", ".ssh/config"]))
    assert not any(map(is_secret, [".env.example", "id_rsa.pub", "environment.md", "keys.py"]))


def test_out_never_replaces_a_file(write, tmp_path):
    write("mail.txt", "write to a@example.com\n")
    write("found.jsonl", "precious")
    assert "found-1.jsonl" in extract(path="mail.txt", kind="emails", out="found.jsonl").text
    assert (tmp_path / "found.jsonl").read_text() == "precious"
    assert "a@example.com" in (tmp_path / "found-1.jsonl").read_text()
    assert sorted(os.listdir()) == ["found-1.jsonl", "found.jsonl", "mail.txt"]


def test_an_out_that_fails_leaves_nothing(write, monkeypatch):
    write("words.txt", " ".join(f"w{n}" for n in range(3000)))
    monkeypatch.setenv("TINY_CONTEXT_MAX_STREAM_MB", "0.02")
    with pytest.raises(ToolError, match=r"TINY_CONTEXT_MAX_STREAM_MB.*Nothing was written"):
        extract(path="words.txt", pattern=r"\w+", out="all.jsonl")
    assert os.listdir() == ["words.txt"]
