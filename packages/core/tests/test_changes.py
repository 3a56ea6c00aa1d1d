"""Changes as a coder meets them: git revisions, symbols, key paths, lock files and two runs' logs."""

import json
import os
import subprocess
import zipfile
from pathlib import Path

import pytest

from tiny_context import ToolError, diff_files, file_map, query_file, query_table, read_section
from tiny_context.host import CallContext, tool_named


def git(*words):
    names = {f"GIT_{who}_{what}": "dev" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
    subprocess.run(
        ["git", *words], check=True, capture_output=True, env=os.environ | names | {"GIT_CONFIG_GLOBAL": os.devnull}
    )


@pytest.fixture
def history(write):
    write("src/a.py", "def fee():\n    return 1\n")
    write("src/rows.csv", "n\n1\n2\n")
    write("src/.env", "TOKEN=walrus\n")
    write("gone.md", "A walrus.\n")
    with zipfile.ZipFile("old.zip", "w") as archive:
        archive.writestr("in.txt", "packed")
    git("init", "-q")
    git("add", "-f", ".")
    git("commit", "-qm", "first")
    write("src/a.py", "def fee():\n    return 2\n")
    os.remove("gone.md")
    git("commit", "-qam", "second")


def test_every_tool_reads_a_revision(history):
    assert "return 1" in read_section(path="HEAD~1:src/a.py").text
    assert "return 2" in read_section(path="HEAD:src", locator={"heading": "fee"}).text
    assert "return 1" in read_section(path="HEAD~1:src/a.py:2").text
    assert "packed" in read_section(path="HEAD:old.zip/in.txt").text
    assert query_table(path="HEAD:src/*.csv", sql="SELECT sum(n) FROM t").data["rows"] == [[3]]
    (hit,) = query_file(path="HEAD~1:", query="walrus").data["hits"]
    assert read_section(path=hit["path"]).data["text"] == "A walrus.\n"
    assert "def fee()" in file_map(path="HEAD:src").text
    assert diff_files(a="HEAD~1:.", b=".").data["counts"] | {"unchanged": 0} == {
        "changed": 1,
        "removed": 1,
        "added": 0,
        "renamed": 0,
        "unchanged": 0,
    }


def test_a_moved_branch_is_never_answered_from_the_cache(history, write):
    assert query_file(path="HEAD:src", query="heron").data["hits"] == []
    write("src/a.py", "def fee():\n    heron(2)\n")
    git("commit", "-qam", "third")
    assert len(query_file(path="HEAD:src", query="heron").data["hits"]) == 1


def test_a_path_starts_at_the_top_or_else_here(history, monkeypatch):
    monkeypatch.chdir("src")
    for path in ("src/a.py", "./a.py", "a.py", os.path.abspath("a.py")):
        assert "return 1" in read_section(path=f"HEAD~1:{path}").text


@pytest.mark.parametrize(
    ("path", "said"),
    [
        ("HEAD:src/b.py", "no such file at HEAD. Did you mean HEAD:src/a.py"),
        ("nope:src/a.py", "no revision nope"),
        ("--output=x:src/a.py", "no revision"),
    ],
)
def test_a_wrong_revision_or_path_is_named(history, path, said):
    with pytest.raises(ToolError, match=said):
        read_section(path=path)
    assert not os.path.exists("x")


def test_a_revision_stays_within_the_roots(history):
    with pytest.raises(ToolError, match="outside the allowed folders"):
        tool_named("read_section").run(
            {"path": "HEAD~1:gone.md"}, CallContext(cwd=Path("src").resolve(), roots=(Path("src").resolve(),))
        )


def test_nothing_that_the_repository_configures_is_run(history, write):
    write(".git/info/attributes", "* filter=x diff=x\n")
    for setting in (
        "filter.x.smudge",
        "filter.x.clean",
        "diff.x.textconv",
        "core.fsmonitor",
        "core.pager",
        "diff.external",
    ):
        git("config", setting, "touch ran; cat")
    assert diff_files(a="HEAD~1:src", b="src").data["counts"]["changed"] == 1
    assert not list(Path().rglob("ran"))


def test_a_partial_clone_fetches_nothing(history, monkeypatch):
    git("config", "uploadpack.allowFilter", "true")
    git("clone", "-q", "--filter=blob:none", Path.cwd().as_uri(), "clone")
    monkeypatch.chdir("clone")
    git("config", "remote.origin.uploadpack", "touch ran; git-upload-pack")
    with pytest.raises(ToolError):
        read_section(path="HEAD~1:gone.md")
    assert not list(Path("..").rglob("ran"))


@pytest.mark.skipif(os.name == "nt", reason="needs /dev/fd")
def test_the_command_line_takes_process_substitution(executable):
    command = f"{executable('tiny-context')} diff <(echo 'port: 1') <(echo 'port: 2')"
    assert "[-1-]{+2+}" in subprocess.run(["bash", "-c", command], capture_output=True, text=True).stdout


def test_code_changes_are_listed_by_symbol(write):
    old = "LIMIT = 1\nclass A:\n    def f(self):\n        pass\n    def g(self):\n        pass\n"
    old += "class Old:\n    def h(self): pass\n"
    new = "LIMIT = 2\nclass A:\n    def f(self, n):\n        pass\n    def g(self):\n        pass\ndef new(): pass\n"
    symbols = diff_files(a=write("a.py", old), b=write("b.py", new)).data["details"]["symbols"]
    assert symbols == {"signature_changed": ["A.f"], "changed": ["LIMIT"], "added": ["new"], "removed": ["Old"]}


@pytest.mark.parametrize(
    ("extension", "text"),
    [
        ("json", '{\n "web": {\n  "port": 1\n },\n "db": {\n  "port": N\n }\n}'),
        ("yaml", "web:\n  port: 1\ndb:\n  port: N\n"),
        ("toml", "[web]\nport = 1\n[db]\nport = N\n"),
    ],
)
def test_a_change_in_values_carries_its_key_path(write, extension, text):
    a, b = (write(f"{number}.{extension}", text.replace("N", number)) for number in "23")
    assert [each["heading"] for each in diff_files(a=a, b=b).data["changes"]] == ["db.port"]
    assert diff_files(a=a, b=b, ignore=["/db/port"]).data["identical"]
    assert diff_files(a=a, b=b, ignore=["*.port"]).data["identical"]
    assert diff_files(a=a, b=b, fields=["web"]).data["identical"]
    assert "changed db.port: 2 → 3" in diff_files(a=a, b=b, ignore=["web"]).text
    with pytest.raises(ToolError, match="Neither file has /dp"):
        diff_files(a=a, b=b, ignore=["/dp"])
    with pytest.raises(ToolError, match=r"empty\.\w+: it is empty"):
        diff_files(a=a, b=write(f"empty.{extension}", ""), ignore=["/db"])


def test_minified_values_are_compared_by_key_path(write):
    old = {"pad": "x" * 300, "on": True, "same": 1, "list": [1, 2, 3]}
    new = {"list": [0, 1, 2, 3], "same": 1.0, "on": 1, "pad": "x" * 300}
    text = diff_files(a=write("a.json", json.dumps(old)), b=write("b.json", json.dumps(new))).text
    assert text.split("\n")[1:-1] == ["added list[0]: 0", "changed on: true → 1"]


def npm(pins):
    packages = {f"node_modules/{name}": {"version": version, "integrity": digest} for name, version, digest in pins}
    return json.dumps({"name": "a", "lockfileVersion": 3, "packages": {"": {"version": "1.0.0"}, **packages}}, indent=2)


def tables(opening, field):
    return lambda pins: (
        opening + "".join(f'[[package]]\nname = "{n}"\nversion = "{v}"\n{field.format(d)}\n\n' for n, v, d in pins)
    )


LOCKS = {
    "package-lock.json": npm,
    "pnpm-lock.yaml": lambda pins: (
        "lockfileVersion: '9.0'\npackages:\n"
        + "".join(f"  '{n}@{v}':\n    resolution: {{integrity: {d}}}\n" for n, v, d in pins)
    ),
    "yarn.lock": lambda pins: (
        "# yarn lockfile v1\n\n" + "".join(f'"{n}@^{v}":\n  version "{v}"\n  integrity {d}\n\n' for n, v, d in pins)
    ),
    "berry/yarn.lock": lambda pins: (
        "__metadata:\n  version: 8\n\n"
        + "".join(f'"{n}@npm:^{v}":\n  version: {v}\n  checksum: {d}\n\n' for n, v, d in pins)
    ),
    "uv.lock": tables("version = 1\n\n", 'sdist = {{ hash = "{}" }}'),
    "poetry.lock": tables("# This file is automatically @generated by Poetry\n", 'files = [{{ hash = "{}" }}]'),
    "Cargo.lock": tables("# This file is automatically @generated by Cargo.\nversion = 4\n", 'checksum = "{}"'),
}


@pytest.mark.parametrize("name", LOCKS)
def test_a_lock_file_is_compared_by_package(write, name):
    old = [("express", "4.17.1", "aa"), ("@a/gone", "1.0.0", "bb"), ("same", "1.0.0", "cc"), ("swapped", "1.0.0", "dd")]
    new = [("express", "4.21.0", "ee"), ("fresh", "2.0.0", "ff"), ("same", "1.0.0", "cc"), ("swapped", "1.0.0", "gg")]
    reply = diff_files(a=write(f"a/{name}", LOCKS[name](old)), b=write(f"b/{name}", LOCKS[name](new)))
    assert reply.text.split("\n")[2:6] == [
        "express 4.17.1 → 4.21.0",
        "added fresh 2.0.0",
        "removed @a/gone 1.0.0",
        "swapped 1.0.0: the same version, with another source or hash",
    ]


def run(day, *messages):
    return "".join(f"2026-03-0{day} 10:{at // 60 % 60:02}:{at % 60:02} {each}\n" for at, each in enumerate(messages))


def test_two_runs_are_compared_by_template(write):
    served = [f"INFO served order {number}" for number in range(500)]
    good = run(1, *served, "INFO cache warmed", *["WARN retrying payment"] * 3)
    bad = run(2, *served[::-1], "ERROR pool exhausted, token=hunter2hunter2", *["WARN retrying payment"] * 90)
    reply = diff_files(a=write("good.log", good), b=write("bad.log", bad))
    assert [(each["type"], each["template"].split()[0]) for each in reply.data["changes"]] == [
        ("new", "pool"),
        ("more", "retrying"),
        ("gone", "cache"),
    ]
    assert "[b lines 501]" in reply.text
    assert "hunter2" not in reply.text


def test_a_longer_run_of_the_same_has_no_changes_and_a_grown_log_goes_by_line(write):
    lines = ["INFO served order 1", "INFO served order 2", "INFO heartbeat"]
    reply = diff_files(a=write("a.log", run(1, *lines * 50)), b=write("b.log", run(2, *lines * 500)))
    assert (reply.data["total"], reply.data["identical"]) == (0, False)
    assert diff_files(a="a.log", b=write("c.log", run(1, *lines * 51))).data["mode"] == "document"
