"""Following the links of a page to the local files and places that they name."""

import os
import re
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urljoin

from tiny_context.engines.validate.findings import Findings
from tiny_context.formats import REGISTRY, Format
from tiny_context.inputs import paths
from tiny_context.inputs.secrets import is_secret_name
from tiny_context.model.context import report_progress
from tiny_context.model.errors import ToolError, UnreadableFile, nearest
from tiny_context.model.links import Link, Markup
from tiny_context.model.locator import Locator, Unit
from tiny_context.model.values import Position, Problem, Severity
from tiny_context.reply.phrases import count, listing, one_line
from tiny_context.sources.roots import absolute, is_within_roots
from tiny_context.sources.source import Source
from tiny_context.sources.systems import names_share
from tiny_context.sources.text import text_pieces

_REMOTE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+:|[/\\]{2}")
_TEMPLATE = re.compile(r"\{[{%]|\$\{|<[%?]|%[A-Z_]{3,}%")
_LINES = re.compile(r"L([0-9]{1,12})(?:C[0-9]+)?(?:-L?([0-9]{1,12})(?:C[0-9]+)?)?")
_PAGE = re.compile(r"(?:^|&)page=([0-9]{1,12})(?:&|$)")
_FOLDER_PAGES = ("README.md", "readme.md", "index.md", "index.html")
_SUGGESTIONS = 100
"""Finding the nearest name is slow, so only the first faults get one."""


class LinkTarget(NamedTuple):
    path: str
    """Absolute. It may be a folder."""
    locator: Locator | None = None
    """None for the whole file."""


class _Doubt(ToolError):
    """A link that can't be shown to work, or to be broken."""


def links_in(source: Source) -> list[Link]:
    """Remote ones included, and none from code. A reference-style link is found at its definition."""
    return _markup_of(source).links


def resolve_link(source: Source, target: str) -> LinkTarget | None:
    """None for a remote link. Raises a ToolError that names the nearest file or anchor."""
    return _Resolver(source).resolve(target)


def check_links(source: Source, findings: Findings) -> str:
    """Returns how many there are, in words."""
    resolver = _Resolver(source)
    markup = resolver.markup(source.path)
    outcomes: dict[str, LinkTarget | ToolError | None] = {}
    for done, link in enumerate(markup.links):
        if link.target not in outcomes:
            report_progress(done, len(markup.links), "Following links")
            try:
                outcomes[link.target] = resolver.resolve(link.target)
            except ToolError as error:
                outcomes[link.target] = error
        if isinstance(outcome := outcomes[link.target], ToolError):
            severity: Severity = "warning" if isinstance(outcome, _Doubt) else "error"
            findings.add_lazily(("link", link.target), severity, partial(_problem, link, outcome, severity))
    for label, position in markup.undefined_labels:
        findings.add(Problem(f"the link reference [{one_line(label, 60)}] is not defined", position, None, "warning"))
    for name, position in markup.repeated_ids:
        message = f'duplicate id "{one_line(name, 60)}" (first at line {markup.anchors[name][0]})'
        findings.add(Problem(message, position, severity="warning"))
    remote = sum(outcomes[link.target] is None for link in markup.links)
    findings.checked.append("local links, images and anchors")
    return count(len(markup.links) - remote, "local link") + (f", {remote:,} remote (not checked)" if remote else "")


def _problem(link: Link, error: ToolError, severity: Severity) -> Problem:
    what = f"{'broken ' if severity == 'error' else ''}{'image' if link.is_image else 'link'}"
    message = f"{what} {one_line(link.target, 160)}: {str(error).removesuffix('.')}"
    return Problem(message, Position(link.line, link.column), severity=severity)


def _format_of(source: Source) -> Format:
    return source.claimed_format or source.format


def _markup_of(source: Source) -> Markup:
    with source.reading():
        return links(source) if (links := _format_of(source).links) else Markup()


