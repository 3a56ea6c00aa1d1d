"""The names that a header gives its columns."""

from collections import Counter
from collections.abc import Iterable, Sequence

from tiny_context.model.locator import CellRange
from tiny_context.tables.headers import has_repeats, label_at, used_columns
from tiny_context.tables.rows import Row


def header_labels(header: Sequence[Row], merges: Sequence[CellRange]) -> list[str]:
    """For each column, the header's rows joined top to bottom. A group's label covers each column under it."""
    width = max((len(row.cells) for row in header), default=0)
    levels: list[list[str]] = []
    for level, row in enumerate(header):
        labels = [label_at(row, column) for column in range(width)]
        labels = ["" if level and label in ("-", "–") else label for label in labels]
        named_below = {column for lower in header[level + 1 :] for column in used_columns(lower)}
        own = [merge for merge in merges if merge.top == row.number and merge.left < width]
        for merge in own:
            for column in range(merge.left + 1, min((merge.right or 0) + 1, width)):
                labels[column] = labels[column] or labels[merge.left]
        used = used_columns(row)
        if not own and named_below and (len(used) > 1 or has_repeats(header[-1])):
            for column in range(1, width):
                is_corner = column == 1 and 0 not in named_below
                starts_group = any(upper[column] not in ("", upper[column - 1]) for upper in levels)
                if not labels[column] and {column - 1, column} <= named_below and not (is_corner or starts_group):
                    labels[column] = labels[column - 1]
        levels.append(labels)
    return [" ".join(dict.fromkeys(filter(None, parts))) for parts in zip(*levels, strict=True)]


def unique_names(labels: Iterable[str]) -> list[str]:
    """A blank becomes `column3` and a repeat `name_2`. SQL ignores case, so `ID` repeats `id`."""
    wanted = [label or f"column{position}" for position, label in enumerate(labels, 1)]
    taken, seen = {name.lower() for name in wanted}, Counter[str]()
    names = []
    for name in wanted:
        key = name.lower()
        seen[key] += 1
        if seen[key] > 1:
            while f"{key}_{seen[key]}" in taken:
                seen[key] += 1
            name = f"{name}_{seen[key]}"
            taken.add(name.lower())
        names.append(name)
    return names
