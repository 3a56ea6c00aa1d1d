"""Ranked search, with each hit placed in the text that the editor shows."""

import os
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

from tiny_context import ToolError, call
from tiny_context.host import FORMATS, DocumentView, files_in, view_document
from tiny_context_lsp.positions import Counting, Lines, Span

_MOST_HITS = 30
_MOST_SHOWN = 300
_LARGE_BYTES = 2 << 20


class Hit(NamedTuple):
    path: str
    span: Span
    place: str
    """Such as `page 3`."""
    heading: str
    text: str


def search(folders: list[str], source_code: bool, query: str, counting: Counting) -> tuple[list[Hit], int]:
    """The best hits, and how many passages match."""
    if not (paths := _searched(folders, source_code)):
        return [], 0
    data = call("query_file", {"paths": paths, "query": query, "max_results": _MOST_HITS, "context_lines": 0}).data

    @cache
    def viewed(path: str) -> tuple[DocumentView, Lines]:
        view = view_document(path)
        return view, Lines(path, view.text, counting)

    hits = []
    for hit in data["hits"]:
        path, locator, match = hit["path"], hit["locator"], hit["match"]
        if not os.path.isdir(os.path.dirname(path)):
            continue  # An editor can't open a file that is inside an archive.
        with suppress(ToolError, OSError):  # The file has gone since it was searched.
            if "lines" in locator and os.path.exists(path) and os.path.getsize(path) > _LARGE_BYTES:
                lines, line, column = _within_excerpt(hit, counting)
            else:
                view, lines = viewed(path)
                line, column = view.position_of(locator | {"offset": match["offset"]})
            if line > lines.last or hit.get("deleted"):
                span, text = lines.span(line, 1, 0), hit["text"]
            else:
                span, text = lines.span(line, column, match["length"]), lines[line][column - 1 :]
            hits.append(Hit(path, span, _place(locator), hit["heading"], " ".join(text[:_MOST_SHOWN].split())))
    return hits, data["total"]


def _searched(folders: list[str], source_code: bool) -> list[str]:
    """A folder stands for its files where it can, since its index then outlives the adding of one."""
    paths = []
    for folder in folders:
        files = files_in(folder) if not source_code and os.path.isdir(folder) else {}
        documents = [path for path, kind in files.items() if not kind or FORMATS[kind].holds != "source"]
        paths += [folder] if len(documents) == len(files) else documents
    return paths


def _within_excerpt(hit: dict[str, Any], counting: Counting) -> tuple[Lines, int, int]:
    """A view holds only the start of a large text file, so its hits are placed by their own lines."""
    first = int(str(hit["locator"]["lines"]).partition("-")[0])
    before = hit["text"][: hit["match"]["offset"]]
    if len(before) < hit["match"]["offset"]:
        before = ""
    lines = Lines(hit["path"], hit["text"], counting, first)
    return lines, first + before.count("\n"), len(before) - before.rfind("\n")


def _place(locator: dict[str, Any]) -> str:
    """Lines and paragraphs say nothing that the hit's position doesn't."""
    if "sheet" in locator:
        return f"{locator['sheet']}, row {str(locator.get('range', 1)).partition('-')[0]}"
    for key, noun in (("pages", "page"), ("slide", "slide"), ("range", "row")):
        if key in locator:
            return f"{noun} {locator[key]}"
    return ""


def build_search_index(folders: list[str], source_code: bool) -> None:
    """Any query leaves the folders' index in the cache."""
    call("query_file", {"paths": _searched(folders, source_code), "query": "the", "max_results": 1})
