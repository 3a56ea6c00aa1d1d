import gzip
import io
import json
import tarfile
import zipfile
from pathlib import Path

import pytest
from compared_files import excel_file, paragraphs, word_file
from samples.tar_archive import tarred
from workbook_files import zipped

from tiny_context import ToolError, call, diff_files, read_section

PROSE = paragraphs(6)


@pytest.fixture
def folder(write):
    def make(name, files):
        for path, content in files.items():
            write(f"{name}/{path}", content)
        return name

    return make


@pytest.fixture(params=["folder", "zip", "tar"])
def tree(request, write, folder):
    def make(name, files):
        wrapped = {f"{name}-1.0/{path}": content for path, content in files.items()}
        if request.param == "folder":
            return folder(name, files)
        if request.param == "zip":
            return write(f"{name}.zip", zipped(wrapped))
        return write(f"{name}.tgz", gzip.compress(tarred(wrapped)))

    return make


def kinds(reply):
    return {change["path"]: change["type"] for change in reply.data["changes"]}


def test_files_are_added_removed_renamed_and_changed(tree, folder):
    same = {"same.txt": "same\n"}
    before = {"fees.csv": "id,fee\n1,30\n2,5\n", "gone.md": "Bye\n", "x/logo.bin": b"\1\2", "v1.docx": word_file(PROSE)}
    after = {"fees.csv": "id,fee\n1,45\n2,5\n", "new.md": "Hello\n", "y/icon.bin": b"\1\2"}
    after["v2.docx"] = word_file([*PROSE, "The walrus pays."])
    for old in tree("a", same | before), folder("loose", same | before):
        reply = diff_files(a=old, b=tree("b", same | after))
        assert reply.data["counts"] == {"changed": 1, "added": 1, "removed": 1, "renamed": 2, "unchanged": 1}
        assert "fee: 30 → 45" in reply.text
        assert "renamed x/logo.bin → y/icon.bin\n" in reply.text
        [contract] = [change for change in reply.data["changes"] if change["path"] == "v2.docx"]
        place = contract["changes"][0]["after"]["locator"]
        assert read_section(path=contract["b"], locator=place).data["text"] == "The walrus pays.\n"


def test_the_same_files_are_identical(tree, folder):
    files = {"a.txt": "one\n", "d/b.txt": "two\n"}
    assert diff_files(a=tree("a", files), b=folder("b", files)).data["identical"]


@pytest.mark.parametrize("path", [".env", "node_modules/x.js"])
def test_nothing_is_identical_of_which_a_part_was_not_walked(tree, path):
    reply = diff_files(a=tree("a", {"a.txt": "x", path: "K=hunter2"}), b=tree("b", {"a.txt": "x", path: "K=hunter3"}))
    assert (reply.data["identical"], reply.data["total"]) == (False, 0)
    assert "Not compared: not walked in a: 1 " in reply.text
    assert "hunter" not in reply.text


def test_a_file_that_one_walk_passes_over_is_not_called_removed(tree, folder):
    old = tree("a", {".gitignore": "", "a.txt": "x", "built.txt": "x", "db.ini": "host = here\n"})
    files = {".gitignore": "built.txt\n", "a.txt": "x", "built.txt": "x", "db.ini": "password = hunter2x\n"}
    reply = diff_files(a=old, b=folder("b", files))
    assert kinds(reply) == {".gitignore": "changed"}
    assert list(reply.data["details"]["files_not_compared"]) == ["built.txt", "db.ini"]


@pytest.mark.parametrize(
    ("name", "holding"),
    [
        ("app.py", lambda secret, n: f'password = "{secret}"\nretries = {n}\n'),
        ("long.py", lambda secret, n: f"n = {n}\n" + "go()\n" * 200 + f'password = "{secret}"\n'),
        ("setup.md", lambda secret, n: f"Open https://ann:{secret}@example.org/ {n} times.\n"),
        ("page.html", lambda secret, n: f"<p>password: <b>{secret}</b></p><p>{n}</p>"),
        ("guide.docx", lambda secret, n: word_file([f"password: {secret}", str(n)])),
        ("users.csv", lambda secret, n: f"Users\n\nid,token,n\n1,{secret},{n}\n"),
        ("users.xlsx", lambda secret, n: excel_file({"S": [["id", "password", "n"], [1, secret, n]]})),
        ("feed.xlsx", lambda secret, n: excel_file({"S": [["id", "n"], [n, f'=LEN("ftp://ann:{secret}@host")']]})),
    ],
)
def test_no_credential_is_quoted_unless_the_files_are_named(folder, name, holding):
    old, new = folder("a", {name: holding("hunter2abc", 3)}), folder("b", {name: holding("hunter9xyz", 5)})
    assert "hunter" in diff_files(a=f"a/{name}", b=f"b/{name}").text
    reply = diff_files(a=old, b=new, out="all.jsonl")
    assert kinds(reply) == {name: "changed"}
    assert "hunter" not in reply.text + json.dumps(reply.data) + Path("all.jsonl").read_text("utf-8")


