"""Comparing code, configuration and big text line by line, where whitespace counts."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from tiny_context.engines.diff.alignment import WORD_RUNS, Gap, differences
from tiny_context.engines.diff.changes import (
    CONTEXT_CHARACTERS,
    ChangeKind,
    Clipper,
    Comparison,
    far_from_change,
    marked,
    places,
    tally,
    text_change_data,
)
from tiny_context.engines.diff.text.lines import Lines, line_differences
from tiny_context.engines.diff.text.moves import find_moves, without_moves
from tiny_context.reply.phrases import count, one_line
from tiny_context.views.key_paths import has_key_paths, shared_start, written

_TOKEN = re.compile(r"\w+(?:[.:-]\w+)*|\s+|.")
_MOST_LINES_TO_MOVE = 200_000
_SHORTEST_MOVE = 12
"""In letters and digits: a stray brace or `else:` has not moved."""
_LONGEST_MARKED_LINE = 200_000
_LINES_IN_A_CHANGE = 1_000
_MOST_LINES_TO_PAIR = 30


@dataclass
class LineChange:
    kind: ChangeKind
    old: Lines
    new: Lines
    gap: Gap

    @property
    def heading(self) -> str:
        if has_key_paths(self.old.source) and has_key_paths(self.new.source):
            paths = [self.old.key_path(self.gap.old) if self.kind != "moved" else None, self.new.key_path(self.gap.new)]
            known = [path for path in paths if path is not None]
            return written(shared_start(known[0], known[-1])) if known else ""
        return self.old.heading(self.gap.old) if self.kind == "removed" else self.new.heading(self.gap.new)

    def preview(self, clipper: Clipper) -> str:
        gap = self.gap
        where = places(self.kind, self.old.locate(gap.old), self.new.locate(gap.new))
        most = clipper.characters // 4
        before, after = _bare(self.old, gap.old[:most]), _bare(self.new, gap.new[:most])
        if self.kind == "moved":
            return f"{where}: {one_line(' '.join(after), 100)}"
        if pairs := _paired(before, after):
            lines = (_marked_line(*pair, clipper) for pair in pairs)
            unread = max(len(gap.old) - len(before), len(gap.new) - len(after))
            return "\n".join([where, *clipper.lines(lines, len(pairs) + unread, "line")])
        room = clipper.characters // (bool(before) + bool(after))
        removed = clipper.lines(["- " + line for line in before], len(gap.old), "line", room)
        return "\n".join([where, *removed, *clipper.lines(["+ " + line for line in after], len(gap.new), "line", room)])

    def to_data(self) -> dict[str, Any]:
        old, new = (
            (side.locate(lines), "\n".join(_bare(side, lines)))
            for side, lines in ((self.old, self.gap.old), (self.new, self.gap.new))
        )
        return text_change_data(self.kind, self.heading, old, new)


def _bare(side: Lines, lines: range) -> list[str]:
    return [line.removesuffix("\n") for line in side.read(lines)]


def _paired(before: list[str], after: list[str]) -> list[tuple[str | None, str | None]]:
    """Each removed line with the added line that resembles it. Empty if there are no such pairs to show."""
    if len(before) == len(after):
        return list(zip(before, after, strict=True))
    if len(before) * len(after) > _MOST_LINES_TO_PAIR**2:
        return []
    new_words = [set(line.split()) for line in after]
    pairs: list[tuple[str | None, str | None]] = []
    start = 0
    for line in before:
        words = set(line.split())
        likeness = [len(words & others) / max(len(words), len(others), 1) for others in new_words[start:]]
        if max(likeness, default=0) < 0.5:
            pairs.append((line, None))
            continue
        match = start + likeness.index(max(likeness))
        pairs += [*((None, added) for added in after[start:match]), (line, after[match])]
        start = match + 1
    return [*pairs, *((None, added) for added in after[start:])] if start else []


def _marked_line(before: str | None, after: str | None, clipper: Clipper) -> str:
    """One line with its changed words marked, or both lines if they have little in common."""
    if before is None or after is None:
        return f"+ {after}" if before is None else f"- {before}"
    head, tail = far_from_change(before, after) if len(before) > 2 * CONTEXT_CHARACTERS else (0, 0)
    old, new = (line[head : len(line) - tail] for line in (before, after))
    if max(len(old), len(new)) > _LONGEST_MARKED_LINE:
        return f"- {'…' if head else ''}{clipper.text(old, 2)}\n+ {'…' if head else ''}{clipper.text(new, 2)}"
    old_tokens, new_tokens = _TOKEN.findall(old), _TOKEN.findall(new)
    gaps = differences(list(map(hash, old_tokens)), list(map(hash, new_tokens)), WORD_RUNS)
    edited = sum(len("".join(new_tokens[gap.new_start : gap.new_end])) for gap in gaps)
    if not gaps or (len(gaps) > 1 and edited > 0.6 * len(after.strip())):
        return f"- {clipper.text(before, 2)}\n+ {clipper.text(after, 2)}"
    text = ("…" if head else "") + "".join(new_tokens[: gaps[0].new_start])
    for gap, later in zip_longest(gaps, gaps[1:]):
        text += marked(
            "".join(old_tokens[gap.old_start : gap.old_end]), "".join(new_tokens[gap.new_start : gap.new_end])
        )
        kept = "".join(new_tokens[gap.new_end : later.new_start if later else None])
        is_long = len(kept) > 3 * CONTEXT_CHARACTERS
        text += f"{kept[:CONTEXT_CHARACTERS]} … {kept[-CONTEXT_CHARACTERS:]}" if is_long else kept
    return "~ " + text + ("…" if tail else "")


def compare_lines(old: Lines, new: Lines) -> Comparison:
    gaps = line_differences(old, new)
    moves = _moves(old, new, gaps)
    found: list[tuple[Gap, ChangeKind]] = [(move, "moved") for move in moves]
    for gap in without_moves(gaps, moves) if moves else gaps:
        found += [
            (each, "changed" if each.old and each.new else "added" if each.new else "removed") for each in _cut(gap)
        ]
    found.sort(key=lambda each: (each[0].new_start, each[0].new_end))

    kinds = Counter(kind for _, kind in found)
    counts: dict[str, int] = {kind: kinds[kind] for kind in ("changed", "added", "removed", "moved")}
    added, removed = sum(len(gap.new) for gap in gaps), sum(len(gap.old) for gap in gaps)
    summary = f"{count(len(found), 'change')}: {tally(counts)} · lines +{added:,} -{removed:,}"
    return Comparison(
        mode="document",
        summary=summary if found else "no changes in the text",
        counts=counts,
        total=len(found),
        changes=lambda skip: (LineChange(kind, old, new, gap) for gap, kind in found[skip:]),
        identical=not found,
        raw_tokens=old.raw_tokens + new.raw_tokens,
    )


def _cut(gap: Gap) -> Iterator[Gap]:
    """A huge gap is several changes, so that none has to be held whole."""
    for skip in range(0, max(len(gap.old), len(gap.new)), _LINES_IN_A_CHANGE):
        old, new = gap.old[skip : skip + _LINES_IN_A_CHANGE], gap.new[skip : skip + _LINES_IN_A_CHANGE]
        yield Gap(old.start, old.stop, new.start, new.stop)


def _moves(old: Lines, new: Lines, gaps: list[Gap]) -> list[Gap]:
    if sum(len(gap.old) + len(gap.new) for gap in gaps) > _MOST_LINES_TO_MOVE:
        return []
    removed = [range(index, index + 1) for gap in gaps for index in gap.old]
    added = [range(index, index + 1) for gap in gaps for index in gap.new]
    moves = find_moves(old.keys, new.keys, removed, added)
    return [move for move in moves if sum(map(str.isalnum, "".join(new.read(move.new[:20])))) >= _SHORTEST_MOVE]
