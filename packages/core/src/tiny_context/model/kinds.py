"""The kinds of file that can be read, and the names that suggest each."""

import re
from enum import StrEnum


class Kind(StrEnum):
    """Each value is the name that replies use."""

    TEXT = "text"
    MARKDOWN = "Markdown"
    HTML = "HTML"
    CODE = "code"
    LOG = "log"
    CSV = "CSV"
    JSON = "JSON"
    JSONL = "JSONL"
    YAML = "YAML"
    TOML = "TOML"
    XML = "XML"
    PDF = "PDF"
    DOCX = "DOCX"
    PPTX = "PPTX"
    XLSX = "XLSX"
    XLS = "XLS"
    XLSB = "XLSB"
    ODS = "ODS"
    PARQUET = "Parquet"


WORKBOOKS = frozenset({Kind.XLSX, Kind.XLS, Kind.XLSB, Kind.ODS})
BINARY_KINDS = WORKBOOKS | {Kind.PDF, Kind.DOCX, Kind.PPTX, Kind.PARQUET}
VALUE_KINDS = frozenset({Kind.JSON, Kind.JSONL, Kind.YAML, Kind.TOML, Kind.XML})

_LANGUAGE_EXTENSIONS = {
    "TypeScript": "ts mts cts tsx",
    "JavaScript": "js mjs cjs jsx",
    "Python": "py pyi pyw",
    "Go": "go",
    "Rust": "rs",
    "Java": "java",
    "Kotlin": "kt kts",
    "C#": "cs",
    "C": "c h",
    "C++": "cc cpp cxx c++ hh hpp hxx",
    "Ruby": "rb rake gemspec",
    "PHP": "php",
    "Swift": "swift",
    "shell": "sh bash zsh ksh",
    "SQL": "sql",
}
LANGUAGES = {extension: name for name, listed in _LANGUAGE_EXTENSIONS.items() for extension in listed.split()}

_KIND_EXTENSIONS = {
    Kind.TEXT: "rst adoc tex ini cfg conf css scss properties",
    Kind.MARKDOWN: "md markdown mdx",
    Kind.HTML: "html htm xhtml",
    Kind.CODE: " ".join(LANGUAGES),
    Kind.LOG: "log",
    Kind.CSV: "csv tsv tab psv",
    Kind.JSON: "json jsonc geojson ipynb har",
    Kind.JSONL: "jsonl ndjson",
    Kind.YAML: "yaml yml",
    Kind.TOML: "toml",
    Kind.XML: "xml svg xsd xsl rss atom plist",
    Kind.PDF: "pdf",
    Kind.DOCX: "docx docm dotx",
    Kind.PPTX: "pptx pptm ppsx potx",
    Kind.XLSX: "xlsx xlsm xltx",
    Kind.XLS: "xls",
    Kind.XLSB: "xlsb",
    Kind.ODS: "ods",
    Kind.PARQUET: "parquet pq",
}
_KINDS = {extension: kind for kind, listed in _KIND_EXTENSIONS.items() for extension in listed.split()}
_WHOLE_NAMES = {
    **dict.fromkeys(["uv.lock", "cargo.lock", "poetry.lock", "pdm.lock", "pipfile"], Kind.TOML),
    **dict.fromkeys(["pipfile.lock", "composer.lock", "flake.lock", "deno.lock"], Kind.JSON),
    **dict.fromkeys(["pubspec.lock", "podfile.lock", "pixi.lock", "citation.cff", ".clang-format"], Kind.YAML),
}


def extension_of(file_name: str) -> str:
    """In lower case, without `.gz` or a log's rotation suffix (`app.log.1`, `app.log-20260105`)."""
    name = re.sub(r"(?<=\.log)[.-][\d._-]+$", "", file_name.lower().removesuffix(".gz"))
    stem, _, extension = name.rpartition(".")
    return extension if stem else ""


def kind_by_name(file_name: str) -> Kind | None:
    """What a name claims. `.txt` and unknown extensions claim nothing."""
    return _WHOLE_NAMES.get(file_name.lower()) or _KINDS.get(extension_of(file_name))