def test_changes_beside_a_credential_are_shown(folder):
    code = 'password = "hunter2abc"\nretries = {}\n'
    assert (
        "[-3-]{+5+}"
        in diff_files(a=folder("a", {"x.py": code.format(3)}), b=folder("b", {"x.py": code.format(5)})).text
    )


def test_a_damaged_or_binary_file_costs_only_its_own_description(folder):
    old = folder("a", {"a.docx": word_file(["x"]), "b.bin": bytes(range(9)), "c.txt": "x\n"})
    reply = diff_files(a=old, b=folder("b", {"a.docx": b"PK\3\4cut", "b.bin": bytes(range(8)), "c.txt": "x\r\n"}))
    summaries = [change["summary"] for change in reply.data["changes"]]
    assert "content not compared: this DOCX file is truncated" in summaries[0]
    assert summaries[1] == "9 B → 8 B, no text to compare"
    assert summaries[2].startswith("same content")


def test_an_encrypted_member_is_not_compared(write):
    def locked(text):
        data = bytearray(zipped({"a.txt": text}))
        data[data.index(b"PK\1\2") + 8] |= 1
        return bytes(data)

    reply = diff_files(a=write("a.zip", locked("one")), b=write("b.zip", locked("two")))
    assert not reply.data["identical"]
    assert "a.txt (LOCKED" in reply.text
    assert diff_files(a="a.zip", b=write("copy.zip", Path("a.zip").read_bytes())).data["identical"]


def test_links_are_compared_by_their_targets(write):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name in ("same", "moved"):
            (entry := zipfile.ZipInfo(name)).external_attr = 0o120777 << 16
            archive.writestr(entry, "v1")
    links = {"same": (tarfile.SYMTYPE, "v1"), "moved": (tarfile.SYMTYPE, "v2")}
    reply = diff_files(a=write("a.zip", buffer.getvalue()), b=write("b.tar", tarred(links)))
    assert kinds(reply) == {"moved": "changed"}
    assert "a link to v1 → v2" in reply.text


def test_an_archive_that_differs_is_compared_by_file_too(tree):
    old, new = ({"x.txt": "x", "in.zip": zipped({"a.txt": "same", "b.txt": text})} for text in ("walrus", "heron"))
    assert kinds(diff_files(a=tree("a", old), b=tree("b", new))) == {"in.zip/b.txt": "changed"}


def test_unrelated_or_empty_files_are_no_renames(folder):
    old = folder("a", {"x/__init__.py": "", "x/util.py": "import os\n"})
    new = folder("b", {"y/__init__.py": "", "y/util.py": "def walrus(): ...\n"})
    assert diff_files(a=old, b=new).data["counts"] == {
        "changed": 0,
        "added": 2,
        "removed": 2,
        "renamed": 0,
        "unchanged": 0,
    }


def test_many_changes_fit_the_reply_and_the_rest_can_be_had(folder):
    def version(word):
        return {f"{n:02}.py": "".join(f"{word}_{at} = {n}\n# {at}\n" for at in range(60)) for n in range(30)}

    reply = diff_files(a=folder("a", version("old")), b=folder("b", version("new")), out="all.jsonl")
    assert all(f"{n:02}.py" in reply.text for n in range(30))
    assert len(reply.text) < 20_000
    more, alone = (
        call(each.tool, each.arguments).data for each in sorted(reply.follow_ups, key=lambda c: c.arguments["a"])
    )
    assert [change["path"] for change in more["changes"]] == [f"{n}.py" for n in range(20, 30)]
    assert alone["total"] == 60
    rows = [json.loads(line) for line in Path("all.jsonl").read_text("utf-8").splitlines()[1:]]
    assert [len(row["changes"]) for row in rows] == [60] * 30


def test_a_key_needs_one_file_on_each_side(write, folder):
    old, new = (write(f"{n}.zip", zipped({f"{n}.csv": f"fee,id\n{n},7\n"})) for n in (1, 2))
    assert "fee: 1 → 2" in diff_files(a=old, b=new, key=["id"]).text
    with pytest.raises(ToolError, match="compared by file, so key can't apply"):
        diff_files(a=old, b=folder("b", {"a.csv": "id\n1\n"}), key=["id"])
