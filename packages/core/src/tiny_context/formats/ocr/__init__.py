"""Recognising the text in pictures, with the `ocr` extra. It declares no format: readers call on it.

`batch` recognises a file's pictures within the call's time, and caches each. `engine` reads one: `networks` find and
spell its lines, `paper` straightens it and finds its rules and `tick_boxes`, and `phrases` checks each line against
its ink. Those import the extra's libraries.
"""

from importlib.util import find_spec

SCRIPTS = "Latin letters, Chinese and Japanese"
HOW_TO_ADD = (
    "To add OCR, run this in the clone of tiny-context: "
    'python3 scripts/with_uv.py tool install --compile-bytecode ".[ocr]"'
)
READ = "Text recognised by OCR, which can misread: {}."
WAITING = "OCR has yet to read {}. The next call on this file goes on from there."


def is_installed() -> bool:
    return all(map(find_spec, ("rapidocr", "onnxruntime")))


def ocr_advice() -> str:
    """A further sentence for a reply that meets a scan: empty once OCR is installed."""
    return "" if is_installed() else f" {HOW_TO_ADD}"
