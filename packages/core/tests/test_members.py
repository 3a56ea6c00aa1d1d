"""Files inside files: their paths, the limits that hold through them, and their secrets."""

import io
import os
import warnings
import zipfile

import pytest
from paging import paged
from table_files import answer
from workbook_files import zipped

from tiny_context import ToolError, extract, file_map, query_file, read_section, validate_file


def found(path, query="walrus"):
    return [hit["path"] for hit in query_file(path=path, query=query).data["hits"]]


def test_a_hit_in_an_archive_in_an_archive_can_be_read(write, tmp_path):
    write("in/a.zip", zipped({"x/b.zip": zipped({"y/c.md": "# Zoo\n\nFeed the walrus.\n"})}))
    assert found("in") == ["in/a.zip/x/b.zip/y/c.md"]
    assert "Feed the walrus." in paged("in/a.zip/x/b.zip/y/c.md", {"heading": "Zoo"})
    assert [path.name for path in tmp_path.rglob("*")] == ["in", "a.zip"]


def test_a_folder_or_a_glob_in_an_archive_is_a_path(write):
    write("a.zip", zipped({"d/1.csv": "k,n\na,1\n", "d/2.csv": "k,n\nb,2\n", "e/3.csv": "k,n\nc,40\n"}))
    assert answer("a.zip/d/*.csv", "SELECT sum(n) FROM t") == [[3]]
    assert [entry["title"] for entry in file_map(path="a.zip/d").data["outline"]] == ["1.csv", "2.csv"]


def test_a_missing_member_is_answered_with_those_that_exist(write):
    write("a.zip", zipped({"docs/report.md": "text", "docs/other.md": "text"}))
    with pytest.raises(ToolError, match=r"Did you mean a\.zip/docs/report\.md"):
        read_section(path="a.zip/report.md")
    with pytest.raises(ToolError, match=r"a\.zip/docs/other\.md"):
        read_section(path="a.zip")


def test_names_that_repeat_or_point_outside_stay_inside_and_apart(write):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive, warnings.catch_warnings(action="ignore"):
        for number, name in enumerate(["../up.txt", "/top.txt", "twice.txt", "twice.txt"]):
            archive.writestr(name, f"walrus number{number}")
    write("a.zip", buffer.getvalue())
    matches = extract(path="a.zip", pattern=r"number\d").data["matches"]
    assert sorted(each["path"] for each in matches) == [
        f"a.zip/{name}.txt" for name in ("top", "twice (2)", "twice", "up")
    ]
    assert all(each["value"] in paged(each["path"]) for each in matches)
    assert paged("a.zip/twice.txt") == "walrus number3"


def test_a_walk_of_an_archive_skips_its_secret_files(write):
    write("a.zip", zipped({".env": "WALRUS_PASSWORD=walrus-93x\n", "notes.txt": "walrus", ".git/config": "walrus"}))
    assert found("a.zip") == ["a.zip/notes.txt"]
    assert "walrus-93x" in paged("a.zip/.env")


def test_an_encrypted_member_is_locked_and_the_others_are_read(write):
    data = bytearray(zipped({"a.md": "walrus one", "b.md": "walrus two"}))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    reply = query_file(path=write("a.zip", bytes(data)), query="walrus")
    assert [hit["path"] for hit in reply.data["hits"]] == ["a.zip/b.md"]
    assert [(each["path"], each["reason"][:6]) for each in reply.data["skipped"]] == [("a.zip/a.md", "LOCKED")]
    assert "a.md  [10 B · LOCKED]" in file_map(path="a.zip").text


def test_the_size_limit_holds_for_one_member_and_for_all_together(write, monkeypatch):
    monkeypatch.setenv("TINY_CONTEXT_MAX_STREAM_MB", "2")
    write("one.zip", zipped({"big.txt": "a " * 2_000_000}))
    write("many.zip", zipped({f"{n}.zip": zipped({"part.txt": "a " * 400_000}) for n in range(5)}))
    for path in ("one.zip/big.txt", "many.zip"):
        with pytest.raises(ToolError, match="TINY_CONTEXT_MAX_STREAM_MB"):
            found(path)


def test_the_nesting_limit_holds(write):
    data = zipped({"a.txt": "walrus"})
    for _ in range(300):
        data = zipped({"a.zip": data})
    with pytest.raises(ToolError, match="nest"):
        found(write("deep.zip", data))


def test_a_member_follows_a_change_to_its_archive(write):
    for word in ("walrus", "badger"):
        os.utime(write("a.zip", zipped({"a.md": f"# {word}\n"})), (1e9, 1e9))
        assert paged("a.zip/a.md") == f"# {word}\n"


def test_a_glob_reaches_into_several_archives(write):
    for month, amount in [("jan", 1), ("feb", 20)]:
        write(f"in/{month}.zip", zipped({"d/a.csv": f"k,n\nx,{amount}\n", "b.csv": "k,n\ny,300\n"}))
    assert answer("in/*.zip/d/a.csv", "SELECT sum(n) FROM t") == [[21]]
    assert answer("in/j*.zip", "SELECT sum(n) FROM t") == [[301]]
    with pytest.raises(ToolError, match="no file matches"):
        answer("in/*.zip/none.csv", "FROM t")


def test_an_archive_is_valid_only_if_all_that_it_holds_is(write):
    sound = {"a.json": "{}", "b.bin": bytes(range(256))}
    assert validate_file(path=write("sound.zip", zipped(sound))).data["valid"]
    nested = validate_file(path=write("nested.zip", zipped(sound | {"in.zip": zipped({"c.json": "{bad"})})))
    assert {each["path"] for each in nested.data["problems"]} == {"nested.zip/in.zip/c.json"}
    data = bytearray(zipped(sound))
    data[data.rindex(b"PK\x01\x02") + 16] ^= 1
    assert validate_file(path=write("damaged.zip", bytes(data))).data["valid"] is False
    data[data.rindex(b"PK\x01\x02") + 8] |= 1
    assert "1 valid, 1 more NOT checked" in validate_file(path=write("locked.zip", bytes(data))).text
