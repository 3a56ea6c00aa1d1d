"""Every tool on a sample of every registered format, and the boundary around the formats."""

import ast
import re
from pathlib import Path

import pytest
from paging import paged
from samples import sample_of
from workbook_files import zipped

import tiny_context
from tiny_context import diff_files, extract, file_map, query_file, query_table, summarize_log, validate_file
from tiny_context.formats import REGISTRY
from tiny_context.formats.declaration import PLAIN_STREAM_BYTES

ROWS = [(1, "deliver the walrus"), (2, "invoice the heron"), (3, "repaint the badger")]
CHANGED_ROWS = [ROWS[0], (2, "invoice the pelican"), ROWS[2]]


@pytest.mark.parametrize("is_packed", [False, True], ids=["loose", "zipped"])
@pytest.mark.parametrize("is_large", [False, True], ids=["small", "large"])
@pytest.mark.parametrize("declared", [each for each in REGISTRY.formats if not each.is_picture], ids=str)
def test_every_tool_that_applies_works(declared, is_large, is_packed, write):
    def saved(stem, rows):
        name = f"{stem}.{declared.extensions.split()[0]}"
        data = sample_of(declared.name, rows, padding)
        return write(f"{stem}s.zip", zipped({f"dir/{name}": data})) + f"/dir/{name}" if is_packed else write(name, data)

    padding = (declared.streams_above or PLAIN_STREAM_BYTES) + 1 if is_large else 0
    path, changed = saved("old", ROWS), saved("new", CHANGED_ROWS)

    assert "Named as" not in file_map(path=path).text
    hit = query_file(path=path, query="heron").data["hits"][0]
    assert hit["path"].startswith(path)
    assert "invoice the heron" in paged(hit["path"], hit["locator"])
    matches = extract(path=path, pattern=r"the (?:walrus|heron|badger)").data["matches"]
    assert sorted(match["value"] for match in matches) == ["the badger", "the heron", "the walrus"]
    assert validate_file(path=path).data["valid"] is (None if declared.is_plain else True)
    assert diff_files(a=path, b=path).data["identical"]
    difference = diff_files(a=path, b=changed)
    assert not difference.data["identical"]
    assert "pelican" in difference.text

    if declared.is_table or declared.grids or declared.values:
        assert query_table(path=path, sql="SELECT sum(id), max(text) FROM t").data["rows"] == [[6, ROWS[2][1]]]
    if declared.values and not declared.document:
        assert "heron" in extract(path=path, jq=".. | strings").text
    if declared.is_log:
        assert summarize_log(path=path).data["levels"] == {"INFO": 3}
        assert query_table(path=path, sql="SELECT count(*) FROM t").data["rows"] == [[3]]


CORE = Path(tiny_context.__file__).parent
OWN_FILES = {"cache/__init__.py", "cache/versions.py", "views/documents.py", "sql/staging.py"}
WRITERS = {"tools/reports.py", "sql/export.py", "semantic/installing.py", "semantic/networks.py"}
GUESSERS = {"engines/extract/value_kinds.py", "engines/validate/schema/documents.py"}
MAY_SPELL_EXTENSIONS = OWN_FILES | WRITERS | GUESSERS
"""They name the cache's or a model's files, write `out`, or recognise a file's name inside a text."""


def formats_named_in(source, *, with_extensions=True):
    """Imports of a reader, and strings that are nothing but a format's name or extension."""
    # JSON is also a SQL type, and the lower-case names are ordinary words.
    names = {each.name for each in REGISTRY.formats if not each.name.islower()} - {"JSON"}
    for each in REGISTRY.formats if with_extensions else ():
        names.update(f".{extension}" for extension in each.extensions.split())
        names.update([each.name.lower()] if each.is_binary else [])
    names -= {"msg", "doc"}  # Also a field of structured logs, and the file that describes a Go package.
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                inner = f"{getattr(node, 'module', '')}.{alias.name}".partition("tiny_context.formats.")[2]
                if inner and inner.removeprefix("declaration.") not in tiny_context.formats.__all__:
                    yield inner
        elif isinstance(node, ast.Constant) and node.value in names:
            yield node.value
        elif isinstance(node, ast.Compare) and re.search(r"format\.name\b", ast.unparse(node)):
            yield ast.unparse(node)


def test_no_format_is_named_outside_the_formats_package():
    files = {path.relative_to(CORE).as_posix(): path for path in CORE.rglob("*.py")}
    found = {
        name: named
        for name, path in files.items()
        if not name.startswith("formats/")
        if (named := list(formats_named_in(path.read_text("utf-8"), with_extensions=name not in MAY_SPELL_EXTENSIONS)))
    }
    assert found == {}


@pytest.mark.parametrize(
    "source",
    [
        "from tiny_context.formats.docx import reader",
        "from tiny_context.formats import pdf",
        "import tiny_context.formats.rtf",
        "source.format.name == 'log'",
        "kind == 'DOCX'",
        "name.endswith('.odt')",
    ],
)
def test_the_check_of_the_boundary_sees_each_way_of_naming_a_format(source):
    assert list(formats_named_in(source))
