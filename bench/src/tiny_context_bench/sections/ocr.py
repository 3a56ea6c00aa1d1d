"""How many of a scanned page's words OCR finds, and at what cost, beside two bare engines."""

import json
import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import psutil
import pymupdf

from tiny_context_bench import peers
from tiny_context_bench.inputs.scans import Original, generated_pages, pages_of
from tiny_context_bench.page import NOT_MEASURED, count, duration, paragraphs, ratio, table, verdict
from tiny_context_bench.run import PROGRAMS, Run, timed
from tiny_context_fixtures.scans import photograph, scan, typeset

_TARGETS = {150: 0.98, 100: 0.95}
_SKEW = {150: 0, 100: 2}
_TIME_TARGET = 1.2
_TESSERACT_NAMES = {
    "English": "eng",
    "German": "deu",
    "French": "fra",
    "Spanish": "spa",
    "Polish": "pol",
    "Chinese": "chi_sim",
    "Japanese": "jpn",
    "Russian": "rus",
}
_UNSUPPORTED = "Russian"
_WORD = re.compile(r"[\u3040-\u9fff]|[0-9]+(?:[.,][0-9]+)*|[^\W\d_\u3040-\u9fff]+")
_DOUBTED = re.compile(r"\[unsure: ([^]]*)]|\[illegible]")

_METHOD = """
Each page is drawn in grey and stored as a JPEG in a PDF: straight at 150 dpi, skewed by 2° at 100 dpi, and once more,
at either, turned by 90°, 180° or 270°. A word is found if it is spelt exactly as in the original's text layer, wherever
it stands; in Chinese and Japanese each character counts. Ours is the whole reply of `read_section`. The bare engines
get the same picture: RapidOCR's own pipeline on one thread, and Tesseract through PyMuPDF, which is told the language.
Russian is outside the scripts that we read, and counts only in its own row. Times are CPU times, without start-up.
"""


class _Scan(NamedTuple):
    original: Original
    dpi: int
    turn: int
    path: Path


class _Reading(NamedTuple):
    text: str
    seconds: float


def measure(run: Run) -> str:
    if not find_spec("rapidocr"):
        return f"{NOT_MEASURED.capitalize()}: it needs the `ocr` extra."
    originals = generated_pages()[2:4] if run.quick else [*generated_pages(), *pages_of(run.pdfs)]
    scans = list(_scans(originals, run.scratch))
    with ThreadPoolExecutor() as pool:
        data = {"rapidocr": run.scratch, "tesseract": run.tesseract_data()}
        bare = [pool.submit(_bare, run, engine, scans, folder) for engine, folder in data.items()]
        engines = [ours := _ours(run, scans), *(each.result() for each in bare)]

    def row(name: str, holds: Callable[[_Scan], bool], target: float | None = None) -> list[str]:
        chosen = [each for each in scans if holds(each)]
        words = sum(_words(each.original.text).total() for each in chosen)
        shares = [sum(_found(each, read[each]) for each in chosen) / words if read else None for read in engines]
        cells = [NOT_MEASURED if share is None else f"{share:.3f}" for share in shares]
        if target and shares[0] is not None:
            cells[0] += f" (target {target}: {verdict(run.require(shares[0] >= target, f'OCR: {name}'))})"
        return [name, str(len(chosen)), count(words), *cells]

    rows = []
    for dpi, target in _TARGETS.items():
        at_dpi = {each for each in scans if each.dpi == dpi and each.original.language != _UNSUPPORTED}
        rows.append(row(f"{dpi} dpi, {'skewed' if _SKEW[dpi] else 'straight'}: all", at_dpi.__contains__, target))
        rows.append(row("upright", {each for each in at_dpi if not each.turn}.__contains__))
        rows.append(row("turned", {each for each in at_dpi if each.turn}.__contains__))
    for kind in dict.fromkeys(each.kind for each in originals):
        upright = {each for each in scans if each.original.kind == kind and not each.turn}
        rows.append(row(f"{kind}, upright", upright.__contains__))
    return paragraphs(
        table(("Words found", "Scans", "Words", "tiny-context", "RapidOCR", "Tesseract"), rows),
        _on_time(engines),
        _on_figures(ours),
        _METHOD,
        f"Real pages are the middle ones of {', '.join(f'`{each.name}`' for each in run.pdfs)}, given with `--pdf`."
        if run.pdfs
        else "To add a page of a real English PDF, give `--pdf FILE`.",
    )


