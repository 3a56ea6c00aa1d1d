"""Which of a source file's definitions were added, removed or changed."""

from collections import defaultdict

from tiny_context.engines.diff.changes import Comparison
from tiny_context.model.document import Document
from tiny_context.reply.phrases import listing


def add_symbols(comparison: Comparison, old: Document, new: Document) -> None:
    before, after = _definitions(old), _definitions(new)

    def outermost(names: list[str]) -> list[str]:
        return [name for name in names if name.rpartition(".")[0] not in names]

    changed = [name for name in after if name in before and after[name] != before[name]]
    resigned = [name for name in changed if [each[0] for each in after[name]] != [each[0] for each in before[name]]]
    symbols = {
        "signature changed": resigned,
        "changed": [name for name in changed if name not in resigned],
        "added": outermost([name for name in after if name not in before]),
        "removed": outermost([name for name in before if name not in after]),
    }
    if symbols := {fate: names for fate, names in symbols.items() if names}:
        comparison.preface += [f"Symbols {fate}: {listing(names, 12)}" for fate, names in symbols.items()]
        comparison.details["symbols"] = {fate.replace(" ", "_"): names for fate, names in symbols.items()}


def _definitions(document: Document) -> dict[str, list[tuple[str, str]]]:
    """By dotted name: each one's signature, and its text without the definitions inside it."""
    found = defaultdict(list)
    every = sorted([*document.headings, *document.constants], key=lambda each: (each.start, each.level))
    for at, heading in enumerate(every):
        pieces, position = [], heading.start
        for later in range(at + 1, len(every)):
            if every[later].start >= heading.end:
                break
            if every[later].start >= position:
                pieces.append(document.text[position : every[later].start])
                position = every[later].end
        lines = "".join([*pieces, document.text[position : heading.end]]).split("\n")
        outer = [each for each in document.headings_at(heading.start) if each.level < heading.level]
        name = ".".join(each.name or each.title for each in [*outer, heading])
        found[name].append(("" if heading.kind == "constant" else heading.title, "\n".join(filter(str.strip, lines))))
    return dict(found)
