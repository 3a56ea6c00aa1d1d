"""Opening a PDF with PyMuPDF, which must print nothing and serve one thread at a time."""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import pymupdf
from pymupdf import mupdf

from tiny_context.formats.pdf.tags import set_tags_aside
from tiny_context.model.collector import collector_paused
from tiny_context.sources.source import Source

PAGE_FAULTS = (mupdf.FzErrorBase, RuntimeError, ValueError)
"""What PyMuPDF raises over one damaged part of a file."""

_one_at_a_time = threading.RLock()


@contextmanager
def opened(source: Source) -> Iterator[pymupdf.Document]:
    with _one_at_a_time, _silence(), collector_paused(), source.reading():
        stored = {"filename": source.local_path} if source.is_plain_file else {"stream": source.read_bytes()}
        try:
            pdf = pymupdf.open(filetype="pdf", **stored)
        except pymupdf.FileDataError as error:
            if "encryption" in str(error.__cause__):
                raise source.locked(
                    "this PDF is encrypted with a certificate or rights management. Save an unprotected copy."
                ) from error
            raise source.error("this PDF is truncated or damaged beyond repair. Get a complete copy.") from error
        with pdf:
            if pdf.needs_pass:
                raise source.locked("this PDF needs a password to open. Save a copy without the password.")
            if not pdf.page_count:
                raise source.error("this PDF is truncated or damaged (it has no pages). Get a complete copy.")
            set_tags_aside(pdf)
            yield pdf


def opened_for_helper(stored: str | bytes) -> pymupdf.Document:
    """A path or the bytes of a file that `opened` has accepted. A helper process ends before it would need closing."""
    _quieten()
    gc.disable()
    pdf = pymupdf.open(stored, filetype="pdf") if isinstance(stored, str) else pymupdf.open("pdf", stored)
    set_tags_aside(pdf)
    return pdf


def take_complaints() -> str:
    """The errors and warnings that MuPDF has recovered from since it was last asked."""
    return str(pymupdf.TOOLS.mupdf_warnings(reset=True))


def _quieten() -> None:
    pymupdf.TOOLS.mupdf_display_errors(False)
    pymupdf.TOOLS.mupdf_display_warnings(False)
    pymupdf.no_recommend_layout()


@contextmanager
def _silence() -> Iterator[None]:
    tools = pymupdf.TOOLS
    errors, warnings = tools.mupdf_display_errors(), tools.mupdf_display_warnings()
    _quieten()
    try:
        yield
    finally:
        take_complaints()
        tools.mupdf_display_errors(errors)
        tools.mupdf_display_warnings(warnings)


@contextmanager
def blank(pages: int) -> Iterator[pymupdf.Document]:
    with _one_at_a_time, _silence(), pymupdf.open() as pdf:
        for _ in range(pages):
            pdf.new_page()
        yield pdf
