"""Each large job, first and repeat, against a plain way to do it."""

from statistics import median
from typing import NamedTuple

from tiny_context_bench import peers, workloads
from tiny_context_bench.inputs.code import RARE_WORD
from tiny_context_bench.page import duration, megabytes, paragraphs, ratio, table
from tiny_context_bench.run import Input, Run, Timing, timed
from tiny_context_bench.workloads import Baseline, Workload


class _Row(NamedTuple):
    workload: Workload
    baseline: Baseline
    first_target: float | None = None
    repeat_target: float | None = None
    baseline_answers: bool = True
    """Whether its output can be checked as ours is."""


_PYMUPDF = Baseline("pymupdf_text", "PyMuPDF `get_text()` of every page")
_DRAIN3 = Baseline("drain3_templates", f"{peers.DRAIN3} on every line, default settings, no masks", peers.DRAIN3)
_EMAIL = Baseline("email_text", "the `email` package's headers and text parts of every message")
_FTS5 = Baseline("fts5_index", "SQLite FTS5, indexing every file")
_RIPGREP = Baseline("", "`rg -n WORD`, the whole process")
_FILE_LIST = Baseline("", "`rg --files`, the whole process")
_RIPGREP_OPTIONS = {_RIPGREP: ["-n", RARE_WORD], _FILE_LIST: ["--files"]}
_ROWS = (
    _Row(workloads.PDF, _PYMUPDF, 1, 0.1, baseline_answers=False),
    _Row(
        workloads.DOCX, Baseline("python_docx_paragraphs", "python-docx text and style of every paragraph"), 0.25, 0.02
    ),
    _Row(workloads.ODT, Baseline("odfpy_text", f"{peers.ODFPY}, the text of every paragraph", peers.ODFPY), 1.5),
    _Row(workloads.RTF, Baseline("striprtf_text", f"{peers.STRIPRTF}, plain text", peers.STRIPRTF), 1.5),
    _Row(workloads.MBOX, _EMAIL, 1.5),
    _Row(workloads.MAIL_FOLDER, _EMAIL, 1.5),
    _Row(workloads.MSG_FOLDER, Baseline("olefile_text", "olefile, decoding every text stream"), 1.5),
    _Row(workloads.TAR, Baseline("tarfile_text", "`tarfile`, decoding every member"), 1.5),
    _Row(workloads.EPUB, Baseline("lxml_package_text", "lxml's text of every chapter"), 1.5),
    _Row(workloads.ODP, Baseline("lxml_package_text", "lxml's text of the slides"), 1.5),
    _Row(workloads.NOTEBOOK, Baseline("notebook_text", "`json.load`, and the text of every cell and stream"), 1.5),
    _Row(workloads.CSV, Baseline("duckdb_group_by", "DuckDB `read_csv` with the same query"), 2, 0.15),
    _Row(workloads.WIDE_CSV, Baseline("duckdb_wide_sum", "DuckDB `read_csv` with the same query"), 3),
    _Row(workloads.XLSX, Baseline("openpyxl_group_by", "an openpyxl read-only scan that sums"), 0.3, 0.02),
    _Row(workloads.SQLITE_SEARCH, Baseline("sqlite_text", "`sqlite3` rows joined as text"), 1.5),
    _Row(workloads.LOG, _DRAIN3, 0.12, baseline_answers=False),
    _Row(workloads.SIMPLE_LOG, _DRAIN3, 0.12, baseline_answers=False),
    _Row(workloads.VALIDATION, Baseline("csv_reader_pass", "one `csv.reader` pass"), 1.5, baseline_answers=False),
    _Row(workloads.RECORDS, Baseline("dict_comparison", "`json.loads` and a dict comparison"), 1),
    _Row(workloads.SOURCE, _RIPGREP, None, 1.5),
    _Row(workloads.SOURCE, _FTS5, 3, baseline_answers=False),
    _Row(workloads.TINY_FILES, _FTS5, 3, baseline_answers=False),
    _Row(workloads.LIBRARY, Baseline("library_text", "PyMuPDF and python-docx, the text of every file")),
    _Row(
        workloads.SOURCE_MAP,
        Baseline("tree_sitter_parse", "tree-sitter, parsing every source file"),
        2,
        baseline_answers=False,
    ),
    _Row(workloads.SOURCE_MAP, _FILE_LIST, None, 3, baseline_answers=False),
    _Row(workloads.RULED_PDF, _PYMUPDF, 3, baseline_answers=False),
    _Row(workloads.LOG_TABLE, _DRAIN3, baseline_answers=False),
)

_METHOD = """
First is the median of three new servers, and repeat of three more calls to each. A baseline is the median of up to five
runs in one process, its imports aside; [their code](../bench/src/tiny_context_bench/programs/baselines.py) is short.
They do less than the tools: the PDF and DOCX ones extract text and search nothing, and drain3 reads no times or levels.

The documents draw on a vocabulary of 30,000 made-up words, and have running headers, columns, lists and tables. The log
has 24 kinds of message, with user names, base62 IDs and stack traces; the simple one has six, whose variables are all
numbers or hex. The later JSONL file is shuffled, and 4% differs. The source tree has a `.gitignore` of 66 patterns,
and few of its names recur, which makes for a large index.
"""


def measure(run: Run) -> str:
    header = ("Work", "Baseline", "Its time", "First", "First ÷ baseline", "Repeat", "Repeat ÷ baseline")
    return paragraphs(table(header, [_cells(run, row) for row in _ROWS if run.wants(row.workload.name)]), _METHOD)


def _cells(run: Run, row: _Row) -> list[str]:
    size, baseline = row.workload.size_in(run), row.baseline
    given = row.workload.input(run, size)
    options = _RIPGREP_OPTIONS.get(baseline)
    plain = _ripgrep(run, given, options) if options else run.baseline(baseline.function, given.folder, baseline.peer)
    if plain and row.baseline_answers:
        run.check(baseline.description, plain.output, given.answer)
    ours, theirs = workloads.measure(run, row.workload, size, servers=3, repeats=3), plain.seconds if plain else None
    return [
        f"{row.workload.label(size)} ({megabytes(given.size_bytes)})",
        baseline.description,
        duration(theirs),
        duration(ours.first),
        ratio(ours.first, theirs, row.first_target),
        duration(ours.repeat),
        ratio(ours.repeat, theirs, row.repeat_target),
    ]


def _ripgrep(run: Run, given: Input, options: list[str]) -> Timing | None:
    if not (program := run.ripgrep()):
        return None
    with run.environment() as environment:
        answers = [timed([program, *options, "repo"], given.folder, environment) for _ in run.trials(15)]
    return Timing(median(answer.seconds for answer in answers), answers[0].text)
