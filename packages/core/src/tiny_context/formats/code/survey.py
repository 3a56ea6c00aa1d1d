"""What a map of a repository needs of one source file, and of the manifests that name its programs."""

import re
from collections.abc import Iterator
from contextlib import suppress

from tiny_context.formats.code import language_of
from tiny_context.formats.code.reader import read_document
from tiny_context.model.document import Document, Heading
from tiny_context.model.outline import Survey
from tiny_context.reply.phrases import one_line
from tiny_context.sources.source import Source

_SHARE_FOLDERS = ("Go", "Java", "Kotlin", "C#", "Swift", "Scala", "PHP", "Ruby")
_NAMED_AFTER_CLASS = ("Java", "Kotlin", "C#", "Scala", "PHP", "Ruby", "Swift")
_STARTS = re.compile(
    r"""\n(?:if __name__ == ["']__main__|func main\(|(?:pub )?(?:async )?fn main\(|(?:int )?main\(|fun main\(|main ::"""
    r"""|[ \t]*(?:public )?static (?:async )?\w+ [mM]ain\(|@main\b|if \(require\.main)"""
)
_COMMENT = re.compile(
    r'''\s*+(?:[rR]?"""(.*?)"""|[rR]?\'\'\'(.*?)\'\'\'|/\*(.*?)\*/|\{-(?!#)(.*?)-\}'''
    r"|((?:[ \t]*(?://|#(?![\[a-z])|--|;;)[^\n]*\n)+)|(?:<\?php|@moduledoc|defmodule [^\n]*|['\"]use \w+['\"];?))",
    re.DOTALL,
)
_BOILERPLATE = re.compile(
    r"(?i)copyright|licen[sc]e|spdx|\(c\)|©|all rights|is part of|eslint|@ts-|"
    r"^(?:go:|\+build|type:|ruff:|pylint|mypy:|noqa|prettier|nolint|vim:|@flow|<reference)"
)
_DIRECTIVES = re.compile(r"\A(?:#(?:!| ?-\*-| ?coding| frozen_string).*\n)+")
_NOT_WORD = bytes(byte if chr(byte).isalnum() or byte in b"_(" or byte > 127 else 32 for byte in range(256))
_HEAD_CHARACTERS = 4_000


def survey(source: Source) -> Survey:
    document, language = read_document(source, top_only=True), language_of(source)
    text, modules = document.text, [each for each in document.headings if each.kind == "module"]
    # A namespace that only wraps a file is no symbol of its own.
    wrappers = {
        each
        for each in modules
        if any(each.start <= one.start < each.end and one.level > each.level for one in document.headings)
    }
    wrappers = set() if language in ("Elixir", "Ruby") else wrappers
    tests = [each for each in modules if each.name in ("test", "tests")]
    found = [
        each for each in document.headings if each not in wrappers and not each.title.startswith(("impl ", "impl<"))
    ]
    found = [each for each in found if not any(one.start <= each.start < one.end for one in tests)]
    found = _past_namespaces(found) if language == "Ruby" else found
    symbols: list[tuple[str, str, int, int]] = []
    shown = Heading("", 0, 0, 0)
    for each in [
        *found,
        *(each for each in document.constants if each.name.isupper() or each.title.startswith("export ")),
    ]:
        first, last = document.index_at(each.start) + 1, document.index_at(each.end - 1) + 1
        if symbols and symbols[-1][0] == each.name and each.kind == "function":  # An overload.
            shown = min(each, shown, key=lambda one: (not document.has_body(one), "()" in one.title, len(one.title)))
            symbols[-1] = (each.name, shown.title, symbols[-1][2], last)
        elif each.kind not in ("target", "stage", "rule"):
            symbols.append((each.name, each.title, first, last))
            shown = each
    purpose = _purpose(text)
    if not purpose and found and (language in _NAMED_AFTER_CLASS or len(found) == 1):
        main = max(found, key=lambda each: each.end - each.start)
        purpose = _purpose(text[main.start : main.start + _HEAD_CHARACTERS])
    spaced = text.encode("utf-8", "replace").translate(_NOT_WORD).replace(b"(", b"( ")
    words = b" ".join(set(spaced.split())).decode("utf-8", "replace")
    return Survey(purpose, _start(document), symbols, words, language in _SHARE_FOLDERS)


def _past_namespaces(headings: list[Heading]) -> list[Heading]:
    """The outermost, but in place of a class that is mostly other classes, what it holds."""
    kept: list[Heading] = []
    for each in headings:
        if kept and each.start < kept[-1].end:
            continue
        inner = [one for one in headings if each.start < one.start < each.end and one.level == each.level + 1]
        if 2 * sum(one.end - one.start for one in inner if one.kind in ("class", "module")) < each.end - each.start:
            kept.append(each)
    return kept


def _start(document: Document) -> int:
    if found := _STARTS.search(document.text) if "ain" in document.text else None:
        return document.index_at(found.start() + 1) + 1
    return int(document.text.startswith("#!") and not document.text.startswith("#!["))


def _purpose(text: str) -> str:
    position, head = 0, _DIRECTIVES.sub("", text[:_HEAD_CHARACTERS], count=1)
    while match := _COMMENT.match(head, position):
        position = match.end()
        lines = [line.strip(" \t/*#!;|=~-") for line in (match[match.lastindex] if match.lastindex else "").split("\n")]
        # A lone word, such as the module's name over a rule, says nothing.
        paragraph = next((each for each in "\n".join(lines).split("\n\n") if " " in each.strip()), "").strip()
        if paragraph and not _BOILERPLATE.search(paragraph) and not paragraph.startswith(("@", ":")):
            plain = re.sub(r"\{@\w+ ([^}]*)\}|</?\w+>", r"\1", " ".join(paragraph.split()))
            return one_line(re.split(r"(?<=[a-z)`]{2}[.!?]) ", plain)[0].removesuffix("."), 110)
    return ""


def declared_programs(source: Source) -> Iterator[str]:
    """Those that a package's manifest names, each as `name → where`."""
    import json

    from tiny_context.formats.values.toml import parse_toml

    with suppress(ValueError, AttributeError, TypeError, KeyError, RecursionError):
        text = source.read_bytes().decode("utf-8-sig")
        if source.name.endswith(".json"):
            package = json.loads(text)
            programs = package.get("bin", {})
            programs = {package.get("name", "bin"): programs} if isinstance(programs, str) else programs
            programs |= {"main": package["main"]} if "main" in package else {}
        else:
            project = parse_toml(text)
            programs = project.get("project", {}).get("scripts") or project["tool"]["poetry"]["scripts"]
        yield from (one_line(f"{name} → {target}", 120) for name, target in programs.items())
