"""What an installation of every front end takes on disk, by dependency and with each extra."""

from collections import Counter
from collections.abc import Iterator
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tiny_context_bench.page import megabytes, paragraphs, table
from tiny_context_bench.run import REPOSITORY, Run

_FRONT_ENDS = ("tiny-context-cli", "tiny-context-hooks", "tiny-context-lsp", "tiny-context-mcp")
_EXTRAS = ("ocr", "semantic", "ocr,semantic")
_LEAST_LISTED_BYTES = 2e6


def measure(_: Run) -> str:
    names: set[str] = set()
    for front_end in _FRONT_ENDS:
        _add_with_dependencies(Requirement(front_end), names)
    sizes: Counter[str] = Counter()
    for name in names:
        group = "tree-sitter and its grammars" if name.startswith("tree-sitter") else name
        sizes["tiny-context itself" if name.startswith("tiny-context") else group] += sum(_file_sizes(name))
    listed = {name: size for name, size in sizes.most_common() if size >= _LEAST_LISTED_BYTES or "itself" in name}
    rows = [*listed.items(), (f"{len(sizes) - len(listed)} others", sizes.total() - sum(listed.values()))]
    return paragraphs(
        f"Every front end together takes {megabytes(sizes.total())} in {len(names)} distributions, bytecode aside.",
        table(("Distribution", "Size"), [(name, megabytes(size)) for name, size in rows]),
        table(("With the extras", "Size", "Largest additions"), [_with_extras(each, names) for each in _EXTRAS]),
    )


def _with_extras(extras: str, default: set[str]) -> tuple[str, str, str]:
    names = set(default)
    try:
        _add_with_dependencies(Requirement(f"tiny-context-core[{extras}]"), names)
    except PackageNotFoundError:
        return f"`{extras}`", "not installed", ""
    sizes = {name: sum(_file_sizes(name)) for name in sorted(names)}
    added = Counter({name: size for name, size in sizes.items() if name not in default})
    largest = ", ".join(f"{name} {megabytes(size)}" for name, size in added.most_common(4))
    return f"`{extras}`", megabytes(sum(sizes.values())), largest


def _add_with_dependencies(wanted: Requirement, names: set[str]) -> None:
    if canonicalize_name(wanted.name) in names and not wanted.extras:
        return
    names.add(canonicalize_name(wanted.name))
    for needed in map(Requirement, distribution(wanted.name).requires or ()):
        if not needed.marker or any(needed.marker.evaluate({"extra": extra}) for extra in ("", *wanted.extras)):
            _add_with_dependencies(needed, names)


def _file_sizes(name: str) -> Iterator[int]:
    if name.startswith("tiny-context-"):
        # An editable install records none of its source.
        paths = list((REPOSITORY / "packages" / name.removeprefix("tiny-context-") / "src").rglob("*"))
    else:
        paths = [Path(file.locate()) for file in distribution(name).files or ()]
    return (path.stat().st_size for path in paths if path.is_file() and path.suffix != ".pyc")
