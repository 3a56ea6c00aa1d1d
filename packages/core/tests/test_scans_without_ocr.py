"""Without the ocr extra, a reply that meets a scan names the command that adds it."""

import io
import json

import docx
import pptx
import pytest

from tiny_context import ToolError, extract, file_map, query_file, query_table, read_section
from tiny_context_fixtures.scans import photograph, scan, typeset

COMMAND = 'python3 scripts/with_uv.py tool install --compile-bytecode ".[ocr]"'
PAGE = typeset(["The deposit is 1,450 euros."])
PICTURE = photograph(PAGE[0]).tobytes("png")


def test_a_scanned_pdf(write):
    path = write("scans/lease.pdf", scan(PAGE))
    write("scans/notes.txt", "Nothing yet.")
    profile = {"version": 1, "name": "Lease", "formats": ["pdf"], "anchors": ["deposit"]}
    profile["fields"] = [{"name": "deposit", "label": "The deposit is"}]
    for reply in (
        file_map(path=path),
        read_section(path=path),
        query_file(path=path, query="deposit"),
        query_file(path="scans", query="deposit"),
        extract(path=path, profile=write("lease.json", json.dumps(profile))),
    ):
        assert "NO TEXT LAYER" in reply.text
        assert COMMAND in reply.text
    with pytest.raises(ToolError) as refusal:
        query_table(path=path)
    assert COMMAND in str(refusal.value)


def test_an_image_file(write):
    with pytest.raises(ToolError) as refusal:
        read_section(path=write("lease.png", PICTURE))
    assert COMMAND in str(refusal.value)


def test_office_files_that_are_only_pictures(tmp_path):
    letter, deck = docx.Document(), pptx.Presentation()
    letter.add_picture(io.BytesIO(PICTURE))
    deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_picture(io.BytesIO(PICTURE), 0, 0)
    for name, document in (("lease.docx", letter), ("lease.pptx", deck)):
        document.save(tmp_path / name)
        assert COMMAND in query_file(path=tmp_path / name, query="deposit").text
