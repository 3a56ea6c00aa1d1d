"""A unified diff, as `patch` reads it."""

import json
from collections.abc import Iterator

from tiny_context.engines.diff.alignment import Gap
from tiny_context.engines.diff.text.lines import Lines, line_differences
from tiny_context.sources.source import Source

_CONTEXT_LINES = 3


class UnifiedDiff:
    def __init__(self, old: Source, new: Source) -> None:
        self.old, self.new = Lines(old, exact=True), Lines(new, exact=True)
        gaps = line_differences(self.old, self.new)
        self.added = sum(len(gap.new) for gap in gaps)
        self.removed = sum(len(gap.old) for gap in gaps)
        self.hunks: list[list[Gap]] = []
        for gap in gaps:
            if self.hunks and gap.old_start - self.hunks[-1][-1].old_end <= 2 * _CONTEXT_LINES:
                self.hunks[-1].append(gap)
            else:
                self.hunks.append([gap])

    @property
    def header(self) -> str:
        return f"--- {_file_name(self.old.source.name)}\n+++ {_file_name(self.new.source.name)}\n"

    def lines(self, hunks: list[list[Gap]]) -> Iterator[str]:
        if hunks:
            yield self.header
        for hunk in hunks:
            yield from self.hunk_lines(hunk)

    def hunk_lines(self, hunk: list[Gap]) -> Iterator[str]:
        """Each ends in a newline."""
        whole = hunk[0].through(hunk[-1])
        lead, trail = min(_CONTEXT_LINES, whole.old_start), min(_CONTEXT_LINES, len(self.old) - whole.old_end)
        old = range(whole.old_start - lead, whole.old_end + trail)
        new = range(whole.new_start - lead, whole.new_end + trail)
        # Line numbers mean nothing in extracted text, so its hunks also say where they are.
        where = "" if self.new.exact else f" b {self.new.locate(whole.new)}"
        yield f"@@ -{_numbers(old)} +{_numbers(new)} @@{where}\n"
        position = old.start
        for gap in hunk:
            yield from _prefixed(" ", self.old, range(position, gap.old_start))
            yield from _prefixed("-", self.old, gap.old)
            yield from _prefixed("+", self.new, gap.new)
            position = gap.old_end
        yield from _prefixed(" ", self.old, range(position, old.stop))

    @property
    def codec(self) -> str:
        """For writing: `patch` works on bytes, so files in one legacy encoding need their diff in it too."""
        legacy = {
            side.source.encoding.codec for side in (self.old, self.new) if side.exact and side.source.encoding.guessed
        }
        return legacy.pop() if len(legacy) == 1 and not any("utf" in codec for codec in legacy) else "utf-8"


def _file_name(name: str) -> str:
    is_plain = name.isprintable() and not any(character in name for character in ' "')
    return name if is_plain else json.dumps(name, ensure_ascii=False)


def _numbers(lines: range) -> str:
    return str(lines.start + 1) if len(lines) == 1 else f"{lines.start + bool(lines)},{len(lines)}"


def _prefixed(sign: str, side: Lines, lines: range) -> Iterator[str]:
    for line in side.read(lines):
        yield sign + line if line.endswith("\n") else f"{sign}{line}\n\\ No newline at end of file\n"