def _scans(originals: list[Original], folder: Path) -> Iterator[_Scan]:
    for number, original in enumerate(originals):
        for dpi, turn in ((150, 0), (100, 0), ((150, 100)[number % 2], (90, 180, 270)[number % 3])):
            path, degrees = folder / f"scan-{number}-{dpi}-{turn}.pdf", turn + _SKEW[dpi]
            with pymupdf.open("pdf", original.pdf) as pdf:
                path.write_bytes(scan(pdf, dpi=dpi, degrees=degrees))
                photograph(pdf[0], dpi=dpi, degrees=degrees).save(path.with_suffix(".jpg"), jpg_quality=70)
            yield _Scan(original, dpi, turn, path)


def _ours(run: Run, scans: list[_Scan]) -> dict[_Scan, _Reading]:
    (run.scratch / "first.pdf").write_bytes(scan(typeset(["A first page loads the models."])))
    readings = {}
    with run.server(run.scratch) as server:
        server.call("read_section", {"path": "first.pdf"})
        for each in scans:
            before = _cpu_seconds(server.process.pid)
            reply = server.call("read_section", {"path": each.path.name, "max_tokens": 8000}).text
            text = re.sub(r"(?m)\A.*|^(?:\[page \d|Note: |Returned ~|To see it: ).*", "", reply)
            readings[each] = _Reading(text, _cpu_seconds(server.process.pid) - before)
    return readings


def _cpu_seconds(pid: int) -> float:
    server = psutil.Process(pid)
    return sum(sum(each.cpu_times()[:4]) for each in (server, *server.children(recursive=True)))


def _bare(run: Run, engine: str, scans: list[_Scan], data: Path | None) -> dict[_Scan, _Reading]:
    """Empty if it can't be had, or can't be kept off the network."""
    if data is None or not peers.offline_prefix():
        return {}
    pages = [(str(each.path.with_suffix(".jpg")), _TESSERACT_NAMES[each.original.language]) for each in scans]
    command = [*peers.offline_prefix(), sys.executable, "-P", str(PROGRAMS / "ocr_engines.py")]
    with run.environment() as environment:
        printed = timed(command, run.scratch, environment, [engine, str(data), pages]).text
    return {each: _Reading(*read) for each, read in zip(scans, json.loads(printed.splitlines()[-1]), strict=True)}


def _words(text: str) -> Counter[str]:
    return Counter(_WORD.findall(unicodedata.normalize("NFKC", text)))


def _found(scanned: _Scan, reading: _Reading) -> int:
    return (_words(scanned.original.text) & _words(_DOUBTED.sub(r"\1", reading.text))).total()


def _on_time(engines: list[dict[_Scan, _Reading]]) -> str:
    ours, rapid, tesseract = (
        sum(each.seconds for each in read.values()) / len(read) if read else None for read in engines
    )
    return (
        f"A scan takes us {duration(ours)} on average, and bare RapidOCR {duration(rapid)}:\n"
        f"{ratio(ours or 0, rapid, _TIME_TARGET)}. Tesseract takes {duration(tesseract)}."
    )


def _on_figures(ours: dict[_Scan, _Reading]) -> str:
    def figures(text: str) -> Counter[str]:
        return Counter({word: times for word, times in _words(text).items() if word[0].isdigit()})

    total = wrong = unmarked = doubted = 0
    for scanned, (text, _) in ours.items():
        true, read, sure = map(figures, (scanned.original.text, _DOUBTED.sub(r"\1", text), _DOUBTED.sub(" ", text)))
        total, doubted = total + read.total(), doubted + (read - sure).total()
        wrong, unmarked = wrong + (read - true).total(), unmarked + (sure - true).total()
    return (
        f"Of the {total:,} figures in our replies, {doubted:,} are marked `unsure`. The originals lack {wrong:,} of "
        f"them, of which {unmarked:,} carry no mark."
    )
