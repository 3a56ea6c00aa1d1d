"""`baselines.py NAME TRIALS` times one plain way to do a job on the files of the working directory.

Each function does its imports and returns the work, so that only the work is timed, as in a warm server. The last line
printed is JSON: the times, and the work's output.
"""

import csv
import json
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

Work = Callable[[], str]

_ENOUGH_SECONDS = 4


def pymupdf_text() -> Work:
    import pymupdf

    def work() -> str:
        with pymupdf.open("report.pdf") as pdf:
            return "".join(page.get_text() for page in pdf.pages())

    return work


def python_docx_paragraphs() -> Work:
    import docx

    return lambda: "\n".join(
        f"{paragraph.style and paragraph.style.name}: {paragraph.text}"
        for paragraph in docx.Document("manual.docx").paragraphs
    )


def odfpy_text() -> Work:
    from odf import opendocument, teletype

    return lambda: "\n".join(map(teletype.extractText, opendocument.load("manual.odt").text.childNodes))


def striprtf_text() -> Work:
    from striprtf.striprtf import rtf_to_text

    return lambda: str(rtf_to_text(Path("manual.rtf").read_text("cp1252")))


def email_text() -> Work:
    import email.policy
    import mailbox

    def work() -> str:
        stored = [path.read_bytes() for path in Path().glob("mail/*.eml")]
        for box in map(mailbox.mbox, Path().glob("*.mbox")):
            stored += map(box.get_bytes, box.keys())
        texts: list[str] = []
        for message in (email.message_from_bytes(data, policy=email.policy.default) for data in stored):
            texts += map(str, message.values())
            texts += [part.get_content() for part in message.walk() if part.get_content_type() == "text/plain"]
        return "\n".join(texts)

    return work


def olefile_text() -> Work:
    import olefile

    def work() -> str:
        texts = []
        for path in Path().glob("mail/*.msg"):
            with olefile.OleFileIO(str(path)) as stored:
                names = [name for name in stored.listdir() if name[-1].endswith("001F")]
                texts += [stored.openstream(name).read().decode("utf-16-le") for name in names]
        return "\n".join(texts)

    return work


def tarfile_text() -> Work:
    import tarfile

    def work() -> str:
        with tarfile.open("notes.tar.gz") as archive:
            return "".join(file.read().decode() for each in archive if (file := archive.extractfile(each)))

    return work


def lxml_package_text() -> Work:
    import zipfile

    from lxml import etree

    def work() -> str:
        with zipfile.ZipFile(next(Path().iterdir())) as package:
            roots = (etree.fromstring(package.read(name)) for name in package.namelist() if name.endswith("ml"))
            return " ".join(str(text) for root in roots for text in root.itertext())

    return work


def sqlite_text() -> Work:
    import sqlite3

    return lambda: "\n".join(
        "\t".join(map(str, row)) for row in sqlite3.connect("sales.sqlite").execute("SELECT * FROM sales")
    )


def notebook_text() -> Work:
    def work() -> str:
        cells = json.loads(Path("study.ipynb").read_bytes())["cells"]
        printed = [output.get("text", []) for cell in cells for output in cell.get("outputs", [])]
        return "\n".join(map("".join, [*(cell["source"] for cell in cells), *printed]))

    return work


def duckdb_group_by() -> Work:
    import duckdb

    def work() -> str:
        with duckdb.connect() as database:
            totals = database.sql("SELECT region, sum(amount) FROM read_csv('sales.csv') GROUP BY region").fetchall()
        return "\n".join(f"{region} | {total:.2f}" for region, total in totals)

    return work


def duckdb_wide_sum() -> Work:
    import duckdb

    def work() -> str:
        with duckdb.connect() as database:
            [(total,)] = database.sql("SELECT sum(sensor_42) FROM read_csv('wide.csv')").fetchall()
        return f"{total:.2f}"

    return work


def openpyxl_group_by() -> Work:
    import openpyxl

    def work() -> str:
        workbook = openpyxl.load_workbook("sales.xlsx", read_only=True, data_only=True)
        totals: dict[Any, Any] = defaultdict(float)
        for row in workbook.worksheets[0].iter_rows(min_row=2, values_only=True):
            totals[row[2]] += row[5]
        workbook.close()
        return "\n".join(f"{region} | {total:.2f}" for region, total in totals.items())

    return work


