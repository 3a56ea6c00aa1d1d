import bz2
import gzip
import lzma
import random
import sys
import tarfile

import psutil
import pytest
from compared_files import pdf_file
from samples.tar_archive import tarred

from tiny_context import ToolError, extract, file_map, query_file, query_table, read_section, summarize_log

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

METHODS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "zst": zstd.compress}
every_method = pytest.mark.parametrize(("suffix", "pack"), METHODS.items(), ids=METHODS)
NOISE = random.Random(0).randbytes(3_000)


def text_of(path, **locator):
    return read_section(path=path, locator=locator or None).data["text"]


@every_method
def test_a_compressed_tar_is_walked_like_a_folder(write, suffix, pack):
    files = {"./a/terms.md": "# Fees\nThe walrus pays.\n", "a/.env": "WALRUS=1\n", "a/id.key.xz": pack(b"walrus")}
    path = write(f"in/site.tar.{suffix}", pack(tarred(files | {"a/n.csv": "n\n1\n2\n"})))
    reply = query_file(path="in", query="walrus")
    assert [hit["path"] for hit in reply.data["hits"]] == [f"{path}/a/terms.md"]
    assert "2 secret" in reply.text
    assert query_table(path=f"{path}/a/n.csv", sql="SELECT sum(n) FROM t").data["rows"] == [[3]]
    assert "TAR, 4 files" in file_map(path="in").text


@every_method
def test_compressed_text_of_several_streams_is_read_whole(write, suffix, pack):
    line = b"2026-01-05 10:00:00 ERROR disk %d is full\n"
    path = write(f"app.log.1.{suffix}", pack(line % 1) + bytes(4) + pack(line % 2 * 30_000))
    assert summarize_log(path=path).data["levels"] == {"ERROR": 30_001}
    assert text_of(path, lines="30001") == (line % 2).decode()


@every_method
def test_a_damaged_second_stream_is_not_taken_for_the_end(write, suffix, pack):
    with pytest.raises(ToolError, match="truncated or damaged"):
        text_of(write(f"a.txt.{suffix}", pack(b"one\n") + b"?" + pack(b"two\n")[1:]))


@every_method
def test_the_start_of_truncated_text_is_read_with_a_note(write, suffix, pack):
    reply = read_section(path=write(f"a.txt.{suffix}", pack(b"one\n") + pack(NOISE.hex().encode())[:12]))
    assert reply.data["text"].startswith("one\n")
    assert [note["code"] for note in reply.data["notes"]] == ["damaged"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs a count of the bytes read")
def test_a_compressed_tar_is_not_unpacked_for_each_member(write):
    rng = random.Random(1)
    packed = gzip.compress(tarred({f"{99 - n}.txt": rng.randbytes(10_000).hex() + " tag" for n in range(100)}))
    extract(path=write("warm.tgz", gzip.compress(tarred({"a.txt": "tag"}))), pattern="tag")
    before = psutil.Process().io_counters().read_chars
    assert extract(path=write("a.tgz", packed), pattern="tag").data["matches"][0]["count"] == 100
    assert psutil.Process().io_counters().read_chars - before < 5 * len(packed)


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ((tarfile.SYMTYPE, "../../outside.txt"), "a link to ../../outside.txt, which is not followed"),
        ((tarfile.LNKTYPE, "d/real.txt"), "a link to real.txt, which is not followed"),
        ((tarfile.FIFOTYPE, ""), "a pipe or a device"),
    ],
)
def test_links_and_devices_are_not_followed(write, entry, said):
    write("outside.txt", "walrus")
    path = write("a.tar", tarred({"d/real.txt": "walrus", "d/other.txt": entry}))
    with pytest.raises(ToolError, match=said):
        text_of(f"{path}/d/other.txt")
    found = query_file(path=path, query="walrus").data
    assert [each["path"] for each in found["hits"] + found["skipped"]] == ["a.tar/d/real.txt", "a.tar/d/other.txt"]


def test_a_file_added_again_replaces_the_first_and_joined_archives_are_read(write):
    path = write("a.tar", tarred([("a.txt", "old"), ("a.txt", "new")]) + tarred({"b.txt": "joined"}))
    assert [text_of(f"{path}/{name}") for name in ("a.txt", "a (2).txt", "b.txt")] == ["new", "old", "joined"]


def test_a_tar_is_not_mistaken_for_its_first_member(write):
    path = write("backup", tarred([("a.pdf", pdf_file(["The walrus pays."]))]))
    assert "walrus" in text_of(f"{path}/a.pdf")


def test_an_empty_tar_has_no_files(write):
    assert "0 files" in file_map(path=write("a.tar", tarred({}))).text


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: data[:2_000],
        lambda data: data[:3_584],
        lambda data: data[:3_584] + b"?" + data[3_585:],
        lambda data: data[:3_584] + bytes(512) + data[4_096:],
        lambda data: gzip.compress(data)[:-4],
    ],
    ids=["cut in a file", "cut between files", "wrong header", "zeroed header", "cut stream"],
)
def test_a_damaged_tar_is_refused_and_a_batch_goes_on(write, spoil):
    path = write("in/a.tar", spoil(tarred({"a.bin": NOISE, "b.txt": "walrus"})))
    with pytest.raises(ToolError, match="truncated or damaged"):
        file_map(path=path)
    write("in/c.txt", "walrus")
    found = query_file(path="in", query="walrus").data
    assert [each["path"] for each in found["hits"] + found["skipped"]] == ["in/c.txt", path]


@every_method
def test_a_bomb_is_refused(write, monkeypatch, suffix, pack):
    monkeypatch.setenv("TINY_CONTEXT_MAX_STREAM_MB", "2")
    with pytest.raises(ToolError, match="unpacks to more than the limit of 2 MB"):
        file_map(path=write(f"big.tar.{suffix}", pack(tarred({"zeros": bytes(3 << 20)}))))
    with pytest.raises(ToolError, match="over 128 entries"):
        file_map(path=write(f"many.tar.{suffix}", pack(tarred({str(n): "" for n in range(200)}))))


def test_a_huge_header_is_not_loaded(write):
    header = tarfile.TarInfo("name")
    header.type, header.size = tarfile.GNUTYPE_LONGNAME, 1 << 32
    with pytest.raises(ToolError, match="impossible size"):
        file_map(path=write("a.tar", header.tobuf() + bytes(6 << 20)))
