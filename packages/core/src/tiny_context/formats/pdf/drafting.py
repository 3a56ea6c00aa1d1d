"""Drafting a PDF's pages: on several cores, for as long as the call has time, and on from there in the next call.

A page's layout depends on the others only through its running headers and footers. So each process guesses those from
the pages that it has seen, and the few pages where the whole document proves it wrong are laid out again.
"""

import os
from collections import Counter
from collections.abc import Callable, Generator, Hashable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import pymupdf

from tiny_context import cache
from tiny_context.formats.pdf.drafts import Draft, with_edges_only
from tiny_context.formats.pdf.furniture import set_margins_aside
from tiny_context.formats.pdf.opening import opened_for_helper
from tiny_context.formats.pdf.pages import Page, body_size, commonest_size, read_page, type_sizes
from tiny_context.formats.pdf.paragraphs import Line, lines_of
from tiny_context.formats.pdf.scans import recognise_pages, scanned_boxes
from tiny_context.model.context import active_call, is_out_of_time, report_progress
from tiny_context.model.spreading import spread
from tiny_context.sources.source import Source

_RUN = 6
"""Pages that are read together. Headers that differ between odd and even pages recur within this many."""
_SECONDS_A_PAGE = 0.0015
_MOST_BYTES_TO_COPY = 32 << 20
"""Of a file that is held in memory, since each helper needs a copy."""

_Stored = dict[int, list[Any]]
"""Drafts as data, by page number."""

_left_at: WeakKeyDictionary[Source, _Stored] = WeakKeyDictionary()
"""A call that reads a file twice must find the same pages both times."""


def laid_out_pages(pdf: pymupdf.Document, source: Source) -> tuple[list[Page], list[list[Line]], float]:
    """The pages, their lines and the size of the body's type. Pages left for a later call are blank and say so."""
    entry = cache.entry_path(__name__, cache.key_of(source, "drafts"), ".json") if source.settle() else None
    stored = _read_for_now(pdf, source, entry)
    numbers = range(1, pdf.page_count + 1)
    drafts = {number: Draft.from_data(pdf, stored[number]) for number in numbers if number in stored}
    source.is_partly_read |= len(drafts) < len(numbers)
    pages = [drafts[number].page if number in drafts else Page(pdf, number, is_unread=True) for number in numbers]

    scans = {number: _read_again(draft.page) for number, draft in drafts.items() if draft.scanned}
    recognise_pages([(page, drafts[number].scanned) for number, page in scans.items()], source)
    pages = [scans.get(page.number, page) for page in pages]
    size = body_size([type_sizes(scans[at]) if at in scans else draft.type_sizes for at, draft in drafts.items()])
    set_margins_aside(pages, size)

    lines = {number: draft.lines for number, draft in drafts.items()}
    for number, draft in drafts.items():
        if number in scans or pages[number - 1].margins != draft.margins:
            report_progress(number, len(pages), "Laying out pages")
            lines[number] = lines_of(scans.get(number) or _read_again(pages[number - 1]))
    if entry and not source.is_partly_read:
        cache.discard(entry)
    return pages, [lines.get(number, []) for number in numbers], size


def _read_again(edges: Page) -> Page:
    page = read_page(edges.pdf, edges.number)
    page.damaged |= edges.damaged
    page.set_aside(*edges.margins)
    page.drawings = []  # Many scanned pages may be held at once.
    return page


def _read_for_now(pdf: pymupdf.Document, source: Source, entry: Path | None) -> _Stored:
    """With no usable cache, calling again is no use, so all of it is read."""
    asked = active_call().pages_asked
    is_read_again = source in _left_at
    stored: _Stored = _left_at[source] if is_read_again else dict(cache.load(entry, []))
    drafter, had = _Drafter(pdf), len(stored)

    def is_asked(number: int) -> bool:
        return any(number in pages for pages in asked)

    def missing() -> list[int]:
        return [number for number in range(1, pdf.page_count + 1) if number not in stored]

    if not is_read_again and not (asked and stored):
        drafter.read(stored, lambda: sorted(missing(), key=lambda number: not is_asked(number)), may_stop=bool(entry))
    elif asked:
        # Someone who asks for a few pages of a file that has proved too long should not wait for the others.
        drafter.read(stored, lambda: list(filter(is_asked, missing())), may_stop=True)
    if entry and len(stored) > had and (had or missing()) and source.is_unchanged():
        cache.discard(entry)
        cache.store(entry, list(stored.items()))
        if not (entry.exists() and os.access(entry.parent, os.W_OK)):
            drafter.read(stored, missing, may_stop=False)
    if missing():
        _left_at[source] = stored
    return stored


class _Drafter:
    """Drafts runs of pages, from one opening of the file."""

    def __init__(self, pdf: pymupdf.Document, *, is_helping: bool = False) -> None:
        self.pdf, self._is_helping, self._was_repaired = pdf, is_helping, pdf.is_repaired
        self._may_spread = len(pdf.stream or b"") <= _MOST_BYTES_TO_COPY
        self._signs: Counter[Hashable] = Counter()
        self._sizes: Counter[float] = Counter()
        self._own: set[int] = set()

    def read(self, stored: _Stored, wanted: Callable[[], list[int]], *, may_stop: bool) -> None:
        """Add at least one run. What is wanted is asked again, since a repair can change the count of pages."""
        before = set(stored)
        while numbers := wanted():
            runs = [numbers[at : at + _RUN] for at in range(0, len(numbers), _RUN)]
            with closing(self._drafted(runs)) as results:
                for drafts in results:
                    if drafts is None:
                        for number in stored.keys() - before - self._own:
                            del stored[number]
                        self._may_spread = False
                        break
                    stored |= drafts
                    report_progress(len(stored), self.pdf.page_count, "Reading pages")
                    if may_stop and is_out_of_time():
                        return

    def _drafted(self, runs: list[list[int]]) -> Generator[_Stored | None, None, None]:
        if self._may_spread:
            yield from spread(_Opening(self), runs, expected_seconds=sum(map(len, runs)) * _SECONDS_A_PAGE)
        else:
            yield from map(self, runs)

    def __call__(self, numbers: list[int]) -> _Stored | None:
        """None from a helper that meets damage. What MuPDF makes of that depends on the pages that it read before."""
        pdf = self.pdf
        pages = [read_page(pdf, number) for number in numbers if self._is_helping or number <= pdf.page_count]
        if self._is_helping and any(page.damaged or page.is_repaired > self._was_repaired for page in pages):
            return None
        drafts = [Draft(with_edges_only(page), type_sizes(page), scanned_boxes(page), (0, 0), []) for page in pages]
        for draft in drafts:
            self._sizes.update(draft.type_sizes)
        set_margins_aside(pages, commonest_size(self._sizes), self._signs)
        for page, draft in zip(pages, drafts, strict=True):
            draft.margins, draft.lines = page.margins, lines_of(page)
        stored = {draft.page.number: draft.to_data() for draft in drafts}
        self._own.update(stored)
        return stored


class _Opening:
    """Gives the drafter, or in another process a new one with its own opening of the file."""

    def __init__(self, drafter: _Drafter) -> None:
        self._drafter = drafter

    def __call__(self) -> _Drafter:
        return self._drafter

    def __reduce__(self) -> tuple[Any, ...]:
        pdf = self._drafter.pdf
        return partial, (_helping_drafter, pdf.stream or pdf.name)


def _helping_drafter(stored: str | bytes) -> _Drafter:
    return _Drafter(opened_for_helper(stored), is_helping=True)
