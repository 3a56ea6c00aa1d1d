"""Wording figures, and keeping them in docs/benchmarks.md, whose sections are replaced one at a time."""

import os
import platform
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path

import psutil

NOT_MEASURED = "not measured"
MISS = "**miss**"

_OPENING = """\
# Benchmarks

The [benchmark](../bench/README.md) writes this page. Name a section after the command to measure only that one again.

```sh
uv run tiny-context-bench
```

Inputs are generated from seeds, with planted answers, and every timed reply is checked. Times are wall times, taken by
a client of the real program, with the input in the system's file cache. **First** is a call to a warm server whose
cache has never seen the file: it has made the same call on a tiny file, so its imports are done. **Repeat** is the same
call again. **Tokens** are counted with Tekken, the 131,000-entry vocabulary in mistral-common.
"""


def duration(seconds: float | None) -> str:
    if seconds is None:
        return NOT_MEASURED
    if seconds >= 0.9995:
        return f"{seconds:.2f} s" if seconds < 10 else f"{seconds:.1f} s"
    return f"{seconds * 1000:.1f} ms" if seconds < 0.02 else f"{seconds * 1000:.0f} ms"


def count(number: float | None) -> str:
    return NOT_MEASURED if number is None else f"{number:,.0f}"


def megabytes(size: float) -> str:
    return f"{size / 1e6:,.0f} MB" if size >= 1e7 else f"{size / 1e6:.1f} MB"


def verdict(holds: bool) -> str:
    return "met" if holds else MISS


def within(size: float, target: float | None) -> str:
    return megabytes(size) + (f" (target {megabytes(target)}: {verdict(size <= target)})" if target else "")


def ratio(ours: float, theirs: float | None, target: float | None = None) -> str:
    if theirs is None:
        return NOT_MEASURED
    times = ours / theirs
    shown = f"{times:.3g}×" if 0.1 <= times < 1000 else f"{times:.2g}×" if times < 1 else f"{times:,.0f}×"
    return shown if target is None else f"{shown} (target {target:g}×: {verdict(times <= target)})"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in (header, *rows)]
    return "\n".join([lines[0], "|" + "---|" * len(header), *lines[1:]])


def paragraphs(*parts: str) -> str:
    return "\n\n".join(part.strip() for part in parts)


def with_provenance(text: str, section: str) -> str:
    """Each section says where it was measured, since each can be measured apart from the others."""
    processor = platform.processor() or platform.machine()
    with suppress(OSError):
        if named := re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text()):
            processor = named[1]
    machine = f"{processor}, {os.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GB"
    system = f"{platform.system()}, Python {platform.python_version()}"
    return paragraphs(text, f"*Section `{section}`, measured on {date.today()}: {machine}, {system}.*")


def update_page(page: Path, titles: list[str], title: str, text: str) -> None:
    """Replace one section and keep the others, in the order of `titles`."""
    pieces = re.split(r"(?m)^## (.+)\n", page.read_text("utf-8") if page.exists() else "")
    sections = dict(zip(pieces[1::2], pieces[2::2], strict=True)) | {title: text}
    kept = {each: sections[each] for each in titles if each in sections}
    missed = [f"[{each}](#{each.lower().replace(' ', '-')})" for each, body in kept.items() if MISS in body]
    summary = f"Targets are missed in: {', '.join(missed)}." if missed else "Every target measured below is met."
    parts = [paragraphs(f"## {each}", body) for each, body in kept.items()]
    page.write_text(paragraphs(_OPENING, summary, *parts) + "\n", "utf-8")
