"""The packages that a lock file pins: npm, pnpm, Yarn, uv, Poetry, Cargo and Mix."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from tiny_context.formats.values import JSON, TOML, YAML
from tiny_context.model.values import Problem
from tiny_context.sources.source import Source
from tiny_context.sources.text import read_text

_Pin = tuple[str, str, str]
"""A name, a version, and where it comes from with its hashes."""
_YARN_ENTRY = re.compile(r'(?m)^"?(@?[^@\s"#]+)@.*:\n((?:  .*\n?)+)')
_YARN_FIELD = re.compile(r'(?m)^  (version|resolved|resolution|integrity|checksum):? "?([^"\n]*)')


class _Unsound(Exception):
    pass


def locked_packages(source: Source) -> dict[str, dict[str, str]] | None:
    """By name and version, where each comes from. None for any other file, which is told by its content."""
    read = next((read for sign, read in _READERS.items() if re.search(sign, source.sample)), None)
    packages: defaultdict[str, dict[str, str]] = defaultdict(dict)
    try:
        for name, version, origin in sorted(read(source)) if read else ():
            packages[name][version] = max(packages[name].get(version, ""), origin)
    except (_Unsound, AttributeError, LookupError, TypeError):
        return None
    return dict(packages) or None


def _documents(source: Source, read: Any) -> list[Any]:
    def report(problem: Problem) -> None:
        if problem.severity == "error":
            raise _Unsound

    return [each.value for each in read(source, report)]


def _origin(entry: dict[str, Any], *keys: str) -> str:
    return " ".join(str(entry[key]) for key in keys if key in entry)


def _npm(source: Source) -> Iterator[_Pin]:
    (lock,) = _documents(source, JSON.values)
    pending = list((lock.get("packages") or lock["dependencies"]).items())
    while pending:
        path, entry = pending.pop()
        if path and "version" in entry:
            yield path.rpartition("node_modules/")[2], str(entry["version"]), _origin(entry, "resolved", "integrity")
        pending += [] if "packages" in lock else entry.get("dependencies", {}).items()


def _pnpm(source: Source) -> Iterator[_Pin]:
    for lock in _documents(source, YAML.values):
        for key, entry in lock.get("packages", {}).items():
            # `a@1.0.0(peer@2)` since lock version 6, and `/a/1.0.0_peer@2` before it.
            if found := re.match(r"/?((?:@[^/]+/)?[^@/]+)[@/]([^(_]+)", key):
                yield found[1], found[2], _origin(entry, "resolution")


def _yarn(source: Source) -> Iterator[_Pin]:
    for name, body in _YARN_ENTRY.findall(read_text(source)):
        fields = dict(_YARN_FIELD.findall(body))
        yield name, fields.pop("version"), " ".join(fields.values())


def _mix(source: Source) -> Iterator[_Pin]:
    for name, rest in re.findall(r'(?m)^[ \t]*"([^"]+)": \{(.*)', read_text(source)):
        strings = re.findall(r'"([^"]*)"', rest.partition("[")[0])
        yield name, strings[0] if rest.startswith(":hex") else strings[-1][:12], " ".join(strings)


def _by_table(source: Source) -> Iterator[_Pin]:
    (lock,) = _documents(source, TOML.values)
    for entry in lock["package"]:
        yield (
            entry["name"],
            str(entry.get("version", "unversioned")),
            _origin(entry, "source", "checksum", "sdist", "wheels", "files"),
        )


_READERS: dict[str, Callable[[Source], Iterator[_Pin]]] = {
    r'\A\s*\{[^{]*"lockfileVersion"': _npm,
    r"\A(?:---\s+)?lockfileVersion:": _pnpm,
    r'\A%\{\s*"[^"]+": \{:': _mix,
    r"(?m)^# yarn lockfile v1|^__metadata:": _yarn,
    r"(?m)\A(?:#.*@generated|version = \d+\r?$|\[\[package\]\])(?s:.*?)^name = ": _by_table,
}
