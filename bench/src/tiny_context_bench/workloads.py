"""The large jobs: each one's input, call, baseline and targets, and how it is timed through the server."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from statistics import median
from typing import Any, NamedTuple

import psutil

from tiny_context_bench import peers
from tiny_context_bench.clients import McpClient
from tiny_context_bench.inputs import (
    code,
    containers,
    databases,
    documents,
    folders,
    logs,
    mail,
    notebooks,
    tables,
    text_documents,
)
from tiny_context_bench.run import Input, Run, Writer

_PATH_ARGUMENTS = ("path", "a", "b", "profile")


@dataclass(frozen=True, kw_only=True)
class Workload:
    name: str
    write: Writer
    size: int
    unit: str
    tiny_size: int
    """Of the input that warms the server."""
    tool: str
    arguments: dict[str, Any]
    """Paths are relative to the input's folder."""
    answer: list[str] | None = None
    """Where it is not the one that the writer planted. `{size}` stands for the input's."""

    def size_in(self, run: Run) -> int:
        return max(self.size // 100, self.tiny_size + 1) if run.quick else self.size

    def label(self, size: int) -> str:
        return f"{self.name}, {size:,} {self.unit}"

    def input(self, run: Run, size: int) -> Input:
        written = run.input(self.write, size)
        return written._replace(answer=[each.format(size=size) for each in self.answer]) if self.answer else written


_TOTALS = "SELECT region, sum(amount) FROM t GROUP BY region"

PDF = Workload(
    name="Search a PDF",
    write=documents.write_report,
    size=300,
    unit="pages",
    tiny_size=2,
    tool="query_file",
    arguments={"path": "report.pdf", "query": documents.QUESTION},
)
RULED_PDF = replace(PDF, name="Search a PDF of ruled tables", write=documents.write_ruled_report, size=100)
DOCX = Workload(
    name="Search a DOCX",
    write=documents.write_manual,
    size=180_000,
    unit="words",
    tiny_size=450,
    tool="query_file",
    arguments={"path": "manual.docx", "query": documents.QUESTION},
)
ODT = replace(
    DOCX, name="Search an ODT", write=text_documents.write_odt, arguments=DOCX.arguments | {"path": "manual.odt"}
)
RTF = replace(
    DOCX, name="Search an RTF", write=text_documents.write_rtf, arguments=DOCX.arguments | {"path": "manual.rtf"}
)
MBOX = replace(
    DOCX,
    name="Search a mailbox",
    write=mail.write_mailbox,
    size=2_000,
    unit="messages",
    tiny_size=3,
    arguments={"path": "inbox.mbox", "query": documents.QUESTION},
)
MAIL_FOLDER = replace(
    MBOX,
    name="Search a folder of mail",
    write=mail.write_messages,
    arguments={"path": "mail", "query": documents.QUESTION},
)
MSG_FOLDER = replace(MAIL_FOLDER, name="Search a folder of Outlook mail", write=mail.write_outlook_messages)
TAR, EPUB, ODP = (
    replace(PDF, name=name, write=write, size=size, unit=unit, arguments={"path": path, "query": documents.QUESTION})
    for name, write, size, unit, path in (
        ("Search a tar.gz", containers.write_tar, 500, "files", "notes.tar.gz"),
        ("Search an EPUB", containers.write_book, 50, "chapters", "book.epub"),
        ("Search an ODP", containers.write_slides, 300, "slides", "talk.odp"),
    )
)
NOTEBOOK = Workload(
    name="Search a notebook",
    write=notebooks.write_notebook,
    size=2_000,
    unit="cells",
    tiny_size=6,
    tool="query_file",
    arguments={"path": "study.ipynb", "query": notebooks.QUESTION},
)
CSV = Workload(
    name="Group-by on a CSV",
    write=tables.write_sales,
    size=1_200_000,
    unit="rows",
    tiny_size=50,
    tool="query_table",
    arguments={"path": "sales.csv", "sql": _TOTALS},
)
WIDE_CSV = replace(
    CSV,
    name="Sum in a wide CSV",
    write=tables.write_wide,
    size=2_000,
    unit="columns",
    arguments={"path": "wide.csv", "sql": "SELECT sum(sensor_42) FROM t"},
)
XLSX = replace(
    CSV,
    name="Group-by on an XLSX",
    write=tables.write_workbook,
    size=100_000,
    arguments={"path": "sales.xlsx", "sql": _TOTALS},
)
XLSX_SEARCH = replace(
    XLSX,
    name="Search an XLSX",
    tool="query_file",
    arguments={"path": "sales.xlsx", "query": "shielded cable"},
    answer=["Cable, shielded"],
)
SQLITE_SEARCH = replace(
    XLSX_SEARCH,
    name="Search a SQLite database",
    write=databases.write_database,
    arguments={"path": "sales.sqlite", "query": "shielded cable"},
)
VALIDATION = replace(
    CSV,
    name="Validate a CSV",
    tool="validate_file",
    arguments={"path": "sales.csv"},
    answer=["{size:,} rows", "· valid"],
)
LOG = Workload(
    name="Summarise a log",
    write=logs.write_log,
    size=500_000,
    unit="lines",
    tiny_size=1_000,
    tool="summarize_log",
    arguments={"path": "service.log"},
)
SIMPLE_LOG = replace(LOG, name="Summarise a simple log", write=logs.write_simple_log)
LOG_TABLE = replace(
    LOG,
    name="SQL on a log",
    tool="query_table",
    arguments={"path": "service.log", "sql": "SELECT template, count(*) FROM t WHERE level = 'ERROR' GROUP BY 1"},
    answer=["Payment declined for order", "connection pool exhausted"],
)
RECORDS = Workload(
    name="Diff JSONL",
    write=tables.write_exports,
    size=100_000,
    unit="records",
    tiny_size=20,
    tool="diff_files",
    arguments={"a": "before.jsonl", "b": "after.jsonl", "mode": "records", "key": ["/id"]},
)
SOURCE = Workload(
    name="Search source code",
    write=code.write_repository,
    size=2_000,
    unit="files",
    tiny_size=5,
    tool="query_file",
    arguments={"path": "repo", "query": code.RARE_WORD},
)
SOURCE_MAP = replace(SOURCE, name="Map source code", tool="file_map", arguments={"path": "repo"}, answer=["files"])
TINY_FILES = replace(
    SOURCE,
    name="Search tiny files",
    write=folders.write_tiny_files,
    size=4_000,
    arguments={"path": "notes", "query": documents.QUESTION},
)
LIBRARY = replace(
    TINY_FILES,
    name="Search a folder of documents",
    write=folders.write_library,
    size=500,
    arguments={"path": "library", "query": documents.QUESTION},
)


class Baseline(NamedTuple):
    function: str
    """In programs/baselines.py."""
    description: str
    peer: peers.Peer | None = None


class Measured(NamedTuple):
    first: float
    repeat: float
    reply: str


@contextmanager
def warm_server(run: Run, workload: Workload, given: Input, **settings: str) -> Iterator[McpClient]:
    tiny = workload.input(run, workload.tiny_size).folder
    arguments = {
        key: str(tiny / value) if key in _PATH_ARGUMENTS else value for key, value in workload.arguments.items()
    }
    with run.server(given.folder, **settings) as server:
        server.call(workload.tool, arguments)
        wait_until_idle(server)
        yield server


def wait_until_idle(server: McpClient) -> None:
    """A worker goes on importing and storing between calls."""
    main = psutil.Process(server.process.pid)
    for worker in main.children():
        while worker.cpu_percent(0.05) > 0:
            pass


def measure(run: Run, workload: Workload, size: int, *, servers: int, repeats: int) -> Measured:
    """Medians. Each first call has a new server and cache."""
    given, firsts, later = workload.input(run, size), [], []
    for _ in run.trials(servers):
        with warm_server(run, workload, given) as server:
            firsts.append(server.call(workload.tool, workload.arguments))
            later += [server.call(workload.tool, workload.arguments) for _ in run.trials(repeats)]
    for answer in firsts + later:
        run.check(workload.label(size), answer.text, given.answer)
    first, repeat = (median(answer.seconds for answer in answers or firsts) for answers in (firsts, later))
    return Measured(first, repeat, firsts[0].text)
