"""Comparing documents by their wording, however it is wrapped, paginated or numbered."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict

from tiny_context.engines.diff.alignment import Gap
from tiny_context.engines.diff.changes import Change, Comparison, tally
from tiny_context.engines.diff.text.key_terms import KeyTerms
from tiny_context.engines.diff.text.layout import Presentation, Side
from tiny_context.engines.diff.text.style import StyleDifferences
from tiny_context.engines.diff.text.typesetting import Repeats, without_typesetting
from tiny_context.engines.diff.text.word_changes import RepeatedEdit, WordChange, grouped
from tiny_context.engines.diff.text.word_edits import edits_within, is_whole_paragraphs, word_edits
from tiny_context.engines.diff.text.words import Words
from tiny_context.reply.phrases import count, listing
from tiny_context.reply.tokens import estimate_tokens

_LINK_TARGET = re.compile(r"\]\([^\s)]*|(?:https?://|mailto:)\S+|[][()<>\s]")
_LONGEST_REPEATED = 12
_FEWEST_REPEATS = 3
_FEWEST_REPEATED_FIGURES = 6
"""Higher, since each 30 that becomes 45 may be another deadline."""


def compare_prose(old_side: Side, new_side: Side) -> Comparison:
    layout = Presentation(old_side, new_side)
    old, new = (Words(side.document, side.format, side.skipped, side.markup) for side in (old_side, new_side))
    gaps, edits, moves = word_edits(old, new)
    if old.format is not new.format:
        old_repeats = Repeats(old, new, new_side.running.letters)
        new_repeats = Repeats(new, old, old_side.running.letters)
        edits = [
            edit
            for edit in edits
            if (edit.old and edit.old not in old_repeats) or (edit.new and edit.new not in new_repeats)
        ]
    terms = KeyTerms(old, new)
    repeated, others = _repeated(old, new, edits, terms)
    changes = grouped(old, new, others)
    changes += [WordChange("moved", old, new, move, edits_within(old, new, move)) for move in moves]
    for change in changes:
        change.key_terms = list(dict.fromkeys(kind for edit in change.edits for kind in terms.changed_by(edit)))
    listed = _in_order(changes, repeated)
    repeats = [change for each in repeated for change in each.occurrences[1:]]
    leading = sum(bool(each.key_terms) for each in [*changes, *(each.occurrences[0] for each in repeated)])
    changes += [change for each in repeated for change in each.occurrences]
    wording = set(without_typesetting(old, new, gaps))
    style = StyleDifferences(old, new, gaps, moves, [gap for gap in gaps if gap not in wording])

    kinds = Counter(change.kind for change in changes)
    counts: dict[str, int] = {kind: kinds[kind] for kind in ("changed", "added", "removed", "moved")}
    renumbered = _renumbered(old, new, gaps)
    preface = [*layout.differences, *style.lines]
    if renumbered:
        examples = listing(renumbered, 2) if len(renumbered) < 3 else f"{renumbered[0]} … {renumbered[-1]}"
        preface.append(f"{count(len(renumbered), 'clause')} renumbered: {examples}")
    summary = f"{count(len(changes), 'change')}: {tally(counts)}" if changes else "no changes in the text"
    if repeated:
        summary += f" · listed as {len(listed):,}, with {count(len(repeated), 'repeated edit')}"
    if style.lines and not changes:
        summary = "no changes in the wording"
    if 0 < leading < len(listed):
        preface.append(f"Listed first: {count(leading, 'change')} to numbers, dates, parties or negations.")
    return Comparison(
        mode="document",
        summary=summary,
        counts=counts | {"renumbered": len(renumbered)} | style.counts,
        total=len(changes),
        repeats=len(repeats),
        changes=lambda skip: iter([*listed, *repeats][skip:]),
        identical=not changes and not preface,
        raw_tokens=estimate_tokens(old.document.text) + estimate_tokens(new.document.text),
        preface=preface,
        not_compared=layout.not_compared,
    )


def _repeated(old: Words, new: Words, edits: list[Gap], terms: KeyTerms) -> tuple[list[RepeatedEdit], list[Gap]]:
    """The short edits that are made again and again, the commonest first, and the other edits."""
    alike: dict[tuple[bytes, bytes], list[Gap]] = defaultdict(list)
    for edit in edits:
        is_whole = any(words and is_whole_paragraphs(side, words) for side, words in ((old, edit.old), (new, edit.new)))
        if len(edit.old) + len(edit.new) <= _LONGEST_REPEATED and not is_whole:
            before, after = old.keys[edit.old_start : edit.old_end], new.keys[edit.new_start : edit.new_end]
            alike[before.tobytes(), after.tobytes()].append(edit)
    # The same words may change an amount in one place and a cross-reference in another.
    groups: dict[object, list[WordChange]] = defaultdict(list)
    for words, same in alike.items():
        for edit in same if len(same) >= _FEWEST_REPEATS else ():
            kinds = terms.changed_by(edit)
            groups[words, *kinds].append(WordChange("changed", old, new, edit, [edit], kinds))
    repeated = [
        RepeatedEdit(group)
        for group in sorted(groups.values(), key=len, reverse=True)
        if len(group) >= (_FEWEST_REPEATS if group[0].key_terms in ([], ["party"]) else _FEWEST_REPEATED_FIGURES)
    ]
    taken = {change.extent for each in repeated for change in each.occurrences}
    return repeated, [edit for edit in edits if edit not in taken]


def _in_order(changes: list[WordChange], repeated: list[RepeatedEdit]) -> list[Change]:
    changes = sorted(changes, key=lambda change: (change.extent.new_start, change.extent.new_end))
    return [
        *(each for each in repeated if each.occurrences[0].key_terms),
        *(each for each in changes if each.key_terms),
        *(each for each in repeated if not each.occurrences[0].key_terms),
        *sorted((each for each in changes if not each.key_terms), key=_is_only_links),
    ]


def _is_only_links(change: WordChange) -> bool:
    before, after = change.old.text(change.extent.old[:200]), change.new.text(change.extent.new[:200])
    has_link = re.search(r"\]\(|://", before + after) is not None
    return has_link and _LINK_TARGET.sub("", before) == _LINK_TARGET.sub("", after)


def _renumbered(old: Words, new: Words, gaps: list[Gap]) -> list[str]:
    starts, found = [gap.old_start for gap in gaps], []
    for label in old.labels:
        at = bisect_right(starts, label) - 1
        earlier = gaps[at] if at >= 0 else Gap(0, 0, 0, 0)
        match = label - earlier.old_end + earlier.new_end
        if label >= earlier.old_end and old.word(label) != new.word(match):
            found.append(f"{old.word(label)} → {new.word(match)} [b {new.locate(range(match, match + 1))}]")
    return found
