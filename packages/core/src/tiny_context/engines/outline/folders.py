"""The outline of a folder or glob: a tree with sizes, and a quick look at what each document is."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from tiny_context import cache
from tiny_context.engines.outline.repositories import Repository, repository_of
from tiny_context.formats import Layout, names_document
from tiny_context.inputs.roles import STANDS_FOR_FOLDER
from tiny_context.inputs.selection import Selection, unreached_note
from tiny_context.model.context import report_progress
from tiny_context.model.errors import LockedFile, UnreadableFile
from tiny_context.model.locator import Locator, Unit
from tiny_context.model.notes import Code, Note
from tiny_context.model.outline import Entry, Outline
from tiny_context.reply.masking import masked
from tiny_context.reply.phrases import byte_size, clip, count, listing, one_line
from tiny_context.sources.source import Source

_MOST_GLANCES = 100
_FIRST_SENTENCE = re.compile(r"(?m)^[A-Za-z][^\n]*? \w+ (?:[^\n]|\n(?=\w))*?(?:\.(?=\s)|(?=\n\n))")


def outline_folder(selection: Selection, prefix: str | None, depth: int) -> Outline:
    """`prefix` starts every name in a folder's selection. It is None for a glob, whose files are listed flat."""

    def parts(name: str) -> list[str]:
        return [name] if prefix is None else name.removeprefix(prefix).split("/")

    repository = repository_of(selection.sources, is_glob=prefix is None)
    top = _Folder()
    for folder in selection.folders:
        top.within(parts(folder)).path = folder
    for source in selection.sources:
        *names, name = parts(source.name)
        top.within(names).files[name] = source
    placed = list(top.listed(1))

    documents = [
        (level, each)
        for level, _, each in placed
        if isinstance(each, Source) and level <= depth and names_document(each.name)
    ]
    documents.sort(key=lambda each: (each[0], not _claims_binary(each[1])))
    glances: dict[str, str] = {}
    for _, source in documents[:_MOST_GLANCES]:
        report_progress(len(glances), min(len(documents), _MOST_GLANCES), f"Looking at {source.name}")
        glances[source.name] = _glance(source)

    entries = []
    for level, title, each in placed:
        # What lies deeper than was asked is only counted.
        if isinstance(each, _Folder):
            entries.append(Entry(title, level, None, each.detail(repository) if level <= depth else "", each.path))
            continue
        detail = ""
        if level <= depth:
            about = glances.get(each.name) or masked(repository.purposes.get(each.name, ""))
            detail = f"{byte_size(each.size)} · {about}" if about else byte_size(each.size)
        entries.append(Entry(title, level, None, detail, each.name))
        for _, signature, first, last in repository.symbols.get(each.name, ()):
            entries.append(Entry(signature, level + 1, Locator.of(Unit.LINES, first, last), path=each.name))

    total = sum(source.size for source in selection.sources)
    not_described = (
        f"{_MOST_GLANCES} of {len(documents):,} documents are described; map a subfolder or a glob for others."
    )
    notes = [unreached_note(repository.unreached, "read for symbols")] if repository.unreached else []
    return Outline(
        summary=f"{count(len(selection.sources), 'file')}, {byte_size(total)}",
        entries=entries,
        preface=list(_orientation(repository)),
        notes=[*notes, Note(Code.LIMIT, not_described)] if len(documents) > _MOST_GLANCES else notes,
        raw_tokens=sum(map(rough_tokens, selection.sources)),
    )


class _Folder:
    def __init__(self) -> None:
        self.path = ""
        self.folders: defaultdict[str, _Folder] = defaultdict(_Folder)
        self.files: dict[str, Source] = {}

    def within(self, names: list[str]) -> "_Folder":
        folder = self
        for name in names:
            folder = folder.folders[name]
        return folder

    def listed(self, level: int) -> Iterator[tuple[int, str, "_Folder | Source"]]:
        """All that it holds, each with its level and title. A chain of single folders is one entry."""
        for name in sorted([*self.folders, *self.files], key=lambda name: (name.casefold(), name)):
            if name not in self.folders:
                yield level, name, self.files[name]
                continue
            title, folder = name, self.folders[name]
            while len(folder.folders) == 1 and not folder.files:
                ((inner, folder),) = folder.folders.items()
                title += f"/{inner}"
            yield level, f"{title}/", folder
            yield from folder.listed(level + 1)

    @cached_property
    def totals(self) -> tuple[int, int]:
        """Its files and their bytes, at any depth."""
        inner = [each.totals for each in self.folders.values()]
        own_bytes = sum(each.size for each in self.files.values())
        return len(self.files) + sum(files for files, _ in inner), own_bytes + sum(size for _, size in inner)

    def detail(self, repository: Repository) -> str:
        files, size = self.totals
        purpose = self._purpose(repository) if repository.purposes else ""
        return " · ".join(
            filter(None, [f"{count(files, 'file')}, {byte_size(size)}" if files else "no files", purpose])
        )

    def _purpose(self, repository: Repository) -> str:
        """In the words of the file that speaks for it, or else of its README."""
        by_stem = {name.partition(".")[0].lower(): each for name, each in self.files.items()}
        for stem in (*STANDS_FOR_FOLDER, self.path.rpartition("/")[2].lower()):
            if stem in by_stem and (purpose := repository.purposes.get(by_stem[stem].name)):
                return masked(purpose)
        with suppress(UnreadableFile):
            if "readme" in by_stem and (found := _FIRST_SENTENCE.search(by_stem["readme"].sample[:2_000])):
                return one_line(masked(found[0]), 110).removesuffix(".")
        return ""


def _orientation(repository: Repository) -> Iterator[str]:
    if repository.starts:
        yield f"Entry points: {listing(repository.starts, 8, '; ')}"
    if repository.most_used:
        yield "Most used, by the files that mention each:"
        yield from (
            f"  {clip(signature, 130)}  [{path}:{line}] ×{uses}" for signature, path, line, uses in repository.most_used
        )
        yield "Files:"


def rough_tokens(source: Source) -> int:
    """From the size alone, since opening every file just for the ledger would cost more than the outline."""
    if not (claimed := source.claimed_format):
        return source.size // 4 if names_document(source.name) else 0
    # A binary document is mostly fonts, pictures and markup.
    return 0 if claimed.is_picture else source.size // (20 if claimed.is_binary else 4)


def _claims_binary(source: Source) -> bool:
    return source.claimed_format is not None and source.claimed_format.is_binary


def _glance(source: Source) -> str:
    def look() -> str:
        with source.reading():
            return masked(source.format.glance(source) if source.format.glance else source.format.name)

    try:
        # The first line of typed text is read faster than a cache entry.
        is_cheap = source.format.layout is Layout.WRAPPED
        return one_line(look() if is_cheap else cache.remembered(source, "glance", look), 160)
    except LockedFile:
        return "LOCKED"
    except UnreadableFile as error:
        return one_line(error.reason.partition(". ")[0], 80)