def drain3_templates() -> Work:
    from drain3 import TemplateMiner
    from drain3.template_miner_config import TemplateMinerConfig

    def work() -> str:
        miner = TemplateMiner(config=TemplateMinerConfig())
        with open("service.log", encoding="utf-8") as log:
            for line in log:
                miner.add_log_message(line.rstrip())
        return "\n".join(f"{cluster.size} {cluster.get_template()}" for cluster in miner.drain.clusters)

    return work


def csv_reader_pass() -> Work:
    def work() -> str:
        with open("sales.csv", newline="", encoding="utf-8") as file:
            return str(Counter(map(len, csv.reader(file))))

    return work


def dict_comparison() -> Work:
    def records(name: str) -> dict[str, Any]:
        with open(name, encoding="utf-8") as file:
            return {record["id"]: record for record in map(json.loads, file)}

    def work() -> str:
        before, after = records("before.jsonl"), records("after.jsonl")
        changed = sum(key in after and after[key] != record for key, record in before.items())
        added, removed = len(after.keys() - before.keys()), len(before.keys() - after.keys())
        return f"{added:,} added, {removed:,} removed, {changed:,} changed"

    return work


def tree_sitter_parse() -> Work:
    import tree_sitter_go
    import tree_sitter_python
    import tree_sitter_typescript
    from tree_sitter import Language, Parser

    grammars = {
        ".py": tree_sitter_python.language(),
        ".go": tree_sitter_go.language(),
        ".ts": tree_sitter_typescript.language_typescript(),
    }
    parsers = {suffix: Parser(Language(grammar)) for suffix, grammar in grammars.items()}

    def work() -> str:
        files = (path for path in Path("repo").rglob("*") if path.suffix in parsers)
        return str(sum(parsers[path.suffix].parse(path.read_bytes()).root_node.child_count for path in files))

    return work


def fts5_index() -> Work:
    import sqlite3
    import tempfile
    from contextlib import closing

    def work() -> str:
        with tempfile.TemporaryDirectory() as folder, closing(sqlite3.connect(Path(folder, "index"))) as database:
            database.execute("CREATE VIRTUAL TABLE files USING fts5(path UNINDEXED, text, tokenize = porter)")
            files = (path for path in Path().rglob("*") if path.is_file())
            with database:
                rows = ((str(path), path.read_text("utf-8")) for path in files)
                return str(database.executemany("INSERT INTO files VALUES (?, ?)", rows).rowcount)

    return work


def library_text() -> Work:
    import docx
    import pymupdf

    def text_of(path: Path) -> str:
        if path.suffix == ".docx":
            return "\n".join(paragraph.text for paragraph in docx.Document(str(path)).paragraphs)
        if path.suffix == ".md":
            return path.read_text("utf-8")
        with pymupdf.open(path) as pdf:
            return "".join(page.get_text() for page in pdf.pages())

    return lambda: "\n".join(map(text_of, sorted(Path("library").rglob("*.*"))))


def invoice_script() -> Work:
    import docx
    import pymupdf

    def lines_of(path: Path) -> list[str]:
        if path.suffix == ".docx":
            return [paragraph.text for paragraph in docx.Document(str(path)).paragraphs]
        with pymupdf.open(path) as pdf:
            return [line for page in pdf.pages() for line in page.get_text().splitlines()]

    def row(path: Path) -> str:
        lines, labels = lines_of(path), ("Invoice number:", "Issued:", "Amount due:")
        found = [[line.removeprefix(label).strip() for line in lines if line.startswith(label)] for label in labels]
        is_sound = "Tax invoice" in lines and all(len(values) == 1 for values in found)
        return " ".join([path.name, *([values[0] for values in found] if is_sound else ["needs_review"])])

    return lambda: "\n".join(map(row, sorted(Path("invoices").iterdir())))


def markitdown_text() -> Work:
    from markitdown import MarkItDown

    converter, [path] = MarkItDown(enable_plugins=False), Path().iterdir()
    return lambda: str(converter.convert_local(path).markdown)


def kreuzberg_text() -> Work:
    from kreuzberg import ExtractionConfig, extract_file_sync

    settings, [path] = ExtractionConfig(use_cache=False), Path().iterdir()
    return lambda: str(extract_file_sync(path, config=settings).content)


def main(name: str, trials: str) -> None:
    work: Work = globals()[name]()
    times: list[float] = []
    while len(times) < int(trials) and sum(times) < _ENOUGH_SECONDS:
        started = time.perf_counter()
        output = work()
        times.append(time.perf_counter() - started)
    print(json.dumps([times, output]))


if __name__ == "__main__":
    main(*sys.argv[1:])