class _Resolver:
    """Reads each file that is pointed into once."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._is_served = _format_of(source).is_rendered
        """A web page, whose rooted paths a server may resolve in ways that we can't see."""
        self._folder = os.path.realpath(absolute(".")) if source.is_piped else os.path.dirname(source.path)
        self._markups: dict[str, Markup] = {}
        self._lengths: dict[str, int] = {}
        self._suggestions_left = _SUGGESTIONS

    def _open(self, path: str) -> Source:
        return self._source if path == self._source.path else paths.open_source(path)

    def markup(self, path: str) -> Markup:
        if path not in self._markups:
            self._markups[path] = _markup_of(self._open(path))
        return self._markups[path]

    def resolve(self, target: str) -> LinkTarget | None:
        if self._is_served and not target.startswith("#") and (base := self.markup(self._source.path).base):
            target = target if _REMOTE.match(target) else _rebased(base, target)
        if _REMOTE.match(target) or names_share(unquote(target)) or _TEMPLATE.search(target):
            return None
        address, _, fragment = target.partition("#")
        name = address.partition("?")[0]
        path = self._file(name) if name else self._source.path
        # A text fragment is for the browser to find, and #/ or #! is a route of a single-page application.
        fragment = unquote(fragment).partition(":~:")[0]
        if not fragment or fragment.startswith(("/", "!")):
            return LinkTarget(path)
        if os.path.isdir(path):
            pages = (os.path.realpath(os.path.join(path, each)) for each in _FOLDER_PAGES)
            if (page := next((each for each in pages if paths.exists(each)), None)) is None:
                return LinkTarget(path)
            path = page
        try:
            return LinkTarget(path, self._place(path, fragment))
        except UnreadableFile as error:
            raise _Doubt(f"#{one_line(fragment, 80)} was not checked: {error.reason}") from error

    def _file(self, name: str) -> str:
        if "\x00" in (decoded := unquote(name)):
            raise ToolError("a file's name can't hold a NUL.")
        is_rooted = name.startswith("/")
        folders = self._site_roots() if is_rooted else [self._folder]
        candidates = [os.path.realpath(absolute(os.path.join(folder, decoded.lstrip("/")))) for folder in folders]
        if is_rooted:
            candidates.append(os.path.realpath(decoded))
        allowed = [each for each in candidates if is_within_roots(each)]
        if found := next((each for each in allowed if paths.exists(each)), None):
            return found
        if not allowed:
            raise _Doubt("not checked, since it is outside the allowed folders (--root).")
        if is_rooted and self._is_served:
            raise _Doubt("no such file under any folder above this one, though a server may provide it.")
        raise ToolError(f"no such file.{self._similar_file(allowed[0])}")

    def _site_roots(self) -> list[str]:
        """Where a path that starts with / may start: the repository's top first, as on GitHub."""
        folders = [Path(self._folder), *Path(self._folder).parents]
        top = next((index for index, folder in enumerate(folders) if (folder / ".git").exists()), None)
        return [str(folder) for folder in (folders if top is None else folders[top::-1])]

    def _similar_file(self, path: str) -> str:
        self._suggestions_left -= 1
        folder, name = os.path.split(path)
        below: list[str] = []
        while not os.path.isdir(folder) and folder != os.path.dirname(folder):
            below.insert(0, name)
            folder, name = os.path.split(folder)
        try:
            names = sorted(os.listdir(folder)) if self._suggestions_left > 0 and is_within_roots(folder) else []
        except OSError:
            return ""
        names = [each for each in names if not is_secret_name(each)]
        similar = [each for each in names if each.startswith(name + ".")] or nearest(name, names, cutoff=0.7)
        for each in similar:
            if os.path.exists(found := os.path.join(folder, each, *below)):
                if Path(found).drive != Path(self._folder).drive:
                    return f" Did you mean {found}?"
                return f" Did you mean {os.path.relpath(found, self._folder).replace(os.sep, '/')}?"
        return ""

    def _place(self, path: str, fragment: str) -> Locator | None:
        is_own = path == self._source.path
        target = _format_of(self._source) if is_own else REGISTRY.named(path)
        anchors = self.markup(path).anchors if target and target.links else None
        spellings = [fragment]
        if target and target.has_markup:
            # GitHub also tries the fragment in lower case, and with its own prefix.
            spellings.append(fragment.lower().removeprefix("user-content-"))
        for spelling in spellings:
            if anchors and spelling in anchors:
                return Locator.of(Unit.LINES, *anchors[spelling])
        if target and target.unit is Unit.PAGES:
            page = _PAGE.search(fragment)
            return self._within(path, Unit.PAGES, int(page[1]), int(page[1])) if page else None
        if lines := _LINES.fullmatch(fragment):
            return self._within(path, Unit.LINES, *sorted((int(lines[1]), int(lines[2] or lines[1]))))
        if anchors is None or fragment.lower() in ("top", "readme"):
            return None
        self._suggestions_left -= 1
        similar = nearest(fragment, anchors, 1) if self._suggestions_left > 0 else []
        others = f" It has {listing([f'#{each}' for each in anchors], 6)}." if anchors else ""
        advice = f" Did you mean #{similar[0]}?" if similar else others
        raise ToolError(f"no such anchor in {'this file' if is_own else os.path.basename(path)}.{advice}")

    def _within(self, path: str, unit: Unit, first: int, last: int) -> Locator:
        if path not in self._lengths:
            self._lengths[path] = _length(self._open(path), unit)
        if first < 1 or last > self._lengths[path]:
            raise ToolError(f"{os.path.basename(path)} has {count(self._lengths[path], unit.noun)}.")
        return Locator.of(unit, first, last)


def _rebased(base: str, target: str) -> str:
    if _REMOTE.match(base) or target.startswith("/"):
        return urljoin(base, target)
    return base[: base.rfind("/") + 1] + target


def _length(source: Source, unit: Unit) -> int:
    if unit is Unit.PAGES:
        from tiny_context.views.documents import first_part

        return first_part(source).block_count
    breaks, is_open = 0, False
    for text, _, _ in text_pieces(source):
        breaks, is_open = breaks + text.count("\n"), not text.endswith("\n")
    return breaks + is_open
